#include "device/engine/translate/probes.h"

#include <algorithm>

#include "device/engine/translate/builder.h"

namespace moorea::engine {
namespace {

std::optional<Probe::Event> eventOf(const Step& step) {
  if (step.is("s_barrier")) return Probe::Event::Barrier;
  if (!step.row->has(kAccessesMemory)) return std::nullopt;
  if (!step.lanes) return Probe::Event::ScalarRead;
  return !step.src[2] ? Probe::Event::Read : step.dst ? Probe::Event::Atomic : Probe::Event::Write;
}

bool isArchitectural(const Operand& operand) {
  return operand.isRegister() && operand.number < (operand.isVector() ? kFirstVectorTemporary : kSccRegister);
}

}  // namespace

void PendingLoads::Counter::waitUntil(unsigned outstanding) {
  std::erase_if(
      loads, [&](const Load& load) { return load.inOrder ? issued - load.number >= outstanding : outstanding == 0; });
}

bool PendingLoads::Counter::delays(const Operand& source) const {
  return std::ranges::any_of(loads, [&](const Load& load) { return load.result.overlaps(source); });
}

void PendingLoads::wait(const Instruction& instruction) {
  const u32 counts = instruction.immediate;
  if (instruction.mnemonic == "s_waitcnt") {
    vector_.waitUntil(field(counts, 3, 0) | (generation_ >= Generation::Gfx9 ? field(counts, 15, 14) << 4 : 0));
    localAndScalar_.waitUntil(field(counts, generation_ == Generation::Gfx10 ? 13 : 11, 8));
  }
  if (instruction.mnemonic == "s_waitcnt_vmcnt") vector_.waitUntil(counts);
  if (instruction.mnemonic == "s_waitcnt_lgkmcnt") localAndScalar_.waitUntil(counts);
}

bool PendingLoads::advance(const Instruction& instruction, std::span<const Step> steps) {
  wait(instruction);
  // A load into half a register merges with the other half whenever that arrives.
  const bool isPartial = instruction.mnemonic.find("d16") != std::string_view::npos;
  const auto isLate = [&](const Operand& source) { return vector_.delays(source) || localAndScalar_.delays(source); };
  const bool readsEarly =
      !isPartial && std::ranges::any_of(steps, [&](const Step& step) { return std::ranges::any_of(step.src, isLate); });

  const Format format = instruction.format;
  Counter* counter = format == Format::Smem || format == Format::Ds ? &localAndScalar_
                     : format >= Format::Flat                       ? &vector_
                                                                    : nullptr;
  if (counter) ++counter->issued;
  if (format == Format::Flat) ++localAndScalar_.issued;
  for (const Step& step : steps) {
    if (counter && !isPartial && isArchitectural(step.dst))
      counter->loads.push_back({step.dst, counter->issued, format != Format::Smem});
    if (step.row->has(kLeaves)) *this = PendingLoads(generation_);
  }
  return readsEarly;
}

void ProbePlacer::add(const Instruction& instruction, CodeOffset offset, std::vector<Step>& steps, size_t first) {
  if (observer_ == Observer::None) return;
  if (instruction.mnemonic == "s_setprio") missingFences_ = instruction.immediate;
  for (Step& step : std::span(steps).subspan(first)) {
    if (const std::optional<Probe::Event> event = eventOf(step)) step.probe = {*event, missingFences_, offset};
    if (step.is("s_barrier")) missingFences_ = 0;
  }
  const auto before = [&](Probe::Event event) {
    steps.insert(steps.begin() + first, makeStep(row_))->probe = {event, 0, offset};
  };
  if (observer_ == Observer::Profile) {
    before(instruction.mnemonic.starts_with("s_") ? Probe::Event::ScalarInstruction : Probe::Event::VectorInstruction);
  } else if (pending_.advance(instruction, std::span(steps).subspan(first))) {
    before(Probe::Event::EarlyRead);
  } else if (instruction.mnemonic == "s_ttracedata") {
    before(Probe::Event::FailedGuard);
  }
}

}  // namespace moorea::engine
