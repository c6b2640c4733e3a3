#pragma once

#include <string>

#include "device/abi/program_info.h"

namespace moorea {

/// The text for `records`, the used part of a printf buffer after its header. Stops at a malformed record.
std::string formatPrintfRecords(const ProgramInfo& program, ByteView records);

}  // namespace moorea
