#include "device/engine/engine_device.h"

#include <algorithm>
#include <cstring>

#include "device/engine/run/worker.h"
#include "device/host/elf_loader.h"
#include "device/host/host_stream.h"
#include "device/host/thread_pool.h"

namespace moorea::engine {
namespace {

constexpr size_t kPageBytes = 4096;

struct Model {
  std::string_view processor;
  Generation generation;
  u32 major;
  u32 minor;
  u32 waveWidth = 64;
  u32 simdWidth = 16;
};

constexpr Model kModels[] = {
    {"gfx600", Generation::Gfx6, 6, 0},
    {"gfx803", Generation::Gfx8, 8, 0},
    {"gfx900", Generation::Gfx9, 9, 0},
    {"gfx1030", Generation::Gfx10, 10, 3, 32, 32},
};

/// Keeps a range in the address space for as long as it lives.
class MappedMemory : public device::Allocation {
 public:
  static std::unique_ptr<MappedMemory> create(AddressSpace& space, std::span<std::byte> bytes,
                                              std::shared_ptr<const device::HostMemory> owner) {
    auto memory = std::make_unique<MappedMemory>();
    memory->host = bytes.data();
    memory->address = reinterpret_cast<Address>(bytes.data());
    if (!space.map({{memory->address, memory->address + bytes.size()}, std::move(owner)})) return nullptr;
    memory->space_ = &space;
    return memory;
  }

  /// Whole pages, as on a card, so that a slight overrun stays in the allocation.
  static std::unique_ptr<MappedMemory> allocate(AddressSpace& space, size_t bytes) {
    const size_t guard = chosenObserver() == Observer::Check ? kGuardBytes : 0;
    const auto owner = std::make_shared<device::HostMemory>(std::max(bytes, alignUp(bytes, kPageBytes) + 2 * guard));
    auto memory = create(space, {owner->data() + guard, owner->size() - 2 * guard}, owner);
    require(memory != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "the application freed memory that a buffer still uses");
    return memory;
  }

  ~MappedMemory() override {
    if (space_) space_->unmap(address);
  }

 private:
  AddressSpace* space_ = nullptr;
};

class EngineModule : public device::Module {
 public:
  EngineModule(AddressSpace& space, Generation generation, const Binary& executable)
      : info_(executable.info), code_{.generation = generation} {
    const ElfFile file(executable.image);
    require(file.header().e_machine == EM_AMDGPU, CL_INVALID_BINARY, "the binary holds no AMD GPU code");
    const size_t size = device::loadedSize(file);
    require(size <= INT32_MAX, CL_INVALID_BINARY, "the code object needs ", size, " bytes of memory");
    memory_ = MappedMemory::allocate(space, size);
    code_.image = {memory_->host, size};
    device::loadSegments(file, {memory_->host, size}, [](std::string_view) { return std::nullopt; });
    for (const Elf64_Phdr& segment : file.segments()) {
      if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X)) continue;
      code_.textBegin = segment.p_vaddr;
      code_.textEnd = segment.p_vaddr + segment.p_filesz;
    }
    std::unordered_map<std::string_view, u64> symbols;
    for (const ElfFile::Symbol& symbol : file.dynamicSymbols()) symbols.emplace(symbol.name, symbol.entry.st_value);
    for (const KernelInfo& kernel : info_.kernels) {
      require(symbols.contains(kernel.symbol), CL_INVALID_BINARY, "the binary has no descriptor for kernel ",
              kernel.name);
      kernels_.emplace_back().descriptor = symbols[kernel.symbol];
    }
  }

  const device::Entry& entry(size_t index) override {
    LazyKernel& lazy = kernels_.at(index);
    if (const Kernel* ready = lazy.ready.load(std::memory_order_acquire)) return *ready;
    const std::lock_guard lock(mutex_);
    if (!lazy.kernel) lazy.ready = &lazy.kernel.emplace(code_, lazy.descriptor, info_, info_.kernels[index]);
    return *lazy.kernel;
  }

