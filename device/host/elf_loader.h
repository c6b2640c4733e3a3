#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "device/abi/bytes.h"
#include "device/abi/elf_file.h"

namespace moorea::device {

/// Gives the address of an undefined symbol, or nothing.
using SymbolResolver = std::function<std::optional<Address>(std::string_view)>;

/// The bytes that a shared object's segments span once loaded. Throws CL_INVALID_BINARY.
size_t loadedSize(const ElfFile& file);

/// Lays the segments out in `memory`, which has loadedSize() bytes, and applies the dynamic relocations.
/// Throws CL_INVALID_BINARY.
void loadSegments(const ElfFile& file, std::span<std::byte> memory, const SymbolResolver& resolve);

}  // namespace moorea::device
