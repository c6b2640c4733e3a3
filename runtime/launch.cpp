#include "runtime/launch.h"

#include <algorithm>
#include <cstdio>
#include <memory>

#include "device/abi/byte_io.h"
#include "device/abi/kernel_abi.h"
#include "device/abi/observer.h"
#include "runtime/image.h"
#include "runtime/printf_formatter.h"
#include "runtime/queue.h"

namespace moorea::runtime {
namespace {

using Kind = ArgumentInfo::Kind;

/// Places local arguments one after the other, behind the kernel's own local memory.
class LocalMemoryPlan {
 public:
  LocalMemoryPlan(const KernelInfo& info, uint32_t leastAlignment)
      : bytes_(info.localBytes), leastAlignment_(leastAlignment) {}

  /// Kernels often cast a local argument to a vector pointer, so it is aligned for one unless room is short.
  static LocalMemoryPlan generous(const Kernel& kernel, const KernelInfo& info, uint32_t limit) {
    constexpr uint32_t kVectorAlignment = 16;
    return {info, total(kernel, info, kVectorAlignment) <= limit ? kVectorAlignment : 1};
  }

  static uint64_t total(const Kernel& kernel, const KernelInfo& info, uint32_t leastAlignment) {
    LocalMemoryPlan plan(info, leastAlignment);
    for (size_t index = 0; index < info.arguments.size(); ++index)
      plan.add(info.arguments[index], kernel.arguments()[index].localBytes);
    return plan.bytes();
  }

  /// Returns the argument's offset.
  uint64_t add(const ArgumentInfo& info, uint64_t size) {
    constexpr uint64_t kCeiling = uint64_t{1} << 62;
    if (size == 0) return bytes_;
    const uint64_t offset = alignUp(bytes_, std::max(info.pointeeAlignment, leastAlignment_));
    bytes_ = std::min(offset + std::min(size, kCeiling), kCeiling);
    return offset;
  }
  uint64_t bytes() const { return bytes_; }

 private:
  uint64_t bytes_;
  uint32_t leastAlignment_;
};

Observer observer() {
  static const Observer chosen = chosenObserver();
  return chosen;
}

template <class Value>
void store(std::byte* to, Value value) {
  std::memcpy(to, &value, sizeof value);
}

/// What a launch keeps of its kernel's arguments.
struct Footprint {
  uint32_t memoryCount = 0;
  uint32_t explicitBytes = 0;

  Footprint(const Kernel& kernel, const KernelInfo& info) {
    for (const Kernel::Argument& argument : kernel.arguments()) memoryCount += argument.memory.get() != nullptr;
    for (const ArgumentInfo& place : info.arguments) explicitBytes = std::max(explicitBytes, place.offset + place.size);
  }
};

/// One allocation: the object, its MemoryArguments, then the explicit arguments. Thousands may be queued, and each may
/// have to cross to another core's cache, so the hidden arguments are added only when it runs.
class Launch final : public Command {
 public:
  static void* operator new(size_t bytes, const Footprint& footprint) {
    return allocateCommandMemory(bytes + footprint.memoryCount * sizeof(MemoryArgument) + footprint.explicitBytes);
  }
  static void operator delete(void* launch, const Footprint&) { freeCommandMemory(launch); }
  static void operator delete(void* launch) { freeCommandMemory(launch); }

  Launch(Queue& queue, cl_command_type type, const std::shared_ptr<LoadedKernel>& kernel, const Footprint& footprint,
         const device::Grid& grid, const std::array<uint64_t, 3>& globalOffset)
      : Command(queue, type), kernel_(kernel), grid_(grid), globalOffset_(globalOffset), footprint_(footprint) {}
  ~Launch() override { releaseMemory(); }

  Description describe() const override {
    const auto text = [&](const auto& sizes) {
      std::string joined = concat(sizes[0]);
      for (size_t dimension = 1; dimension < grid_.dimensions; ++dimension) joined += concat('x', sizes[dimension]);
      return joined;
    };
    return {kernel_->info().name, concat(text(grid_.items), " work-items in groups of ", text(grid_.groupSize))};
  }

  bool isRepeatable() const override { return !kernel_->info().usesPrintf; }
  bool sharesStream() const override { return isRepeatable(); }

