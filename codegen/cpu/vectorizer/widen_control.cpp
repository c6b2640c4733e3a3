// Follows the Schedule. Masks and phi nodes pass from block to block through variables, which become SSA at the end:
// an edge adds its items to the target's mask, and blends their values into the target's phi nodes.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "codegen/cpu/vectorizer/access_groups.h"
#include "codegen/cpu/vectorizer/widen.h"
#include "codegen/cpu/vectorizer/widen_memory.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// A block this short costs less than the test that would skip it.
constexpr size_t kUnguardedInstructions = 8;
constexpr size_t kUnguardedRegion = 64;

class ControlWidener {
 public:
  ControlWidener(const ShapeAnalysis& shapes, Function& output, WideningOptions options)
      : builder_(shapes, output, options),
        ir_(builder_.ir),
        shapes_(shapes),
        stops_(shapes.schedule().stops()),
        accesses_(shapes),
        states_(stops_.size()) {
    for (State& state : states_) state.start = BasicBlock::Create(output.getContext(), "", &output);
    ir_.CreateBr(states_[0].start);
    for (unsigned index = 0; index < stops_.size(); ++index) widenStop(index);
    DominatorTree dominators(output);
    PromoteMemToReg(variables_, dominators);
  }

 private:
  struct State {
    BasicBlock* start = nullptr;
    Parts mask;
    bool mayBeEmpty = false;
  };

  AllocaInst* variable(const Value* owner, unsigned part, Type* type) {
    AllocaInst*& found = variableOf_[{owner, part}];
    if (!found) variables_.push_back(found = builder_.variable(type));
    return found;
  }

  AllocaInst* maskVariable(unsigned stop, unsigned index) {
    return variable(stops_[stop].block, index, builder_.wideType(ir_.getInt1Ty()));
  }

  AllocaInst* phiVariable(const PHINode& phi, unsigned part) {
    return variable(&phi, part, shapes_[&phi].isVector() ? builder_.wideType(phi.getType()) : phi.getType());
  }

  Value* read(AllocaInst* variable) { return ir_.CreateLoad(variable->getAllocatedType(), variable); }

  void widenStop(unsigned index) {
    const Schedule::Stop& stop = stops_[index];
    State& state = states_[index];
    ir_.SetInsertPoint(state.start);
    findItems(index);
    if (state.mayBeEmpty && needsGuard(index)) {
      BasicBlock* body = builder_.newBlock("active");
      ir_.CreateCondBr(builder_.any(state.mask), body, states_[stop.skipTo].start,
                       stop.isRare ? MDBuilder(ir_.getContext()).createUnlikelyBranchWeights() : nullptr);
      ir_.SetInsertPoint(body);
      state.mayBeEmpty = false;
    }
    builder_.enter(ir_.GetInsertBlock(), state.mask);
    widenBody(*stop.block);
    for (const unsigned child : stop.anchored) clearArrivals(child);
    leave(index);
  }

  void widenBody(BasicBlock& block) {
    const auto plan = builder_.options.triesContiguous ? std::nullopt : planSerialBlock(block, shapes_, accesses_);
    if (plan) {
      for (Instruction* instruction : plan->before) widen(*instruction);
      runItemByItem(builder_, *plan);
      for (Instruction* instruction : plan->after) widen(*instruction);
      return;
    }
    for (Instruction& instruction : block)
      if (!instruction.isTerminator()) widen(instruction);
  }

  void findItems(unsigned index) {
    const Schedule::Stop& stop = stops_[index];
    State& state = states_[index];
    if (stop.hasAllItems) {
      state.mask = builder_.fullMask();
    } else if (stop.gathers) {
      for (unsigned part = 0; part < builder_.gang.vectors(); ++part)
        state.mask.push_back(read(maskVariable(index, part)));
      state.mayBeEmpty = !shapes_.schedule().isHeader(index);
    } else {
      state.mask = states_[stop.anchor].mask;
      state.mayBeEmpty = states_[stop.anchor].mayBeEmpty;
    }
  }

  // With no item active, scalars hold values that no item has, so nothing may depend on them.
  bool needsGuard(unsigned index) const {
    const Schedule::Stop& stop = stops_[index];
    if (stop.isRare || (stop.edges.size() > 1 && !stop.diverges)) return true;
    if (any_of(stop.edges, [&](const auto& edge) { return shapes_.schedule().isHeader(edge.target); })) return true;
    size_t count = 0;
    for (const Instruction& instruction : *stop.block) {
      if (isa<PHINode>(instruction) || instruction.isTerminator()) continue;
      if (++count > kUnguardedInstructions || !isSafeToSpeculativelyExecuteWithVariableReplaced(&instruction))
        return true;
    }
    return regionSize(index) > kUnguardedRegion;
  }

  // Of all that is skipped with this block, counting a blend for each value that it sends on.
  size_t regionSize(unsigned index) const {
    size_t size = 0;
    for (unsigned inner = index; inner < stops_[index].end && size <= kUnguardedRegion; ++inner) {
      size += stops_[inner].block->size();
      for (const Schedule::Edge& edge : stops_[inner].edges)
        if (edge.meets) size += range_size(stops_[edge.target].block->phis());
    }
    return size;
  }

