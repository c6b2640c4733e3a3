#pragma once

#include <map>

#include "device/engine/translate/uniformity.h"

namespace moorea::engine {

/// Goes through a block from its top, remembering where each value came from, so that a step can be rewritten in
/// terms of earlier ones.
class History {
 public:
  /// A register as one step left it, or a constant. Copies are seen through.
  struct Word {
    Operand operand;
    int writer = -1;
    int reader = 0;  ///< An entry before which the register had this value.

    bool operator==(const Word& other) const { return operand == other.operand && writer == other.writer; }
  };

  /// A source of one or two words as one step read it.
  struct Value {
    std::array<Word, 2> words{};

    unsigned size() const { return !words[0].operand ? 0 : !words[1].operand ? 1 : 2; }
    Value part(unsigned i) const { return {{words[i]}}; }
    bool isSameAs(const Value& other) const { return words == other.words; }
    bool isVector() const { return words[0].operand.isVector() || words[1].operand.isVector(); }
    std::optional<u64> constant() const;
  };

  using Sources = std::array<Value, 4>;

  struct Entry {
    Step step;
    Sources sources;
  };

  /// Shadows are used only if `known` is given.
  History(const RowTable& rows, const std::optional<Uniformity>& known) : rows_(rows), known_(known) {}

  /// What a step would read if it came next.
  Sources read(const Step& step) const;
  /// Adds the next step, which reads originals in place of copies where it can.
  void append(Step step);
  std::vector<Step> finish();

  /// The step whose result or flag is exactly this value, in all lanes that are active now. Null if unknown.
  const Entry* producer(const Value& value) const;
  /// An operand that has this value for the next step, saved beforehand if its register was overwritten.
  /// Absent if there is no room to save it.
  Operand recall(const Value& value);
  /// Whether a register still has what `entry` put there.
  bool stillHolds(Operand operand, const Entry& entry) const;

 private:
  static size_t slotOf(Operand word) { return word.isVector() ? kScalarRegisters + word.number : word.number; }
  Word resolve(Operand word) const;
  bool isCurrent(const Word& word) const;
  Operand currentOperand(const Value& value) const;
  Operand takeTemporary(bool vector, unsigned words, int from);
  void noteWrites(const Step& step);

  const RowTable& rows_;
  std::optional<Uniformity> known_;
  std::vector<Entry> entries_;
  std::multimap<int, Step> saves_;  ///< Each goes before the entry of that number.
  std::map<size_t, Word> saved_;    ///< What each temporary was last given to keep.
  std::vector<int> lastWriter_ = std::vector(kScalarRegisters + kVectorRegisters, -1);
  std::vector<int> lastReader_ = lastWriter_;
  /// Results from before this entry may not hold in every active lane, or in the present float mode.
  int horizon_ = 0;
};

}  // namespace moorea::engine
