#pragma once

#include <elf.h>

#include <optional>
#include <string_view>
#include <vector>

#include "device/abi/bytes.h"

namespace moorea {

/// A checked view of a little-endian ELF64 file. Whatever points outside the file throws CL_INVALID_BINARY.
class ElfFile {
 public:
  struct Symbol {
    std::string_view name;
    Elf64_Sym entry;
  };

  static bool hasMagic(ByteView bytes);

  /// `bytes` must outlive the view.
  explicit ElfFile(ByteView bytes);

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Phdr>& segments() const { return segments_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  const std::vector<Symbol>& dynamicSymbols() const { return dynamicSymbols_; }
  std::vector<Elf64_Rela> dynamicRelocations() const;

  std::optional<Elf64_Shdr> findSection(std::string_view name) const;
  std::optional<Elf64_Sym> findDynamicSymbol(std::string_view name) const;
  ByteView contents(const Elf64_Shdr& section) const;
  ByteView contents(const Elf64_Phdr& segment) const;

 private:
  std::string_view stringAt(uint32_t table, uint32_t offset) const;

  ByteView bytes_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<Symbol> dynamicSymbols_;
};

}  // namespace moorea
