#pragma once

#include <optional>

#include "device/abi/program_info.h"

namespace moorea {

/// Reads the description that a Moorea program binary carries.
/// Returns nothing for an ELF file without one, which may be another toolchain's code object.
/// Throws CL_INVALID_BINARY for anything else, a damaged binary included.
std::optional<ProgramInfo> describeBinary(ByteView image);

/// Makes a program binary of the ELF file `code`, which is empty for an object or a library.
Bytes attachDescription(Bytes code, const ProgramInfo& info);

}  // namespace moorea
