#pragma once

#include <string>

#include "device/abi/bytes.h"

namespace moorea {

/// The folder of the driver, the compiler and their data.
const std::string& privateFolder();

/// Where moorea-compiler is: beside the driver, unless MOOREA_COMPILER names another.
std::string compilerPath();

/// Has a compiler process answer an encoded request, and returns its encoded reply. Thread-safe.
/// Throws Error with words for the build log if the process cannot start, dies or runs out of time.
Bytes askCompiler(ByteView request);

}  // namespace moorea
