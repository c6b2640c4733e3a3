#include "codegen/cpu/kernel_variants.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "codegen/cpu/alias_scopes.h"
#include "codegen/cpu/gang_choice.h"
#include "codegen/cpu/gang_ids.h"
#include "codegen/cpu/generic_pointers.h"
#include "codegen/cpu/idle_atomics.h"
#include "codegen/cpu/item_function.h"
#include "codegen/cpu/known_arguments.h"
#include "codegen/cpu/prefetch.h"
#include "codegen/cpu/spin_waits.h"
#include "codegen/cpu/unrolling.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/narrow_offsets.h"
#include "codegen/cpu/vectorizer/private_memory.h"
#include "codegen/cpu/vectorizer/select_elements.h"
#include "codegen/cpu/vectorizer/split_exits.h"
#include "codegen/cpu/vectorizer/version_guards.h"
#include "codegen/cpu/vectorizer/widen.h"
#include "codegen/cpu/version_interior.h"
#include "device/abi/text.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// Every item of a gang has its own copy, so larger arrays than this run one item at a time.
constexpr uint64_t kMostWidenedPrivateBytes = uint64_t{1} << 20;
constexpr size_t kMostVersionedInstructions = 4000;
constexpr size_t kMostQuicklyVersionedInstructions = 300;
// Of all variants together. Generating machine code for as many takes about a quarter of a second.
constexpr size_t kMostInstructions = 6000;
constexpr unsigned kMostVersionedGuards = 6;
// Transposing rows takes most of the registers.
constexpr unsigned kMostVectorsForRows = 2;

Function& copyOf(Function& function) {
  ValueToValueMapTy copies;
  return *CloneFunction(&function, copies);
}

uint64_t privateArrayBytes(const Function& function) {
  uint64_t bytes = 0;
  for (const Instruction& instruction : instructions(function))
    if (const auto* array = dyn_cast<AllocaInst>(&instruction))
      bytes += array->getAllocationSize(function.getDataLayout()).value_or(TypeSize::getZero());
  return bytes;
}

SmallVector<Instruction*> barriersOf(Function& function) {
  SmallVector<Instruction*> barriers;
  for (Instruction& instruction : instructions(function))
    if (pausesGang(instruction)) barriers.push_back(&instruction);
  return barriers;
}

// Such a kernel's groups can be merged at no cost, whatever their size.
bool ignoresGroupsAlongX(const Function& item) {
  return all_of(std::array{kLocalId, kGroupId, kGroupSize}, [&](unsigned id) { return item.getArg(id)->use_empty(); });
}

void makePlain(Instruction& access) {
  const auto relax = [](auto* typed) {
    typed->setVolatile(false);
    typed->setAtomic(AtomicOrdering::NotAtomic);
  };
  isa<LoadInst>(access) ? relax(cast<LoadInst>(&access)) : relax(cast<StoreInst>(&access));
}

// Local and private memory belong to one thread, and a gang makes each access for all its items before the next.
void dropNeedlessVolatility(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (!isa<LoadInst, StoreInst>(instruction)) continue;
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    if (pointer->getType()->getPointerAddressSpace() != kLocalSpace && !isa<AllocaInst>(getUnderlyingObject(pointer)))
      continue;
    makePlain(instruction);
  }
}

// Kernels for cards call an index volatile to save registers, which would hide how it moves from item to item.
// A volatile float may be there to stop reassociation, and a counter to pass time, so those stay.
void promoteVolatileIndices(Function& function) {
  const auto isStore = [](const User* user) { return isa<StoreInst>(user); };
  for (Instruction& variable : function.getEntryBlock()) {
    if (!isa<AllocaInst>(variable) || !cast<AllocaInst>(variable).getAllocatedType()->isIntegerTy() ||
        count_if(variable.users(), isStore) != 1)
      continue;
    for (User* user : variable.users())
      if (isa<LoadInst, StoreInst>(user)) makePlain(*cast<Instruction>(user));
  }
}

class VariantMaker {
 public:
  VariantMaker(Function& kernel, const KernelInfo& info, const Specialization& known, TargetMachine& machine,
               Effort effort, unsigned lanes)
      : lanes_(lanes),
        info_(info),
        known_(known),
        effort_(effort),
        passes_(machine, effort),
        item_(makeItemFunction(kernel, info, known, lanes)) {
    promoteVolatileIndices(*item_.function);
    passes_.tidy(*item_.function);
    inferAddressSpaces(*item_.function);
    addAliasScopes(*item_.function, info, known.distinctBuffers);
    foldKnownArguments(*item_.function, info, known);
    tallies_ = redirectTallies(*item_.function, info, known);
    yields_ = yieldWhileWaiting(*item_.function, item_.usesSubGroups);

    result_.localBytes = item_.localBytes;
  }

