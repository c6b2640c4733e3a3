// Code copies scalars into vector registers, often long before it uses them. Each such copy is also made to a scalar
// register of the translator's, the vector's shadow, which later steps read instead if it is sure to be the same.
#pragma once

#include <bitset>

#include "device/engine/rows/row_table.h"
#include "device/engine/translate/step.h"

namespace moorea::engine {

constexpr Operand shadowOf(Operand vector) { return Operand::scalar(kFirstShadow + vector.number, vector.words); }

/// What is known of the vector registers at one place. It starts as nothing.
class Uniformity {
 public:
  /// For a wave's start, when no lane is waiting to be switched on again.
  static Uniformity atStart();

  /// A scalar or constant that equals one vector register in all active lanes, if one is known.
  Operand standIn(Operand vector) const;

  void advance(const Step& step);
  /// Keeps what holds in both. Returns whether anything was lost.
  bool intersect(const Uniformity& other);

  bool operator==(const Uniformity&) const = default;

 private:
  struct Facts {
    std::bitset<kFirstVectorTemporary> isShadow;
    std::bitset<kFirstVectorTemporary> isZero;

    bool operator==(const Facts&) const = default;
    Facts operator&(const Facts& other) const { return {isShadow & other.isShadow, isZero & other.isZero}; }
  };

  Facts inActive_;
  Facts inInactive_;
  bool mayHaveInactive_ = true;
};

/// Adds the copies to shadows, and returns what is known at the start of each block.
std::vector<Uniformity> addShadows(const RowTable& rows, std::vector<Block>& blocks);

}  // namespace moorea::engine