  void widen(Instruction& instruction) {
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
      for (const unsigned part : builder_.distinctParts(shapes_[phi]))
        builder_.define(phi, part, read(phiVariable(*phi, part)));
    } else if (const AccessGroup* group = accesses_.groupOf(instruction)) {
      if (group->position == &instruction) widenAccess(builder_, *group);
    } else {
      widenInstruction(builder_, instruction);
    }
  }

  // Without this, what arrived in the previous iteration of a loop would still be there. Zero and not
  // poison, which would let a blend depend on whatever a register last held.
  void clearArrivals(unsigned index) {
    const auto clear = [&](AllocaInst* variable) {
      ir_.CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
    };
    if (stops_[index].gathers)
      for (unsigned part = 0; part < builder_.gang.vectors(); ++part) clear(maskVariable(index, part));
    for (const PHINode& phi : stops_[index].block->phis())
      for (const unsigned part : builder_.distinctParts(shapes_[&phi])) clear(phiVariable(phi, part));
  }

  void leave(unsigned index) {
    const Schedule::Stop& stop = stops_[index];
    if (stop.edges.empty())
      ir_.CreateRetVoid();
    else if (stop.diverges)
      takeBothEdges(index);
    else if (stop.edges.size() == 1)
      takeEdge(index, stop.edges[0]);
    else
      takeOneEdge(index);
  }

  Value* conditionOf(unsigned index) const {
    return cast<BranchInst>(stops_[index].block->getTerminator())->getCondition();
  }

  void takeEdge(unsigned index, const Schedule::Edge& edge) {
    send(index, edge, states_[index].mask);
    ir_.CreateBr(states_[edge.target <= index ? edge.target : edge.next].start);
  }

  void takeOneEdge(unsigned index) {
    BasicBlock* sides[] = {builder_.newBlock("true"), builder_.newBlock("false")};
    ir_.CreateCondBr(builder_.scalar(conditionOf(index)), sides[0], sides[1])
        ->copyMetadata(*stops_[index].block->getTerminator(), LLVMContext::MD_prof);
    for (auto [side, edge] : zip(sides, stops_[index].edges)) {
      builder_.enter(side, states_[index].mask);
      takeEdge(index, edge);
    }
  }

  void takeBothEdges(unsigned index) {
    const Schedule::Stop& stop = stops_[index];
    std::array<Parts, 2> masks;
    for (const auto [part, active] : enumerate(states_[index].mask)) {
      // Inactive lanes may hold poison.
      Value* condition = ir_.CreateFreeze(builder_.vector(conditionOf(index), part));
      masks[0].push_back(ir_.CreateAnd(condition, active));
      masks[1].push_back(ir_.CreateAnd(ir_.CreateNot(condition), active));
    }
    for (const auto [edge, mask] : zip(stop.edges, masks)) send(index, edge, mask);

    BasicBlock* next = states_[stop.edges[0].next].start;
    for (const auto [edge, mask] : zip(stop.edges, masks)) {
      if (edge.target > index) continue;
      ir_.CreateCondBr(builder_.any(mask), states_[edge.target].start, next);
      return;
    }
    ir_.CreateBr(next);
  }

  void send(unsigned index, const Schedule::Edge& edge, const Parts& mask) {
    const Schedule::Stop& target = stops_[edge.target];
    for (unsigned part = 0; target.gathers && part < mask.size(); ++part) {
      AllocaInst* arrived = maskVariable(edge.target, part);
      ir_.CreateStore(edge.meets ? ir_.CreateOr(read(arrived), mask[part]) : mask[part], arrived);
    }
    for (const PHINode& phi : target.block->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(stops_[index].block);
      if (isa<PoisonValue>(incoming)) continue;
      const Shape shape = shapes_[&phi];
      for (const unsigned part : builder_.distinctParts(shape)) {
        AllocaInst* arrived = phiVariable(phi, part);
        Value* value = builder_.as(shape, incoming, part);
        // Items that take the other edge get their own value if they come later, and their mask is ready sooner.
        if (edge.meets) value = builder_.blend(states_[index].mask[part], value, read(arrived), phi.getType());
        ir_.CreateStore(value, arrived);
      }
    }
  }

  GangBuilder builder_;
  IRBuilder<>& ir_;
  const ShapeAnalysis& shapes_;
  const std::vector<Schedule::Stop>& stops_;
  AccessGroups accesses_;
  std::vector<State> states_;
  DenseMap<std::pair<const Value*, unsigned>, AllocaInst*> variableOf_;
  SmallVector<AllocaInst*> variables_;
};

}  // namespace

Function* widenFunction(const ShapeAnalysis& shapes, WideningOptions options) {
  Function& item = shapes.function();
  Function* gang = Function::Create(item.getFunctionType(), Function::InternalLinkage, "gang", item.getParent());
  gang->setAttributes(item.getAttributes());
  const ControlWidener widener(shapes, *gang, options);
  return gang;
}

}  // namespace moorea::cpu
