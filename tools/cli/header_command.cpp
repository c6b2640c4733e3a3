// A struct is written with the cl_ types, whose sizes and alignments are OpenCL C's. Most then have the device's
// layout by C's own rules. Where attributes in the source moved a field, the header packs, pads and aligns to match.
#include <algorithm>
#include <filesystem>

#include "device/abi/text.h"
#include "runtime/compiler_client.h"
#include "tools/cli/input.h"
#include "tools/cli/terminal.h"

namespace moorea::cli {
namespace {

constexpr std::string_view kOpening = R"(#pragma once

#include <CL/cl_platform.h>
#include <assert.h>
#include <stdalign.h>
#include <stddef.h>
)";

class HeaderWriter {
 public:
  explicit HeaderWriter(const std::vector<RecordLayout>& records) : records_(records) {}

  std::string declare(const RecordLayout& record) {
    const std::string name = record.name();
    std::string text = record.alias.empty() ? concat('\n', define(record, ""), ";\n")
                                            : concat("\ntypedef ", define(record, ""), ' ', name, ";\n");
    text += assertion(concat("sizeof(", name, ')'), record.size);
    text += assertion(concat("alignof(", name, ')'), record.alignment);
    return text + assertOffsets(name, record, 0, "");
  }

 private:
  static std::string assertion(const std::string& expression, uint64_t value) {
    return concat("static_assert(", expression, " == ", value, ", \"as on the device\");\n");
  }

  const RecordLayout* unnamedRecordOf(const FieldLayout& field) const {
    return field.record && records_[*field.record].isUnnamed() ? &records_[*field.record] : nullptr;
  }

  uint32_t hostAlignmentOf(const FieldLayout& field) const {
    return field.record ? records_[*field.record].alignment : field.typeAlignment;
  }

  std::string assertOffsets(const std::string& type, const RecordLayout& record, uint64_t start,
                            const std::string& prefix) const {
    std::string text;
    for (const FieldLayout& field : record.fields) {
      if (!field.name.empty())
        text += assertion(concat("offsetof(", type, ", ", prefix, field.name, ')'), start + field.offset);
      if (const RecordLayout* inner = unnamedRecordOf(field); inner && field.extents.empty())
        text +=
            assertOffsets(type, *inner, start + field.offset, field.name.empty() ? prefix : prefix + field.name + '.');
    }
    return text;
  }

  std::string declare(const FieldLayout& field, const std::string& indent) {
    std::string text = indent;
    if (const RecordLayout* inner = unnamedRecordOf(field))
      text += define(*inner, indent);
    else
      text += field.record ? records_[*field.record].name() : "cl_" + field.elementType;
    if (!field.name.empty()) text += ' ' + field.name;
    for (const uint64_t extent : field.extents) text += concat('[', extent, ']');
    const bool isRenamed = !field.record && !field.declaredType.starts_with(field.elementType);
    return text + (isRenamed ? concat("; /* ", field.declaredType, " */\n") : ";\n");
  }

  std::string define(const RecordLayout& record, const std::string& indent) {
    const bool packed = std::ranges::any_of(record.fields, [&](const FieldLayout& field) {
      return field.offset % hostAlignmentOf(field) != 0 || record.alignment < hostAlignmentOf(field);
    });
    std::string body;
    uint64_t end = 0;
    uint32_t alignment = 1;
    for (const FieldLayout& field : record.fields) {
      const uint32_t fieldAlignment = packed ? 1 : hostAlignmentOf(field);
      if (field.offset > alignUp(end, fieldAlignment))
        body += concat(indent, "  cl_uchar moorea_padding", paddings_++, '[', field.offset - end, "];\n");
      body += declare(field, indent + "  ");
      end = field.offset + field.size;
      alignment = std::max(alignment, fieldAlignment);
    }
    std::string head = record.keyword();
    if (packed) head += " __attribute__((packed))";
    if (alignment != record.alignment) head += concat(" __attribute__((aligned(", record.alignment, ")))");
    return concat(head, record.tag.empty() ? "" : " ", record.tag, " {\n", body, indent, '}');
  }

  const std::vector<RecordLayout>& records_;
  unsigned paddings_ = 0;
};

}  // namespace

ExitStatus HeaderCommand::run() const {
  CompileRequest request = sourceRequestFor(input, target);
  request.action = CompileRequest::Action::Compile;
  request.wantsInspection = true;
  const CompileReply reply = compile(request);
  if (!reportBuild(reply)) return kFailure;

  const std::string source = input.path == "-" ? "a program" : std::filesystem::path(input.path).filename();
  std::string text =
      concat("/* The structs of ", source, " as ", target, " lays them out. Made by moorea header. */\n", kOpening);
  HeaderWriter writer(reply.inspection.value().records);
  for (const RecordLayout& record : reply.inspection->records)
    if (!record.isUnnamed()) text += writer.declare(record);
  writeOutput(text, output);
  return kSuccess;
}

}  // namespace moorea::cli
