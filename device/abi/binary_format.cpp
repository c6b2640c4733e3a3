// A program binary is an ELF file that ends with a section named .moorea: an encoded ProgramInfo, then a Trailer.
#include "device/abi/binary_format.h"

#include <bit>

#include "device/abi/byte_io.h"
#include "device/abi/digest.h"
#include "device/abi/elf_file.h"
#include "device/abi/elf_writer.h"
#include "device/abi/error.h"
#include "device/abi/kernel_abi.h"
#include "device/abi/serialization.h"

namespace moorea {
namespace {

constexpr std::string_view kSectionName = ".moorea";
constexpr std::array kMagic{'M', 'O', 'O', 'R', 'E', 'A'};
// Adding a field to ProgramInfo needs no new version. Changing the meaning of one does.
constexpr uint16_t kVersion = 1;

struct Trailer {
  std::array<char, 6> magic;
  uint16_t version;
  uint64_t checksum;  ///< Of every byte of the file before it.
};

std::optional<Trailer> trailerOf(ByteView bytes) {
  if (bytes.size() < sizeof(Trailer)) return std::nullopt;
  const auto trailer = readValue<Trailer>(bytes.last(sizeof(Trailer)));
  return trailer.magic == kMagic ? std::optional(trailer) : std::nullopt;
}

uint64_t checksumBeforeTrailer(ByteView image) { return checksumOf(image.first(image.size() - sizeof(uint64_t))); }

bool isSound(const ArgumentInfo& argument, const KernelInfo& kernel) {
  if (!fitsWithin(argument.offset, argument.size, kernel.kernargSize)) return false;
  if (!std::has_single_bit(argument.alignment) || !std::has_single_bit(argument.pointeeAlignment)) return false;
  switch (argument.kind) {
    case ArgumentInfo::Kind::Value: return true;
    case ArgumentInfo::Kind::Local: return argument.size == sizeof(uint32_t);
    case ArgumentInfo::Kind::Buffer:
    case ArgumentInfo::Kind::Image:
    case ArgumentInfo::Kind::Sampler: return argument.size == sizeof(Address);
  }
  return false;
}

// The driver packs arguments by these figures without looking at them again.
void checkKernel(const KernelInfo& kernel) {
  constexpr uint32_t kLargestKernarg = 1 << 20;
  const bool hiddenFit =
      !kernel.hiddenOffset || fitsWithin(*kernel.hiddenOffset, sizeof(HiddenArguments), kernel.kernargSize);
  require(hiddenFit && kernel.kernargSize <= kLargestKernarg && std::has_single_bit(kernel.kernargAlignment) &&
              kernel.kernargAlignment <= kLargestKernarg && kernel.maxGroupSize > 0 && kernel.groupSizeMultiple > 0,
          CL_INVALID_BINARY, "kernel '", kernel.name, "' has impossible figures");
  for (const ArgumentInfo& argument : kernel.arguments)
    require(isSound(argument, kernel), CL_INVALID_BINARY, "kernel '", kernel.name, "' has an impossible argument");
}

}  // namespace

std::optional<ProgramInfo> describeBinary(ByteView image) {
  const ElfFile file(image);
  const std::optional<Elf64_Shdr> section = file.findSection(kSectionName);
  if (!section) {
    require(!trailerOf(image), CL_INVALID_BINARY, "the program binary's section table is damaged");
    return std::nullopt;
  }
  const ByteView contents = file.contents(*section);
  const std::optional<Trailer> trailer = trailerOf(contents);
  require(trailer && trailer->checksum == checksumBeforeTrailer(image.first(section->sh_offset + contents.size())),
          CL_INVALID_BINARY, "the program binary is damaged: its checksum is wrong");
  require(trailer->version <= kVersion, CL_INVALID_BINARY, "the program binary has format ", trailer->version,
          ", and this release reads up to ", kVersion);

  ProgramInfo info = decodeProgramInfo(contents.first(contents.size() - sizeof(Trailer)));
  require(info.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE || info.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
              info.type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
          CL_INVALID_BINARY, "the program binary is of an unknown type");
  if (info.target.architecture != Architecture::R600)
    for (const KernelInfo& kernel : info.kernels) checkKernel(kernel);
  for (const LineEntry& entry : info.lines)
    require(entry.file < info.sourceFiles.size(), CL_INVALID_BINARY,
            "a line is in a file that the binary does not have");
  return info;
}

Bytes attachDescription(Bytes code, const ProgramInfo& info) {
  Bytes image = code.empty() ? emptyElfFile() : std::move(code);
  Bytes contents = encode(info);
  append(contents, bytesOfValue(Trailer{kMagic, kVersion, 0}));
  appendSection(image, kSectionName, contents);
  writeValue(image, image.size() - sizeof(uint64_t), checksumBeforeTrailer(image));
  return image;
}

}  // namespace moorea
