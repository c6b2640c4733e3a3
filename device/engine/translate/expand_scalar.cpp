// Scalar instructions and control flow.
#include <algorithm>

#include "device/abi/text.h"
#include "device/engine/translate/builder.h"

namespace moorea::engine {
namespace {

/// Memory operations finish at once here, and there is no cache, debugger or scheduler to talk to.
bool doesNothing(std::string_view name) {
  constexpr std::string_view kStarts[] = {"s_wait",         "s_nop",           "s_setprio", "s_wakeup", "s_icache_inv",
                                          "s_incperf",      "s_decperf",       "s_ttrace",  "s_clause", "s_version",
                                          "s_cbranch_cdbg", "s_inst_prefetch", "s_sethalt"};
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return name.starts_with(start); }) ||
         name == "s_sendmsg";
}

void expandConditionalBranch(Builder& builder, std::string_view condition) {
  const Operand tested =
      condition.starts_with("scc") ? kScc : builder.mask(condition.starts_with("vcc") ? code::kVcc : code::kExec);
  const bool onZero = !condition.ends_with("nz") && !condition.ends_with('1');
  builder.add(concat(onZero ? "branch_if_zero_b" : "branch_if_nonzero_b", 32 * tested.words), {}, {tested}).target =
      builder.branchTarget();
}

/// `where` names a field of a hardware register. Only MODE has any effect here.
void setHardwareRegister(Builder& builder, u32 where, Operand value) {
  if (field(where, 5, 0) == kModeRegister) builder.add("set_mode", {}, {value}).immediate = where;
}

void expandProgramControl(Builder& builder) {
  const std::string_view name = builder.instruction().mnemonic;

  if (name.starts_with("s_cbranch_")) {
    expandConditionalBranch(builder, name.substr(name.rfind('_') + 1));
  } else if (name == "s_branch") {
    builder.add(name).target = builder.branchTarget();
  } else if (name == "s_round_mode" || name == "s_denorm_mode") {
    constexpr u32 kFourBits = 3 << 11;
    setHardwareRegister(builder, kModeRegister | (name == "s_round_mode" ? 0 : 4 << 6) | kFourBits,
                        Operand::constant(builder.instruction().immediate));
  } else if (name == "s_sleep") {
    builder.add("poll");
  } else if (name == "s_set_gpr_idx_off") {
    builder.indexedOperands = 0;
  } else if (name == "s_set_gpr_idx_mode") {
    builder.indexedOperands = builder.instruction().immediate & 15;
  } else {
    builder.add(name.starts_with("s_endpgm") ? "s_endpgm" : name);
  }
}

/// Most of these are another instruction with the result register as its first source.
void expandWithConstant(Builder& builder) {
  const Instruction& instruction = builder.instruction();
  const std::string_view name = instruction.mnemonic;
  const Operand constant =
      Operand::constant(name.ends_with("u32") ? instruction.immediate & 0xffff : instruction.immediate);
  const Operand own = builder.registers(instruction.result, name == "s_call_b64" ? 2 : 1);
  if (name == "s_movk_i32") {
    builder.move(own, constant);
  } else if (name == "s_cmovk_i32") {
    builder.add("s_cselect_b32", own, {constant, own});
  } else if (name.starts_with("s_cmpk_")) {
    builder.add(concat("s_cmp", name.substr(name.find('k') + 1)), {}, {own, constant});
  } else if (name == "s_addk_i32" || name == "s_mulk_i32") {
    builder.add(name == "s_addk_i32" ? "s_add_i32" : "s_mul_i32", own, {own, constant});
  } else if (name == "s_call_b64") {
    builder.move(own, Operand::constant(builder.nextAddress(), 2));
    builder.add("s_branch").target = builder.branchTarget();
  } else if (name.starts_with("s_setreg")) {
    const Operand value = name == "s_setreg_b32" ? own : Operand::constant(instruction.literal);
    setHardwareRegister(builder, instruction.immediate, value);
  } else {
    builder.add(name, own).immediate = instruction.immediate;
  }
}

void expandProgramCounter(Builder& builder) {
  const Instruction& instruction = builder.instruction();
  Operand target;
  if (instruction.mnemonic != "s_getpc_b64") {
    target = builder.compute("s_mov_b64", {builder.source(instruction.sources[0], Type::B64)});
  }
  if (instruction.mnemonic != "s_setpc_b64") {
    builder.move(builder.registers(instruction.result, 2), Operand::constant(builder.nextAddress(), 2));
  }
  if (target) builder.add("s_setpc_b64", {}, {target});
}

void expandExecUpdate(Builder& builder) {
  const Instruction& instruction = builder.instruction();
  const std::string_view name = instruction.mnemonic;
  const Type type = name.ends_with("b64") ? Type::B64 : Type::B32;
  const Operand own = builder.registers(instruction.result, wordsOf(type));
  const Operand source = builder.source(instruction.sources[0], type);
  const Operand exec = kExec.part(0, own.words);
  if (const size_t place = name.find("wrexec"); place != std::string_view::npos) {
    builder.add(concat(name.substr(0, place), "saveexec_b", 32 * own.words), exec, {source, exec}).flag =
        builder.scalarTemporary(own.words);
    builder.move(own, exec);
  } else {
    builder.add(name, exec, {source, exec}).flag = own;
  }
}

void expandArithmetic(Builder& builder) {
  const Instruction& instruction = builder.instruction();
  const std::string_view name = instruction.mnemonic;
  const Row& row = name.starts_with("s_cmov") ? builder.row(concat("s_cselect", name.substr(6))) : builder.row(name);
  const Operand own = row.result == Type::None ? Operand() : builder.registers(instruction.result, wordsOf(row.result));
  const Operand first = builder.source(instruction.sources[0], row.sources[0]);
  Operand second;
  if (instruction.format != Format::Sop1) {
    second = builder.source(instruction.sources[1], row.sources[1]);
  } else if (row.sources[1] != Type::None) {
    second = row.has(kIndexed) ? kM0 : own;
  }
  if (name.starts_with("s_movrels") && !first.isScalar()) throw Unsupported();
  builder.add(row, own, {first, second});
}

}  // namespace

void expandScalar(Builder& builder) {
  const Instruction& instruction = builder.instruction();
  const std::string_view name = instruction.mnemonic;
  if (doesNothing(name)) return;
  if (instruction.format == Format::Sopp) {
    expandProgramControl(builder);
  } else if (instruction.format == Format::Sopk) {
    expandWithConstant(builder);
  } else if (name.ends_with("pc_b64")) {
    expandProgramCounter(builder);
  } else if (name.find("exec_b") != std::string_view::npos) {
    expandExecUpdate(builder);
  } else if (name.starts_with("s_set_gpr_idx")) {
    builder.add("set_low_byte", kM0, {builder.source(instruction.sources[0], Type::B32), kM0});
    if (name.ends_with("on")) builder.indexedOperands = instruction.sources[1] & 15;
  } else {
    expandArithmetic(builder);
  }
}

}  // namespace moorea::engine
