// What handlers ask of the rest of the engine. None of it is inline, since handlers are built for several processors.
#pragma once

#include "device/engine/run/wave.h"

namespace moorea::engine {

/// The flat address that one lane of a memory operation refers to.
Address laneAddress(Wave& wave, const Op& op, unsigned lane);

/// Gives the operation's site the allocation that holds `address`, or an empty region.
void findRegion(Wave& wave, const Op& op, Address address);

/// Where the host keeps `bytes` bytes that lie together. Null if the access has no effect; a fault if it is wild.
std::byte* locate(Wave& wave, const Op& op, unsigned lane, Address address, unsigned bytes);

/// Memory operations for any mix of addresses, one lane at a time.
void loadLanes(Wave& wave, const Op& op, bool signExtend);
void storeLanes(Wave& wave, const Op& op);
void loadScalarsAnywhere(Wave& wave, const Op& op, Address address);

/// Notes that the wave seems to wait for another to change global memory, and shortens its turn.
void notePolling(Wave& wave);

/// The operation for a code address that was computed at run time.
const Op* jumpTarget(Wave& wave, Address address);

/// Shows the launch's observer the probe `op` and the operation after it. Returns the lanes that must sit that one out.
u64 callObserver(Wave& wave, const Op& op);

/// These fail the launch.
[[noreturn]] void failAccess(Wave& wave, unsigned lane, Address address, const char* problem);
[[noreturn]] void failWithMessage(Wave& wave, u32 message);

}  // namespace moorea::engine
