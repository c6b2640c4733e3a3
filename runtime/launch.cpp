#include "runtime/launch.h"

#include <algorithm>
#include <cstdio>
#include <memory_resource>

#include "device/abi/kernel_abi.h"
#include "runtime/image.h"
#include "runtime/printf_formatter.h"
#include "runtime/queue.h"

namespace moorea::runtime {
namespace {

using Kind = ArgumentInfo::Kind;

/// Places local arguments one after the other, behind the kernel's own local memory.
class LocalMemoryPlan {
 public:
  explicit LocalMemoryPlan(const KernelInfo& info) : bytes_(info.localBytes) {}

  /// Returns the argument's offset.
  uint64_t add(const ArgumentInfo& info, uint64_t size) {
    constexpr uint64_t kCeiling = uint64_t{1} << 62;
    if (size == 0) return bytes_;
    const uint64_t offset = alignUp(bytes_, std::max(info.pointeeAlignment, 1U));
    bytes_ = std::min(offset + std::min(size, kCeiling), kCeiling);
    return offset;
  }
  uint64_t bytes() const { return bytes_; }

 private:
  uint64_t bytes_;
};

template <class Value>
void store(std::byte* to, Value value) {
  std::memcpy(to, &value, sizeof value);
}

class Launch final : public Command {
 public:
  Launch(Queue& queue, cl_command_type type, const Kernel& kernel, const device::Grid& grid,
         const std::array<uint64_t, 3>& globalOffset)
      : Command(queue, type), kernel_(kernel.on(queue.slot())), grid_(grid), globalOffset_(globalOffset) {
    const KernelInfo& info = kernel_->info();
    // A kernel may be given only the start of the hidden arguments, yet they are written whole.
    const size_t bytes =
        std::max<size_t>({info.kernargSize, info.hiddenOffset ? *info.hiddenOffset + sizeof(HiddenArguments) : 0, 1});
    kernarg_ = static_cast<std::byte*>(arena_.allocate(bytes, info.kernargAlignment));
    std::memset(kernarg_, 0, bytes);
    packExplicit(kernel, info);
    if (info.hiddenOffset) packHidden(info);
  }

 private:
  void packExplicit(const Kernel& kernel, const KernelInfo& info) {
    const std::span<const Kernel::Argument> arguments = kernel.arguments();
    LocalMemoryPlan local(info);
    uses_.reserve(std::ranges::count_if(arguments, [](const auto& argument) { return argument.memory.get(); }));
    for (size_t index = 0; index < arguments.size(); ++index) {
      const Kernel::Argument& argument = arguments[index];
      const ArgumentInfo& place = info.arguments[index];
      require(argument.isSet, CL_INVALID_KERNEL_ARGS, "argument ", index, " of ", info.name, " is not set");
      require(!argument.memory.expired(), CL_INVALID_KERNEL_ARGS, "argument ", index, " of ", info.name,
              " is a memory object that has been released");
      std::byte* to = kernarg_ + place.offset;
      switch (argument.kind) {
        case Kind::Value:
        case Kind::Sampler: Kernel::copyValue(to, kernel.values() + argument.valueOffset, argument.valueSize); break;
        case Kind::Local: store(to, static_cast<uint32_t>(local.add(place, argument.localBytes))); break;
        case Kind::Buffer:
        case Kind::Image:
          if (Memory* memory = argument.memory.get()) store(to, use(*memory, index, place));
          break;
      }
    }
    require(local.bytes() <= kLocalMemoryLimit, CL_OUT_OF_RESOURCES, "kernel ", info.name, " needs ", local.bytes(),
            " bytes of local memory per work-group, and the device allows ", kLocalMemoryLimit);
    grid_.localBytes = local.bytes();
  }

