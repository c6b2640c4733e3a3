// Small changes to finished ELF files. Nothing that is already in a file moves.
#pragma once

#include <string_view>

#include "device/abi/bytes.h"

namespace moorea {

/// A relocatable file for no machine, with nothing in it.
Bytes emptyElfFile();

/// Adds a section that is not loaded. `contents` become the file's last bytes.
void appendSection(Bytes& elf, std::string_view name, ByteView contents);

/// Gives new contents to a section that a relocatable file has.
void replaceSection(Bytes& elf, std::string_view name, ByteView contents);

}  // namespace moorea
