#include "tools/cli/report.h"

#include <algorithm>
#include <functional>
#include <set>

#include "device/abi/kernel_abi.h"
#include "device/abi/text.h"
#include "tools/cli/terminal.h"

namespace moorea::cli {
namespace {

/// A kernel as one build made it.
struct Version {
  const Report& report;
  const KernelInfo& kernel;
  const KernelInspection& details;
};

using Versions = std::vector<Version>;

template <class T>
void addOnce(std::vector<T>& values, const T& value) {
  if (std::ranges::count(values, value) == 0) values.push_back(value);
}

std::vector<std::string> kernelNames(const std::vector<Report>& reports) {
  std::vector<std::string> names;
  for (const Report& report : reports)
    for (const KernelInfo& kernel : report.kernels) addOnce(names, kernel.name);
  return names;
}

Versions versionsOf(const std::string& name, const std::vector<Report>& reports) {
  Versions versions;
  for (const Report& report : reports)
    if (const KernelInfo* kernel = report.find(name)) versions.push_back({report, *kernel, report.detailsOf(*kernel)});
  return versions;
}

Cell unknown() { return {"-", Style::Faint}; }
Cell costly(uint64_t figure) { return {figure, figure > 0 ? Style::Bad : Style::Plain}; }
Cell ifKnown(uint64_t figure) { return figure > 0 ? Cell(figure) : unknown(); }

Cell wavesOf(const Version& version) {
  const std::optional<Occupancy>& occupancy = version.details.occupancy;
  return occupancy ? Cell(concat(occupancy->waves, " of ", occupancy->mostWaves)) : unknown();
}

Cell limitOf(const Version& version) {
  const std::optional<Occupancy>& occupancy = version.details.occupancy;
  if (!occupancy) return unknown();
  return occupancy->limit.empty() ? Cell("nothing", Style::Good) : Cell(occupancy->limit);
}

/// A table with a column for each version.
class Comparison {
 public:
  Comparison(const Versions& versions, const std::string& alignments, const std::string& corner)
      : versions_(versions), table_(alignments) {
    add({corner, Style::Faint}, [](const Version& version) { return Cell(version.report.target, Style::Faint); });
  }

  void add(Cell label, const std::function<Cell(const Version&)>& figure) {
    std::vector<Cell> row{std::move(label)};
    for (const Version& version : versions_) row.push_back(figure(version));
    table_.add(std::move(row));
  }

  void addVariables(std::vector<Variable> KernelInspection::* list) {
    std::vector<std::string> names;
    for (const Version& version : versions_)
      for (const Variable& variable : version.details.*list) addOnce(names, variable.name);
    for (const std::string& name : names)
      add("  " + name, [&](const Version& version) {
        const auto found = std::ranges::find(version.details.*list, name, &Variable::name);
        return found == (version.details.*list).end() ? unknown() : Cell(found->bytes);
      });
  }

  std::string text() const { return table_.text(); }

 private:
  const Versions& versions_;
  Table table_;
};

std::string describeFigures(const Versions& versions) {
  Comparison table(versions, "lr", "");
  table.add("vector registers", [](const Version& v) { return ifKnown(v.kernel.vectorRegisters); });
  table.add("scalar registers", [](const Version& v) { return ifKnown(v.kernel.scalarRegisters); });
  table.add("vector spills", [](const Version& v) { return costly(v.kernel.vectorSpills); });
  table.add("scalar spills", [](const Version& v) { return costly(v.kernel.scalarSpills); });
  table.add("private bytes", [](const Version& v) { return costly(v.kernel.privateBytes); });
  table.addVariables(&KernelInspection::privateVariables);
  table.add("local bytes", [](const Version& v) { return Cell(v.kernel.localBytes); });
  table.addVariables(&KernelInspection::localVariables);
  table.add("code bytes", [](const Version& v) { return ifKnown(v.details.codeBytes); });
  table.add("waves per SIMD", wavesOf);
  table.add("limited by", limitOf);
  table.add("largest group", [](const Version& v) { return Cell(v.kernel.maxGroupSize); });
  table.add("group size to use", [](const Version& v) {
    return v.details.occupancy ? Cell(v.details.occupancy->bestGroupSize, Style::Good) : unknown();
  });
  return table.text();
}

Cell barAt(uint32_t groupSize, const Version& version) {
  if (!version.details.occupancy) return unknown();
  const Occupancy& occupancy = *version.details.occupancy;
  const auto row = std::ranges::find(occupancy.byGroupSize, groupSize, &Occupancy::AtGroupSize::groupSize);
  if (row == occupancy.byGroupSize.end()) return {};
  std::string bar;
  for (uint32_t wave = 0; wave < occupancy.mostWaves; ++wave) bar += wave < row->waves ? "█" : "·";
  return {concat(bar, ' ', row->waves), groupSize == occupancy.bestGroupSize ? Style::Good : Style::Plain};
}

std::string describeOccupancy(const Versions& versions) {
  std::set<uint32_t> sizes;
  for (const Version& version : versions)
    if (version.details.occupancy)
      for (const Occupancy::AtGroupSize& row : version.details.occupancy->byGroupSize) sizes.insert(row.groupSize);
  if (sizes.empty()) return "";

  Comparison table(versions, "rl", "group size");
  for (const uint32_t size : sizes) table.add(size, [&](const Version& version) { return barAt(size, version); });
  const bool hasLocalArguments =
      std::ranges::count(versions.front().kernel.arguments, ArgumentInfo::Kind::Local, &ArgumentInfo::kind) != 0;
  return concat("\n  Waves per SIMD", hasLocalArguments ? ", before the memory of local arguments" : "", '\n',
                table.text());
}

/// A table of what lies where in a block of memory, with the gaps between.
class Layout {
 public:
  Layout() { table_.addHeadings({"offset", "size", "type", "name"}); }

