#include "device/cpu/cpu_device.h"

#include "device/abi/cpu_abi.h"
#include "device/cpu/host_target.h"
#include "device/cpu/native_module.h"
#include "device/cpu/native_stream.h"
#include "device/host/host_memory.h"
#include "device/host/machine.h"

namespace moorea::device {
namespace {

struct HostAllocation final : Allocation {
  HostAllocation(std::byte* start, HostMemory memory) : owned(std::move(memory)) {
    host = start;
    address = reinterpret_cast<Address>(start);
  }

  HostMemory owned;
};

Capabilities describeCpu() {
  constexpr uint32_t kAmdProcessors = 0x1022;
  constexpr uint32_t kIntel = 0x8086;
  Capabilities cpu = hostCapabilities();
  cpu.type = CL_DEVICE_TYPE_CPU;
  cpu.name = concat("Moorea CPU (", processorName(), ")");
  cpu.vendorId = __builtin_cpu_is("amd") ? kAmdProcessors : kIntel;
  cpu.target = hostTarget();
  cpu.maxGroupSize = kCpuMaxGroupSize;
  cpu.preferredGroupSize = 1024;
  cpu.waveWidth = 4U << static_cast<unsigned>(simdLevel());
  cpu.specializes = cpu.runsPartsOfGrids = cpu.assumesSmall = true;
  return cpu;
}

class CpuDevice final : public Device {
 public:
  const Capabilities& capabilities() const override { return capabilities_; }

  std::unique_ptr<Allocation> allocate(size_t bytes, Placement) override {
    HostMemory memory(bytes);
    std::byte* start = memory.data();
    return std::make_unique<HostAllocation>(start, std::move(memory));
  }

  // Generated code assumes no alignment of global memory, so any address will do.
  std::unique_ptr<Allocation> import(std::byte* host, size_t) override {
    return std::make_unique<HostAllocation>(host, HostMemory());
  }

  bool runs(const Target& target) const override { return hostRuns(target); }
  std::unique_ptr<Module> load(const Binary& executable) override { return std::make_unique<NativeModule>(executable); }
  std::unique_ptr<Stream> openStream() override { return std::make_unique<NativeStream>(); }

 private:
  Capabilities capabilities_ = describeCpu();
};

}  // namespace

std::unique_ptr<Device> createCpuDevice() { return std::make_unique<CpuDevice>(); }

}  // namespace moorea::device
