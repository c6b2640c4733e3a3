// A vector instruction writes only the active lanes, so it ends the life of a register in those alone. Liveness is
// therefore kept twice, for the lanes that are active and for those that are not, and the two mix where EXEC changes.
#include "device/engine/translate/liveness.h"

#include <algorithm>
#include <bitset>
#include <ranges>

#include "device/engine/translate/flow.h"

namespace moorea::engine {
namespace {

template <size_t Size>
void mark(std::bitset<Size>& set, Operand operand, bool value) {
  for (unsigned i = 0; i < operand.words; ++i) set[operand.number + i] = value;
}

template <size_t Size>
bool anyOf(const std::bitset<Size>& set, Operand operand) {
  for (unsigned i = 0; i < operand.words; ++i) {
    if (set[operand.number + i]) return true;
  }
  return false;
}

template <size_t Size>
std::bitset<Size> registersIn(unsigned first, unsigned end) {
  return ~std::bitset<Size>() >> (Size - (end - first)) << first;
}

struct Live {
  std::bitset<kScalarRegisters> scalars;
  std::bitset<kVectorRegisters> inActive;
  std::bitset<kVectorRegisters> inInactive;

  bool operator==(const Live&) const = default;

  bool needs(Operand operand) const {
    if (operand.isVector()) return anyOf(inActive, operand);
    return operand.isScalar() && (anyOf(scalars, operand) || operand.overlaps(kExec));
  }

  bool needs(const Step& step) const {
    const Row& row = *step.row;
    return row.has(kHasEffect) || row.has(kKeepsResult) || needs(step.dst) || needs(step.flag) ||
           (row.has(kWritesScc) && needs(kScc));
  }

  void useEverything() {
    scalars |= registersIn<kScalarRegisters>(0, kSccRegister + 1);
    inActive |= registersIn<kVectorRegisters>(0, kFirstVectorTemporary);
    inInactive |= inActive;
  }

  void addBranch(const Step& step, const Live& target) {
    scalars |= target.scalars;
    inInactive |= target.inInactive;
    if (!step.branchesIfZero() || step.src[0].number != code::kExec) inActive |= target.inActive;
  }

  void stepBack(const Step& step) {
    const Row& row = *step.row;
    if (const LaneChange change(step); change.switchesOff || change.switchesOn) {
      const auto either = inActive | inInactive;
      if (change.switchesOff) inActive = either;
      if (change.switchesOn) inInactive = either;
    }
    if (!row.has(kKeepsResult)) overwrite(step.dst, step);
    overwrite(step.flag, step);
    if (row.has(kWritesScc)) scalars[kSccRegister] = false;
    for (const Operand& source : step.src) read(source, row.has(kCrossesLanes) || step.lanes != kExec);
    read(step.lanes, false);
    if (row.has(kGoesAnywhere) || (row.has(kIndexed) && !row.has(kUsesLanes))) useEverything();
    if (row.has(kIndexed) && step.src[0].isVector() && !row.has(kKeepsResult)) {
      inActive |= registersIn<kVectorRegisters>(step.src[0].number, kFirstVectorTemporary);
      inActive[0] = true;
    }
  }

 private:
  void overwrite(Operand operand, const Step& step) {
    if (operand.isScalar()) mark(scalars, operand, false);
    if (!operand.isVector()) return;
    const bool isTemporary = operand.number >= kFirstVectorTemporary;
    if (isTemporary) mark(inInactive, operand, false);
    if (isTemporary || step.lanes == kExec) mark(inActive, operand, false);
  }

  void read(Operand operand, bool inAnyLane) {
    if (operand.isScalar()) mark(scalars, operand, true);
    if (operand.isVector()) mark(inActive, operand, true);
    if (operand.isVector() && inAnyLane) mark(inInactive, operand, true);
  }
};

class DeadCodeRemover {
 public:
  DeadCodeRemover(const RowTable& rows, std::vector<Block>& blocks)
      : rows_(rows), blocks_(blocks), index_(blocks), atStart_(blocks.size()) {}

  void run(Masks masks) {
    for (bool changed = true; changed;) {
      changed = false;
      for (size_t i = blocks_.size(); i-- > 0;) {
        const Live live = walk(blocks_[i], [](Step&, const Live&) {});
        changed |= live != atStart_[i];
        atStart_[i] = live;
      }
    }
    for (Block& block : blocks_) {
      walk(block, [&](Step& step, const Live& after) {
        if (!isNeeded(step, after)) {
          step.row = nullptr;
        } else if (step.lanes == kExec && !step.row->has(kHasEffect)) {
          simplify(step, after);
          if (masks == Masks::DropWhereHarmless) dropMask(step, after);
        }
      });
      std::erase_if(block.steps, [](const Step& step) { return !step.row; });
    }
  }

 private:
  static bool isNeeded(const Step& step, const Live& after) {
    return after.needs(step) || (step.dst.isVector() && step.lanes != kExec);
  }

  /// Shows each step, from the last, what is live after it. Returns what is live before the first.
  template <class Visit>
  Live walk(Block& block, Visit visit) {
    Live live;
    for (size_t i = block.steps.size(); i-- > 0;) {
      Step& step = block.steps[i];
      if (step.branches()) live.addBranch(step, atStart_[index_[step.target]]);
      visit(step, live);
      if (step.row && isNeeded(step, live)) live.stepBack(step);
    }
    return live;
  }

  void simplify(Step& step, const Live& after) const {
    const auto become = [&](std::string_view name) { step.row = rows_.find(name); };
    if (step.flag && !after.needs(step.flag)) {
      step.flagIsDead = true;
      constexpr std::pair<std::string_view, std::string_view> kWithoutFlag[] = {
          {"v_add_co_u32", "v_add_u32"}, {"v_sub_co_u32", "v_sub_u32"}, {"v_mad_u64_u32", "mad_wide"}};
      for (const auto& [with, without] : kWithoutFlag) {
        if (step.is(with)) become(without);
      }
      if (step.row->flag == Type::None) step.flag = {};
    }
    if (step.dst.words != 2 || after.needs(step.dst.part(1))) return;
    if (step.is("add_wide")) {
      become("v_add_u32");
      step.src = {step.src[0], step.src[2]};
    } else if (step.is("mad_wide") || (step.is("v_mad_i64_i32") && step.flagIsDead)) {
      become("mad_low");
      step.src[2] = step.src[2].part(0);
      step.flag = {};
    } else if (step.is("v_lshlrev_b64") && step.src[0].isConstant() && step.src[0].value < 32) {
      become("v_lshlrev_b32");
      step.src[1] = step.src[1].part(0);
    } else {
      return;
    }
    step.dst = step.dst.part(0);
  }

  /// Writing all lanes is cheaper than merging.
  static void dropMask(Step& step, const Live& after) {
    if (!step.dst.isVector() || step.row->has(kCrossesLanes) || (step.flag && !step.flagIsDead)) return;
    if (!anyOf(after.inInactive, step.dst)) step.masked = false;
  }

  const RowTable& rows_;
  std::vector<Block>& blocks_;
  BlockIndex index_;
  std::vector<Live> atStart_;
};

}  // namespace

void removeDeadCode(const RowTable& rows, std::vector<Block>& blocks, Masks masks) {
  DeadCodeRemover(rows, blocks).run(masks);
}

}  // namespace moorea::engine
