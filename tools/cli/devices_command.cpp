#include <deque>

#include "device/registry.h"
#include "runtime/platform.h"
#include "tools/cli/commands.h"
#include "tools/cli/json_output.h"
#include "tools/cli/terminal.h"

namespace moorea::cli {
namespace {

DeviceList findAndTestDevices() {
  device::Discovery discovery = device::discoverDevices();
  DeviceList list{.absences = std::move(discovery.absences)};
  // Never destroyed, like the platform's: a card's threads outlive the command.
  static auto* const devices = new std::deque<runtime::Device>;
  for (auto& backend : discovery.devices) {
    runtime::Device& device = devices->emplace_back(std::move(backend));
    device.defect().empty() ? list.usable.push_back(device.capabilities()) : list.absences.push_back(device.defect());
  }
  return list;
}

std::string describe(const DeviceList& list) {
  Table table("lllrrr");
  table.addHeadings({"device", "type", "target", "compute units", "MHz", "memory"});
  for (const device::Capabilities& facts : list.usable) {
    table.add({{facts.name, Style::Heading},
               facts.type == CL_DEVICE_TYPE_CPU ? "CPU" : "GPU",
               facts.target.processor,
               facts.computeUnits,
               facts.clockMegahertz,
               concat(facts.memoryBytes >> 20, " MiB")});
  }
  std::string text = list.usable.empty() ? "No device was found.\n" : table.text(0);
  if (!list.absences.empty()) text += "\nNot listed:\n";
  for (const std::string& reason : list.absences) text += concat("  ", reason, '\n');
  return text;
}

}  // namespace

ExitStatus DevicesCommand::run() const {
  const DeviceList list = findAndTestDevices();
  writeOutput(json ? jsonOf(list) : describe(list));
  return list.usable.empty() ? kFailure : kSuccess;
}

}  // namespace moorea::cli
