#include "tools/cli/json_output.h"

#include <nlohmann/json.hpp>

namespace moorea::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string print(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

template <class List, class Convert>
Json arrayOf(const List& list, Convert convert) {
  Json array = Json::array();
  for (const auto& element : list) array.push_back(convert(element));
  return array;
}

Json variableJson(const Variable& variable) { return {{"name", variable.name}, {"bytes", variable.bytes}}; }

Json argumentJson(const ArgumentInfo& argument) {
  return {{"name", argument.name}, {"type", argument.typeName}, {"offset", argument.offset}, {"size", argument.size}};
}

Json fieldJson(const FieldLayout& field) {
  return {{"name", field.name}, {"type", field.declaredType}, {"offset", field.offset}, {"size", field.size}};
}

Json recordJson(const RecordLayout& record) {
  return {{"name", record.isUnnamed() ? "" : record.name()},
          {"size", record.size},
          {"align", record.alignment},
          {"fields", arrayOf(record.fields, fieldJson)}};
}

Json occupancyJson(const Occupancy& occupancy) {
  const auto rowJson = [](const Occupancy::AtGroupSize& row) {
    return Json{{"group_size", row.groupSize}, {"waves", row.waves}};
  };
  return {{"waves", occupancy.waves},
          {"max_waves", occupancy.mostWaves},
          {"limited_by", occupancy.limit.empty() ? Json() : Json(occupancy.limit)},
          {"best_group_size", occupancy.bestGroupSize},
          {"by_group_size", arrayOf(occupancy.byGroupSize, rowJson)}};
}

Json kernelJson(const KernelInfo& kernel, const KernelInspection& details) {
  return {{"name", kernel.name},
          {"vgprs", kernel.vectorRegisters},
          {"sgprs", kernel.scalarRegisters},
          {"vgpr_spills", kernel.vectorSpills},
          {"sgpr_spills", kernel.scalarSpills},
          {"private_bytes", kernel.privateBytes},
          {"private_variables", arrayOf(details.privateVariables, variableJson)},
          {"local_bytes", kernel.localBytes},
          {"local_variables", arrayOf(details.localVariables, variableJson)},
          {"code_bytes", details.codeBytes},
          {"wave_size", kernel.groupSizeMultiple},
          {"max_group_size", kernel.maxGroupSize},
          {"occupancy", details.occupancy ? occupancyJson(*details.occupancy) : Json()},
          {"kernarg_size", kernel.kernargSize},
          {"kernarg_align", kernel.kernargAlignment},
          {"args", arrayOf(kernel.arguments, argumentJson)}};
}

Json reportJson(const Report& report) {
  Json json{{"target", report.target}, {"built", report.built}};
  if (!report.definition.empty()) json["define"] = report.definition;
  json["kernels"] =
      arrayOf(report.kernels, [&](const KernelInfo& kernel) { return kernelJson(kernel, report.detailsOf(kernel)); });
  json["structs"] = arrayOf(report.inspection.records, recordJson);
  return json;
}

Json deviceJson(const device::Capabilities& facts) {
  return {{"name", facts.name},
          {"type", facts.type == CL_DEVICE_TYPE_CPU ? "cpu" : "gpu"},
          {"target", facts.target.processor},
          {"compute_units", facts.computeUnits},
          {"clock_mhz", facts.clockMegahertz},
          {"memory_bytes", facts.memoryBytes},
          {"max_group_size", facts.maxGroupSize}};
}

}  // namespace

std::string jsonOf(const std::vector<Report>& reports) {
  const bool isSweep = !reports.front().definition.empty();
  if (!isSweep && reports.size() == 1) return print(reportJson(reports.front()));
  return print({{isSweep ? "sweep" : "targets", arrayOf(reports, reportJson)}});
}

std::string jsonOf(const DeviceList& list) {
  return print({{"devices", arrayOf(list.usable, deviceJson)}, {"missing", list.absences}});
}

std::string jsonOf(const ProgramCache& cache) {
  const ProgramCache::Usage usage = cache.usage();
  return print({{"folder", cache.folder()},
                {"entries", usage.entries},
                {"bytes", usage.bytes},
                {"limit_bytes", cache.capacity()}});
}

}  // namespace moorea::cli
