#include "device/abi/elf_file.h"

#include <algorithm>
#include <cstring>

#include "device/abi/error.h"

namespace moorea {
namespace {

ByteView slice(ByteView bytes, uint64_t offset, uint64_t size) {
  require(fitsWithin(offset, size, bytes.size()), CL_INVALID_BINARY, "the ELF file is cut short");
  return bytes.subspan(offset, size);
}

// Copies, because an application's binary may lie at any alignment.
template <class T>
std::vector<T> readTable(ByteView bytes) {
  std::vector<T> table(bytes.size() / sizeof(T));
  std::ranges::copy(bytes.first(table.size() * sizeof(T)), std::as_writable_bytes(std::span(table)).begin());
  return table;
}

}  // namespace

bool ElfFile::hasMagic(ByteView bytes) {
  return bytes.size() >= SELFMAG && std::memcmp(bytes.data(), ELFMAG, SELFMAG) == 0;
}

ElfFile::ElfFile(ByteView bytes) : bytes_(bytes) {
  require(hasMagic(bytes), CL_INVALID_BINARY, "not an ELF file");
  std::memcpy(&header_, slice(bytes, 0, sizeof header_).data(), sizeof header_);
  require(header_.e_ident[EI_CLASS] == ELFCLASS64 && header_.e_ident[EI_DATA] == ELFDATA2LSB, CL_INVALID_BINARY,
          "not a little-endian ELF64 file");
  segments_ = readTable<Elf64_Phdr>(slice(bytes, header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr)));
  sections_ = readTable<Elf64_Shdr>(slice(bytes, header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr)));

  const auto table = std::ranges::find(sections_, SHT_DYNSYM, &Elf64_Shdr::sh_type);
  if (table == sections_.end()) return;
  for (const Elf64_Sym& entry : readTable<Elf64_Sym>(contents(*table)))
    dynamicSymbols_.push_back({stringAt(table->sh_link, entry.st_name), entry});
}

std::vector<Elf64_Rela> ElfFile::dynamicRelocations() const {
  std::vector<Elf64_Rela> all;
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_type != SHT_RELA || !(section.sh_flags & SHF_ALLOC)) continue;
    const auto table = readTable<Elf64_Rela>(contents(section));
    all.insert(all.end(), table.begin(), table.end());
    require(all.size() * sizeof(Elf64_Rela) <= bytes_.size(), CL_INVALID_BINARY, "ELF relocation tables overlap");
  }
  return all;
}

std::optional<Elf64_Shdr> ElfFile::findSection(std::string_view name) const {
  for (const Elf64_Shdr& section : sections_)
    if (stringAt(header_.e_shstrndx, section.sh_name) == name) return section;
  return std::nullopt;
}

std::optional<Elf64_Sym> ElfFile::findDynamicSymbol(std::string_view name) const {
  for (const Symbol& symbol : dynamicSymbols_)
    if (symbol.name == name && symbol.entry.st_shndx != SHN_UNDEF) return symbol.entry;
  return std::nullopt;
}

ByteView ElfFile::contents(const Elf64_Shdr& section) const {
  return section.sh_type == SHT_NOBITS ? ByteView{} : slice(bytes_, section.sh_offset, section.sh_size);
}

ByteView ElfFile::contents(const Elf64_Phdr& segment) const {
  return slice(bytes_, segment.p_offset, segment.p_filesz);
}

std::string_view ElfFile::stringAt(uint32_t table, uint32_t offset) const {
  require(table < sections_.size(), CL_INVALID_BINARY, "an ELF string table is missing");
  const ByteView bytes = contents(sections_[table]);
  const std::string_view strings(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const size_t end = strings.find('\0', offset);
  require(end != std::string_view::npos, CL_INVALID_BINARY, "an ELF name lies outside its string table");
  return strings.substr(offset, end - offset);
}

}  // namespace moorea
