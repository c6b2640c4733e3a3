#include "device/abi/elf_writer.h"

#include <algorithm>

#include "device/abi/byte_io.h"
#include "device/abi/elf_file.h"
#include "device/abi/error.h"

namespace moorea {
namespace {

// Returns where `bytes` went.
size_t appendAligned(Bytes& elf, ByteView bytes) {
  const size_t offset = alignUp(elf.size(), alignof(Elf64_Shdr));
  elf.resize(offset);
  append(elf, bytes);
  return offset;
}

}  // namespace

Bytes emptyElfFile() {
  const Elf64_Shdr sections[] = {{}, {.sh_type = SHT_STRTAB, .sh_offset = EI_PAD, .sh_size = 1}};
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                          .e_type = ET_REL,
                          .e_version = EV_CURRENT,
                          .e_shoff = sizeof(Elf64_Ehdr),
                          .e_ehsize = sizeof(Elf64_Ehdr),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = std::size(sections),
                          .e_shstrndx = 1};
  Bytes elf = copyOf(bytesOfValue(header));
  append(elf, bytesOfValue(sections));
  return elf;
}

void appendSection(Bytes& elf, std::string_view name, ByteView contents) {
  const ElfFile file(elf);
  Elf64_Ehdr header = file.header();
  std::vector<Elf64_Shdr> sections = file.sections();
  require(header.e_shstrndx < sections.size() && sections.size() < SHN_LORESERVE - 1, CL_INVALID_BINARY,
          "the ELF file has no usable section table");

  Bytes names = copyOf(file.contents(sections[header.e_shstrndx]));
  Elf64_Shdr added{.sh_name = static_cast<Elf64_Word>(names.size()),
                   .sh_type = SHT_PROGBITS,
                   .sh_size = contents.size(),
                   .sh_addralign = 1};
  append(names, bytesOfText(concat(name, '\0')));
  sections[header.e_shstrndx].sh_offset = appendAligned(elf, names);
  sections[header.e_shstrndx].sh_size = names.size();

  header.e_shoff = appendAligned(elf, std::as_bytes(std::span(sections)));
  header.e_shnum += 1;
  added.sh_offset = elf.size() + sizeof added;
  append(elf, bytesOfValue(added));
  append(elf, contents);
  writeValue(elf, 0, header);
}

void replaceSection(Bytes& elf, std::string_view name, ByteView contents) {
  const ElfFile file(elf);
  Elf64_Shdr section = file.findSection(name).value();
  const size_t index =
      std::ranges::find(file.sections(), section.sh_name, &Elf64_Shdr::sh_name) - file.sections().begin();
  section.sh_offset = appendAligned(elf, contents);
  section.sh_size = contents.size();
  writeValue(elf, file.header().e_shoff + index * sizeof section, section);
}

}  // namespace moorea
