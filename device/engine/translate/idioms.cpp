// An idiom is a graph of steps, which may have been scheduled in any order and between any others.
#include "device/engine/translate/idioms.h"

#include <algorithm>
#include <bit>

#include "device/engine/translate/builder.h"

namespace moorea::engine {
namespace {

struct Term {
  enum class Kind : u8 { None, Input, Result, Flag, Constant };

  Kind kind = Kind::None;
  u64 value = 0;
};

constexpr Term a{Term::Kind::Input, 0};
constexpr Term b{Term::Kind::Input, 1};
constexpr Term at(u64 node) { return {Term::Kind::Result, node}; }
constexpr Term flagOf(u64 node) { return {Term::Kind::Flag, node}; }
constexpr Term is(u32 value) { return {Term::Kind::Constant, value}; }
constexpr Term is(float value) { return is(std::bit_cast<u32>(value)); }
constexpr Term is(double value) { return {Term::Kind::Constant, std::bit_cast<u64>(value)}; }

struct Node {
  std::string_view row;
  std::array<Term, 4> sources;
};

constexpr Node kDivideSingle[] = {
    {"v_div_scale_f32", {b, b, a}},
    {"v_div_scale_f32", {a, b, a}},
    {"v_rcp_f32", {at(0)}},
    {"nfma_f32", {at(0), at(2), is(1.0F)}},
    {"v_fma_f32", {at(3), at(2), at(2)}},
    {"v_mul_f32", {at(1), at(4)}},
    {"nfma_f32", {at(0), at(5), at(1)}},
    {"v_fma_f32", {at(6), at(4), at(5)}},
    {"nfma_f32", {at(0), at(7), at(1)}},
    {"v_div_fmas_f32", {at(8), at(4), at(7), flagOf(1)}},
    {"v_div_fixup_f32", {at(9), b, a}},
};

constexpr Node kDivideDouble[] = {
    {"v_div_scale_f64", {b, b, a}},
    {"v_div_scale_f64", {a, b, a}},
    {"v_rcp_f64", {at(0)}},
    {"nfma_f64", {at(0), at(2), is(1.0)}},
    {"v_fma_f64", {at(2), at(3), at(2)}},
    {"nfma_f64", {at(0), at(4), is(1.0)}},
    {"v_fma_f64", {at(4), at(5), at(4)}},
    {"v_mul_f64", {at(1), at(6)}},
    {"nfma_f64", {at(0), at(7), at(1)}},
    {"v_div_fmas_f64", {at(8), at(6), at(7), flagOf(1)}},
    {"v_div_fixup_f64", {at(9), b, a}},
};

constexpr Node kDivideByParts[] = {
    {"v_frexp_mant_f32", {a}},     {"v_frexp_mant_f32", {b}},       {"v_rcp_f32", {at(1)}},
    {"v_mul_f32", {at(0), at(2)}}, {"v_frexp_exp_i32_f32", {a}},    {"v_frexp_exp_i32_f32", {b}},
    {"v_sub_u32", {at(4), at(5)}}, {"v_ldexp_f32", {at(3), at(6)}},
};

constexpr Node kReciprocalByParts[] = {
    {"v_frexp_mant_f32", {a}},      {"v_rcp_f32", {at(0)}},          {"v_frexp_exp_i32_f32", {a}},
    {"v_sub_u32", {is(0U), at(2)}}, {"v_ldexp_f32", {at(1), at(3)}},
};

constexpr Node kRefinedRoot[] = {
    {"v_rsq_f64", {a}},
    {"v_mul_f64", {a, at(0)}},
    {"v_mul_f64", {at(0), is(0.5)}},
    {"nfma_f64", {at(2), at(1), is(0.5)}},
    {"v_fma_f64", {at(1), at(3), at(1)}},
    {"v_fma_f64", {at(2), at(3), at(2)}},
    {"nfma_f64", {at(4), at(4), a}},
    {"v_fma_f64", {at(6), at(5), at(4)}},
    {"nfma_f64", {at(7), at(7), a}},
    {"v_fma_f64", {at(8), at(5), at(7)}},
};

/// What is less than b is scaled up for an instruction that knows no denormals, and its result is scaled back.
constexpr std::array<Node, 6> scaledWhenSmall(std::string_view row, u32 before, u32 after) {
  return {{
      {"v_cmp_lt_f32", {a, b}},
      {"v_cndmask_b32", {is(0U), is(before), flagOf(0)}},
      {"v_ldexp_f32", {a, at(1)}},
      {row, {at(2)}},
      {"v_cndmask_b32", {is(0U), is(after), flagOf(0)}},
      {"v_ldexp_f32", {at(3), at(4)}},
  }};
}

constexpr std::array kScaledRoot = scaledWhenSmall("v_sqrt_f32", 32, -16);
constexpr std::array kScaledReciprocalRoot = scaledWhenSmall("v_rsq_f32", 24, 12);

struct Idiom {
  std::string_view row;
  std::span<const Node> nodes;
  bool needsDefaultMode = false;  ///< Its row gets the same result in another way.
};

constexpr Idiom kIdioms[] = {
    {"divide_f32", kDivideSingle, true},
    {"divide_f64", kDivideDouble, true},
    {"divide_by_parts", kDivideByParts},
    {"reciprocal_by_parts", kReciprocalByParts},
    {"refined_root", kRefinedRoot},
    {"scaled_root", kScaledRoot},
    {"scaled_reciprocal_root", kScaledReciprocalRoot},
};

bool commutes(std::string_view row) { return row.starts_with("v_mul") || row.find("fma_") != std::string_view::npos; }

class Matcher {
 public:
  Matcher(const History& history, std::span<const Node> nodes) : history_(&history), nodes_(nodes) {}

