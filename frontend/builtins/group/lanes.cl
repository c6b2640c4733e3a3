// Sub-group queries, votes and ballots.
#include "frontend/builtins/group/lanes.h"

#ifdef __AMDGCN__
// Clang offers these only for a known processor.
ulong ballot(bool condition) __asm("llvm.amdgcn.ballot.i64");
uint permute(uint sourceTimesFour, uint value) __asm("llvm.amdgcn.ds.bpermute");

uint __moorea_max_sub_group_size(void) { return __builtin_amdgcn_wavefrontsize(); }
uint __moorea_lane(void) { return __builtin_amdgcn_mbcnt_hi(UINT_MAX, __builtin_amdgcn_mbcnt_lo(UINT_MAX, 0)); }
ulong __moorea_ballot(bool condition) { return ballot(condition); }
uint __moorea_shuffle(uint value, uint lane) { return permute(4 * lane, value); }
#endif

BUILTIN uint get_max_sub_group_size(void) { return WIDTH; }
BUILTIN uint get_sub_group_size(void) { return subGroupSize(); }
BUILTIN uint get_sub_group_id(void) { return subGroupId(); }
BUILTIN uint get_sub_group_local_id(void) { return LANE; }
BUILTIN uint get_num_sub_groups(void) { return subGroupsOf(groupItems()); }

BUILTIN uint get_enqueued_num_sub_groups(void) {
  return subGroupsOf(get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2));
}

BUILTIN int sub_group_any(int condition) { return __moorea_ballot(condition) != 0; }
BUILTIN int sub_group_all(int condition) { return !sub_group_any(!condition); }
BUILTIN int sub_group_non_uniform_any(int condition) { return sub_group_any(condition); }
BUILTIN int sub_group_non_uniform_all(int condition) { return sub_group_all(condition); }
BUILTIN int sub_group_elect(void) { return LANE == lowestOf(activeLanes()); }

HELPER uint4 asBallot(ulong lanes) { return (uint4)((uint)lanes, (uint)(lanes >> 32), 0, 0); }
HELPER ulong lanesOf(uint4 ballot) { return upsample(ballot.y, ballot.x) & firstLanes(WIDTH); }

BUILTIN uint4 sub_group_ballot(int condition) { return asBallot(__moorea_ballot(condition)); }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index) { return ballot[index / 32 % 4] >> index & 1; }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return lanesOf(ballot) >> LANE & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(lanesOf(ballot)); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) { return popcount(lanesOf(ballot) & firstLanes(LANE + 1)); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) { return popcount(lanesOf(ballot) & lanesBelow(LANE)); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return lowestOf(lanesOf(ballot)); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return highestOf(lanesOf(ballot)); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return asBallot(1ul << LANE); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return asBallot(lanesBelow(LANE)); }
BUILTIN uint4 get_sub_group_le_mask(void) { return asBallot(firstLanes(LANE + 1)); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return asBallot(firstLanes(WIDTH) & ~lanesBelow(LANE)); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return asBallot(firstLanes(WIDTH) & ~firstLanes(LANE + 1)); }
