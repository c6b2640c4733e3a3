// Within a block, accesses at constant distances from one base form a cluster until something that may touch the same
// memory comes between them. Each cluster is then cut into groups that fit one stride or one load per lane.
#include "codegen/cpu/vectorizer/access_groups.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <bit>
#include <list>
#include <map>

#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/private_memory.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace moorea::cpu {
namespace {

constexpr int64_t kLargestRecordBytes = 64;
constexpr size_t kMostFields = 16;
// These bound the alias queries for each instruction.
constexpr size_t kMostOpenClusters = 8;
constexpr size_t kMostClusterMembers = 128;

bool isWidenable(const Instruction& instruction, const ShapeAnalysis& shapes) {
  if (!isa<LoadInst, StoreInst>(instruction) || instruction.isAtomic() || instruction.isVolatile()) return false;
  const Type* type = getLoadStoreType(&instruction);
  const unsigned bits = type->isPointerTy() ? 64 : type->isVectorTy() ? 0 : type->getScalarSizeInBits();
  return bits >= 8 && bits <= 64 && std::has_single_bit(bits) && shapes[&instruction].isVector();
}

class Aliasing {
 public:
  explicit Aliasing(Function& function)
      : noLibrary_(function.getParent()->getTargetTriple()),
        library_(noLibrary_),
        assumptions_(function),
        basic_(function.getDataLayout(), function, library_, assumptions_),
        results_(library_) {
    results_.addAAResult(scoped_);
    results_.addAAResult(basic_);
  }

  bool mayReorder(const Instruction& a, const Instruction& b) {
    if (!a.mayWriteToMemory() && !b.mayWriteToMemory()) return true;
    if (!isa<LoadInst, StoreInst>(b) || b.isAtomic() || b.isVolatile()) return false;
    return areApart(MemoryLocation::get(&a), MemoryLocation::get(&b));
  }

  bool leavesAlone(const Instruction& other, const Instruction& load) {
    if (!other.mayWriteToMemory()) return true;
    const std::optional<MemoryLocation> written = MemoryLocation::getOrNone(&other);
    // What synchronises lets other items' writes through.
    const auto* update = dyn_cast<AtomicRMWInst>(&other);
    const bool synchronises =
        update ? update->getOrdering() != AtomicOrdering::Monotonic : other.isAtomic() || other.isVolatile();
    return written && !synchronises && areApart(*written, MemoryLocation::get(&load));
  }

 private:
  static bool isShared(const Value* pointer) {
    return is_contained({kGlobalSpace, kLocalSpace}, pointer->getType()->getPointerAddressSpace());
  }

  bool areApart(const MemoryLocation& a, const MemoryLocation& b) {
    return (isInPrivateFrame(a.Ptr) && isShared(b.Ptr)) || (isShared(a.Ptr) && isInPrivateFrame(b.Ptr)) ||
           results_.isNoAlias(a, b);
  }

  TargetLibraryInfoImpl noLibrary_;
  TargetLibraryInfo library_;
  AssumptionCache assumptions_;
  ScopedNoAliasAAResult scoped_;
  BasicAAResult basic_;
  AAResults results_;
};

bool isCounted(const Value* offset, unsigned depth = 0) {
  if (const auto* phi = dyn_cast<PHINode>(offset))
    return any_of(phi->incoming_values(),
                  [&](const Value* next) { return match(next, m_Add(m_Specific(phi), m_One())); });
  const Value* a = nullptr;
  const Value* b = nullptr;
  return depth < 4 && match(offset, m_AddLike(m_Value(a), m_Value(b))) &&
         (isCounted(a, depth + 1) || isCounted(b, depth + 1));
}

bool walksFixedText(const AccessGroup& group, const ShapeAnalysis& shapes, Aliasing& aliasing) {
  const auto* sum = dyn_cast<GetElementPtrInst>(group.base);
  if (!isa<LoadInst>(group.position) || group.fields.size() > 1 || !group.fieldType->isIntegerTy(8) || !sum ||
      !isCallTo(sum->getOperand(1), kOffset) || !isCounted(cast<CallInst>(sum->getOperand(1))->getArgOperand(0)))
    return false;
  const auto* root = dyn_cast<Instruction>(sum->getPointerOperand());
  const Schedule& schedule = shapes.schedule();
  return (!root || schedule.stops()[schedule.indexOf(root->getParent())].loop == Schedule::kNone) &&
         all_of(instructions(shapes.function()), [&](const Instruction& other) {
           return isHint(other) || aliasing.leavesAlone(other, *group.position);
         });
}

}  // namespace

struct AccessGroups::Cluster {
  Value* base;
  int64_t fieldBytes;
  bool stores;
  std::map<int64_t, Instruction*> members;
  SmallVector<const Instruction*> writesSinceFirst;

