#pragma once

#include "device/abi/program_info.h"

namespace moorea {

/// Fills in `info.sourceFiles` and `info.lines` from the DWARF of the linked `image`, so that the driver need not
/// read DWARF. Builtins have none, so their inlined code has the line that calls them.
void readLineTable(ByteView image, ProgramInfo& info);

}  // namespace moorea
