// Expressions have a grade: the same for a whole group, derived from ids, or anything. Barriers stand only under
// conditions of the first grade, and the second makes the strides and bounds tests that the vectorizer looks for.
#include "conformance/vectorizer/random_kernel.h"

#include <random>

namespace moorea::test {
namespace {

using Text = std::string;

constexpr const char* kPrologue = R"(#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define PLACE(axis) (get_global_id(axis) - get_global_offset(axis))
typedef struct { uint a; ushort b; uchar c; ulong d; } Mixed;
typedef ulong __attribute__((may_alias)) AnyLong;
constant uint table[16] = {3, 141, 59, 26535, 8, 979, 3238, 46, 2, 64338, 327, 95, 0, 288, 419, 716939};
uint trade(local uint* slots, uint me, uint from, uint value) {
  barrier(CLK_LOCAL_MEM_FENCE);
  slots[me] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  return slots[from];
}
void bump(uint* place, uint amount) { if (amount & 1) return; *place += amount; }
kernel void k(global const uint* in, global uint* out, global uint* totals, local uint* passed, uint n, int m) {
  local uint declared[256];
  const int x = get_global_id(0), y = get_global_id(1);
  const uint lx = get_local_id(0), ly = get_local_id(1);
  const uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  const uint me = (get_local_id(2) * get_local_size(1) + ly) * get_local_size(0) + lx;
  const size_t items = get_global_size(0) * get_global_size(1) * get_global_size(2);
  const size_t id = (PLACE(SLOWEST) * get_global_size(1) + PLACE(1)) * get_global_size(2 - SLOWEST) + PLACE(2 - SLOWEST);
  uint u0 = n, u1 = get_group_id(0), p0 = x, p1 = lx + m, v0 = in[id & 4095], v1 = x * 7 + y, v2 = 1, v3 = me;
  ulong wide = id;
  float real = x;
  uint4 quad = (uint4)(v0, lx, 5, y);
  uint words[8] = {1, 2, 3, v0};
  uchar bytes[16] = {9};
  Mixed mixed[2] = {{1, 2, 3, 4}, {v1, 6, 7, 8}};
)";

constexpr const char* kLocalAtomics =
    "trade(passed, me, 0, 0); barrier(CLK_LOCAL_MEM_FENCE); atomic_add(&passed[$A % size], $A); "
    "barrier(CLK_LOCAL_MEM_FENCE); $V += passed[me];";

constexpr const char* kPointerWalk =
    "for (global const uchar *p = (global const uchar*)in + ($P & 255) * 37, *end = p + $A % 11; p < end; p++) "
    "if (*p & 3) v1 = v1 * 3 + *p;";

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  RandomKernel make() {
    RandomKernel kernel;
    chooseLaunch(kernel);
    hasBarriers_ = below(2) == 0;
    const Text body = block(3 + below(5), {.converged = true, .depth = 3});
    kernel.source = Text("#define SLOWEST ") + (kernel.local.size() > 1 && below(2) == 0 ? "0\n" : "2\n") + kPrologue +
                    body + "  out[id] = v0 + 3 * v1 + 5 * v2 + 7 * v3 + 11 * p0 + 13 * p1 + u0 + u1;\n" +
                    "  out[items + id] = " + digest_ + ";\n}\n";
    return kernel;
  }

 private:
  enum class Grade : uint8_t { Uniform, Positional, Any };

  struct Place {
    bool converged = false;  // Every item of the group comes here together.
    bool mayLeaveLoop = false;
    int depth = 0;
  };

  // Not uniform_int_distribution, whose results differ between libraries.
  unsigned below(unsigned limit) { return random_() % limit; }
  Text number(unsigned limit) { return std::to_string(below(limit)); }
  template <class T>
  T oneOf(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }

