// What the parts of the stand-in for libhsakmt share. Its state is never destroyed, since ROCr's threads outlive main.
#pragma once

#pragma GCC visibility push(default)
#include <hsakmt.h>
#pragma GCC visibility pop

#include <memory>

#include "device/engine/address_space.h"
#include "device/engine/kernel.h"

namespace moorea::stand_in {

constexpr HSAuint32 kHostNode = 0;
constexpr HSAuint32 kCardNode = 1;

/// The card's page tables: only what ROCr has mapped for it.
engine::AddressSpace& cardAddresses();

/// From `address` to the end of its mapping, or nothing if it is not mapped.
ByteView mappedFrom(Address address);

/// The kernel whose descriptor is at `address`, or null unless that is mapped and executable.
std::shared_ptr<const engine::Kernel> kernelAt(Address address);

/// What the card's interrupt does.
void raiseEvent(HSAuint32 id);
void raiseMemoryFault(Address address);

/// The card's clock. It differs from the host's in rate and origin, so that ROCr has to convert.
uint64_t cardTicks();

}  // namespace moorea::stand_in
