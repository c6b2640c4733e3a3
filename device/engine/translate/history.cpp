#include "device/engine/translate/history.h"

#include <algorithm>

#include "device/engine/translate/builder.h"
#include "device/engine/translate/flow.h"

namespace moorea::engine {
namespace {

/// The last of the temporaries are for saved values, which outlive an instruction.
constexpr unsigned kSavingRegisters = 32;

bool isMove(const Step& step) { return step.is("v_mov_b32") || step.is("s_mov_b32") || step.is("s_mov_b64"); }

bool accepts(const Step& step, unsigned source, Operand operand) {
  const Row& row = *step.row;
  if (row.has(kIndexed) || (operand.isVector() && (row.has(kCrossesLanes) || step.lanes != kExec))) return false;
  if (bit(row.flexibleSources, source)) return step.lanes == kExec || !step.src[source].isVector();

  return operand.isVector() == step.src[source].isVector();
}

}  // namespace

std::optional<u64> History::Value::constant() const {
  if (!words[0].operand.isConstant() || (size() == 2 && !words[1].operand.isConstant())) return std::nullopt;
  return words[0].operand.value | words[1].operand.value << 32;
}

History::Word History::resolve(Operand word) const {
  const int now = entries_.size();
  if (!word.isRegister()) return {word, -1, now};
  if (const auto saved = saved_.find(slotOf(word)); saved != saved_.end()) return saved->second;
  const int writer = lastWriter_[slotOf(word)];
  if (writer >= (word.isVector() ? horizon_ : 0)) {
    const auto& [step, sources] = entries_[writer];
    if (isMove(step) && step.dst.overlaps(word) && (word.isScalar() || step.lanes == kExec) && !word.overlaps(kExec)) {
      const Word& original = sources[0].words[word.number - step.dst.number];
      if (isCurrent(original)) return {original.operand, original.writer, now};
    }
  }
  const Operand standIn = known_ ? known_->standIn(word) : Operand();
  return standIn ? resolve(standIn) : Word{word, writer, now};
}

bool History::isCurrent(const Word& word) const {
  return !word.operand.isRegister() || lastWriter_[slotOf(word.operand)] == word.writer;
}

History::Sources History::read(const Step& step) const {
  Sources sources;
  for (size_t i = 0; i < sources.size(); ++i) {
    const Operand& source = step.src[i];
    if (source.words > 2 || !(source.isRegister() || source.isConstant())) continue;
    for (unsigned word = 0; word < source.words; ++word) sources[i].words[word] = resolve(source.part(word));
  }
  return sources;
}

Operand History::currentOperand(const Value& value) const {
  if (!isCurrent(value.words[0]) || !isCurrent(value.words[1])) return {};
  const Operand low = value.words[0].operand;
  if (value.size() < 2) return low;
  if (const std::optional<u64> constant = value.constant()) return Operand::constant(*constant, 2);
  return low.isRegister() && value.words[1].operand == low.part(1) ? low.part(0, 2) : Operand();
}

void History::append(Step step) {
  const Sources sources = read(step);
  // By the step as it was: one that only now becomes a broadcast has no copy to its shadow.
  if (known_) known_->advance(step);
  for (unsigned i = 0; i < sources.size(); ++i) {
    // Branches and changes of EXEC are recognised by their very operands.
    if (step.branches() || step.src[i].overlaps(kExec) || step.src[i] == kScc) continue;
    const Operand original = currentOperand(sources[i]);
    if (original && !original.overlaps(kScc) && accepts(step, i, original)) step.src[i] = original;
    for (unsigned word = 0; step.src[i].isRegister() && word < step.src[i].words; ++word) {
      lastReader_[slotOf(step.src[i].part(word))] = entries_.size();
    }
  }
  if (isMove(step) && step.dst == step.src[0]) return;
  noteWrites(step);
  entries_.push_back({step, sources});
}

void History::noteWrites(const Step& step) {
  const int position = entries_.size();
  for (const Operand written : {step.dst, step.flag, step.row->has(kWritesScc) ? kScc : Operand()}) {
    for (unsigned i = 0; i < written.words; ++i) lastWriter_[slotOf(written.part(i))] = position;
  }
  if (step.row->has(kIndexed) && step.row->has(kKeepsResult)) {
    std::fill_n(lastWriter_.begin() + slotOf(step.dst.isVector() ? Operand::vector(0) : Operand::scalar(0)),
                step.dst.isVector() ? kFirstVectorTemporary : kSccRegister, position);
  }
  if (LaneChange(step).switchesOn || step.is("set_mode")) horizon_ = position + 1;
}

const History::Entry* History::producer(const Value& value) const {
  const auto& [low, high] = value.words;
  if (low.writer < horizon_ ||
      (value.size() == 2 && (high.writer != low.writer || high.operand != low.operand.part(1))))
    return nullptr;
  const Entry& entry = entries_[low.writer];
  const Operand whole = low.operand.part(0, value.size());
  const Step& step = entry.step;
  return (step.dst == whole || step.flag == whole) && step.lanes == kExec && !step.row->has(kHasEffect) ? &entry
                                                                                                        : nullptr;
}

bool History::stillHolds(Operand operand, const Entry& entry) const {
  return isCurrent({operand, static_cast<int>(&entry - entries_.data())});
}

Operand History::takeTemporary(bool vector, unsigned words, int from) {
  const unsigned end = vector ? kVectorRegisters : kFirstShadow;
  for (unsigned number = end - kSavingRegisters; number < end; number += 2) {
    const Operand pair = vector ? Operand::vector(number, 2) : Operand::scalar(number, 2);
    const size_t slot = slotOf(pair);
    if (lastReader_[slot] >= from || lastReader_[slot + 1] >= from) continue;

    lastReader_[slot] = entries_.size();
    return pair.part(0, words);
  }
  return {};
}

Operand History::recall(const Value& value) {
  if (const Operand current = currentOperand(value)) return current;
  const Operand saved = takeTemporary(value.isVector(), value.size(),
                                      std::min(value.words[0].reader, value.words[value.size() - 1].reader));
  for (unsigned i = 0; i < saved.words; ++i) {
    const Row& move = *rows_.find(saved.isVector() ? "v_mov_b32" : "s_mov_b32");
    saves_.emplace(value.words[i].reader, makeStep(move, saved.part(i), {value.words[i].operand}));
    saved_[slotOf(saved.part(i))] = value.words[i];
  }
  return saved;
}

std::vector<Step> History::finish() {
  std::vector<Step> steps;
  auto save = saves_.begin();
  for (int i = 0; const Entry& entry : entries_) {
    for (; save != saves_.end() && save->first == i; ++save) steps.push_back(save->second);
    steps.push_back(entry.step);
    ++i;
  }
  return steps;
}

}  // namespace moorea::engine
