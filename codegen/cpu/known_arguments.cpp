#include "codegen/cpu/known_arguments.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "codegen/cpu/item_function.h"
#include "device/abi/kernel_abi.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// Memory of which some bytes are known.
class KnownBytes {
 public:
  void add(uint64_t offset, ByteView bytes) {
    bytes_.resize(std::max(bytes_.size(), offset + bytes.size()));
    for (const std::byte byte : bytes) bytes_[offset++] = static_cast<uint8_t>(byte);
  }

  template <class T>
  void add(uint64_t offset, const std::array<T, 3>& values) {
    add(offset, std::as_bytes(std::span(values)));
  }

  Constant* read(uint64_t offset, Type* type, const DataLayout& layout) const {
    SmallVector<uint8_t> data;
    for (uint64_t index = 0; index < layout.getTypeStoreSize(type); ++index) {
      if (!fitsWithin(offset, index + 1, bytes_.size()) || !bytes_[offset + index]) return nullptr;
      data.push_back(*bytes_[offset + index]);
    }
    return ConstantFoldLoadFromConst(ConstantDataArray::get(type->getContext(), data), type, layout);
  }

 private:
  std::vector<std::optional<uint8_t>> bytes_;
};

}  // namespace

void foldKnownArguments(Function& item, const KernelInfo& info, const Specialization& known) {
  KnownBytes kernarg;
  DenseMap<uint64_t, KnownBytes> images;
  for (const auto [argument, bytes] : zip(info.arguments, known.arguments)) {
    if (argument.kind == ArgumentInfo::Kind::Buffer) continue;
    if (argument.kind != ArgumentInfo::Kind::Image) {
      kernarg.add(argument.offset, bytes);
      continue;
    }
    for (size_t word = offsetof(ImageDescriptor, rowPitch); word + 4 <= bytes.size(); word += 4) {
      const ByteView field = ByteView(bytes).subspan(word, word < offsetof(ImageDescriptor, width) ? 8 : 4);
      if (any_of(field, [](std::byte byte) { return byte != std::byte{0}; })) images[argument.offset].add(word, field);
      word += field.size() - 4;
    }
  }
  if (known.zeroGlobalOffset)
    kernarg.add(*info.hiddenOffset + offsetof(HiddenArguments, globalOffset), std::array<uint64_t, 3>{});
  if (known.groupSize[0]) {
    const std::array<uint16_t, 3> size{static_cast<uint16_t>(known.groupSize[0]),
                                       static_cast<uint16_t>(known.groupSize[1]),
                                       static_cast<uint16_t>(known.groupSize[2])};
    kernarg.add(*info.hiddenOffset + offsetof(HiddenArguments, groupSize), size);
    kernarg.add(*info.hiddenOffset + offsetof(HiddenArguments, remainder), std::array<uint16_t, 3>{});
  }

  for (Instruction& instruction : instructions(item)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (!load) continue;
    APInt offset(64, 0);
    const Value* base =
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(item.getDataLayout(), offset, true);
    const KnownBytes* memory = base == item.getArg(kKernarg) ? &kernarg : nullptr;
    if (const ArgumentInfo* handle = argumentLoadedBy(base, info)) memory = &images[handle->offset];
    if (Constant* value = memory ? memory->read(offset.getZExtValue(), load->getType(), item.getDataLayout()) : nullptr)
      load->replaceAllUsesWith(value);
  }
}

}  // namespace moorea::cpu
