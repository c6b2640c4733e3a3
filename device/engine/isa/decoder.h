#pragma once

#include "device/abi/bytes.h"
#include "device/engine/isa/instruction.h"

namespace moorea::engine {

/// Decodes the instruction that `bytes` starts with. What is unknown or cut short comes back without a mnemonic.
Instruction decode(Generation generation, ByteView bytes);

}  // namespace moorea::engine