  void packExplicit(const Kernel& kernel) {
    const KernelInfo& info = kernel_->info();
    const std::span<const Kernel::Argument> arguments = kernel.arguments();
    const uint32_t localLimit = queue().device().capabilities().localBytes;
    LocalMemoryPlan local = LocalMemoryPlan::generous(kernel, info, localLimit);
    std::memset(explicitArguments(), 0, footprint_.explicitBytes);
    for (size_t index = 0; index < arguments.size(); ++index) {
      const Kernel::Argument& argument = arguments[index];
      const ArgumentInfo& place = info.arguments[index];
      require(argument.isSet, CL_INVALID_KERNEL_ARGS, "argument ", index, " of ", info.name, " is not set");
      require(!argument.memory.expired(), CL_INVALID_KERNEL_ARGS, "argument ", index, " of ", info.name,
              " is a memory object that has been released");
      std::byte* to = explicitArguments() + place.offset;
      switch (argument.kind) {
        case Kind::Value:
        case Kind::Sampler: Kernel::copyValue(to, kernel.values() + argument.valueOffset, argument.valueSize); break;
        case Kind::Local: store(to, static_cast<uint32_t>(local.add(place, argument.localBytes))); break;
        case Kind::Buffer:
        case Kind::Image:
          if (Memory* memory = argument.memory.get()) store(to, use(*memory, index, place) + argument.memoryOffset);
          break;
      }
    }
    require(local.bytes() <= localLimit, CL_OUT_OF_RESOURCES, "kernel ", info.name, " needs ", local.bytes(),
            " bytes of local memory per work-group, and the device allows ", localLimit);
    grid_.localBytes = local.bytes();
    if (observer() != Observer::None && queue().device().capabilities().amd) prepareForObserver(kernel);
  }

 private:
  std::span<MemoryArgument> uses() { return {reinterpret_cast<MemoryArgument*>(this + 1), memoryHeld_}; }
  std::byte* explicitArguments() { return reinterpret_cast<std::byte*>(uses().data() + footprint_.memoryCount); }

  void prepareForObserver(const Kernel& kernel) {
    for (const MemoryArgument& use : uses()) {
      const cl_mem_flags flags = use.memory->flags();
      observed_.push_back({use.index, use.address, use.memory->size(), false, (flags & CL_MEM_READ_ONLY) != 0,
                           (flags & CL_MEM_WRITE_ONLY) != 0});
    }
    // A gap before each local argument keeps an overrun out of its neighbour. The gaps may fill the compute unit.
    const uint32_t gap = observer() == Observer::Check ? 4096 : 0;
    uint32_t gaps = 0;
    for (uint32_t index = 0; index < kernel.arguments().size(); ++index) {
      if (kernel.arguments()[index].kind != Kind::Local) continue;
      gaps = std::min(gaps + gap, kLocalMemoryLimit);
      std::byte* place = explicitArguments() + kernel_->info().arguments[index].offset;
      uint32_t offset = 0;
      std::memcpy(&offset, place, sizeof offset);
      store(place, offset + gaps);
      observed_.push_back({index, offset + gaps, kernel.arguments()[index].localBytes, true});
    }
    grid_.localBytes += gaps;
    grid_.memory = observed_;
  }

  void releaseMemory() {
    std::ranges::destroy(uses());
    memoryHeld_ = 0;
  }

  Address use(Memory& memory, uint32_t index, const ArgumentInfo& info) {
    const bool readOnly = info.neverWritten || (memory.flags() & CL_MEM_READ_ONLY) ||
                          info.accessQualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    const Slot slot = queue().slot();
    const Address address = memory.address(slot);
    new (uses().data() + memoryHeld_)
        MemoryArgument{Ref(memory), address, index, readOnly ? Access::Read : Access::ReadWrite};
    ++memoryHeld_;
    return memory.isBuffer() ? address : static_cast<Image&>(memory).descriptor(slot);
  }