  // Replaces each $U, $P and $A by an expression of that grade, $E by one of `grade`, $V by a variable and $N by a
  // small number. Left to right, so that a seed always gives the same kernel.
  Text fill(std::string_view pattern, int depth, Grade grade = Grade::Any) {
    Text text;
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] != '$') {
        text += pattern[at];
        continue;
      }
      const char kind = pattern[++at];
      const Grade wanted = kind == 'U'   ? Grade::Uniform
                           : kind == 'P' ? Grade::Positional
                           : kind == 'A' ? Grade::Any
                                         : grade;
      text += kind == 'N'   ? number(oneOf({4U, 20U, 70U})) + "u"
              : kind == 'V' ? "v" + number(4)
                            : expression(wanted, depth);
    }
    return text;
  }

  void chooseLaunch(RandomKernel& kernel) {
    kernel.local = oneOf<Range>({{1},     {3},     {7},     {16},      {20},       {32},      {64},      {100},
                                 {128},   {256},   {8, 8},  {16, 16},  {4, 4},     {32, 4},   {1, 32},   {5, 3},
                                 {2, 24}, {16, 3}, {48, 2}, {4, 4, 4}, {16, 2, 3}, {3, 2, 5}, {1, 2, 20}});
    const bool hasOffset = below(4) == 0;
    for (const size_t size : kernel.local) {
      kernel.global.push_back(size * (1 + below(kernel.global.empty() ? 6 : 2)));
      kernel.offset.push_back(hasOffset ? below(40) : 0);
      kernel.items *= kernel.global.back();
      kernel.groupItems *= size;
    }
    kernel.n = below(kernel.global[0] + 8);
    kernel.m = static_cast<int>(below(20)) - 8;
  }

  Text leaf(Grade grade) {
    if (grade == Grade::Any && below(4) != 0) return fill("$V", 0);
    if (grade != Grade::Uniform && below(4) != 0)
      return oneOf({"(uint)x", "(uint)x", "lx", "(uint)y", "ly", "me", "(uint)id", "p0", "p1"});
    if (!counters_.empty() && below(2) == 0) return counters_[below(counters_.size())];
    return fill(
        oneOf({"$N", "$N", "n", "(uint)m", "u0", "u1", "size", "(uint)get_group_id(1)", "0x7ffffff8u", "0xfffffffau"}),
        0);
  }

  Text expression(Grade grade, int depth) {
    if (depth <= 0 || below(5) == 0) return leaf(grade);
    if (grade == Grade::Any && below(2) == 0) return "(uint)(" + fill(loadOrMixedTypes(), depth - 1) + ")";
    const char* pattern = oneOf({"$E + $E",
                                 "$E + $U",
                                 "$E - $E",
                                 "$U - $E",
                                 "$E * $N",
                                 "$E * $U",
                                 "$E & $U",
                                 "$E & 15",
                                 "$E & 48",
                                 "$E & 255",
                                 "$E | $N",
                                 "$E ^ $U",
                                 "~$E",
                                 "$E << 1",
                                 "$E << ($U & 3)",
                                 "$E >> 1",
                                 "$E >> 4",
                                 "(int)$E >> 5",
                                 "$E / 16",
                                 "$E % 32",
                                 "$E / 3",
                                 "$E % ($U | 1)",
                                 "$E / ($E | 1)",
                                 "(int)$E / 16",
                                 "(int)$E % (int)($E % 9 + 1)",
                                 "min($E, $U)",
                                 "max((int)$E, (int)$U)",
                                 "$E < $E ? $E : $E",
                                 "(uchar)$E",
                                 "(short)$E",
                                 "((long)(int)$E * 3) >> 31",
                                 "((ulong)$E + 5) >> 30"});
    return "(uint)(" + fill(pattern, depth - 1, grade) + ")";
  }

  const char* loadOrMixedTypes() {
    return oneOf({"in[$A & 4095]",
                  "in[$P & 4095]",
                  "in[$U & 4095]",
                  "in[$P % 4096]",
                  "in[clamp((int)$P, 0, 4095)]",
                  "in[x + 3]",
                  "in[2 * lx] - in[2 * lx + 1]",
                  "in[2000 - x]",
                  "in[y * 40 + x]",
                  "in[ly * n % 2000 + lx]",
                  "in[lx * 5 + 1] ^ in[lx * 5 + 3]",
                  "in[lx * 16 + 2] + in[lx * 16 + 3]",
                  "in[y]",
                  "in[x * 64 % 3000 + y]",
                  "in[(int)(x * 0.7f) + ($U & 63)]",
                  "((global const uchar*)in)[(int)(x * 2.3f) + 1]",
                  "in[lx / 5 * 7 + lx % 5]",
                  "in[x ^ 3]",
                  "wide * wide % ($A * 0x10001ul + 1)",
                  "(long)(wide << 30) / 1000003",
                  "(x > 4 ? in[x - 5] : 0)",
                  "((global const uchar*)in)[$A & 16383]",
                  "((global const char*)in)[x + 1]",
                  "((global const short*)in)[$P & 8191]",
                  "((global const ushort*)in)[3 * lx]",
                  "((global const ulong*)in)[$P & 2047] >> 20",
                  "vload3($P & 1023, in).z",
                  "table[$A & 15]",
                  "table[$A % 13 + 2]",
                  "in[($A & 255) + ($U & 2047)]",
                  "in[$A % 100 + 7]",
                  "((global const uchar*)in)[($A >> 24) + 3]",
                  "((global const short*)in)[$A & 63]",
                  "((global const ulong*)in)[$A % 24] >> 20",
                  "words[$A & 7]",
                  "words[$U & 7]",
                  "bytes[$A & 15]",
                  "mixed[$A & 1].b",
                  "mixed[$U & 1].d >> 3",
                  "quad.y",
                  "quad[$A & 3]",
                  "any(quad.xy > quad.zw)",
                  "wide >> 17",
                  "wide / ($A + 1ul)",
                  "(long)wide % ($U + 2l)",
                  "convert_int_sat(real)",
                  "convert_uchar_sat((float)$A / 4096)",
                  "(double)$A / 7",
                  "mul_hi($A, $A)",
                  "rotate($A, $A)",
                  "popcount($A)",
                  "clz($A)",
                  "add_sat((ushort)$A, (ushort)$A)",
                  "(char)$A / (char)($A % 7 + 1)",
                  "abs((int)$A >> 1)"});
  }

  Text condition(Grade grade) {
    return fill(
        oneOf({"$E < $U", "$E < $E", "(int)$E >= (int)$U", "$E & 1", "$E % 3 == 0", "$E < $U && $E > $N", "$E != $N"}),
        1, grade);
  }

  Text block(unsigned count, Place place) {
    Text text;
    while (count-- > 0) text += "  " + statement(place) + "\n";
    return text;
  }

  Text braces(Place place) { return " {\n" + block(1 + below(3), place) + "  }"; }

  Text statement(Place place) {
    const unsigned kind = below(20);
    if (kind < 6 && place.depth > 0) return compound(place);
    if (kind < 9 && place.converged && hasBarriers_) return barrier();
    if (kind == 9 && place.mayLeaveLoop) return "if (" + condition(Grade::Any) + ") " + oneOf({"break;", "continue;"});
    if (kind == 10 && !hasBarriers_) return "if (" + condition(oneOf({Grade::Positional, Grade::Any})) + ") return;";
    if (kind == 11 && place.converged) return fill(oneOf({"u0 = $U;", "u1 += $U;"}), 2);
    if (kind < 14) return store();
    if (kind < 16) return privateUpdate();
    return fill(oneOf({"$V = $A;", "$V += $A;", "$V ^= $A;", "p0 = $P;", "p1 += $U;", kPointerWalk}), 2);
  }

  // Each item has one word in each of the planes 2 to 7, and eight words in a row after those.
  Text store() {
    return fill(
        oneOf({"out[2 * items + id] = $A;", "out[4 * items - 1 - id] += $A;", "out[(4 + $A % 2) * items + id] = $A;",
               "((global uchar*)(out + 6 * items))[id] = $A;",
               "((global ushort2*)(out + 7 * items))[id] = (ushort2)($A, 5);", "out[8 * items + 8 * id + $A % 8] = $A;",
               "vstore4(quad, 2 * id, out + 8 * items);", "vstore3(quad.wzy, 0, out + 8 * items + 8 * id + 5);",
               "((global AnyLong*)(out + 8 * items))[4 * id + 1] = wide;", "atomic_add(&totals[$A & 7], $A);",
               "atomic_max(&totals[8], $A);", "out[(4 + (v0 & 1)) * items + id] += in[v1 & 4095];",
               "v2 = out[8 * items + 8 * id + v3 % 8]++;", "atomic_xor(&totals[9 + $U % 2], $P);",
               "atomic_dec(&totals[11]);"}),
        1);
  }

  Text privateUpdate() {
    struct Update {
      const char* statement;
      const char* digest;
    };
    const Update update =
        oneOf<Update>({{"words[$A & 7] = $A;", "words[v0 & 7] + words[2]"},
                       {"words[$U & 7] += $A;", "words[n & 7]"},
                       {"bump($A & 2 ? &words[$A & 7] : &v2, $A);", "words[v1 & 7]"},
                       {"bytes[$A & 15] = $A;", "bytes[v0 & 15]"},
                       {"mixed[$A & 1].c = $A;", "mixed[v1 & 1].c"},
                       {"mixed[$A & 1] = mixed[$U & 1];", "mixed[0].a + mixed[1].d"},
                       {"quad = quad.yzwx + vload4($P & 1023, in);", "quad.x ^ quad.w"},
                       {"quad += ((global const uint4*)in)[lx];", "quad.y + quad.z"},
                       {"quad ^= convert_uint4(((global const uchar4*)in)[$P & 4095]);", "quad.x + quad.z"},
                       {"quad = select(quad, (uint4)($A), quad > quad.wxyz);", "quad.x - quad.y"},
                       {"wide = wide * $A + $A;", "(uint)(wide >> 29)"},
                       {"real = real * 0.5f + ($A & 1023);", "as_uint(real)"},
                       {"real = fmin(real, (float)$A) - 1.25f;", "as_uint(real)"}});
    digest_ = "(" + digest_ + ") * 31 + (" + update.digest + ")";
    return fill(update.statement, 1);
  }

  Text barrier() {
    return fill(
        oneOf({"$V = trade(declared, me, $A % size, $A);", "$V += trade(passed, me, size - 1 - me, $A);",
               "$V ^= trade(passed, me, $U % size, $A);", "$V += trade(declared, me, min(me + 1, size - 1), $P);",
               "barrier(CLK_GLOBAL_MEM_FENCE);", kLocalAtomics}),
        1);
  }

  Text compound(Place place) {
    // What is assigned under a divergent condition is never used as uniform.
    const Grade grade = oneOf({Grade::Uniform, Grade::Positional, Grade::Any});
    Place inner{place.converged && grade == Grade::Uniform, place.mayLeaveLoop, place.depth - 1};
    const unsigned kind = below(9);
    if (kind >= 5) return loop(grade, inner, place.converged);
    if (kind == 4) return jumps(inner);
    Text text = "if (" + condition(grade) + ")";
    text += braces(inner);
    if (kind >= 2) text += " else" + braces(inner);
    return text;
  }

  Text jumps(Place inner) {
    inner.converged = inner.mayLeaveLoop = false;
    const Text name = std::to_string(names_++);
    const bool isSwitch = below(2) == 0;
    Text text =
        isSwitch ? fill("switch ($A % 4) { case 0:", 1)
                 : "{ uint t" + name + " = 0; if (" + condition(Grade::Any) + ") goto in" + name + "; top" + name + ":";
    text += braces(inner);
    text += isSwitch ? oneOf({" break; case 2:", " case 1: case 3:"}) : " in" + name + ":";
    text += braces(inner);
    return text + (isSwitch ? " }" : " if (++t" + name + fill(" < $A % 3) goto top", 1) + name + "; }");
  }

  Text loop(Grade grade, Place inner, bool converged) {
    const Text counter = "i" + std::to_string(names_++);
    const bool isUneven = converged && hasBarriers_ && grade != Grade::Uniform && below(2) == 0;
    Text text = "for (uint " + counter + " = 0, end = " + fill(isUneven ? "$A % 3 + n % 3" : "$E % 5", 1, grade) +
                "; " + counter + " < end; ++" + counter + ")";
    if (grade == Grade::Uniform && below(3) == 0)
      text = "for (uint " + counter + " = 0; " + counter + " < 3; ++" + counter + ")";
    inner.mayLeaveLoop = !inner.converged || below(3) == 0;
    inner.converged &= !inner.mayLeaveLoop;
    // In the trips that every item makes, barriers are legal.
    if (isUneven) text += " if (" + counter + " < n % 3) { " + barrier() + " } else";
    counters_.push_back(counter);
    text += braces(inner);
    counters_.pop_back();
    return text;
  }

  std::mt19937_64 random_;
  bool hasBarriers_ = false;
  unsigned names_ = 0;
  std::vector<Text> counters_;
  Text digest_ = "0u";
};

}  // namespace

RandomKernel makeRandomKernel(uint64_t seed) { return Generator(seed).make(); }

}  // namespace moorea::test
