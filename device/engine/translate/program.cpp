#include "device/engine/translate/program.h"

#include <algorithm>

#include "device/abi/text.h"
#include "device/engine/translate/builder.h"
#include "device/engine/translate/emitter.h"
#include "device/engine/translate/optimizer.h"
#include "device/engine/translate/probes.h"

namespace moorea::engine {
namespace {

std::string describeFailure(const Code& code, CodeOffset offset, const Instruction& instruction) {
  if (!code.isText(offset)) return "ran past the end of its code";
  if (instruction.mnemonic == "s_trap") return concat("trapped at code offset ", Hex{offset});
  return concat("reached an unknown instruction at code offset ", Hex{offset}, ": ", instruction.mnemonic,
                instruction.mnemonic.empty() ? "" : ", ", "encoded as ", Hex{instruction.firstWord});
}

Step branchTo(const RowTable& rows, CodeOffset target) {
  Step step = makeStep(*rows.find("s_branch"));
  step.target = target;
  return step;
}

Block prologue(const RowTable& rows, const Start& start) {
  Block block{.start = ~CodeOffset{0}};
  for (u32 dimension = 0; dimension < start.idDimensions; ++dimension) {
    block.steps.emplace_back(makeStep(*rows.find("local_id"), Operand::vector(dimension))).immediate = dimension;
  }
  block.steps.push_back(branchTo(rows, start.entry));
  return block;
}

std::vector<Block> expandBlocks(const RowTable& rows, const Code& code, const Start& start, Program& program) {
  const std::map<CodeOffset, bool> starts = findBlocks(code, start.entry);
  Builder builder(rows, code, start.mode);
  ProbePlacer probes(rows, start.observer, code.generation);
  std::vector<Block> blocks{prologue(rows, start)};
  for (const auto [first, isJumpTarget] : starts) {
    std::vector<Step>& steps = blocks.emplace_back(Block{first, isJumpTarget}).steps;
    for (CodeOffset offset = first; steps.empty() || !steps.back().row->has(kLeaves);) {
      if (offset != first && starts.contains(offset)) {
        steps.push_back(branchTo(rows, offset));
        break;
      }
      const Instruction instruction = code.instructionAt(offset);
      try {
        const size_t firstStep = steps.size();
        builder.expand(instruction, offset, steps);
        probes.add(instruction, offset, steps, firstStep);
      } catch (const Unsupported&) {
        steps.emplace_back(makeStep(*rows.find("fail"))).immediate = program.failures.size();
        program.failures.push_back(describeFailure(code, offset, instruction));
      }
      offset += instruction.size;
    }
  }
  return blocks;
}

/// The float mode that a step must run in, if it matters. Whatever leaves a block leaves in single precision.
std::optional<Precision> precisionOf(const Step& step) {
  const Row& row = *step.row;
  const auto uses = [&](Type type) { return row.result == type || row.sources[0] == type; };
  if (uses(Type::F32) || step.branches() || row.has(kLeaves) || row.has(kPauses) || step.is("set_mode")) {
    return Precision::Single;
  }
  if (uses(Type::F64) || uses(Type::F16)) return Precision::HalfAndDouble;
  return std::nullopt;
}

void insertModeSwitches(const RowTable& rows, Block& block) {
  std::vector<Step> steps;
  Precision current = Precision::Single;
  for (const Step& step : block.steps) {
    if (const Precision needed = precisionOf(step).value_or(current); needed != current) {
      steps.push_back(makeStep(*rows.find(needed == Precision::Single ? "use_single_mode" : "use_double_mode")));
      current = needed;
    }
    steps.push_back(step);
  }
  block.steps = std::move(steps);
}

bool setsFloatMode(const std::vector<Block>& blocks) {
  return std::ranges::any_of(blocks, [](const Block& block) {
    return std::ranges::any_of(block.steps, [](const Step& step) { return step.is("set_mode"); });
  });
}

void followFloatMode(const RowTable& rows, FloatMode mode, bool setsMode, std::vector<Block>& blocks) {
  const bool flushes = !mode.readsDenormals(Precision::Single) && !mode.writesDenormals(Precision::Single);
  for (Block& block : blocks) {
    if (setsMode || mode.hostControl(Precision::Single) != mode.hostControl(Precision::HalfAndDouble)) {
      insertModeSwitches(rows, block);
    }
    for (Step& step : block.steps) {
      if (flushes && !setsMode && step.is("v_mad_f32")) step.row = rows.find("mad_when_flushing");
    }
  }
}

}  // namespace

Program translate(const RowTable& rows, const Code& code, const Start& start) {
  Program program;
  std::vector<Block> blocks = expandBlocks(rows, code, start, program);
  program.switchesFloatMode = setsFloatMode(blocks);
  if (start.observer == Observer::None) optimize(rows, blocks, start.mode.isDefault() && !program.switchesFloatMode);
  followFloatMode(rows, start.mode, program.switchesFloatMode, blocks);
  program.vectorRegisters = start.vectorRegisters;
  emit(rows, code, blocks, program);
  return program;
}

}  // namespace moorea::engine