  KernelVariants make() && {
    Function& item = *item_.function;
    if (const char* reason = reasonNotToWiden(item)) {
      result_.remarks.insert(concat("nothing is vectorized: ", reason));
      addUnwidened(item);
    } else if (effort_ == Effort::Thorough) {
      addCandidates(item);
    } else if (suitsOwnVectors(item)) {
      addUnwidened(item);
    } else {
      addWidened(scalarized(item), {oneVector()});
    }
    return std::move(result_);
  }

 private:
  Gang oneVector() const { return {lanes_, lanes_}; }
  bool suitsOwnVectors(const Function& item) const { return !item_.usesSubGroups && mostlyMovesWideVectors(item); }
  bool isFlat() const { return item_.usesSubGroups && (known_.groupSize[0] == 0 || known_.groupSize[0] % lanes_ != 0); }

  std::array<uint32_t, 3> sizeAsWalked() const {
    const auto& size = known_.groupSize;
    return isFlat() ? std::array{alignUp(size[0] * size[1] * size[2], lanes_), 1U, 1U} : size;
  }

  // Judged by the variants made so far, which show the kernel's size better than its traits do.
  bool isAffordable(const Gang& gang) const {
    if (gang.size() == 1 || result_.variants.empty() || result_.variants.back().gang.size() == 1) return true;
    size_t total = 0;
    for (const Variant& variant : result_.variants) total += variant.code.function->getInstructionCount();
    const Variant& last = result_.variants.back();
    return total + last.code.function->getInstructionCount() * gang.vectors() / last.gang.vectors() <=
           kMostInstructions;
  }

  Traits probe(Function& scalar) {
    Function& copy = copyOf(scalar);
    prepare(copy, {{lanes_, lanes_, 2, 2}}, false);
    const Traits traits = traitsOf(copy, lanes_);
    copy.eraseFromParent();
    return traits;
  }

  bool mayLieAlong(unsigned axis, const Function& item, const Traits& traits) const {
    return traits.distantAccesses > 0 && !item_.usesSubGroups && known_.zeroGlobalOffset && !known_.large &&
           (!traits.keepsGroupsApart || known_.groupSize[axis] >= std::min(known_.groupSize[0], lanes_)) &&
           any_of(std::array{kLocalId, kGlobalId}, [&](unsigned id) { return !item.getArg(id + axis)->use_empty(); });
  }

  // Many kernels take x for the row, or the layer. Returns the traits with the lanes along the best axis.
  Traits chooseLaneAxis(Function& item, Function& scalar) {
    const Traits alongX = probe(scalar);
    for (const unsigned axis : {1, 2}) {
      if (!mayLieAlong(axis, scalar, alongX)) continue;
      const auto exchange = [&] {
        exchangeWithX(scalar, axis);
        std::swap(known_.groupSize[0], known_.groupSize[axis]);
      };
      exchange();
      if (const Traits traits = probe(scalar);
          2 * traits.distantAccesses < alongX.distantAccesses && traits.denseAccesses > traits.distantAccesses) {
        exchangeWithX(item, axis);
        result_.laneAxis = axis;
        return traits;
      }
      exchange();
    }
    return alongX;
  }

  void addCandidates(Function& item) {
    Function& scalar = scalarized(copyOf(item));

    Traits traits = chooseLaneAxis(item, scalar);
    traits.keepsGroupsApart |= isFlat();
    traits.hasHugeOutput = !StreamedBuffers(scalar, info_, known_).empty();

    if (suitsOwnVectors(item)) addUnwidened(copyOf(item), true);
    for (const Candidate& candidate : candidatesFor(traits, sizeAsWalked(), lanes_)) {
      if ((item_.usesSubGroups && candidate.gang.runLength != lanes_) || !isAffordable(candidate.gang)) continue;
      candidate.gang.size() > 1 ? addWidened(copyOf(scalar), candidate) : addUnwidened(copyOf(item));
    }
    scalar.eraseFromParent();
    item.eraseFromParent();
  }

  const char* reasonNotToWiden(Function& item) const {
    if (item_.usesSubGroups) return nullptr;
    if (effort_ == Effort::Least) return "optimisation is off";
    if (privateArrayBytes(item) > kMostWidenedPrivateBytes) return "its private arrays exceed 1 MiB";
    return yields_ ? "a work-item may spin until another has acted" : nullptr;
  }

  Function& optimized(Function& function) {
    passes_.optimize(function);
    placeLocalVariables({&function, item_.localVariables});
    // Items beyond the group's edge will pass through the first instructions.
    for (Argument& parameter : function.args()) parameter.removeAttr(Attribute::Range);
    return function;
  }

  Function& scalarized(Function& function) {
    // Only in widened code, so that the race shows whether it pays.
    if (effort_ != Effort::Least) skipIdleAtomics(function);
    passes_.scalarize(function);
    dropNeedlessVolatility(optimized(function));
    if (effort_ == Effort::Least || privateArrayBytes(function) == 0) return function;
    passes_.prepareForWidening(function);
    if (selectAmongElements(ShapeAnalysis(function, oneVector(), parameterShapes(oneVector(), known_))))
      passes_.tidy(function);
    return function;
  }

