#include "device/engine/isa/opcodes.h"

namespace moorea::engine {
namespace {

constexpr OpcodeList kLists[] = {
    {Format::Vop2, "19:add_u32 sub_u32 subrev_u32 addc_u32 subb_u32 subbrev_u32 "},
    {Format::Vop1, "36:movreld_b32 movrels_b32 movrelsd_b32 "},
    {Format::Vop3, "1ea:mad_f16 mad_u16 mad_i16 1ee:fma_f16 div_fixup_f16 276:interp_p2_f16 "},
};

}  // namespace

std::span<const OpcodeList> gfx8Opcodes() { return kLists; }

}  // namespace moorea::engine
