#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace moorea::cpu {

/// Gives `function` the form that Schedule expects: reducible, with one return, only two-way branches, simplified
/// loops and LCSSA. Expects the first two of those already.
void simplifyLoops(llvm::Function& function);

/// Linearisation: the order in which a gang visits blocks, and where its items wait when they disagree.
///
/// A branch on which all items agree stays a branch. After any other, the gang goes to the earliest block that has
/// items waiting, and never passes such a block.
class Schedule {
 public:
  static constexpr unsigned kNone = ~0U;

  struct Edge {
    unsigned target = kNone;  ///< The stop that the items are bound for.
    unsigned next = kNone;    ///< The stop that the gang goes to. For a back edge, only if no item takes it.
    bool meets = false;       ///< Other items may be waiting at `target` already.
  };

  struct Stop {
    llvm::BasicBlock* block = nullptr;
    unsigned anchor = kNone;  ///< The nearest dominator in the same loop; a header's is its preheader.
    unsigned loop = kNone;    ///< The header of the innermost loop around this block.
    unsigned end = 0;         ///< The stops before this one, from here on, are those anchored below it.
    llvm::SmallVector<unsigned, 2> anchored;

    bool isRare = false;  ///< The program says that items seldom come here.

    bool diverges = false;
    bool joins = false;                ///< Items arrive by different edges, or in different iterations.
    bool gathers = false;              ///< Has a mask of its own. Otherwise it has its anchor's items, or all.
    bool hasAllItems = false;          ///< No item is waiting anywhere else.
    unsigned skipTo = kNone;           ///< Where to go if no item is here.
    llvm::SmallVector<Edge, 2> edges;  ///< One per successor, in their order.
  };

  explicit Schedule(llvm::Function& function);

  /// Routes the gang anew.
  void plan(llvm::function_ref<bool(const llvm::BasicBlock&)> diverges);

  const std::vector<Stop>& stops() const { return stops_; }
  unsigned indexOf(const llvm::BasicBlock* block) const { return indices_.lookup(block); }
  bool isHeader(unsigned stop) const { return stops_[stop].loop == stop; }

 private:
  class Waiting;

  bool inLoop(unsigned header, unsigned stop) const { return stop >= header && stop < stops_[header].end; }
  unsigned outerLoop(unsigned header) const { return stops_[stops_[header].anchor].loop; }
  bool route();
  void arrive(unsigned index, Waiting& waiting);
  bool markDivergentLoops(unsigned from, unsigned to, const Waiting& waiting);

  std::vector<Stop> stops_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> indices_;
  std::vector<bool> losesItems_;  ///< Per loop header: some items may leave while others go round again.
};

}  // namespace moorea::cpu
