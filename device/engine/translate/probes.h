#pragma once

#include "device/abi/observer.h"
#include "device/engine/rows/row_table.h"
#include "device/engine/translate/step.h"

namespace moorea::engine {

/// The results that a card would still be loading, as instructions go by in the order of their addresses.
/// It knows nothing of what came before a jump, and so may miss a load but never invents one.
class PendingLoads {
 public:
  explicit PendingLoads(Generation generation) : generation_(generation) {}

  /// Returns whether the instruction reads a register that no s_waitcnt has covered.
  bool advance(const Instruction& instruction, std::span<const Step> steps);

 private:
  /// A counter falls as its operations finish, which vector and local ones do in order.
  struct Counter {
    struct Load {
      Operand result;
      unsigned number;
      bool inOrder;
    };

    void waitUntil(unsigned outstanding);
    bool delays(const Operand& source) const;

    std::vector<Load> loads;
    unsigned issued = 0;
  };

  void wait(const Instruction& instruction);

  Generation generation_;
  Counter vector_;
  Counter localAndScalar_;
};

class ProbePlacer {
 public:
  ProbePlacer(const RowTable& rows, Observer observer, Generation generation)
      : row_(*rows.find("probe")), observer_(observer), pending_(generation) {}

  /// The instruction's steps are those from `first` on.
  void add(const Instruction& instruction, CodeOffset offset, std::vector<Step>& steps, size_t first);

 private:
  const Row& row_;
  Observer observer_;
  PendingLoads pending_;
  u8 missingFences_ = 0;
};

}  // namespace moorea::engine
