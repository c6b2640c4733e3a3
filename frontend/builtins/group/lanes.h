// A work-item's place in its sub-group, and sets of lanes as bit masks.
#pragma once

#include "frontend/builtins/library.h"

#define LANE __moorea_lane()
#define WIDTH __moorea_max_sub_group_size()

HELPER uint groupItems(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }
HELPER uint subGroupsOf(uint items) { return (items + WIDTH - 1) / WIDTH; }
HELPER uint subGroupId(void) { return (uint)get_local_linear_id() / WIDTH; }
HELPER uint subGroupSize(void) { return MIN(groupItems() - subGroupId() * WIDTH, WIDTH); }

HELPER ulong activeLanes(void) { return __moorea_ballot(true); }
HELPER ulong lanesBelow(uint lane) { return (1ul << lane) - 1; }
HELPER ulong firstLanes(uint count) { return ULONG_MAX >> (64 - count); }  // For at least one.
HELPER int lowestOf(ulong lanes) { return __builtin_ctzg(lanes, -1); }     // Both give -1 for no lane.
HELPER int highestOf(ulong lanes) { return 63 - __builtin_clzg(lanes, 64); }
