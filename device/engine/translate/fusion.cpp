#include "device/engine/translate/fusion.h"

#include "device/engine/translate/builder.h"
#include "device/engine/translate/idioms.h"

namespace moorea::engine {
namespace {

using Value = History::Value;

constexpr u64 kLargestShift = 12;

Value pairOf(const Value& low, const Value& high) { return {{low.words[0], high.words[0]}}; }

/// v_add_co_u32 and the v_addc_co_u32 that takes its carry.
std::optional<Step> fuseAddition(const RowTable& rows, History& history, const Step& high) {
  if (!high.is("v_addc_co_u32") || !high.flagIsDead) return std::nullopt;
  const History::Sources sources = history.read(high);
  const History::Entry* low = history.producer(sources[2]);
  if (!low || !low->step.is("v_add_co_u32") || low->step.dst.part(1) != high.dst) return std::nullopt;
  if (!history.stillHolds(low->step.dst, *low) || high.dst.number == kFirstVectorTemporary) return std::nullopt;
  const Operand a = history.recall(low->sources[0]);
  const Operand b = history.recall(low->sources[1]);
  if (!a || !b) return std::nullopt;
  return makeStep(*rows.find("add_wide"), low->step.dst.part(0, 2), {a, high.src[0], b, high.src[1]});
}

/// A 64-bit offset as `index << shift`, with an index of one word where that is known to be enough.
struct Offset {
  Value index;
  u64 shift = 0;
  bool isSigned = false;
};

Offset narrow(const History& history, const Value& offset, u64 shift) {
  if (offset.part(1).constant() == 0) return {offset.part(0), shift};
  if (const History::Entry* sign = history.producer(offset.part(1)); sign && sign->step.is("v_ashrrev_i32")) {
    if (sign->sources[0].constant() == 31 && sign->sources[1].isSameAs(offset.part(0)))
      return {offset.part(0), shift, true};
  }
  const History::Entry* shifted = history.producer(offset);
  const u64 count = shifted ? shifted->sources[0].constant().value_or(64) : 64;
  if (count < 64 && shifted->step.is("v_lshlrev_b64") && shift + count <= kLargestShift) {
    return narrow(history, shifted->sources[1], shift + count);
  }
  if (count <= 32 && shifted->step.is("v_ashrrev_i64") && shifted->sources[1].part(0).constant() == 0 &&
      shift + 32 - count <= kLargestShift) {
    return {shifted->sources[1].part(1), shift + 32 - count, true};
  }
  return {offset, shift};
}

/// A global address that is a scalar plus a scaled index.
std::optional<Step> fuseAddress(History& history, Step access) {
  if (!access.isGlobal || access.access.addressing != Addressing::Flat) return std::nullopt;
  auto [index, baseLow, data, baseHigh] = history.read(access);
  const History::Entry* sum = history.producer(index);
  if (sum && sum->step.is("add_wide") && pairOf(baseLow, baseHigh).constant() == 0) {
    auto [aLow, aHigh, bLow, bHigh] = sum->sources;
    if (aLow.isVector()) std::swap(aLow, bLow);
    if (aHigh.isVector() || aHigh.constant() == 0) std::swap(aHigh, bHigh);
    if (aLow.isVector() || aHigh.isVector()) return std::nullopt;
    index = pairOf(bLow, bHigh);
    baseLow = aLow;
    baseHigh = aHigh;
  }
  const Offset offset = narrow(history, index, 0);
  if (!offset.index.words[0].operand.isVector()) return std::nullopt;
  if (offset.shift == 0 && offset.index.isSameAs(history.read(access)[0])) return std::nullopt;
  access.src[0] = history.recall(offset.index);
  access.src[1] = history.recall(baseLow);
  access.src[3] = history.recall(baseHigh);
  if (!access.src[0] || !access.src[1] || !access.src[3]) return std::nullopt;
  access.access.addressing = offset.index.size() == 1 ? Addressing::Based : Addressing::Flat;
  access.access.shift = offset.shift;
  access.access.signedIndex = offset.isSigned;
  return access;
}

}  // namespace

Step fuse(const RowTable& rows, History& history, const Step& step, bool isDefaultMode) {
  if (step.lanes != kExec) return step;
  if (std::optional<Step> fused = fuseAddition(rows, history, step)) return *fused;
  if (std::optional<Step> fused = fuseAddress(history, step)) return *fused;
  return fuseIdiom(rows, history, step, isDefaultMode).value_or(step);
}

}  // namespace moorea::engine
