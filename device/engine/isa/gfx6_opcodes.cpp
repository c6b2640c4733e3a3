#include "device/engine/isa/opcodes.h"

namespace moorea::engine {
namespace {

constexpr OpcodeList kLists[] = {
    {Format::Sop2,
     "add_u32 sub_u32 add_i32 sub_i32 addc_u32 subb_u32 min_i32 min_u32 max_i32 max_u32 cselect_b32 cselect_b64 "
     "e:and_b32 and_b64 or_b32 or_b64 xor_b32 xor_b64 andn2_b32 andn2_b64 orn2_b32 orn2_b64 nand_b32 nand_b64 "
     "nor_b32 nor_b64 xnor_b32 xnor_b64 lshl_b32 lshl_b64 lshr_b32 lshr_b64 ashr_i32 ashr_i64 bfm_b32 bfm_b64 "
     "mul_i32 bfe_u32 bfe_i32 bfe_u64 bfe_i64 cbranch_g_fork absdiff_i32 "},
    {Format::Sopk,
     "movk_i32 2:cmovk_i32 cmpk_eq_i32 cmpk_lg_i32 cmpk_gt_i32 cmpk_ge_i32 cmpk_lt_i32 cmpk_le_i32 cmpk_eq_u32 "
     "cmpk_lg_u32 cmpk_gt_u32 cmpk_ge_u32 cmpk_lt_u32 cmpk_le_u32 addk_i32 mulk_i32 cbranch_i_fork getreg_b32 "
     "setreg_b32 15:setreg_imm32_b32 "},
    {Format::Sop1,
     "3:mov_b32 mov_b64 cmov_b32 cmov_b64 not_b32 not_b64 wqm_b32 wqm_b64 brev_b32 brev_b64 bcnt0_i32_b32 "
     "bcnt0_i32_b64 bcnt1_i32_b32 bcnt1_i32_b64 ff0_i32_b32 ff0_i32_b64 ff1_i32_b32 ff1_i32_b64 flbit_i32_b32 "
     "flbit_i32_b64 flbit_i32 flbit_i32_i64 sext_i32_i8 sext_i32_i16 bitset0_b32 bitset0_b64 bitset1_b32 "
     "bitset1_b64 getpc_b64 setpc_b64 swappc_b64 rfe_b64 24:and_saveexec_b64 or_saveexec_b64 xor_saveexec_b64 "
     "andn2_saveexec_b64 orn2_saveexec_b64 nand_saveexec_b64 nor_saveexec_b64 xnor_saveexec_b64 quadmask_b32 "
     "quadmask_b64 movrels_b32 movrels_b64 movreld_b32 movreld_b64 cbranch_join 34:abs_i32 "},
    {Format::Sopc,
     "cmp_eq_i32 cmp_lg_i32 cmp_gt_i32 cmp_ge_i32 cmp_lt_i32 cmp_le_i32 cmp_eq_u32 cmp_lg_u32 cmp_gt_u32 "
     "cmp_ge_u32 cmp_lt_u32 cmp_le_u32 bitcmp0_b32 bitcmp1_b32 bitcmp0_b64 bitcmp1_b64 setvskip "},
    {Format::Sopp,
     "nop endpgm branch 4:cbranch_scc0 cbranch_scc1 cbranch_vccz cbranch_vccnz cbranch_execz cbranch_execnz "
     "barrier setkill waitcnt sethalt sleep setprio sendmsg sendmsghalt trap icache_inv incperflevel decperflevel "
     "ttracedata cbranch_cdbgsys cbranch_cdbguser cbranch_cdbgsys_or_user cbranch_cdbgsys_and_user "},
    {Format::Smem,
     "load_dword load_dwordx2 load_dwordx4 load_dwordx8 load_dwordx16 8:buffer_load_dword buffer_load_dwordx2 "
     "buffer_load_dwordx4 buffer_load_dwordx8 buffer_load_dwordx16 1e:memtime dcache_inv "},
    {Format::Vop2,
     "cndmask_b32 readlane_b32 writelane_b32 add_f32 sub_f32 subrev_f32 mac_legacy_f32 mul_legacy_f32 mul_f32 "
     "mul_i32_i24 "
     "mul_hi_i32_i24 mul_u32_u24 mul_hi_u32_u24 min_legacy_f32 max_legacy_f32 min_f32 max_f32 min_i32 max_i32 "
     "min_u32 max_u32 lshr_b32 lshrrev_b32 ashr_i32 ashrrev_i32 lshl_b32 lshlrev_b32 and_b32 or_b32 xor_b32 "
     "bfm_b32 mac_f32 madmk_f32 madak_f32 bcnt_u32_b32 mbcnt_lo_u32_b32 mbcnt_hi_u32_b32 add_i32 sub_i32 "
     "subrev_i32 addc_u32 subb_u32 subbrev_u32 ldexp_f32 cvt_pkaccum_u8_f32 cvt_pknorm_i16_f32 cvt_pknorm_u16_f32 "
     "cvt_pkrtz_f16_f32 cvt_pk_u16_u32 cvt_pk_i16_i32 "},
    {Format::Vop1,
     "nop mov_b32 readfirstlane_b32 cvt_i32_f64 cvt_f64_i32 cvt_f32_i32 cvt_f32_u32 cvt_u32_f32 cvt_i32_f32 "
     "a:cvt_f16_f32 "
     "cvt_f32_f16 cvt_rpi_i32_f32 cvt_flr_i32_f32 cvt_off_f32_i4 cvt_f32_f64 cvt_f64_f32 cvt_f32_ubyte0 "
     "cvt_f32_ubyte1 cvt_f32_ubyte2 cvt_f32_ubyte3 cvt_u32_f64 cvt_f64_u32 20:fract_f32 trunc_f32 ceil_f32 "
     "rndne_f32 floor_f32 exp_f32 log_clamp_f32 log_f32 rcp_clamp_f32 rcp_legacy_f32 rcp_f32 rcp_iflag_f32 "
     "rsq_clamp_f32 rsq_legacy_f32 rsq_f32 rcp_f64 rcp_clamp_f64 rsq_f64 rsq_clamp_f64 sqrt_f32 sqrt_f64 sin_f32 "
     "cos_f32 not_b32 bfrev_b32 ffbh_u32 ffbl_b32 ffbh_i32 frexp_exp_i32_f64 frexp_mant_f64 fract_f64 "
     "frexp_exp_i32_f32 frexp_mant_f32 clrexcp movreld_b32 movrels_b32 movrelsd_b32 "},
    {Format::Vopc,
     "cmp_f_f32 cmp_lt_f32 cmp_eq_f32 cmp_le_f32 cmp_gt_f32 cmp_lg_f32 cmp_ge_f32 cmp_o_f32 cmp_u_f32 cmp_nge_f32 "
     "cmp_nlg_f32 cmp_ngt_f32 cmp_nle_f32 cmp_neq_f32 cmp_nlt_f32 cmp_tru_f32 cmpx_f_f32 cmpx_lt_f32 cmpx_eq_f32 "
     "cmpx_le_f32 cmpx_gt_f32 cmpx_lg_f32 cmpx_ge_f32 cmpx_o_f32 cmpx_u_f32 cmpx_nge_f32 cmpx_nlg_f32 cmpx_ngt_f32 "
     "cmpx_nle_f32 cmpx_neq_f32 cmpx_nlt_f32 cmpx_tru_f32 cmp_f_f64 cmp_lt_f64 cmp_eq_f64 cmp_le_f64 cmp_gt_f64 "
     "cmp_lg_f64 cmp_ge_f64 cmp_o_f64 cmp_u_f64 cmp_nge_f64 cmp_nlg_f64 cmp_ngt_f64 cmp_nle_f64 cmp_neq_f64 "
     "cmp_nlt_f64 cmp_tru_f64 cmpx_f_f64 cmpx_lt_f64 cmpx_eq_f64 cmpx_le_f64 cmpx_gt_f64 cmpx_lg_f64 cmpx_ge_f64 "
     "cmpx_o_f64 cmpx_u_f64 cmpx_nge_f64 cmpx_nlg_f64 cmpx_ngt_f64 cmpx_nle_f64 cmpx_neq_f64 cmpx_nlt_f64 "
     "cmpx_tru_f64 80:cmp_f_i32 cmp_lt_i32 cmp_eq_i32 cmp_le_i32 cmp_gt_i32 cmp_ne_i32 cmp_ge_i32 cmp_t_i32 "
     "cmp_class_f32 90:cmpx_f_i32 cmpx_lt_i32 cmpx_eq_i32 cmpx_le_i32 cmpx_gt_i32 cmpx_ne_i32 cmpx_ge_i32 "
     "cmpx_t_i32 cmpx_class_f32 a0:cmp_f_i64 cmp_lt_i64 cmp_eq_i64 cmp_le_i64 cmp_gt_i64 cmp_ne_i64 cmp_ge_i64 "
     "cmp_t_i64 cmp_class_f64 b0:cmpx_f_i64 cmpx_lt_i64 cmpx_eq_i64 cmpx_le_i64 cmpx_gt_i64 cmpx_ne_i64 "
     "cmpx_ge_i64 cmpx_t_i64 cmpx_class_f64 c0:cmp_f_u32 cmp_lt_u32 cmp_eq_u32 cmp_le_u32 cmp_gt_u32 cmp_ne_u32 "
     "cmp_ge_u32 cmp_t_u32 d0:cmpx_f_u32 cmpx_lt_u32 cmpx_eq_u32 cmpx_le_u32 cmpx_gt_u32 cmpx_ne_u32 cmpx_ge_u32 "
     "cmpx_t_u32 e0:cmp_f_u64 cmp_lt_u64 cmp_eq_u64 cmp_le_u64 cmp_gt_u64 cmp_ne_u64 cmp_ge_u64 cmp_t_u64 "
     "f0:cmpx_f_u64 cmpx_lt_u64 cmpx_eq_u64 cmpx_le_u64 cmpx_gt_u64 cmpx_ne_u64 cmpx_ge_u64 cmpx_t_u64 "},
    {Format::Vop3,
     "140:mad_legacy_f32 mad_f32 mad_i32_i24 mad_u32_u24 cubeid_f32 cubesc_f32 cubetc_f32 cubema_f32 bfe_u32 "
     "bfe_i32 bfi_b32 fma_f32 fma_f64 lerp_u8 alignbit_b32 alignbyte_b32 mullit_f32 min3_f32 min3_i32 min3_u32 "
     "max3_f32 max3_i32 max3_u32 med3_f32 med3_i32 med3_u32 sad_u8 sad_hi_u8 sad_u16 sad_u32 cvt_pk_u8_f32 "
     "div_fixup_f32 div_fixup_f64 lshl_b64 lshr_b64 ashr_i64 add_f64 mul_f64 min_f64 max_f64 ldexp_f64 mul_lo_u32 "
     "mul_hi_u32 mul_lo_i32 mul_hi_i32 div_scale_f32 div_scale_f64 div_fmas_f32 div_fmas_f64 msad_u8 "
     "173:mqsad_pk_u16_u8 trig_preop_f64 "},
    {Format::Ds,
     "add_u32 sub_u32 rsub_u32 inc_u32 dec_u32 min_i32 max_i32 min_u32 max_u32 and_b32 or_b32 xor_b32 mskor_b32 "
     "write_b32 write2_b32 write2st64_b32 cmpst_b32 cmpst_f32 min_f32 max_f32 1e:write_b8 write_b16 add_rtn_u32 "
     "sub_rtn_u32 rsub_rtn_u32 inc_rtn_u32 dec_rtn_u32 min_rtn_i32 max_rtn_i32 min_rtn_u32 max_rtn_u32 and_rtn_b32 "
     "or_rtn_b32 xor_rtn_b32 mskor_rtn_b32 wrxchg_rtn_b32 wrxchg2_rtn_b32 wrxchg2st64_rtn_b32 cmpst_rtn_b32 "
     "cmpst_rtn_f32 min_rtn_f32 max_rtn_f32 35:swizzle_b32 read_b32 read2_b32 read2st64_b32 read_i8 read_u8 "
     "read_i16 read_u16 consume append 40:add_u64 sub_u64 rsub_u64 inc_u64 dec_u64 min_i64 max_i64 min_u64 max_u64 "
     "and_b64 or_b64 xor_b64 mskor_b64 write_b64 write2_b64 write2st64_b64 cmpst_b64 cmpst_f64 min_f64 max_f64 "
     "60:add_rtn_u64 sub_rtn_u64 rsub_rtn_u64 inc_rtn_u64 dec_rtn_u64 min_rtn_i64 max_rtn_i64 min_rtn_u64 "
     "max_rtn_u64 and_rtn_b64 or_rtn_b64 xor_rtn_b64 mskor_rtn_b64 wrxchg_rtn_b64 wrxchg2_rtn_b64 "
     "wrxchg2st64_rtn_b64 cmpst_rtn_b64 cmpst_rtn_f64 min_rtn_f64 max_rtn_f64 76:read_b64 read2_b64 read2st64_b64 "
     "80:add_src2_u32 sub_src2_u32 rsub_src2_u32 inc_src2_u32 dec_src2_u32 min_src2_i32 max_src2_i32 min_src2_u32 "
     "max_src2_u32 and_src2_b32 or_src2_b32 xor_src2_b32 8d:write_src2_b32 92:min_src2_f32 max_src2_f32 "
     "c0:add_src2_u64 sub_src2_u64 rsub_src2_u64 inc_src2_u64 dec_src2_u64 min_src2_i64 max_src2_i64 min_src2_u64 "
     "max_src2_u64 and_src2_b64 or_src2_b64 xor_src2_b64 cd:write_src2_b64 d2:min_src2_f64 max_src2_f64 "},
    {Format::Mubuf,
     "load_format_x load_format_xy load_format_xyz load_format_xyzw store_format_x store_format_xy "
     "store_format_xyz store_format_xyzw load_ubyte load_sbyte load_ushort load_sshort load_dword load_dwordx2 "
     "load_dwordx4 load_dwordx3 18:store_byte 1a:store_short 1c:store_dword store_dwordx2 store_dwordx4 "
     "store_dwordx3 30:atomic_swap atomic_cmpswap atomic_add atomic_sub 35:atomic_smin atomic_umin atomic_smax "
     "atomic_umax atomic_and atomic_or atomic_xor atomic_inc atomic_dec atomic_fcmpswap atomic_fmin atomic_fmax "
     "50:atomic_swap_x2 atomic_cmpswap_x2 atomic_add_x2 atomic_sub_x2 55:atomic_smin_x2 atomic_umin_x2 "
     "atomic_smax_x2 atomic_umax_x2 atomic_and_x2 atomic_or_x2 atomic_xor_x2 atomic_inc_x2 atomic_dec_x2 "
     "atomic_fcmpswap_x2 atomic_fmin_x2 atomic_fmax_x2 70:wbinvl1_sc wbinvl1 "},
};

}  // namespace

std::span<const OpcodeList> gfx6Opcodes() { return kLists; }

}  // namespace moorea::engine
