// All memory is the host's, but kernels reach only what ROCr has mapped for the card.
#include <sys/mman.h>

#include <map>
#include <mutex>
#include <utility>

#include "conformance/rocr/stand_in.h"

namespace moorea::stand_in {
namespace {

struct Block {
  std::span<std::byte> bytes;
  HSAuint32 node;
  HsaMemFlags flags;
  bool mapped = false;
  engine::Code code;
  std::map<Address, std::shared_ptr<const engine::Kernel>> kernels;

  Address address() const { return reinterpret_cast<Address>(bytes.data()); }
};

struct Blocks {
  std::mutex mutex;
  std::map<Address, Block> byEnd;

  Block* find(Address address) {
    const auto found = byEnd.upper_bound(address);
    return found != byEnd.end() && found->second.address() <= address ? &found->second : nullptr;
  }
  Block* find(const void* pointer) { return find(reinterpret_cast<Address>(pointer)); }
};

Blocks& blocks = *new Blocks;

// A card knows a kernel by its descriptor alone.
const ProgramInfo& kNoProgram = *new ProgramInfo;
const KernelInfo& kNoKernel = *new KernelInfo{.name = "on the card"};

// The engine gives each wave private memory itself, so ROCr's is only counted.
HSAKMT_STATUS setMapped(const void* pointer, bool mapped) {
  const std::lock_guard lock(blocks.mutex);
  Block* block = blocks.find(pointer);
  if (!block) return HSAKMT_STATUS_INVALID_PARAMETER;
  if (block->flags.ui32.Scratch || std::exchange(block->mapped, mapped) == mapped) return HSAKMT_STATUS_SUCCESS;
  if (mapped)
    cardAddresses().map({{block->address(), block->address() + block->bytes.size()}});
  else
    cardAddresses().unmap(block->address());
  return HSAKMT_STATUS_SUCCESS;
}

}  // namespace

engine::AddressSpace& cardAddresses() {
  static auto* const space = new engine::AddressSpace;
  return *space;
}

ByteView mappedFrom(Address address) {
  const std::lock_guard lock(blocks.mutex);
  const Block* block = blocks.find(address);
  return block && block->mapped ? block->bytes.subspan(address - block->address()) : ByteView();
}

std::shared_ptr<const engine::Kernel> kernelAt(Address address) {
  const std::lock_guard lock(blocks.mutex);
  Block* block = blocks.find(address);
  if (!block || !block->mapped || !block->flags.ui32.ExecuteAccess) return nullptr;
  std::shared_ptr<const engine::Kernel>& kernel = block->kernels[address];
  if (!kernel) {
    block->code = {.image = block->bytes, .textEnd = static_cast<engine::CodeOffset>(block->bytes.size())};
    kernel = std::make_shared<engine::Kernel>(block->code, address - block->address(), kNoProgram, kNoKernel);
  }
  return kernel;
}

extern "C" {

HSAKMT_STATUS hsaKmtAllocMemory(HSAuint32 node, HSAuint64 size, HsaMemFlags flags, void** out) {
  *out = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (*out == MAP_FAILED) return HSAKMT_STATUS_NO_MEMORY;
  const std::lock_guard lock(blocks.mutex);
  blocks.byEnd[reinterpret_cast<Address>(*out) + size] = {{static_cast<std::byte*>(*out), size}, node, flags};
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtFreeMemory(void* pointer, HSAuint64) {
  if (setMapped(pointer, false) != HSAKMT_STATUS_SUCCESS) return HSAKMT_STATUS_INVALID_PARAMETER;
  const std::lock_guard lock(blocks.mutex);
  const size_t size = blocks.find(pointer)->bytes.size();
  blocks.byEnd.erase(reinterpret_cast<Address>(pointer) + size);
  munmap(pointer, size);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtMapMemoryToGPU(void* pointer, HSAuint64, HSAuint64* cardAddress) {
  if (cardAddress) *cardAddress = reinterpret_cast<Address>(pointer);
  return setMapped(pointer, true);
}

HSAKMT_STATUS hsaKmtMapMemoryToGPUNodes(void* pointer, HSAuint64 size, HSAuint64* cardAddress, HsaMemMapFlags,
                                        HSAuint64, HSAuint32*) {
  return stand_in::hsaKmtMapMemoryToGPU(pointer, size, cardAddress);
}

HSAKMT_STATUS hsaKmtUnmapMemoryToGPU(void* pointer) { return setMapped(pointer, false); }

HSAKMT_STATUS hsaKmtQueryPointerInfo(const void* pointer, HsaPointerInfo* info) {
  const std::lock_guard lock(blocks.mutex);
  const Block* block = blocks.find(pointer);
  *info = {.Type = HSA_POINTER_UNKNOWN};
  if (!block) return HSAKMT_STATUS_ERROR;
  *info = {.Type = HSA_POINTER_ALLOCATED,
           .Node = block->node,
           .MemFlags = block->flags,
           .CPUAddress = block->bytes.data(),
           .GPUAddress = block->address(),
           .SizeInBytes = block->bytes.size(),
           .NMappedNodes = block->mapped,
           .MappedNodes = &kCardNode};
  return HSAKMT_STATUS_SUCCESS;
}

}  // extern "C"
}  // namespace moorea::stand_in
