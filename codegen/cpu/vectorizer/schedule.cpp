// Partial linearisation, after Moll and Hack (PLDI 2018).
//
// Blocks are numbered so that each loop, and each block with those it dominates, is a contiguous range. One walk in
// that order then carries along the set of blocks at which items may be waiting:
//
//     a: if (varying) goto b; else goto d;     a -> b        waiting: d
//     b: if (uniform) goto c; else goto e;     b -> c or d   waiting: d, or e
//     c: goto e;                               c -> d        waiting: e
//     d: goto e;                               d -> e
//
// Dominance is the same in the new graph, so only phi nodes need attention.
#include "codegen/cpu/vectorizer/schedule.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <map>

#include "device/abi/error.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

BasicBlock* anchorOf(BasicBlock* block, const DominatorTree& dominators, const LoopInfo& loops) {
  const Loop* loop = loops.getLoopFor(block);
  const DomTreeNode* node = dominators.getNode(block)->getIDom();
  if (loops.isLoopHeader(block)) {
    require(loop->isLoopSimplifyForm(), CL_BUILD_PROGRAM_FAILURE, "a loop cannot be put in simple form");
    return node->getBlock();
  }
  while (node && loops.getLoopFor(node->getBlock()) != loop) node = node->getIDom();
  return node ? node->getBlock() : nullptr;
}

bool isRareEdge(const BasicBlock& from, unsigned successor) {
  constexpr uint64_t kRareRatio = 100;
  SmallVector<uint32_t, 2> weights;
  return extractBranchWeights(*from.getTerminator(), weights) && weights.size() == 2 &&
         weights[successor] * kRareRatio < weights[1 - successor];
}

// A rare side is finished first, so it is scheduled last: the usual side's values then need no blending.
std::vector<BasicBlock*> postOrderOf(Function& function) {
  std::vector<BasicBlock*> order;
  SmallPtrSet<BasicBlock*, 32> seen{&function.getEntryBlock()};
  std::vector<std::pair<BasicBlock*, unsigned>> path{{&function.getEntryBlock(), 0}};
  while (!path.empty()) {
    BasicBlock* block = path.back().first;
    const unsigned visited = path.back().second++;
    if (visited == succ_size(block)) {
      order.push_back(block);
      path.pop_back();
      continue;
    }
    BasicBlock* next = block->getTerminator()->getSuccessor(visited ^ unsigned{isRareEdge(*block, 1)});
    if (seen.insert(next).second) path.emplace_back(next, 0);
  }
  return order;
}

}  // namespace

void simplifyLoops(Function& function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop* loop : SmallVector<Loop*>(loops.begin(), loops.end()))
    simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  for (Loop* loop : loops) formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

// The stops at which items may be waiting, each with the latest stop that may have sent some there.
class Schedule::Waiting : public std::map<unsigned, unsigned> {
 public:
  unsigned earliest() const { return empty() ? kNone : begin()->first; }

  void add(unsigned target, unsigned sender) {
    unsigned& latest = (*this)[target];
    latest = std::max(latest, sender);
  }
};

Schedule::Schedule(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> anchored;
  for (BasicBlock* block : postOrderOf(function)) anchored[anchorOf(block, dominators, loops)].push_back(block);

  std::vector<std::pair<BasicBlock*, unsigned>> stack{{&function.getEntryBlock(), kNone}};
  while (!stack.empty()) {
    const auto [block, anchor] = stack.back();
    stack.pop_back();
    const unsigned index = stops_.size();
    indices_[block] = index;
    const Loop* loop = loops.getLoopFor(block);
    stops_.push_back({.block = block, .anchor = anchor, .loop = loop ? indexOf(loop->getHeader()) : kNone});
    if (anchor != kNone) stops_[anchor].anchored.push_back(index);
    for (BasicBlock* child : anchored.lookup(block)) stack.emplace_back(child, index);
  }
  for (unsigned index = stops_.size(); index-- > 0;) {
    Stop& stop = stops_[index];
    stop.end = stop.anchored.empty() ? index + 1 : stops_[stop.anchored.back()].end;
    for (const auto [number, successor] : enumerate(successors(stop.block))) {
      stop.edges.push_back({.target = indexOf(successor)});
      stops_[indexOf(successor)].isRare |= successor->getSinglePredecessor() && isRareEdge(*stop.block, number);
    }
  }
  losesItems_.resize(stops_.size());
}

void Schedule::plan(function_ref<bool(const BasicBlock&)> diverges) {
  for (Stop& stop : stops_) stop.diverges = diverges(*stop.block);
  while (!route()) continue;
}

// Returns false on finding that a loop which it took for uniform is not.
bool Schedule::route() {
  bool settled = true;
  std::vector<Waiting> arriving(stops_.size());
  for (Stop& stop : stops_) stop.joins = false;
  for (unsigned index = 0; index < stops_.size(); ++index) {
    Stop& stop = stops_[index];
    Waiting waiting = std::move(arriving[index]);
    arrive(index, waiting);
    for (Edge& edge : stop.edges) {
      edge.meets = waiting.contains(edge.target);
      stops_[edge.target].joins |= edge.meets;

      Waiting after = waiting;
      for (const Edge& taken : stop.edges)
        if (taken.target > index && (stop.diverges || &taken == &edge)) after.add(taken.target, index);
      edge.next = after.earliest();
      if (edge.target <= index) settled &= !markDivergentLoops(index, edge.target, after);
      if (edge.next == kNone) continue;
      after.erase(edge.next);
      settled &= !markDivergentLoops(index, edge.next, after);
      for (const auto& [target, sender] : after) arriving[edge.next].add(target, sender);
    }
  }
  return settled;
}

void Schedule::arrive(unsigned index, Waiting& waiting) {
  Stop& stop = stops_[index];
  // Items that left in an earlier iteration may be waiting at any exit.
  if (losesItems_[index])
    for (unsigned member = index; member < stop.end; ++member)
      for (const Edge& edge : stops_[member].edges)
        if (!inLoop(index, edge.target) && !(edge.target < index && isHeader(edge.target)))
          waiting.add(edge.target, stop.anchor);
  stop.hasAllItems = waiting.empty();
  stop.skipTo = waiting.earliest();
  stop.gathers = any_of(waiting, [&](const auto& entry) { return entry.second >= stop.anchor; });
}

// A loop loses items if the gang stays in it while some that were inside wait outside.
bool Schedule::markDivergentLoops(unsigned from, unsigned to, const Waiting& waiting) {
  bool marked = false;
  for (unsigned header = stops_[from].loop; header != kNone; header = outerLoop(header)) {
    const auto hasLeft = [&](const auto& entry) { return !inLoop(header, entry.first) && entry.second >= header; };
    if (losesItems_[header] || !inLoop(header, to) || none_of(waiting, hasLeft)) continue;
    losesItems_[header] = true;
    marked = true;
  }
  return marked;
}

}  // namespace moorea::cpu