  /// Later sources come first, which settles the inputs before an order has to be guessed.
  bool matches(const Node& node, const History::Sources& sources) {
    if (!matches(node.sources[3], sources[3]) || !matches(node.sources[2], sources[2])) return false;
    const Matcher before = *this;
    if (matches(node.sources[1], sources[1]) && matches(node.sources[0], sources[0])) return true;
    *this = before;
    return commutes(node.row) && matches(node.sources[1], sources[0]) && matches(node.sources[0], sources[1]);
  }

  std::array<std::optional<History::Value>, 2> inputs;

 private:
  bool matches(Term term, const History::Value& value) {
    if (term.kind == Term::Kind::None) return true;
    if (term.kind == Term::Kind::Constant) return value.constant() == term.value;
    if (term.kind == Term::Kind::Input) {
      if (!inputs[term.value]) inputs[term.value] = value;
      return inputs[term.value]->isSameAs(value);
    }
    const History::Entry* entry = history_->producer(value);
    if (!entry || value.isVector() == (term.kind == Term::Kind::Flag)) return false;
    if (found_[term.value]) return found_[term.value] == entry;
    found_[term.value] = entry;
    return entry->step.is(nodes_[term.value].row) && matches(nodes_[term.value], entry->sources);
  }

  const History* history_;
  std::span<const Node> nodes_;
  std::array<const History::Entry*, std::size(kDivideDouble)> found_{};
};

}  // namespace

std::optional<Step> fuseIdiom(const RowTable& rows, History& history, const Step& last, bool isDefaultMode) {
  for (const Idiom& idiom : kIdioms) {
    if (!last.is(idiom.nodes.back().row) || (idiom.needsDefaultMode && !isDefaultMode)) continue;
    Matcher matcher(history, idiom.nodes);
    if (!matcher.matches(idiom.nodes.back(), history.read(last))) continue;
    Step fused = makeStep(*rows.find(idiom.row), last.dst);
    for (size_t i = 0; i < matcher.inputs.size() && matcher.inputs[i]; ++i) {
      fused.src[i] = history.recall(*matcher.inputs[i]);
      if (!fused.src[i]) return std::nullopt;
    }
    return fused;
  }
  return std::nullopt;
}

}  // namespace moorea::engine
