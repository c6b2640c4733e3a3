#include "device/registry.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "device/abi/environment.h"
#include "device/cpu/cpu_device.h"
#include "device/cuda/cuda_device.h"
#include "device/engine/engine_device.h"
#include "device/rocr/rocr_device.h"

namespace moorea::device {
namespace {

// Render nodes serve every make but NVIDIA's own driver and WSL. A display-only adapter has none.
bool machineHasGpu() {
  if (hasNvidiaDriver()) return true;
  std::error_code noFolder;
  return std::ranges::any_of(std::filesystem::directory_iterator("/dev/dri", noFolder),
                             [](const auto& node) { return node.path().filename().native().starts_with("renderD"); });
}

void openCards(std::vector<std::unique_ptr<Device>> (*create)(), Discovery& found) {
  try {
    for (std::unique_ptr<Device>& card : create()) found.devices.push_back(std::move(card));
  } catch (const Error& error) {
    found.absences.emplace_back(error.what());
  }
}

void open(std::string_view name, Discovery& found) {
  if (name == "amd") return openCards(createRocrDevices, found);
  if (name == "nvidia") return openCards(createCudaDevices, found);
  if (auto device = name == "cpu" ? createCpuDevice() : createEngine(name))
    found.devices.push_back(std::move(device));
  else
    found.absences.push_back(concat("MOOREA_DEVICES names '", name, "', which is not a device that Moorea has"));
}

}  // namespace

Discovery discoverDevices() {
  Discovery found;
  std::string_view names = setting("MOOREA_DEVICES");
  if (names.empty()) {
    const bool hasGpu = machineHasGpu();
    if (hasAmdDriver()) openCards(createRocrDevices, found);
    if (hasNvidiaDriver()) openCards(createCudaDevices, found);
    names = hasGpu ? "cpu" : "cpu,gfx900";
    if (hasGpu)
      found.absences.emplace_back(
          "the software GPU is hidden because this machine has a real one; MOOREA_DEVICES=cpu,gfx900 lists it");
  }
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find_first_of(", "));
    if (!name.empty()) open(name, found);
    names.remove_prefix(std::min(names.size(), name.size() + 1));
  }
  return found;
}

}  // namespace moorea::device