  void packHidden(HiddenArguments& hidden, Channel& channel) {
    for (size_t dimension = 0; dimension < 3; ++dimension) {
      hidden.fullGroups[dimension] = grid_.items[dimension] / grid_.groupSize[dimension];
      hidden.remainder[dimension] = grid_.items[dimension] % grid_.groupSize[dimension];
      hidden.groupSize[dimension] = grid_.groupSize[dimension];
      hidden.globalOffset[dimension] = globalOffset_[dimension];
    }
    hidden.dimensions = grid_.dimensions;
    hidden.dynamicLocalBytes = grid_.localBytes - kernel_->info().localBytes;
    if (kernel_->info().usesPrintf) hidden.printfBuffer = openPrintfBuffer(channel);
  }

  ByteView packKernarg(Channel& channel) {
    const KernelInfo& info = kernel_->info();
    const size_t room = size_t{info.kernargSize} + info.kernargAlignment;
    if (channel.kernarg.size() < room) channel.kernarg.resize(room);
    std::byte* kernarg = channel.kernarg.data();
    kernarg += -reinterpret_cast<uintptr_t>(kernarg) & (info.kernargAlignment - 1);
    std::memset(kernarg, 0, info.kernargSize);
    std::memcpy(kernarg, explicitArguments(), footprint_.explicitBytes);
    if (info.hiddenOffset) packHidden(*reinterpret_cast<HiddenArguments*>(kernarg + *info.hiddenOffset), channel);
    return {kernarg, info.kernargSize};
  }

  void submit(Channel& channel) override {
    for (const MemoryArgument& use : uses()) use.memory->acquire(queue().slot(), {0, use.memory->size()}, use.access);
    kernel_->launch(*channel.stream,
                    {grid_, globalOffset_, packKernarg(channel), uses(), context().sharedMemory().largestSize()});
  }

  void conclude() override {
    releaseMemory();
    const std::shared_ptr<LoadedKernel> kernel = std::move(kernel_);
    if (printfBuffer_) print(kernel->program());
  }

  // On the device, since a card's work-items would otherwise take turns across the bus to reserve their records.
  Address openPrintfBuffer(Channel& channel) {
    static constexpr PrintfHeader kEmpty{.used = 0, .capacity = kPrintfBufferBytes};
    if (!channel.printfBuffer)
      channel.printfBuffer =
          queue().device().backend().allocate(sizeof kEmpty + kPrintfBufferBytes, device::Placement::Device);
    printfBuffer_ = channel.printfBuffer->address;
    channel.stream->write({printfBuffer_}, {bytesOfValue(kEmpty).data()}, {sizeof kEmpty, 1, 1});
    return printfBuffer_;
  }

  Bytes fetch(Address from, size_t size) const {
    Bytes bytes(size);
    queue().device().runNow([&](device::Stream& stream) { stream.read({bytes.data()}, {from}, {size, 1, 1}); });
    return bytes;
  }

  void print(const ProgramInfo& program) const {
    const auto header = readValue<PrintfHeader>(fetch(printfBuffer_, sizeof(PrintfHeader)));
    if (header.used == 0) return;
    const std::string text =
        formatPrintfRecords(program, fetch(printfBuffer_ + sizeof header, std::min(header.used, kPrintfBufferBytes)));
    // Through stdio, to keep the order with the application's own output.
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
  }

  std::shared_ptr<LoadedKernel> kernel_;
  device::Grid grid_;
  std::array<uint64_t, 3> globalOffset_;
  Address printfBuffer_ = 0;
  std::vector<device::ArgumentMemory> observed_;
  Footprint footprint_;
  uint32_t memoryHeld_ = 0;
};

}  // namespace

uint64_t localBytesNeeded(const Kernel& kernel, const KernelInfo& info) {
  return LocalMemoryPlan::total(kernel, info, 1);
}

Ref<Command> makeLaunch(Queue& queue, cl_command_type type, const Kernel& kernel, const device::Grid& grid,
                        const std::array<uint64_t, 3>& globalOffset) {
  const std::shared_ptr<LoadedKernel>& loaded = kernel.on(queue.slot());
  const Footprint footprint(kernel, loaded->info());
  auto launch = Ref<Launch>::adopt(new (footprint) Launch(queue, type, loaded, footprint, grid, globalOffset));
  launch->packExplicit(kernel);
  return launch;
}

}  // namespace moorea::runtime
