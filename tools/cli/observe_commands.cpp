// `moorea check` and `moorea profile`. What they read is described in device/engine/observe/report.h.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "device/abi/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/observed_run.h"
#include "tools/cli/terminal.h"

namespace moorea::cli {
namespace {

using Json = nlohmann::json;

// A line that a dying application left unfinished is skipped.
void forEachRecord(const ObservedRun& run, const std::function<void(Json&)>& use) {
  std::ifstream file(run.reportPath());
  for (std::string line; std::getline(file, line);)
    if (Json record = Json::parse(line, nullptr, /*allow_exceptions=*/false); record.is_object()) use(record);
}

std::string textIn(const Json& object, const char* key) { return object.value(key, ""); }
uint64_t numberIn(const Json& object, const char* key) { return object.value(key, uint64_t{0}); }
std::string placeOf(const Json& line) { return concat(textIn(line, "file"), ':', numberIn(line, "line")); }

std::string sourceOf(const Json& line) {
  const std::string text = textIn(line, "text");
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string counted(uint64_t count, std::string_view noun, std::string_view ending = "s") {
  return concat(count, ' ', noun, count == 1 ? "" : ending);
}

// The application has standard output, unless a program is to read the report there.
void deliver(const Observation& command, const Json& json, const std::function<std::string()>& describe) {
  const std::string destination = !command.output.empty() ? command.output : command.json ? "-" : kStandardError;
  chooseColourFor(destination);
  writeOutput(command.json ? json.dump(2) + '\n' : describe(), destination);
}

std::string describeSite(const Json& site) {
  const Json& item = site.at("item");
  const uint64_t others = std::max<uint64_t>(numberIn(site, "items"), 1) - 1;
  std::string text =
      concat("  ", textIn(site, "action"), " at ", placeOf(site), " by work-item (", item.at(0).dump(), ", ",
             item.at(1).dump(), ", ", item.at(2).dump(), ')', others ? " and " + counted(others, "other") : "", '\n');
  return sourceOf(site).empty() ? text : concat(text, "      ", styled(sourceOf(site), Style::Faint), '\n');
}

std::string describeFinding(const Json& finding) {
  std::string text = concat(styled(placeOf(finding.at("sites").at(0)) + ':', Style::Heading), ' ',
                            styled(textIn(finding, "kind"), Style::Bad), " in kernel '", textIn(finding, "kernel"),
                            "': ", textIn(finding, "message"), '\n');
  if (!textIn(finding, "memory").empty()) text += concat("  memory: ", textIn(finding, "memory"), '\n');
  for (const Json& site : finding.at("sites")) text += describeSite(site);
  return text + '\n';
}

std::string describeFindings(const Json& findings, size_t kernels) {
  if (kernels == 0) return "No kernel ran on the software GPU, so nothing was checked.\n";
  std::string text;
  for (const Json& finding : findings) text += describeFinding(finding);
  return text +
         styled(concat(counted(findings.size(), "problem"), " found; ", counted(kernels, "kernel"), " checked."),
                findings.empty() ? Style::Good : Style::Bad) +
         '\n';
}

/// The sums over all launches of a kernel.
struct KernelProfile {
  void add(const Json& launch) {
    launches += 1;
    groups += numberIn(launch, "groups");
    waveWidth = numberIn(launch, "wave_width");
    for (const Json& counts : launch.at("lines")) {
      instructions += numberIn(counts, "instructions");
      const auto [line, isNew] =
          lines.try_emplace({textIn(counts, "file"), numberIn(counts, "line"), textIn(counts, "text")}, counts);
      if (isNew) continue;
      for (const auto& [key, value] : counts.items())
        if (value.is_number() && key != "line")
          line->second[key] = numberIn(line->second, key.c_str()) + value.get<uint64_t>();
    }
  }

  std::string name;
  uint64_t launches = 0;
  uint64_t groups = 0;
  uint64_t waveWidth = 0;
  uint64_t instructions = 0;
  std::map<std::tuple<std::string, uint64_t, std::string>, Json> lines;
};

Json jsonOf(const KernelProfile& kernel) {
  Json json{{"name", kernel.name},
            {"launches", kernel.launches},
            {"groups", kernel.groups},
            {"wave_width", kernel.waveWidth},
            {"instructions", kernel.instructions},
            {"lines", Json::array()}};
  for (const auto& [place, counts] : kernel.lines) json["lines"].push_back(counts);
  return json;
}

Cell percentage(uint64_t part, uint64_t whole, uint64_t badBelow = 0) {
  if (whole == 0) return {};
  const uint64_t percent = (100 * part + whole / 2) / whole;
  return {concat(percent, '%'), percent < badBelow ? Style::Bad : Style::Plain};
}

Cell costOf(uint64_t count, bool applies) {
  return applies ? Cell(count, count > 0 ? Style::Bad : Style::Plain) : Cell();
}

std::string describeProfile(const KernelProfile& kernel) {
  constexpr uint64_t kPoor = 50;
  Table table("lrrrrrrl");
  table.addHeadings(
      {"line", "instructions", "share", "lanes active", "coalescing", "bank conflicts", "private accesses"});
  for (const auto& entry : kernel.lines) {
    const Json& line = entry.second;
    const auto count = [&](const char* key) { return numberIn(line, key); };
    table.add({count("line") == 0 ? Cell("(no line)", Style::Faint) : Cell(placeOf(line)),
               count("instructions"),
               percentage(count("instructions"), kernel.instructions),
               percentage(count("active_lanes"), count("vector_instructions") * kernel.waveWidth, kPoor),
               percentage(count("ideal_cache_lines"), count("cache_lines"), kPoor),
               costOf(count("bank_conflicts"), count("local_accesses") > 0),
               costOf(count("private_accesses"), count("private_accesses") > 0),
               {sourceOf(line), Style::Faint}});
  }
  return concat(styled("kernel " + kernel.name, Style::Heading), ": ", counted(kernel.launches, "launch", "es"), ", ",
                counted(kernel.groups, "group"), ", ", counted(kernel.instructions, "wave instruction"), '\n',
                table.text(), '\n');
}

std::string describeProfiles(const std::vector<KernelProfile>& kernels) {
  if (kernels.empty()) return "No kernel ran on the software GPU, so nothing was counted.\n";
  std::string text;
  for (const KernelProfile& kernel : kernels) text += describeProfile(kernel);
  return text + "These are counts of what the machine code did, not times on a card.\n";
}

std::vector<KernelProfile> busiestFirst(const ObservedRun& run) {
  std::map<std::string, KernelProfile> byName;
  forEachRecord(run, [&](const Json& record) {
    if (textIn(record, "type") == "profile") byName[textIn(record, "kernel")].add(record);
  });
  std::vector<KernelProfile> kernels;
  for (auto& [name, kernel] : byName) kernels.emplace_back(std::move(kernel)).name = name;
  std::ranges::sort(kernels, std::greater(), &KernelProfile::instructions);
  return kernels;
}

// The driver cannot know which event is the last, so it ends each with a comma. Perfetto takes that; JSON parsers do
// not.
void closeTimeline(const std::string& path) {
  constexpr std::string_view kSeparator = ",\n";
  if (!std::filesystem::is_regular_file(path)) return;
  const uintmax_t size = std::filesystem::file_size(path);
  if (size < kSeparator.size()) return writeOutput("[]\n", path);
  std::filesystem::resize_file(path, size - kSeparator.size());
  std::ofstream(path, std::ios::app) << "\n]\n";
}

}  // namespace

int CheckCommand::run() const {
  const ObservedRun run(application, Observer::Check, kDefaultTarget);
  std::set<std::string> kernels;
  std::set<std::string> sites;  // Each process and each build of a program reports a site anew.
  Json findings = Json::array();
  forEachRecord(run, [&](Json& record) {
    kernels.insert(textIn(record, "kernel"));
    if (textIn(record, "type") != "finding") return;
    const Json& site = record.at("sites").at(0);
    if (!sites.insert(concat(textIn(record, "kernel"), ' ', textIn(record, "kind"), placeOf(site), sourceOf(site)))
             .second)
      return;
    record.erase("type");
    findings.push_back(std::move(record));
  });
  deliver(*this, {{"kernels", kernels}, {"findings", findings}},
          [&] { return describeFindings(findings, kernels.size()); });
  return findings.empty() ? run.status() : kFailure;
}

int ProfileCommand::run() const {
  if (!timeline.empty()) {
    writeOutput("", std::filesystem::absolute(timeline));
    setenv("MOOREA_TIMELINE", std::filesystem::absolute(timeline).c_str(), 1);
  }
  const ObservedRun run(application, Observer::Profile, device);
  closeTimeline(timeline);

  const std::vector<KernelProfile> kernels = busiestFirst(run);
  Json list = Json::array();
  for (const KernelProfile& kernel : kernels) list.push_back(jsonOf(kernel));
  deliver(*this, {{"kernels", list}}, [&] { return describeProfiles(kernels); });
  return run.status();
}

}  // namespace moorea::cli
