// Copies and fills, in a stream's order. All expect the card's context to be current.
#pragma once

#include "device/cuda/card.h"

namespace moorea::device::cuda {

enum class HostSide : uint8_t { Neither, Source, Target };

/// An address on the host's side is a pointer to any memory.
void copyBlock(Card& card, StreamHandle stream, Strided<Address> to, Strided<Address> from, Extent extent,
               HostSide side);

void fillBlock(StreamHandle stream, Strided<Address> to, ByteView pattern, Extent extent);

}  // namespace moorea::device::cuda
