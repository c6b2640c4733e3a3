#include "device/rocr/rocr_device.h"

#include <unistd.h>

#include <algorithm>
#include <deque>

#include "device/host/host_memory.h"
#include "device/rocr/card_stream.h"

namespace moorea::rocr {
namespace {

/// Owns an HSA handle, once it is not 0.
template <class Handle, auto destroy>
struct Owned : device::Interface {
  ~Owned() override {
    if (value.handle != 0) (api().*destroy)(value);
  }
  Handle value{};
};

/// Unlike pinned memory, it is committed only as it is touched.
struct OrdinaryMemory : device::Allocation {
  explicit OrdinaryMemory(size_t bytes) : memory(bytes) { host = memory.data(); }
  device::HostMemory memory;
};

class CardModule final : public device::Module {
 public:
  CardModule(const Card& card, const Binary& executable) : image_(executable.image) {
    const hsa_agent_t agent = card.agent();
    check(api().hsa_code_object_reader_create_from_memory(image_.data(), image_.size(), &reader_.value),
          "read a code object", CL_INVALID_BINARY);
    check(
        api().hsa_executable_create_alt(infoOf<hsa_profile_t>(api().hsa_agent_get_info, agent, HSA_AGENT_INFO_PROFILE),
                                        HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr, &executable_.value),
        "make an executable");
    check(api().hsa_executable_load_agent_code_object(executable_.value, agent, reader_.value, nullptr, nullptr),
          "load a code object", CL_INVALID_BINARY);
    check(api().hsa_executable_freeze(executable_.value, nullptr), "freeze an executable", CL_INVALID_BINARY);

    for (const KernelInfo& kernel : executable.info.kernels) {
      hsa_executable_symbol_t symbol{};
      check(api().hsa_executable_get_symbol_by_name(executable_.value, kernel.symbol.c_str(), &agent, &symbol),
            "find a kernel's descriptor", CL_INVALID_BINARY);
      const auto query = api().hsa_executable_symbol_get_info;
      CardEntry& entry = entries_.emplace_back();
      entry.name = kernel.name;
      entry.descriptor = infoOf<uint64_t>(query, symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT);
      entry.privateBytes = std::max<uint64_t>(
          infoOf<uint32_t>(query, symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE), kernel.privateBytes);
      entry.kernargAlignment = kernel.kernargAlignment;
      entry.hiddenOffset = kernel.hiddenOffset;
    }
  }

  const device::Entry& entry(size_t kernel) override { return entries_.at(kernel); }

 private:
  // The executable needs its reader for as long as it lives, and the reader the bytes.
  Bytes image_;
  Owned<hsa_code_object_reader_t, &Functions::hsa_code_object_reader_destroy> reader_;
  Owned<hsa_executable_t, &Functions::hsa_executable_destroy> executable_;
  std::deque<CardEntry> entries_;
};

class RocrDevice final : public device::Device {
 public:
  RocrDevice(hsa_agent_t gpu, hsa_agent_t host) : card_(*new Card(gpu, host)), dispatcher_(*new Dispatcher(card_)) {}

  const device::Capabilities& capabilities() const override { return card_.capabilities(); }

  std::unique_ptr<device::Allocation> allocate(size_t bytes, device::Placement placement) override {
    if (placement == device::Placement::Host) return std::make_unique<OrdinaryMemory>(bytes);
    return card_.allocate(bytes, placement == device::Placement::Device ? Pool::Card : Pool::Coherent);
  }

  // Kernels would reach it only across the bus, far slower than a copy on the card.
  std::unique_ptr<device::Allocation> import(std::byte*, size_t) override { return nullptr; }

  // Code that leaves xnack or sramecc open runs either way.
  bool runs(const Target& target) const override {
    const Target& own = capabilities().target;
    return target.architecture == own.architecture && target.processor == own.processor &&
           std::ranges::none_of(own.features, [&](std::string feature) {
             feature[0] = feature[0] == '+' ? '-' : '+';
             return std::ranges::count(target.features, feature) != 0;
           });
  }

  std::unique_ptr<device::Module> load(const Binary& executable) override {
    dispatcher_.checkUsable();
    return std::make_unique<CardModule>(card_, executable);
  }

  std::unique_ptr<device::Stream> openStream() override { return openCardStream(card_, dispatcher_, staging_); }

 private:
  // ROCr may call the dispatcher until the process ends.
  const Card& card_;
  Dispatcher& dispatcher_;
  StagingPool staging_{card_};
};

}  // namespace
}  // namespace moorea::rocr

namespace moorea::device {

bool hasAmdDriver() { return access("/dev/kfd", F_OK) == 0; }

std::vector<std::unique_ptr<Device>> createRocrDevices() {
  const std::vector<hsa_agent_t> agents = rocr::listOf<hsa_agent_t>(rocr::api().hsa_iterate_agents);
  const auto typeOf = [](hsa_agent_t agent) {
    return rocr::infoOf<hsa_device_type_t>(rocr::api().hsa_agent_get_info, agent, HSA_AGENT_INFO_DEVICE);
  };
  const auto host = std::ranges::find(agents, HSA_DEVICE_TYPE_CPU, typeOf);
  std::vector<std::unique_ptr<Device>> devices;
  for (const hsa_agent_t agent : agents)
    if (host != agents.end() && typeOf(agent) == HSA_DEVICE_TYPE_GPU)
      devices.push_back(std::make_unique<rocr::RocrDevice>(agent, *host));
  require(!devices.empty(), CL_DEVICE_NOT_FOUND, "ROCr finds no AMD card that it supports");
  return devices;
}

}  // namespace moorea::device