  // A store waits for the last one; a load moves up to the first.
  bool accepts(const Instruction& access, int64_t offset, Aliasing& aliasing) const {
    return members.size() < kMostClusterMembers && !members.contains(offset) &&
           (offset - members.begin()->first) % fieldBytes == 0 &&
           all_of(writesSinceFirst, [&](const Instruction* write) { return aliasing.mayReorder(access, *write); });
  }

  bool survives(const Instruction& other, Aliasing& aliasing) {
    if (stores) return all_of(members, [&](const auto& member) { return aliasing.mayReorder(*member.second, other); });
    if (other.mayWriteToMemory()) writesSinceFirst.push_back(&other);
    return writesSinceFirst.size() < kMostClusterMembers;
  }
};

unsigned densestStride(unsigned usedFields) { return std::min<unsigned>(kMostFields, 4 * usedFields); }

AccessGroups::AccessGroups(const ShapeAnalysis& shapes) {
  const DataLayout& layout = shapes.function().getDataLayout();
  Aliasing aliasing(shapes.function());
  std::list<Cluster> open;
  const auto closeIf = [&](auto ends) {
    open.remove_if([&](Cluster& cluster) { return ends(cluster) && (divide(cluster, shapes), true); });
  };

  for (const Schedule::Stop& stop : shapes.schedule().stops()) {
    for (Instruction& instruction : *stop.block) {
      if (!instruction.mayReadOrWriteMemory() || isHint(instruction)) continue;
      const Cluster* own = nullptr;
      if (isWidenable(instruction, shapes)) {
        int64_t offset = 0;
        Value* base = getLoadStorePointerOperand(&instruction);
        for (APInt step(64, 0); isa<GetElementPtrInst>(base); step = 0) {
          if (!cast<GetElementPtrInst>(base)->accumulateConstantOffset(layout, step) || !step.isSignedIntN(32)) break;
          offset += step.getSExtValue();
          base = cast<GetElementPtrInst>(base)->getPointerOperand();
        }
        const int64_t bytes = layout.getTypeStoreSize(getLoadStoreType(&instruction));
        const bool stores = isa<StoreInst>(instruction);
        auto found = find_if(open, [&](const Cluster& cluster) {
          return cluster.base == base && cluster.fieldBytes == bytes && cluster.stores == stores &&
                 cluster.accepts(instruction, offset, aliasing);
        });
        if (found == open.end()) found = open.insert(open.end(), {base, bytes, stores});
        found->members[offset] = &instruction;
        own = &*found;
      }
      const Cluster* oldest = open.size() > kMostOpenClusters ? &open.front() : nullptr;
      closeIf([&](Cluster& cluster) {
        return &cluster == oldest || (&cluster != own && !cluster.survives(instruction, aliasing));
      });
    }
    closeIf([](Cluster&) { return true; });
  }
  for (AccessGroup& group : groups_) group.walksFixedText = walksFixedText(group, shapes, aliasing);
}

void AccessGroups::divide(const Cluster& cluster, const ShapeAnalysis& shapes) {
  const Shape shape = shapes[cluster.base];
  const int64_t step =
      std::abs((shapes.gang().runLength == 1 ? shape.vectorStep(shapes.gang()) : shape.likelyStep).value_or(0) /
               cluster.fieldBytes);
  const auto memberAt = [&](int64_t offset) -> Instruction* {
    const auto found = cluster.members.find(offset);
    const bool canJoin = found != cluster.members.end() && !getLoadStoreType(found->second)->isPointerTy();
    return canJoin ? found->second : nullptr;
  };

  for (const auto& [offset, first] : cluster.members) {
    if (groupOf_.contains(first)) continue;
    AccessGroup& group =
        groups_.emplace_back(AccessGroup{cluster.base, offset, getLoadStoreType(first), {first}, first});
    if (memberAt(offset)) {
      const int64_t most = std::min<int64_t>(kMostFields, kLargestRecordBytes / cluster.fieldBytes);
      for (int64_t field = 1; field < (step ? std::min(step, most) : most); ++field)
        group.fields.push_back(memberAt(offset + field * cluster.fieldBytes));
    }
    const size_t used = group.fields.size() - count(group.fields, nullptr);
    if (step == 0 || step > densestStride(used)) {
      // One access per lane: a store must cover no gap, and neither may go past the last field.
      const auto gap = std::ranges::find(group.fields, nullptr);
      group.fields.resize(std::bit_floor<size_t>(gap - group.fields.begin()));
    }
    while (!group.fields.back()) group.fields.pop_back();

    for (Instruction* field : group.fields) {
      if (!field) continue;
      groupOf_[field] = &group;
      if (cluster.stores ? group.position->comesBefore(field) : field->comesBefore(group.position))
        group.position = field;
    }
  }
}

}  // namespace moorea::cpu