  GroupPlan planFor(Function& function, const Candidate& candidate) {
    const Gang& gang = candidate.gang;
    const auto size = sizeAsWalked();
    const bool isWholeGroup = size[0] && size[0] <= gang.width() && size[1] <= gang.rows && size[2] == 1;
    GroupPlan plan{.gang = gang, .flat = isFlat() || candidate.flat, .tallies = tallies_};
    const bool hasBarriers = !barriersOf(function).empty();
    plan.hasBarriers = hasBarriers && !isWholeGroup;
    plan.yields = yields_;
    const bool sharesNothing = !plan.flat && !hasBarriers && function.getArg(kLocalMemory)->use_empty();
    plan.merged = sharesNothing && gang.runsPerVector() == 1 && !known_.large &&
                  (size[0] ? size[0] % gang.width() != 0 : ignoresGroupsAlongX(function));
    plan.independent = sharesNothing && (size[0] || plan.merged);
    plan.frameBytes =
        layOutPrivateMemory(function, function.getArg(kPrivateFrame), function.getArg(kSlot), gang.size());
    answerSpaceQueries(function, plan.frameBytes);
    return plan;
  }

  GroupPlan prepare(Function& function, const Candidate& candidate, bool speculates) {
    const GroupPlan plan = planFor(function, candidate);
    adaptIds(function, plan, known_);
    if (speculates && versionInterior(function)) passes_.simplify(function);
    narrowOffsets(function, known_.large);
    passes_.prepareForWidening(function);
    return plan;
  }

  void addWidened(Function& function, const Candidate& candidate) {
    const Gang& gang = candidate.gang;
    const bool isThorough = effort_ == Effort::Thorough;
    std::optional<StreamedBuffers> streamed;
    if (candidate.streams) streamed.emplace(function, info_, known_);
    const GroupPlan plan =
        prepare(function, candidate,
                isThorough && function.getInstructionCount() * gang.vectors() <= kMostVersionedInstructions);
    const std::vector<Shape> parameters = parameterShapes(gang, known_);
    auto shapes = std::make_unique<ShapeAnalysis>(function, gang, parameters);
    if (isThorough && gang.vectors() <= kMostVectorsForRows && markLoopsAlongRows(*shapes)) {
      passes_.unrollMarkedLoops(function);
      narrowOffsets(function, known_.large);
      passes_.prepareForWidening(function);
      shapes = std::make_unique<ShapeAnalysis>(function, gang, parameters);
    }
    if (candidate.prefetches && prefetchForLaterGroups(function, known_, gang.width(), streamed ? &*streamed : nullptr))
      shapes = std::make_unique<ShapeAnalysis>(function, gang, parameters);
    if (isThorough && splitUniformExits(*shapes)) shapes = std::make_unique<ShapeAnalysis>(function, gang, parameters);
    size_t budget = isThorough ? kMostVersionedInstructions / gang.vectors() : kMostQuicklyVersionedInstructions;
    for (unsigned count = 0;
         effort_ != Effort::Least && count < kMostVersionedGuards && versionOneGuard(*shapes, budget); ++count)
      shapes = std::make_unique<ShapeAnalysis>(function, gang, parameters);
    Function* widened =
        widenFunction(*shapes, {result_.remarks, !isThorough && gang.lanes >= kLanesWithScatters, candidate.flat});
    function.eraseFromParent();
    add(*widened, plan);
    if (streamed) streamed->bypassCaches(*result_.variants.back().code.function);
  }

  void addUnwidened(Function& function, bool prefetches = false) {
    const GroupPlan plan = planFor(optimized(function), {});
    if (prefetches) {
      narrowOffsets(function, known_.large);
      passes_.prepareForWidening(function);
      prefetchForLaterGroups(function, known_, 1);
      lowerOffsets(function);
    }
    add(function, plan);
  }

  void add(Function& gang, const GroupPlan& plan) {
    if (!plan.hasBarriers)
      for (Instruction* barrier : barriersOf(gang)) barrier->eraseFromParent();
    const GroupFunction code = makeGroupFunction(gang, plan, info_, known_);
    passes_.finish(*code.function, plan.gang.size() > 1);
    result_.variants.push_back({plan.gang, plan.merged, code});
  }

  unsigned lanes_;
  const KernelInfo& info_;
  Specialization known_;
  Effort effort_;
  ScalarPasses passes_;
  ItemFunction item_;
  std::vector<Tally> tallies_;
  bool yields_ = false;
  KernelVariants result_;
};

}  // namespace

KernelVariants makeVariants(Function& kernel, const KernelInfo& info, const Specialization& known,
                            TargetMachine& machine, Effort effort, unsigned lanes) {
  return VariantMaker(kernel, info, known, machine, effort, lanes).make();
}

}  // namespace moorea::cpu