 private:
  struct LazyKernel {
    u64 descriptor = 0;
    std::optional<Kernel> kernel;
    std::atomic<const Kernel*> ready{nullptr};
  };

  ProgramInfo info_;
  Code code_;
  std::unique_ptr<MappedMemory> memory_;
  std::mutex mutex_;
  std::deque<LazyKernel> kernels_;
};

/// The workers that no thread is using.
class WorkerPool {
 public:
  void work(Launch& launch) {
    std::unique_ptr<Worker> worker = take();
    worker->run(launch);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(worker));
  }

 private:
  std::unique_ptr<Worker> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<Worker>();
    std::unique_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    return worker;
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

class EngineStream : public device::HostStream {
 public:
  EngineStream(const AddressSpace& space, WorkerPool& workers) : space_(space), workers_(workers) {}

 private:
  void run(const device::Entry& entry, const device::Grid& grid, ByteView kernarg) override {
    Launch launch(static_cast<const Kernel&>(entry), grid, kernarg, space_, arguments_);
    device::parallelFor(launch.threads(), 1, [&](u64, u64) { workers_.work(launch); });
    if (launch.observer) launch.observer->launchEnded();
  }

  const AddressSpace& space_;
  WorkerPool& workers_;
  device::HostMemory arguments_;
};

class EngineDevice : public device::Device {
 public:
  explicit EngineDevice(const Model& model) : generation_(model.generation), capabilities_(device::hostCapabilities()) {
    const std::string_view processor = model.processor;
    capabilities_.type = CL_DEVICE_TYPE_GPU;
    capabilities_.name = concat(processor, " (software)");
    capabilities_.vendorId = device::kAmdGraphicsVendorId;
    capabilities_.target = {.architecture = Architecture::Amdgcn, .processor = std::string(processor)};
    capabilities_.maxGroupSize = 256;
    capabilities_.preferredGroupSize = 256;
    capabilities_.waveWidth = model.waveWidth;
    capabilities_.amd = device::AmdAttributes{.boardName = concat("Moorea software ", processor),
                                              .gfxMajor = model.major,
                                              .gfxMinor = model.minor,
                                              .simdsPerComputeUnit = kLanes / model.simdWidth,
                                              .simdWidth = model.simdWidth,
                                              .localBytesPerComputeUnit = 65536,
                                              .localBanks = 32};
  }

  const device::Capabilities& capabilities() const override { return capabilities_; }

  std::unique_ptr<device::Allocation> allocate(size_t bytes, device::Placement) override {
    return MappedMemory::allocate(space_, bytes);
  }

  /// Only whole pages: a slight overrun of anything else would reach the application's other data.
  std::unique_ptr<device::Allocation> import(std::byte* host, size_t bytes) override {
    if (chosenObserver() == Observer::Check) return nullptr;
    if (bytes == 0 || (reinterpret_cast<Address>(host) | bytes) % kPageBytes != 0) return nullptr;
    return MappedMemory::create(space_, {host, bytes}, nullptr);
  }

  bool runs(const Target& target) const override {
    return target.architecture == Architecture::Amdgcn && target.processor == capabilities_.target.processor;
  }

  std::unique_ptr<device::Module> load(const Binary& executable) override {
    return std::make_unique<EngineModule>(space_, generation_, executable);
  }

  std::unique_ptr<device::Stream> openStream() override { return std::make_unique<EngineStream>(space_, workers_); }

 private:
  Generation generation_;
  device::Capabilities capabilities_;
  AddressSpace space_;
  WorkerPool workers_;
};

}  // namespace
}  // namespace moorea::engine

namespace moorea::device {

std::unique_ptr<Device> createEngine(std::string_view processor) {
  const engine::Model* model = std::ranges::find(engine::kModels, processor, &engine::Model::processor);
  return model == std::end(engine::kModels) ? nullptr : std::make_unique<engine::EngineDevice>(*model);
}

}  // namespace moorea::device