  Address use(Memory& memory, uint32_t index, const ArgumentInfo& info) {
    const bool readOnly = info.neverWritten || (memory.flags() & CL_MEM_READ_ONLY) ||
                          info.accessQualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    const Slot slot = queue().slot();
    const Address address = memory.address(slot);
    uses_.push_back({Ref(memory), address, index, readOnly ? Access::Read : Access::ReadWrite});
    return memory.isBuffer() ? address : static_cast<Image&>(memory).descriptor(slot);
  }

  void packHidden(const KernelInfo& info) {
    HiddenArguments& hidden = hiddenArguments();
    for (size_t dimension = 0; dimension < 3; ++dimension) {
      hidden.fullGroups[dimension] = grid_.items[dimension] / grid_.groupSize[dimension];
      hidden.remainder[dimension] = grid_.items[dimension] % grid_.groupSize[dimension];
      hidden.groupSize[dimension] = grid_.groupSize[dimension];
      hidden.globalOffset[dimension] = globalOffset_[dimension];
    }
    hidden.dimensions = grid_.dimensions;
    hidden.dynamicLocalBytes = grid_.localBytes - info.localBytes;
  }

  HiddenArguments& hiddenArguments() {
    return *reinterpret_cast<HiddenArguments*>(kernarg_ + *kernel_->info().hiddenOffset);
  }

  void submit(Channel& channel) override {
    const KernelInfo& info = kernel_->info();
    for (const MemoryArgument& use : uses_) use.memory->acquire(queue().slot(), {0, use.memory->size()}, use.access);
    if (info.usesPrintf && info.hiddenOffset) openPrintfBuffer(channel);
    kernel_->launch(*channel.stream, {grid_, globalOffset_, {kernarg_, info.kernargSize}, uses_});
  }

  void conclude() override {
    uses_.clear();
    const std::shared_ptr<LoadedKernel> kernel = std::move(kernel_);
    if (printfBuffer_) print(kernel->program());
  }

  void openPrintfBuffer(Channel& channel) {
    if (!channel.printfBuffer)
      channel.printfBuffer = queue().device().backend().allocate(sizeof(PrintfHeader) + kPrintfBufferBytes,
                                                                 device::Placement::HostVisible);
    printfBuffer_ = channel.printfBuffer->host;
    store(printfBuffer_, PrintfHeader{.used = 0, .capacity = kPrintfBufferBytes});
    hiddenArguments().printfBuffer = channel.printfBuffer->address;
  }

  void print(const ProgramInfo& program) const {
    PrintfHeader header{};
    std::memcpy(&header, printfBuffer_, sizeof header);
    if (header.used == 0) return;
    const std::string text =
        formatPrintfRecords(program, {printfBuffer_ + sizeof header, std::min(header.used, kPrintfBufferBytes)});
    // Through stdio, to keep the order with the application's own output.
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
  }

  std::shared_ptr<LoadedKernel> kernel_;
  device::Grid grid_;
  std::array<uint64_t, 3> globalOffset_;
  std::byte* kernarg_ = nullptr;
  std::byte* printfBuffer_ = nullptr;

  // Room for the arguments of most kernels, so that a launch is one allocation.
  alignas(16) std::byte room_[560];
  std::pmr::monotonic_buffer_resource arena_{room_, sizeof room_, std::pmr::new_delete_resource()};
  std::pmr::vector<MemoryArgument> uses_{&arena_};
};

}  // namespace

uint64_t localBytesNeeded(const Kernel& kernel, const KernelInfo& info) {
  LocalMemoryPlan local(info);
  for (size_t index = 0; index < info.arguments.size(); ++index)
    local.add(info.arguments[index], kernel.arguments()[index].localBytes);
  return local.bytes();
}

Ref<Command> makeLaunch(Queue& queue, cl_command_type type, const Kernel& kernel, const device::Grid& grid,
                        const std::array<uint64_t, 3>& globalOffset) {
  return make<Launch>(queue, type, kernel, grid, globalOffset);
}

}  // namespace moorea::runtime
