// A barrier becomes a return, and a switch on entry leads to the code after each. Nothing is copied, so any placement
// of barriers is right: in loops, in conditionals, or after some items have returned.
//
//     a = load; barrier; use(a);    becomes    case 0: context.a = load; return 1;
//                                              case 1: use(context.a); return none;
//
// The values to keep are exactly those that no longer dominate a use. Those that follow from the parameters in a few
// steps are computed again instead.
#include "codegen/cpu/vectorizer/barrier_regions.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include <deque>

#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/schedule.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr unsigned kMostRecomputedSteps = 6;
constexpr uint64_t kLargestAlignment = 64;

Function* withResumeParameters(Function& old) {
  IRBuilder<> ir(old.getContext());
  SmallVector<Type*> parameters(old.getFunctionType()->params());
  parameters.append({ir.getPtrTy(), ir.getInt32Ty()});
  Function* function = Function::Create(FunctionType::get(ir.getInt32Ty(), parameters, false), old.getLinkage(),
                                        old.getName(), old.getParent());
  function->setAttributes(old.getAttributes());
  function->addParamAttr(old.arg_size(), Attribute::NoAlias);
  function->splice(function->end(), &old);
  for (auto [from, to] : zip(old.args(), function->args())) from.replaceAllUsesWith(&to);
  old.eraseFromParent();
  return function;
}

void makeRegions(Function& function) {
  SmallVector<Instruction*> ends;
  SmallVector<Instruction*> allocas;
  for (Instruction& instruction : instructions(function)) {
    if (isa<ReturnInst>(instruction) || pausesGang(instruction)) ends.push_back(&instruction);
    if (isa<AllocaInst>(instruction)) allocas.push_back(&instruction);
  }
  BasicBlock* first = &function.getEntryBlock();
  IRBuilder<> ir(BasicBlock::Create(function.getContext(), "resume", &function, first));
  SwitchInst* resume = ir.CreateSwitch(function.getArg(function.arg_size() - 1), first);
  for (Instruction* alloca : allocas) alloca->moveBefore(resume->getIterator());

  for (Instruction* end : ends) {
    BasicBlock* block = end->getParent();
    uint32_t next = kNoRegion;
    if (!isa<ReturnInst>(end)) {
      next = (kFirstRegion + 1 + resume->getNumCases()) | (isCallTo(end, kYield) ? kAfterYield : 0);
      resume->addCase(ir.getInt32(next), block->splitBasicBlock(end->getNextNode(), "region"));
      block->getTerminator()->eraseFromParent();
    }
    end->eraseFromParent();
    ir.SetInsertPoint(block);
    ir.CreateRet(ir.getInt32(next));
  }
}

bool canRecompute(const Value* value, unsigned& steps) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || isa<AllocaInst>(instruction)) return true;
  const bool isCheap =
      isa<BinaryOperator, CastInst, CmpInst, GetElementPtrInst, InsertElementInst, ShuffleVectorInst>(instruction) &&
      !instruction->isIntDivRem() && instruction->getOpcode() != Instruction::FDiv;
  if (!isCheap && !instruction->hasMetadata(LLVMContext::MD_invariant_load)) return false;
  ++steps;
  return steps <= kMostRecomputedSteps &&
         all_of(instruction->operand_values(), [&](const Value* operand) { return canRecompute(operand, steps); });
}

Value* recompute(IRBuilderBase& ir, Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || isa<AllocaInst>(instruction)) return value;
  Instruction* copy = instruction->clone();
  for (Use& operand : copy->operands()) operand = recompute(ir, operand);
  return ir.Insert(copy);
}

uint64_t carryAcrossBarriers(Function& function) {
  struct Carried {
    Instruction* value;
    bool recomputed;
    SmallVector<Use*> uses;
  };
  const DominatorTree dominators(function);
  std::deque<Carried> carried;
  for (Instruction& instruction : instructions(function)) {
    SmallVector<Use*> uses;
    for (Use& use : instruction.uses())
      if (!dominators.dominates(&instruction, use)) uses.push_back(&use);
    if (uses.empty()) continue;
    // Recomputing copies chains of operands, so it comes before any operand is redirected to the context.
    unsigned steps = 0;
    const bool recomputed = canRecompute(&instruction, steps);
    carried.insert(recomputed ? carried.begin() : carried.end(), {&instruction, recomputed, std::move(uses)});
  }

  IRBuilder<> ir(function.getContext());
  Value* context = function.getArg(function.arg_size() - 2);
  uint64_t bytes = 0;
  for (const auto& [value, recomputed, uses] : carried) {
    const uint64_t size = function.getDataLayout().getTypeAllocSize(value->getType());
    const Align alignment(std::min(kLargestAlignment, PowerOf2Ceil(size)));
    const uint64_t offset = alignTo(bytes, alignment);
    const auto slot = [&] { return ir.CreatePtrAdd(context, ir.getInt64(offset)); };
    if (!recomputed) {
      bytes = offset + size;
      ir.SetInsertPoint(*value->getInsertionPointAfterDef());
      ir.CreateAlignedStore(value, slot(), alignment);
    }
    DenseMap<BasicBlock*, Value*> atEndOf;  // A phi must have one value for each predecessor.
    for (Use* use : uses) {
      auto* user = cast<Instruction>(use->getUser());
      auto* phi = dyn_cast<PHINode>(user);
      ir.SetInsertPoint(phi ? phi->getIncomingBlock(*use)->getTerminator() : user);
      Value* fresh = recomputed ? recompute(ir, value) : ir.CreateAlignedLoad(value->getType(), slot(), alignment);
      *use = phi ? atEndOf.try_emplace(ir.GetInsertBlock(), fresh).first->second : fresh;
    }
  }
  return bytes;
}

}  // namespace

Resumable cutAtBarriers(Function& function) {
  // In LCSSA form, a loop's result is stored once at its exit and not in every iteration.
  simplifyLoops(function);
  Function* resumable = withResumeParameters(function);
  makeRegions(*resumable);
  return {resumable, carryAcrossBarriers(*resumable)};
}

}  // namespace moorea::cpu