  void add(uint64_t offset, uint64_t size, Cell type, Cell name = {}) {
    padTo(offset);
    table_.add({offset, size, std::move(type), std::move(name)});
    end_ = std::max(end_, offset + size);
  }

  std::string finish(uint64_t size) {
    padTo(size);
    return table_.text();
  }

 private:
  void padTo(uint64_t offset) {
    if (offset > end_) table_.add({{end_, Style::Faint}, {offset - end_, Style::Faint}, {"(padding)", Style::Faint}});
  }

  Table table_{"rrl"};
  uint64_t end_ = 0;
};

std::string typeOf(const ArgumentInfo& argument) {
  if (argument.kind == ArgumentInfo::Kind::Local) return "local " + argument.typeName;
  if (argument.kind != ArgumentInfo::Kind::Buffer) return argument.typeName;
  return (argument.addressQualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant " : "global ") + argument.typeName;
}

std::string describeArguments(const Version& version) {
  const KernelInfo& kernel = version.kernel;
  Layout layout;
  for (const ArgumentInfo& argument : kernel.arguments)
    layout.add(argument.offset, argument.size, typeOf(argument), argument.name);
  if (kernel.hiddenOffset) layout.add(*kernel.hiddenOffset, sizeof(HiddenArguments), {"(the driver's)", Style::Faint});
  return concat("\n  Arguments on ", version.report.target, ": ", kernel.kernargSize, " bytes, aligned to ",
                kernel.kernargAlignment, '\n', layout.finish(kernel.kernargSize));
}

void addFields(Layout& layout, const Inspection& inspection, const RecordLayout& record, uint64_t start,
               const std::string& prefix) {
  for (const FieldLayout& field : record.fields) {
    // A record without a name has no table of its own.
    if (field.record && field.extents.empty() && inspection.records[*field.record].isUnnamed())
      addFields(layout, inspection, inspection.records[*field.record], start + field.offset,
                field.name.empty() ? prefix : prefix + field.name + '.');
    else
      layout.add(start + field.offset, field.size, field.declaredType, prefix + field.name);
  }
}

std::string describeRecords(const Report& report) {
  std::vector<uint32_t> used;
  for (const KernelInfo& kernel : report.kernels)
    for (const uint32_t index : report.detailsOf(kernel).records) addOnce(used, index);
  std::string text;
  for (const uint32_t index : used) {
    const RecordLayout& record = report.inspection.records[index];
    if (record.isUnnamed()) continue;
    Layout layout;
    addFields(layout, report.inspection, record, 0, "");
    text += concat('\n', styled(record.name(), Style::Heading), ": ", record.size, " bytes, aligned to ",
                   record.alignment, '\n', layout.finish(record.size));
  }
  return text;
}

std::string firstWith(const Versions& versions, std::string_view what,
                      const std::function<uint64_t(const KernelInfo&)>& figure) {
  const auto first = std::ranges::find_if(versions, [&](const Version& version) { return figure(version.kernel) > 0; });
  return first == versions.end() ? "" : concat("  ", first->report.definition, " is the first that ", what, ".\n");
}

std::string describeOneSweep(const Versions& versions) {
  Table table("lrrrrrrl");
  table.addHeadings({"", "vector registers", "scalar registers", "spills", "private bytes", "local bytes",
                     "waves per SIMD", "limited by"});
  for (const Version& v : versions)
    table.add({v.report.definition, ifKnown(v.kernel.vectorRegisters), ifKnown(v.kernel.scalarRegisters),
               costly(spillsOf(v.kernel)), costly(v.kernel.privateBytes), v.kernel.localBytes, wavesOf(v), limitOf(v)});
  const std::string verdict = firstWith(versions, "uses private memory", &KernelInfo::privateBytes) +
                              firstWith(versions, "spills registers", spillsOf);
  return table.text() + (verdict.empty() ? "  Every value stays in registers.\n" : verdict);
}

}  // namespace

std::string describeTargets(const std::vector<Report>& reports) {
  std::string text;
  for (const std::string& name : kernelNames(reports)) {
    const Versions versions = versionsOf(name, reports);
    text += concat(text.empty() ? "" : "\n", styled("kernel " + name, Style::Heading), '\n', describeFigures(versions),
                   describeOccupancy(versions), describeArguments(versions.front()));
  }
  return text + describeRecords(*std::ranges::find_if(reports, &Report::built));
}

std::string describeSweep(const std::vector<Report>& reports) {
  std::string text;
  for (const std::string& name : kernelNames(reports)) {
    std::map<std::string, Versions> byTarget;
    for (const Version& version : versionsOf(name, reports)) byTarget[version.report.target].push_back(version);
    for (const auto& [target, versions] : byTarget)
      text += concat(text.empty() ? "" : "\n", styled(concat("kernel ", name, " on ", target), Style::Heading), '\n',
                     describeOneSweep(versions));
  }
  for (const Report& report : reports)
    if (!report.built)
      text += styled(concat(report.definition, " does not build for ", report.target, '.'), Style::Bad) + '\n';
  return text;
}

}  // namespace moorea::cli
