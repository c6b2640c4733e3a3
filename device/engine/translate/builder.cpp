#include "device/engine/translate/builder.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace moorea::engine {
namespace {

u64 inlineFloat(unsigned index, Type type) {
  // The last is 1 / (2 pi), which hardware has one unit lower in a double than the nearest.
  constexpr double kValues[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306dc9c882p-3};
  constexpr u16 kHalves[] = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118};
  constexpr float kFloats[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306p-3};
  if (type == Type::F16) return kHalves[index];
  return wordsOf(type) == 1 ? std::bit_cast<u32>(kFloats[index]) : std::bit_cast<u64>(kValues[index]);
}

u64 extendLiteral(u32 literal, Type type) {
  if (type == Type::F64) return u64{literal} << 32;
  return type == Type::I64 ? static_cast<i64>(static_cast<i32>(literal)) : literal;
}

std::optional<u64> constantFor(u16 source, Type type, u32 literal) {
  if (source >= code::kFirstInteger && source < code::kFirstNegative) return source - code::kFirstInteger;
  if (source >= code::kFirstNegative && source <= code::kLastInteger) return i64{code::kFirstNegative} - 1 - source;
  if (source >= code::kFirstFloat && source <= code::kLastFloat) return inlineFloat(source - code::kFirstFloat, type);
  switch (source) {
    case code::kNull: return 0;
    case code::kLiteral: return extendLiteral(literal, type);
    case code::kSharedBase: return inAperture(kLocalAperture, 0);
    case code::kSharedLimit: return inAperture(kLocalAperture, ~0U);
    case code::kPrivateBase: return inAperture(kPrivateAperture, 0);
    case code::kPrivateLimit: return inAperture(kPrivateAperture, ~0U);
    default: return std::nullopt;
  }
}

}  // namespace

Step makeStep(const Row& row, Operand dst, std::initializer_list<Operand> sources) {
  Step step{.row = &row, .dst = dst};
  std::ranges::copy(sources, step.src.begin());
  for (size_t i = 0; i < step.src.size(); ++i) {
    if (row.sources[i] == Type::Scc) step.src[i] = kScc;
  }
  if (row.has(kUsesLanes)) step.lanes = kExec;
  return step;
}

void Builder::expand(const Instruction& instruction, CodeOffset offset, std::vector<Step>& steps) {
  instruction_ = &instruction;
  offset_ = offset;
  steps_.clear();
  lanes = kExec;
  nextVector_ = kFirstVectorTemporary;
  nextScalar_ = kFirstScalarTemporary;
  if (instruction.mnemonic.empty()) throw Unsupported();
  if (instruction.format <= Format::Sopp) {
    expandScalar(*this);
  } else if (instruction.mnemonic.starts_with("v_")) {
    expandVector(*this);
  } else {
    expandMemory(*this);
  }
  steps.insert(steps.end(), steps_.begin(), steps_.end());
}

const Row& Builder::row(std::string_view name) const {
  const Row* row = rows_.find(name);
  if (!row) throw Unsupported();
  return *row;
}

Step& Builder::add(const Row& row, Operand dst, std::initializer_list<Operand> sources) {
  Step& step = steps_.emplace_back(makeStep(row, dst, sources));
  if (step.lanes) step.lanes = lanes;
  return step;
}

Step& Builder::add(std::string_view name, Operand dst, std::initializer_list<Operand> sources) {
  return add(row(name), dst, sources);
}

Operand Builder::compute(std::string_view name, std::initializer_list<Operand> sources) {
  const Row& found = row(name);
  const unsigned words = wordsOf(found.result);
  return add(found, found.has(kUsesLanes) ? vectorTemporary(words) : scalarTemporary(words), sources).dst;
}

void Builder::move(Operand to, Operand from) {
  if (to == from) return;
  if (to.isScalar()) {
    add(to.words == 1 ? "s_mov_b32" : "s_mov_b64", to, {from});
    return;
  }
  for (unsigned i = 0; i < to.words; ++i) add("v_mov_b32", to.part(i), {from.part(i)});
}

Operand Builder::vectorTemporary(unsigned words) {
  return Operand::vector(std::exchange(nextVector_, nextVector_ + words), words);
}

Operand Builder::scalarTemporary(unsigned words) {
  return Operand::scalar(std::exchange(nextScalar_, nextScalar_ + words), words);
}

Operand Builder::registers(u16 code, unsigned words) {
  if (code == code::kNull) return scalarTemporary(words);
  if (code + words <= code::kFirstInteger) return Operand::scalar(code, words);
  if (code < code::kFirstVector || code + words > code::kNone) throw Unsupported();
  return Operand::vector(code - code::kFirstVector, words);
}

Operand Builder::source(u16 source, Type type) {
  const unsigned words = type == Type::Mask ? maskWords() : wordsOf(type);
  if (const std::optional<u64> value = constantFor(source, type, instruction_->literal)) {
    return Operand::constant(*value, words);
  }
  if (source >= code::kVccIsZero && source <= code::kScc && words <= 2) {
    const Operand tested = mask(source == code::kVccIsZero ? code::kVcc : code::kExec);
    const Operand condition = scalarTemporary(2);
    move(condition.part(0),
         source == code::kScc ? kScc : compute("is_zero", {tested.part(0), tested.part(tested.words - 1)}));
    move(condition.part(1), Operand::constant(0));
    return condition.part(0, words);
  }
  const Operand operand = registers(source, words);
  if (type == Type::Mask && operand.isVector()) throw Unsupported();
  return operand;
}

}  // namespace moorea::engine
