#include "device/host/elf_loader.h"

#include <algorithm>
#include <cstring>

#include "device/abi/error.h"

namespace moorea::device {
namespace {

constexpr uint64_t kLargestImage = uint64_t{1} << 32;

enum class Relocation : uint8_t { None, BasePlusAddend, SymbolPlusAddend };

Relocation classify(uint16_t machine, uint32_t type) {
  constexpr uint32_t kAmdgpuAbs64 = 3;
  constexpr uint32_t kAmdgpuRelative64 = 13;
  const bool amd = machine == EM_AMDGPU;
  if (type == 0) return Relocation::None;
  if (type == (amd ? kAmdgpuRelative64 : R_X86_64_RELATIVE)) return Relocation::BasePlusAddend;
  require(amd ? type == kAmdgpuAbs64 : type == R_X86_64_64 || type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT,
          CL_INVALID_BINARY, "unknown ELF relocation type ", type);
  return Relocation::SymbolPlusAddend;
}

Address symbolAddress(const ElfFile& file, size_t index, Address base, const SymbolResolver& resolve) {
  require(index < file.dynamicSymbols().size(), CL_INVALID_BINARY, "an ELF relocation names no symbol");
  const ElfFile::Symbol& symbol = file.dynamicSymbols()[index];
  if (symbol.entry.st_shndx != SHN_UNDEF) return base + symbol.entry.st_value;
  const std::optional<Address> address = resolve(symbol.name);
  require(address.has_value(), CL_INVALID_BINARY, "undefined symbol ", symbol.name);
  return *address;
}

}  // namespace

size_t loadedSize(const ElfFile& file) {
  require(file.header().e_type == ET_DYN, CL_INVALID_BINARY, "the ELF file is not a linked shared object");
  uint64_t end = 0;
  for (const Elf64_Phdr& segment : file.segments()) {
    if (segment.p_type != PT_LOAD) continue;
    require(segment.p_filesz <= segment.p_memsz && fitsWithin(segment.p_vaddr, segment.p_memsz, kLargestImage),
            CL_INVALID_BINARY, "an ELF segment has an impossible size or address");
    end = std::max(end, segment.p_vaddr + segment.p_memsz);
  }
  require(end > 0, CL_INVALID_BINARY, "the ELF file has nothing to load");
  return end;
}

void loadSegments(const ElfFile& file, std::span<std::byte> memory, const SymbolResolver& resolve) {
  for (const Elf64_Phdr& segment : file.segments()) {
    if (segment.p_type != PT_LOAD) continue;
    const std::span<std::byte> place = memory.subspan(segment.p_vaddr, segment.p_memsz);
    std::ranges::copy(file.contents(segment), place.begin());
    std::ranges::fill(place.subspan(segment.p_filesz), std::byte{0});
  }

  const auto base = reinterpret_cast<Address>(memory.data());
  for (const Elf64_Rela& relocation : file.dynamicRelocations()) {
    const Relocation kind = classify(file.header().e_machine, ELF64_R_TYPE(relocation.r_info));
    if (kind == Relocation::None) continue;
    require(fitsWithin(relocation.r_offset, sizeof(Address), memory.size()), CL_INVALID_BINARY,
            "an ELF relocation lies outside the image");
    const Address origin =
        kind == Relocation::BasePlusAddend ? base : symbolAddress(file, ELF64_R_SYM(relocation.r_info), base, resolve);
    const Address value = origin + relocation.r_addend;
    std::memcpy(&memory[relocation.r_offset], &value, sizeof value);
  }
}

}  // namespace moorea::device
