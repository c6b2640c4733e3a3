#include "device/cuda/cuda_device.h"

#include <unistd.h>

#include <algorithm>

#include "device/abi/nvptx_abi.h"
#include "device/cuda/cuda_stream.h"
#include "device/cuda/launches.h"

namespace moorea::device {
namespace cuda {
namespace {

constexpr uint32_t kNvidiaVendorId = 0x10de;
// Compute capabilities. A later card runs the newest one's PTX.
constexpr uint32_t kOldestCapability = 70;
constexpr uint32_t kNewestCapability = 90;

uint32_t attributeOf(DeviceHandle device, DeviceAttribute attribute) {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, attribute, device), "ask about a card", CL_DEVICE_NOT_FOUND);
  return value;
}

uint32_t capabilityOf(DeviceHandle device) {
  return 10 * attributeOf(device, DeviceAttribute::CapabilityMajor) +
         attributeOf(device, DeviceAttribute::CapabilityMinor);
}

Capabilities describeCard(DeviceHandle device) {
  std::array<char, 256> name{};
  size_t memoryBytes = 0;
  check(driver().cuDeviceGetName(name.data(), name.size() - 1, device), "ask about a card", CL_DEVICE_NOT_FOUND);
  check(driver().cuDeviceTotalMem(&memoryBytes, device), "ask about a card", CL_DEVICE_NOT_FOUND);
  const uint32_t capability = capabilityOf(device);
  return {
      .type = CL_DEVICE_TYPE_GPU,
      .name = name.data(),
      .vendorId = kNvidiaVendorId,
      .target = {Architecture::Nvptx, concat("sm_", std::min(capability, kNewestCapability))},
      .computeUnits = attributeOf(device, DeviceAttribute::Multiprocessors),
      .clockMegahertz = attributeOf(device, DeviceAttribute::ClockKilohertz) / 1000,
      .memoryBytes = memoryBytes,
      .cacheBytes = attributeOf(device, DeviceAttribute::L2CacheBytes),
      .cacheLineBytes = 128,
      .maxGroupSize = kNvptxMaxGroupSize,
      .maxGroupDepth = attributeOf(device, DeviceAttribute::MaxBlockDepth),
      .localBytes = attributeOf(device, DeviceAttribute::MostSharedBytesPerBlock),
      .preferredGroupSize = 256,
      .waveWidth = kNvptxWarpSize,
      .specializes = true,
      .finisher = concat(driver().fileName, " sm_", capability),
  };
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(DeviceHandle device) : device_(device), capabilities_(describeCard(device)) {}

  const Capabilities& capabilities() const override { return capabilities_; }
  void wake() override { card(); }

  std::unique_ptr<Allocation> allocate(size_t bytes, Placement placement) override {
    return card().allocate(bytes, placement);
  }

  // Only what another card has pinned.
  std::unique_ptr<Allocation> import(std::byte* host, size_t) override {
    const Card::Scope scope(card());
    auto view = std::make_unique<Allocation>();
    view->host = host;
    if (driver().cuMemHostGetDevicePointer(&view->address, host, 0) != Result::Success) return nullptr;
    return view;
  }

  // Targets have two digits, so their names sort as their numbers do.
  bool runs(const Target& target) const override {
    return target.architecture == Architecture::Nvptx && target.processor <= capabilities_.target.processor;
  }

  Binary finish(const Binary& executable) override { return finishExecutable(card(), capabilities_, executable); }
  std::unique_ptr<Module> load(const Binary& executable) override {
    return loadExecutable(card(), capabilities_, executable);
  }
  std::unique_ptr<Stream> openStream() override { return openCudaStream(card()); }
  std::unique_ptr<Recording> startRecording() override { return std::make_unique<Graphs>(card()); }

 private:
  Card& card() {
    const std::lock_guard lock(mutex_);
    return card_ ? *card_ : card_.emplace(device_);
  }

  DeviceHandle device_;
  Capabilities capabilities_;
  std::mutex mutex_;
  std::optional<Card> card_;
};

std::vector<std::unique_ptr<Device>> openAll() {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "count NVIDIA's cards", CL_DEVICE_NOT_FOUND);
  std::vector<std::unique_ptr<Device>> devices;
  for (int index = 0; index < count; ++index) {
    DeviceHandle device = 0;
    check(driver().cuDeviceGet(&device, index), "ask about a card", CL_DEVICE_NOT_FOUND);
    if (capabilityOf(device) >= kOldestCapability && attributeOf(device, DeviceAttribute::HasMemoryPools))
      devices.push_back(std::make_unique<CudaDevice>(device));
  }
  require(!devices.empty(), CL_DEVICE_NOT_FOUND, "no NVIDIA card has compute capability 7.0 and memory pools");
  return devices;
}

}  // namespace
}  // namespace cuda

// The first of these appears only once some program has used the driver.
bool hasNvidiaDriver() {
  return std::ranges::any_of(std::array{"/dev/nvidiactl", "/proc/driver/nvidia", "/dev/dxg"},
                             [](const char* path) { return access(path, F_OK) == 0; });
}

std::vector<std::unique_ptr<Device>> createCudaDevices() { return cuda::openAll(); }

}  // namespace moorea::device
