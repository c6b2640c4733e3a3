#include "device/registry.h"
#include "tools/cli/commands.h"
#include "tools/cli/json_output.h"
#include "tools/cli/terminal.h"

namespace moorea::cli {
namespace {

std::string describe(const device::Discovery& discovery) {
  Table table("lllrrr");
  table.addHeadings({"device", "type", "target", "compute units", "MHz", "memory"});
  for (const auto& device : discovery.devices) {
    const device::Capabilities& facts = device->capabilities();
    table.add({{facts.name, Style::Heading},
               facts.type == CL_DEVICE_TYPE_CPU ? "CPU" : "GPU",
               facts.target.processor,
               facts.computeUnits,
               facts.clockMegahertz,
               concat(facts.memoryBytes >> 20, " MiB")});
  }
  std::string text = discovery.devices.empty() ? "No device was found.\n" : table.text(0);
  if (!discovery.absences.empty()) text += "\nNot listed:\n";
  for (const std::string& reason : discovery.absences) text += concat("  ", reason, '\n');
  return text;
}

}  // namespace

ExitStatus DevicesCommand::run() const {
  const device::Discovery discovery = device::discoverDevices();
  writeOutput(json ? jsonOf(discovery) : describe(discovery));
  return discovery.devices.empty() ? kFailure : kSuccess;
}

}  // namespace moorea::cli
