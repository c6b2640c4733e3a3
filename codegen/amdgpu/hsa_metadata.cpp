#include "codegen/amdgpu/hsa_metadata.h"

#include <llvm/BinaryFormat/AMDGPUMetadataVerifier.h>
#include <llvm/Support/MathExtras.h>

#include "device/abi/byte_io.h"
#include "device/abi/elf_file.h"
#include "device/abi/error.h"
#include "device/abi/kernel_abi.h"
#include "frontend/reflection.h"

namespace moorea {
namespace {

using Node = llvm::msgpack::DocNode;

constexpr std::string_view kNoteOwner{"AMDGPU\0\0", 8};
constexpr uint32_t kMetadataNote = 32;
constexpr uint32_t kKernargMinimum = 16;

std::string findNote(const ElfFile& file) {
  for (const Elf64_Shdr& section : file.sections()) {
    ByteView notes = section.sh_type == SHT_NOTE ? file.contents(section) : ByteView();
    while (notes.size() >= sizeof(Elf64_Nhdr)) {
      const auto header = readValue<Elf64_Nhdr>(notes);
      const uint64_t start = sizeof header + alignUp<uint64_t>(header.n_namesz, 4);
      if (!fitsWithin(start, header.n_descsz, notes.size())) break;
      if (header.n_type == kMetadataNote && textOf(notes.first(start)).substr(sizeof header) == kNoteOwner)
        return std::string(textOf(notes.subspan(start, header.n_descsz)));
      notes = notes.subspan(std::min(start + alignUp<uint64_t>(header.n_descsz, 4), notes.size()));
    }
  }
  fail(CL_INVALID_BINARY, "the code object has no metadata");
}

// The verifier has checked the type of each field that is there. One that is not reads as zero or empty.
Node fieldOf(Node map, llvm::StringRef name) {
  const auto found = map.getMap().find(name);
  return found == map.getMap().end() ? map.getDocument()->getNode() : found->second;
}

uint32_t numberOf(Node node) {
  if (node.getKind() == llvm::msgpack::Type::Boolean) return node.getBool();
  if (node.getKind() == llvm::msgpack::Type::Nil) return 0;
  require(node.getKind() == llvm::msgpack::Type::UInt && node.getUInt() <= INT32_MAX, CL_INVALID_BINARY,
          "the code object's metadata has a number out of range");
  return node.getUInt();
}

uint32_t numberIn(Node map, llvm::StringRef name) { return numberOf(fieldOf(map, name)); }

llvm::StringRef textIn(Node map, llvm::StringRef name) {
  Node node = fieldOf(map, name);
  return node.isString() ? node.getString() : "";
}

std::vector<Node> listIn(Node map, llvm::StringRef name) {
  Node node = fieldOf(map, name);
  return node.isArray() ? std::vector(node.getArray().begin(), node.getArray().end()) : std::vector<Node>();
}

ArgumentInfo::Kind kindOf(llvm::StringRef valueKind) {
  using enum ArgumentInfo::Kind;
  if (valueKind == "global_buffer") return Buffer;
  if (valueKind == "dynamic_shared_pointer") return Local;
  if (valueKind == "image") return Image;
  return valueKind == "sampler" ? Sampler : Value;
}

cl_kernel_arg_address_qualifier addressQualifierOf(llvm::StringRef space) {
  if (space.empty() || space == "private") return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  if (space == "local") return CL_KERNEL_ARG_ADDRESS_LOCAL;
  return space == "constant" ? CL_KERNEL_ARG_ADDRESS_CONSTANT : CL_KERNEL_ARG_ADDRESS_GLOBAL;
}

ArgumentInfo readArgument(Node node) {
  ArgumentInfo argument;
  argument.kind = kindOf(textIn(node, ".value_kind"));
  argument.offset = numberIn(node, ".offset");
  argument.size = numberIn(node, ".size");
  argument.alignment = llvm::MinAlign(argument.offset, argument.size | 128);
  argument.pointeeAlignment = std::max(numberIn(node, ".pointee_align"), 1U);
  argument.neverWritten = textIn(node, ".actual_access") == "read_only";
  argument.name = textIn(node, ".name");
  argument.typeName = textIn(node, ".type_name");
  argument.addressQualifier = addressQualifierOf(textIn(node, ".address_space"));
  argument.accessQualifier = accessQualifierNamed(textIn(node, ".access"));
  if (numberIn(node, ".is_const")) argument.typeQualifier |= CL_KERNEL_ARG_TYPE_CONST;
  if (numberIn(node, ".is_restrict")) argument.typeQualifier |= CL_KERNEL_ARG_TYPE_RESTRICT;
  if (numberIn(node, ".is_volatile")) argument.typeQualifier |= CL_KERNEL_ARG_TYPE_VOLATILE;
  return argument;
}

void readArguments(Node node, KernelInfo& kernel) {
  kernel.kernargSize = numberIn(node, ".kernarg_segment_size");
  kernel.kernargAlignment = numberIn(node, ".kernarg_segment_align");
  for (const Node argument : listIn(node, ".args")) {
    const llvm::StringRef kind = textIn(argument, ".value_kind");
    if (kind == "hidden_block_count_x") kernel.hiddenOffset = numberIn(argument, ".offset");
    if (!kind.starts_with("hidden_")) kernel.arguments.push_back(readArgument(argument));
  }
  if (kernel.hiddenOffset)
    kernel.kernargSize = std::max<uint32_t>(kernel.kernargSize,
                                            alignUp(*kernel.hiddenOffset + sizeof(HiddenArguments), kKernargMinimum));
}

KernelInfo readKernel(Node node, const ComputeUnit& unit) {
  KernelInfo kernel;
  kernel.name = textIn(node, ".name");
  kernel.symbol = textIn(node, ".symbol");
  readArguments(node, kernel);
  kernel.localBytes = numberIn(node, ".group_segment_fixed_size");
  kernel.privateBytes = numberIn(node, ".private_segment_fixed_size");
  kernel.vectorRegisters = numberIn(node, ".vgpr_count");
  kernel.scalarRegisters = numberIn(node, ".sgpr_count");
  kernel.vectorSpills = numberIn(node, ".vgpr_spill_count");
  kernel.scalarSpills = numberIn(node, ".sgpr_spill_count");
  kernel.groupSizeMultiple = numberIn(node, ".wavefront_size");
  kernel.needsUniformGroups = numberIn(node, ".uniform_work_group_size");
  kernel.maxGroupSize = std::min(numberIn(node, ".max_flat_workgroup_size"), unit.largestGroup(kernel));
  const std::vector<Node> required = listIn(node, ".reqd_workgroup_size");
  if (required.size() == kernel.requiredGroupSize.size())
    std::ranges::transform(required, kernel.requiredGroupSize.begin(), numberOf);
  return kernel;
}

}  // namespace

HsaMetadata::HsaMetadata(ByteView image) : packed_(findNote(ElfFile(image))) {
  require(document_.readFromBlob(packed_, /*Multi=*/false) &&
              llvm::AMDGPU::HSAMD::V3::MetadataVerifier(/*Strict=*/true).verify(document_.getRoot()),
          CL_INVALID_BINARY, "the code object's metadata is malformed");
  for (Node kernel : listIn(document_.getRoot(), "amdhsa.kernels")) {
    kernel.getMap()[".kernarg_segment_size"] = alignUp(numberIn(kernel, ".kernarg_segment_size"), kKernargMinimum);
    kernel.getMap()[".kernarg_segment_align"] = std::max(numberIn(kernel, ".kernarg_segment_align"), kKernargMinimum);
  }
}

std::string HsaMetadata::processor() {
  // Such as amdgcn-amd-amdhsa--gfx900:xnack-.
  return textIn(document_.getRoot(), "amdhsa.target").split("--").second.split(':').first.str();
}

std::vector<KernelInfo> HsaMetadata::kernels(const ComputeUnit& unit) {
  std::vector<KernelInfo> kernels;
  for (const Node kernel : listIn(document_.getRoot(), "amdhsa.kernels")) kernels.push_back(readKernel(kernel, unit));
  return kernels;
}

void HsaMetadata::refuseRuntimeServices() {
  require(listIn(document_.getRoot(), "amdhsa.printf").empty(), CL_INVALID_BINARY,
          "the code object uses another runtime's printf: build it from source");
  for (const Node kernel : listIn(document_.getRoot(), "amdhsa.kernels")) {
    const std::string_view name = textIn(kernel, ".name");
    require(!numberIn(kernel, ".uses_dynamic_stack"), CL_INVALID_BINARY, "kernel '", name,
            "' has a stack of unknown size");
    for (const Node argument : listIn(kernel, ".args"))
      require(textIn(argument, ".value_kind") != "image", CL_INVALID_BINARY, "kernel '", name,
              "' takes a hardware image descriptor: build it from source");
  }
}

Bytes HsaMetadata::note() {
  std::string packed;
  document_.writeToBlob(packed);
  const Elf64_Nhdr header{sizeof "AMDGPU", static_cast<Elf64_Word>(packed.size()), kMetadataNote};
  Bytes note = copyOf(bytesOfValue(header));
  append(note, bytesOfText(kNoteOwner));
  append(note, bytesOfText(packed));
  note.resize(alignUp(note.size(), 4));
  return note;
}

}  // namespace moorea
