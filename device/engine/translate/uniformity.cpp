#include "device/engine/translate/uniformity.h"

#include <set>

#include "device/engine/translate/builder.h"
#include "device/engine/translate/flow.h"

namespace moorea::engine {
namespace {

bool isBroadcast(const Step& step) {
  return step.is("v_mov_b32") && !step.src[0].isVector() && step.lanes == kExec &&
         step.dst.number < kFirstVectorTemporary;
}

/// A load of local memory whose address was just broadcast becomes a scalar load and more broadcasts.
bool appendUniformLoad(const RowTable& rows, const Step& step, const Uniformity& known, std::vector<Step>& steps) {
  const bool loadsWords = step.row->name.starts_with("load_dword") && step.access.addressing == Addressing::Local;
  if (!loadsWords || step.lanes != kExec || step.dst.number >= kFirstVectorTemporary) return false;
  const Operand address = known.standIn(step.src[0]);
  if (!address) return false;
  Step& load = steps.emplace_back(makeStep(*rows.find("load_local_scalars"), shadowOf(step.dst), {address}));
  load.immediate = step.immediate;
  load.access = step.access;
  for (unsigned i = 0; i < step.dst.words; ++i) {
    steps.push_back(makeStep(*rows.find("v_mov_b32"), step.dst.part(i), {shadowOf(step.dst.part(i))}));
  }
  return true;
}

void addShadowCopies(const RowTable& rows, Block& block) {
  std::vector<Step> steps;
  Uniformity known;
  for (const Step& step : block.steps) {
    const size_t first = steps.size();
    if (isBroadcast(step)) steps.push_back(makeStep(*rows.find("s_mov_b32"), shadowOf(step.dst), {step.src[0]}));
    if (!appendUniformLoad(rows, step, known, steps)) steps.push_back(step);
    for (size_t i = first; i < steps.size(); ++i) known.advance(steps[i]);
  }
  block.steps = std::move(steps);
}

}  // namespace

Uniformity Uniformity::atStart() {
  Uniformity known;
  known.mayHaveInactive_ = false;
  known.inInactive_.isShadow.set();
  known.inInactive_.isZero.set();
  return known;
}

Operand Uniformity::standIn(Operand vector) const {
  if (!vector.isVector() || vector.number >= kFirstVectorTemporary) return {};
  if (inActive_.isZero[vector.number]) return Operand::constant(0);
  return inActive_.isShadow[vector.number] ? shadowOf(vector) : Operand();
}

void Uniformity::advance(const Step& step) {
  if (const LaneChange change(step); change.switchesOff || change.switchesOn) {
    const Facts both = inActive_ & inInactive_;
    if (change.switchesOff) inInactive_ = both;
    mayHaveInactive_ |= change.switchesOff;
    if (change.switchesOn) inActive_ = both;
  }
  if (!step.dst.isVector() || step.dst.number >= kFirstVectorTemporary) return;
  const bool broadcasts = isBroadcast(step);
  const bool touchesInactive = step.lanes != kExec;
  const unsigned end =
      step.row->has(kIndexed) && step.row->has(kKeepsResult) ? kFirstVectorTemporary : step.dst.number + step.dst.words;
  for (unsigned number = step.dst.number; number < end; ++number) {
    inActive_.isShadow[number] = broadcasts;
    inActive_.isZero[number] = broadcasts && step.src[0] == Operand::constant(0);
    if (!mayHaveInactive_) continue;
    if (broadcasts || touchesInactive) inInactive_.isShadow[number] = false;
    if (touchesInactive) inInactive_.isZero[number] = false;
  }
}

bool Uniformity::intersect(const Uniformity& other) {
  const Uniformity before = *this;
  inActive_ = inActive_ & other.inActive_;
  inInactive_ = inInactive_ & other.inInactive_;
  mayHaveInactive_ |= other.mayHaveInactive_;
  return *this != before;
}

std::vector<Uniformity> addShadows(const RowTable& rows, std::vector<Block>& blocks) {
  const BlockIndex index(blocks);
  std::vector<Uniformity> atStart(blocks.size());
  atStart[0] = Uniformity::atStart();
  std::vector<bool> reached(blocks.size());
  std::set<size_t> pending;
  for (size_t i = 0; i < blocks.size(); ++i) {
    addShadowCopies(rows, blocks[i]);
    reached[i] = i == 0 || blocks[i].isJumpTarget;
    if (reached[i]) pending.insert(i);
  }
  while (!pending.empty()) {
    const size_t current = pending.extract(pending.begin()).value();
    Uniformity known = atStart[current];
    for (const Step& step : blocks[current].steps) {
      known.advance(step);
      if (!step.branches()) continue;
      const size_t target = index[step.target];
      if (!reached[target]) atStart[target] = known;
      if (atStart[target].intersect(known) || !reached[target]) pending.insert(target);
      reached[target] = true;
    }
  }
  return atStart;
}

}  // namespace moorea::engine
