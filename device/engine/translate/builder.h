#pragma once

#include <initializer_list>

#include "device/engine/rows/row_table.h"
#include "device/engine/run/float_mode.h"
#include "device/engine/translate/discovery.h"

namespace moorea::engine {

/// Thrown for an instruction, or a form of one, that the engine does not run.
struct Unsupported {};

/// Collects the steps of one instruction after another.
class Builder {
 public:
  Builder(const RowTable& rows, const Code& code, FloatMode mode) : rows_(rows), code_(code), mode_(mode) {}

  /// Appends the steps of an instruction, or throws Unsupported and appends none.
  void expand(const Instruction& instruction, CodeOffset offset, std::vector<Step>& steps);

  const Instruction& instruction() const { return *instruction_; }
  Generation generation() const { return code_.generation; }
  unsigned maskWords() const { return rows_.waveWidth() / 32; }
  FloatMode mode() const { return mode_; }
  Address nextAddress() const { return code_.addressOf(offset_ + instruction_->size); }
  CodeOffset branchTarget() const { return code_.branchTarget(offset_, *instruction_); }

  const Row& row(std::string_view name) const;
  /// The reference lasts until the next step is added.
  Step& add(const Row& row, Operand dst = {}, std::initializer_list<Operand> sources = {});
  Step& add(std::string_view name, Operand dst = {}, std::initializer_list<Operand> sources = {});
  /// Adds a step whose result is a new temporary. Those last until the end of the instruction.
  Operand compute(std::string_view name, std::initializer_list<Operand> sources);
  void move(Operand to, Operand from);

  Operand vectorTemporary(unsigned words = 1);
  Operand scalarTemporary(unsigned words = 1);

  /// As a result, the null register is a temporary.
  Operand registers(u16 code, unsigned words);
  Operand mask(u16 code) { return registers(code, maskWords()); }
  Operand source(u16 code, Type type);

  /// What the steps of this instruction work on.
  Operand lanes = kExec;
  /// Which operands M0 indexes: a bit per source, then the result. It holds from s_set_gpr_idx_on to _off.
  u8 indexedOperands = 0;

 private:
  const RowTable& rows_;
  const Code& code_;
  FloatMode mode_;
  const Instruction* instruction_ = nullptr;
  CodeOffset offset_ = 0;
  std::vector<Step> steps_;
  u16 nextVector_ = 0;
  u16 nextScalar_ = 0;
};

/// A step with the operands that its row implies: SCC, and EXEC as its lanes.
Step makeStep(const Row& row, Operand dst = {}, std::initializer_list<Operand> sources = {});

void expandScalar(Builder& builder);
void expandVector(Builder& builder);
void expandMemory(Builder& builder);

}  // namespace moorea::engine
