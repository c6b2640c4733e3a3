#include "device/engine/translate/emitter.h"

#include <algorithm>

#include "device/engine/isa/lane_patterns.h"
#include "device/engine/translate/builder.h"

namespace moorea::engine {
namespace {

constexpr unsigned kMostSites = 256;
/// Rows at the end of the temporaries, for scalars that a row wants as vectors.
constexpr unsigned kBroadcastRows = 8;

class Emitter {
 public:
  Emitter(const RowTable& rows, Program& program) : rows_(rows), program_(program) {}

  void emit(const Code& code, const std::vector<Block>& blocks) {
    layOutRegisters(blocks);
    std::unordered_map<CodeOffset, u32> firstOps;
    for (size_t i = 0; i < blocks.size(); ++i) {
      const Block& block = blocks[i];
      firstOps[block.start] = program_.ops.size();
      if (block.isJumpTarget) program_.jumpTargets[code.addressOf(block.start)] = program_.ops.size();
      const Step& last = block.steps.back();
      const bool fallsThrough = last.is("s_branch") && i + 1 < blocks.size() && last.target == blocks[i + 1].start;
      for (const Step& step : std::span(block.steps).first(block.steps.size() - fallsThrough)) add(step);
    }
    for (const auto [index, target] : branches_) {
      const i64 distance = i64{firstOps.at(target)} - index;
      program_.ops[index].immediate = distance * i64{sizeof(Op)};
      program_.mayLoop |= distance <= 0;
    }
    program_.mayLoop |= !program_.jumpTargets.empty();
  }

 private:
  void layOutRegisters(const std::vector<Block>& blocks) {
    u32 temporaries = 0;
    for (const Block& block : blocks) {
      for (const Step& step : block.steps) {
        for (const Operand& operand : {step.dst, step.src[0], step.src[1], step.src[2], step.src[3]}) {
          if (!operand.isVector()) continue;
          const u32 end = operand.number + operand.words;
          if (end <= kFirstVectorTemporary) {
            program_.vectorRegisters = std::max(program_.vectorRegisters, end);
          } else {
            temporaries = std::max(temporaries, end - kFirstVectorTemporary);
          }
        }
      }
    }
    firstBroadcast_ = kFirstVectorTemporary + temporaries;
    program_.constantsOffset = vectorOffset(program_.vectorRegisters + temporaries + kBroadcastRows);
  }

  void add(Step step) {
    unsigned nextBroadcast = firstBroadcast_;
    unsigned scalars = 0;
    for (unsigned i = 0; i < step.src.size(); ++i) {
      Operand& source = step.src[i];
      if (!source || source.isVector()) continue;
      if (bit(step.row->vectorSources, i)) {
        source = broadcast(source, nextBroadcast);
        nextBroadcast += source.words;
      }
      scalars |= step.row->flexibleSources & 1 << i;
    }
    Op op{.dst = offsetOf(step.dst),
          .flag = offsetOf(step.flag),
          .lanes = offsetOf(step.masked ? step.lanes : kEveryLane),
          .immediate = step.immediate,
          .access = step.access};
    for (unsigned i = 0; i < step.src.size(); ++i) op.src[i] = offsetOf(step.src[i]);
    if (step.probe) {
      addProbe(*step.probe, op.lanes);
      if (step.is("probe")) return;
      op.lanes = scalarOffset(kObservedLanes);
    }
    unsigned version = scalars;
    if (step.row->has(kAccessesMemory)) {
      if (step.lanes) version = static_cast<unsigned>(step.access.addressing);
      op.access.site = sites_++ % kMostSites;
      program_.accessSites = std::min(sites_, kMostSites);
    } else if (step.row->has(kWritesScc)) {
      version = static_cast<unsigned>(step.branchOn);
    }
    op.run = step.row->handlers[version];
    if (step.branches()) branches_.emplace_back(program_.ops.size(), step.target);
    program_.ops.push_back(op);
  }

  void addProbe(const Probe& probe, u32 lanes) {
    const Row& row = *rows_.find(probe.event == Probe::Event::ScalarRead ? "probe_scalar_load" : "probe");
    program_.ops.push_back(
        {.run = row.handlers[0], .lanes = lanes, .immediate = static_cast<i32>(program_.probes.size())});
    program_.probes.push_back(probe);
  }

  Operand broadcast(Operand scalar, unsigned firstRow) {
    const Operand copy = Operand::vector(firstRow, scalar.words);
    for (unsigned i = 0; i < scalar.words; ++i) {
      Step step = makeStep(*rows_.find("v_mov_b32"), copy.part(i), {scalar.part(i)});
      step.masked = false;
      add(step);
    }
    return copy;
  }

  u32 offsetOf(const Operand& operand) {
    switch (operand.kind) {
      case Operand::Kind::None: return 0;
      case Operand::Kind::Scalar: return scalarOffset(operand.number);
      case Operand::Kind::Vector:
        return vectorOffset(operand.number < kFirstVectorTemporary
                                ? operand.number
                                : operand.number - kFirstVectorTemporary + program_.vectorRegisters);
      case Operand::Kind::Constant: return pooled(operand, operand.value);
      case Operand::Kind::DppPattern: return pooled(operand, dppPattern(operand.value));
      case Operand::Kind::SwizzlePattern: return pooled(operand, swizzlePattern(operand.value));
    }
    return 0;
  }

  template <class T>
  u32 pooled(const Operand& operand, const T& contents) {
    const auto [entry, isNew] = pool_.try_emplace({operand.kind, operand.value}, program_.waveBytes());
    if (isNew) {
      std::vector<u32>& constants = program_.constants;
      constants.resize(constants.size() + sizeof contents / sizeof(u32));
      storeAs(&*(constants.end() - sizeof contents / sizeof(u32)), contents);
    }
    return entry->second;
  }

  const RowTable& rows_;
  Program& program_;
  unsigned firstBroadcast_ = 0;
  unsigned sites_ = 0;
  std::vector<std::pair<u32, CodeOffset>> branches_;
  std::map<std::pair<Operand::Kind, u64>, u32> pool_;
};

}  // namespace

void emit(const RowTable& rows, const Code& code, const std::vector<Block>& blocks, Program& program) {
  Emitter(rows, program).emit(code, blocks);
}

}  // namespace moorea::engine
