#include "device/offline/offline_device.h"

#include "device/host/machine.h"

namespace moorea::device {
namespace {

[[noreturn]] void refuse() { fail(CL_INVALID_DEVICE, "an offline device only compiles"); }

struct InertModule final : Module {
  const Entry& entry(size_t) override { refuse(); }
};

class OfflineDevice final : public Device {
 public:
  explicit OfflineDevice(std::string_view processor) {
    // gfx1030 is version 10.3, stepping 0.
    const std::string_view digits = processor.substr(3);
    const uint32_t major = std::stoul(std::string(digits.substr(0, digits.size() - 2)));
    const uint32_t minor = std::stoul(std::string(digits.substr(digits.size() - 2, 1)), nullptr, 16);
    capabilities_ = {
        .type = CL_DEVICE_TYPE_GPU,
        .name = std::string(processor),
        .vendorId = kAmdGraphicsVendorId,
        .target = {Architecture::Amdgcn, std::string(processor)},
        .memoryBytes = hostCapabilities().memoryBytes,
        .maxGroupSize = 256,
        .preferredGroupSize = 256,
        .waveWidth = major >= 10 ? 32U : 64U,
        .amd = AmdAttributes{.boardName = concat(processor, " (offline)"), .gfxMajor = major, .gfxMinor = minor}};
  }

  const Capabilities& capabilities() const override { return capabilities_; }
  bool runs(const Target& target) const override { return target == capabilities_.target; }
  std::unique_ptr<Module> load(const Binary&) override { return std::make_unique<InertModule>(); }

  std::unique_ptr<Allocation> allocate(size_t, Placement) override { refuse(); }
  std::unique_ptr<Allocation> import(std::byte*, size_t) override { return nullptr; }
  std::unique_ptr<Stream> openStream() override { refuse(); }

 private:
  Capabilities capabilities_;
};

}  // namespace

std::vector<std::unique_ptr<Device>> createOfflineDevices() {
  std::vector<std::unique_ptr<Device>> devices;
  for (const char* processor : {MOOREA_AMD_PROCESSORS}) devices.push_back(std::make_unique<OfflineDevice>(processor));
  return devices;
}

}  // namespace moorea::device
