#include <algorithm>
#include <sstream>

#include "device/abi/error.h"
#include "runtime/compiler_client.h"
#include "tools/cli/input.h"
#include "tools/cli/json_output.h"
#include "tools/cli/report.h"
#include "tools/cli/terminal.h"

namespace moorea::cli {
namespace {

// "N=1,2" gives "N=1" and "N=2". No sweep is one build with nothing defined.
std::vector<std::string> definitionsOf(const std::string& sweep) {
  if (sweep.empty()) return {""};
  const size_t equals = sweep.find('=');
  require(equals != 0 && equals < sweep.size() - 1, CL_INVALID_VALUE,
          "--sweep takes a macro and its values, such as N=64,128,256");
  std::vector<std::string> definitions;
  std::istringstream values(sweep.substr(equals + 1));
  for (std::string value; std::getline(values, value, ',');) definitions.push_back(sweep.substr(0, equals + 1) + value);
  return definitions;
}

class Inspector {
 public:
  explicit Inspector(const InspectCommand& command) : command_(command), request_(requestFor(command.input)) {
    request_.wantsInspection = true;
  }

  std::vector<Report> buildAll() {
    if (!request_.binaries.empty()) {
      require(command_.targets.empty() && command_.sweep.empty(), CL_INVALID_VALUE, command_.input.path,
              " is already compiled, so it takes no --target or --sweep");
      return {build(request_, "", "")};
    }
    std::vector<Report> reports;
    for (const std::string& target :
         command_.targets.empty() ? std::vector<std::string>{kDefaultTarget} : command_.targets)
      for (const std::string& definition : definitionsOf(command_.sweep)) {
        CompileRequest request = request_;
        request.target = targetNamed(target);
        if (!definition.empty()) request.options += macroOption(definition);
        reports.push_back(build(request, target, definition));
      }
    return reports;
  }

 private:
  Report build(const CompileRequest& request, const std::string& target, const std::string& definition) {
    CompileReply reply = compile(request);
    if (reply.log != lastLog_) reportBuild(reply);
    lastLog_ = reply.log;
    Report report{target, definition, reply.status == CL_SUCCESS};
    if (!report.built) return report;

    if (target != "cpu") report.target = reply.binary.info.target.processor;
    report.kernels = std::move(reply.binary.info.kernels);
    report.inspection = std::move(reply.inspection.value());
    for (const KernelInfo& kernel : report.kernels) report.inspection.kernels.try_emplace(kernel.name);
    if (!command_.kernel.empty()) {
      std::erase_if(report.kernels, [&](const KernelInfo& kernel) { return kernel.name != command_.kernel; });
      require(!report.kernels.empty(), CL_INVALID_VALUE, command_.input.path, " has no kernel '", command_.kernel, "'");
    }
    return report;
  }

  const InspectCommand& command_;
  CompileRequest request_;
  std::string lastLog_;
};

bool keepsToLimits(const Report& report, const InspectCommand& command) {
  bool kept = report.built;
  for (const KernelInfo& kernel : report.kernels) {
    const auto check = [&](uint64_t figure, std::string_view unit, std::optional<uint64_t> limit, const char* option) {
      if (!limit || figure <= *limit) return;
      complain(concat(kernel.name, " on ", report.target, report.definition.empty() ? "" : " with ", report.definition,
                      " has ", figure, ' ', unit, ", and ", option, " is ", *limit));
      kept = false;
    };
    check(spillsOf(kernel), "spilled registers", command.maxSpills, "--max-spills");
    check(kernel.privateBytes, "bytes of private memory", command.maxPrivate, "--max-private");
  }
  return kept;
}

}  // namespace

ExitStatus InspectCommand::run() const {
  const std::vector<Report> reports = Inspector(*this).buildAll();
  if (std::ranges::none_of(reports, &Report::built)) return kFailure;
  if (json)
    writeOutput(jsonOf(reports));
  else if (std::ranges::all_of(reports, [](const Report& report) { return report.kernels.empty(); }))
    writeOutput(input.path + " has no kernels.\n");
  else
    writeOutput(sweep.empty() ? describeTargets(reports) : describeSweep(reports));

  bool passed = true;
  for (const Report& report : reports) passed &= keepsToLimits(report, *this);
  return passed ? kSuccess : kFailure;
}

}  // namespace moorea::cli
