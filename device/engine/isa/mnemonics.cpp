#include "device/engine/isa/mnemonics.h"

#include <charconv>
#include <vector>

#include "device/abi/text.h"
#include "device/engine/isa/opcodes.h"

namespace moorea::engine {
namespace {

struct Spelling {
  Generation generation;
  std::string_view own;
  std::string_view common;
};

using enum Generation;

constexpr Spelling kSpellings[] = {
    {Gfx6, "v_add_i32", "v_add_co_u32"},
    {Gfx6, "v_sub_i32", "v_sub_co_u32"},
    {Gfx6, "v_subrev_i32", "v_subrev_co_u32"},
    {Gfx6, "v_addc_u32", "v_addc_co_u32"},
    {Gfx6, "v_subb_u32", "v_subb_co_u32"},
    {Gfx6, "v_subbrev_u32", "v_subbrev_co_u32"},
    {Gfx6, "v_mul_lo_i32", "v_mul_lo_u32"},
    {Gfx8, "v_add_u32", "v_add_co_u32"},
    {Gfx8, "v_sub_u32", "v_sub_co_u32"},
    {Gfx8, "v_subrev_u32", "v_subrev_co_u32"},
    {Gfx8, "v_addc_u32", "v_addc_co_u32"},
    {Gfx8, "v_subb_u32", "v_subb_co_u32"},
    {Gfx8, "v_subbrev_u32", "v_subbrev_co_u32"},
    {Gfx8, "v_mad_f16", "v_mad_legacy_f16"},
    {Gfx8, "v_mad_u16", "v_mad_legacy_u16"},
    {Gfx8, "v_mad_i16", "v_mad_legacy_i16"},
    {Gfx8, "v_fma_f16", "v_fma_legacy_f16"},
    {Gfx8, "v_div_fixup_f16", "v_div_fixup_legacy_f16"},
    {Gfx10, "v_add_co_ci_u32", "v_addc_co_u32"},
    {Gfx10, "v_sub_co_ci_u32", "v_subb_co_u32"},
    {Gfx10, "v_subrev_co_ci_u32", "v_subbrev_co_u32"},
};

std::string_view firstWordOf(Format format) {
  switch (format) {
    case Format::Ds: return "ds_";
    case Format::Flat: return "flat_";
    case Format::Global: return "global_";
    case Format::Scratch: return "scratch_";
    case Format::Mubuf: return "buffer_";
    default: return format <= Format::Smem ? "s_" : "v_";
  }
}

class Mnemonics {
 public:
  explicit Mnemonics(Generation generation) : generation_(generation) {
    add(generation == Gfx6 ? gfx6Opcodes() : generation == Gfx10 ? gfx10Opcodes() : gfx9Opcodes());
    if (generation == Gfx8) add(gfx8Opcodes());
  }

  std::string_view find(Format format, unsigned opcode) const {
    const std::vector<std::string>& names = byFormat_[static_cast<size_t>(format)];
    return opcode < names.size() ? std::string_view(names[opcode]) : std::string_view();
  }

 private:
  void add(std::span<const OpcodeList> lists) {
    for (const OpcodeList& list : lists) {
      add(list.format, list.names);
      if (list.format != Format::Flat) continue;
      add(Format::Global, list.names);
      add(Format::Scratch, list.names);
    }
  }

  void add(Format format, std::string_view rest) {
    std::vector<std::string>& names = byFormat_[static_cast<size_t>(format)];
    for (size_t opcode = 0; !rest.empty(); ++opcode) {
      std::string_view name = rest.substr(0, rest.find(' '));
      rest.remove_prefix(name.size() + 1);
      if (const size_t colon = name.find(':'); colon != std::string_view::npos) {
        std::from_chars(name.begin(), name.begin() + colon, opcode, 16);
        name.remove_prefix(colon + 1);
      }
      names.resize(std::max(names.size(), opcode + 1));
      names[opcode] = commonSpelling(generation_, concat(firstWordOf(format), name));
    }
  }

  Generation generation_;
  std::array<std::vector<std::string>, static_cast<size_t>(Format::Other) + 1> byFormat_;
};

template <Generation Which>
const Mnemonics& mnemonicsOf() {
  // Never destroyed: an application may launch kernels from its exit handlers.
  [[clang::no_destroy]] static const Mnemonics mnemonics(Which);
  return mnemonics;
}

}  // namespace

std::string commonSpelling(Generation generation, std::string mnemonic) {
  for (const Spelling& spelling : kSpellings) {
    if (spelling.generation == generation && spelling.own == mnemonic) return std::string(spelling.common);
  }
  constexpr std::string_view kNoCarry = "_nc";
  if (const size_t place = mnemonic.find(kNoCarry); place != std::string::npos) mnemonic.erase(place, kNoCarry.size());
  return mnemonic;
}

std::string_view mnemonicOf(Generation generation, Format format, unsigned opcode) {
  constexpr std::array kTables{mnemonicsOf<Gfx6>, mnemonicsOf<Gfx8>, mnemonicsOf<Gfx9>, mnemonicsOf<Gfx10>};
  return kTables[static_cast<size_t>(generation)]().find(format, opcode);
}

}  // namespace moorea::engine
