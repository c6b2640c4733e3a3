// Each encoding is a 4-byte size, that many bytes of MessagePack, and a tail. The tail holds the value's one bulky
// field as it is, because the MessagePack parser takes a byte at a time.
#include "device/abi/serialization.h"

#include <nlohmann/json.hpp>

#include "device/abi/binary_format.h"
#include "device/abi/byte_io.h"
#include "device/abi/error.h"

using Json = nlohmann::json;

template <>
struct nlohmann::adl_serializer<moorea::Bytes> {
  static void to_json(Json& json, const moorea::Bytes& bytes) {
    const std::string_view text = moorea::textOf(bytes);
    json = Json::binary(std::vector<uint8_t>(text.begin(), text.end()));
  }
  static void from_json(const Json& json, moorea::Bytes& bytes) {
    bytes = moorea::copyOf(std::as_bytes(std::span(json.get_binary())));
  }
};

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(Json& json, const std::optional<T>& value) { json = value ? Json(*value) : Json(); }
  static void from_json(const Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
};

namespace moorea {

#define MOOREA_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

// Stored program binaries depend on these names, and on the values of the enumerations among them.
MOOREA_FIELDS(Target, architecture, processor, features)
MOOREA_FIELDS(ArgumentInfo, kind, offset, size, alignment, pointeeAlignment, neverWritten, name, typeName,
              addressQualifier, accessQualifier, typeQualifier)
MOOREA_FIELDS(KernelInfo, name, symbol, attributes, arguments, hiddenOffset, kernargSize, kernargAlignment,
              requiredGroupSize, maxGroupSize, groupSizeMultiple, needsUniformGroups, localBytes, privateBytes,
              vectorRegisters, scalarRegisters, vectorSpills, scalarSpills, usesPrintf)
MOOREA_FIELDS(PrintfFormat, text, argumentSizes)
MOOREA_FIELDS(SourceFile, name, text)
MOOREA_FIELDS(LineEntry, address, file, line)
MOOREA_FIELDS(GuardedVariable, name, bytes, space)
MOOREA_FIELDS(ProgramInfo, type, target, kernels, printfFormats, globalVariableBytes, sourceFiles, lines,
              guardedVariables)

MOOREA_FIELDS(NamedSource, name, text)
MOOREA_FIELDS(Specialization, kernel, groupSize, arguments, zeroGlobalOffset, distinctBuffers, large)
MOOREA_FIELDS(SpecializationConstant, id, value)
MOOREA_FIELDS(CompileRequest, action, target, options, sourceIsSpirv, constants, sourcePath, headers, binaries,
              specialization, wantsListings, wantsInspection, observer)
MOOREA_FIELDS(Listings, unoptimized, optimized, assembly)
MOOREA_FIELDS(PathProbe, path, finding, digest)
MOOREA_FIELDS(FieldLayout, name, declaredType, elementType, record, extents, offset, size, typeAlignment)
MOOREA_FIELDS(RecordLayout, isUnion, tag, alias, size, alignment, fields)
MOOREA_FIELDS(Variable, name, bytes)
MOOREA_FIELDS(Occupancy::AtGroupSize, groupSize, waves)
MOOREA_FIELDS(Occupancy, waves, mostWaves, limit, byGroupSize, bestGroupSize)
MOOREA_FIELDS(KernelInspection, codeBytes, localVariables, privateVariables, occupancy, records)
MOOREA_FIELDS(Inspection, kernels, records)
MOOREA_FIELDS(CompileReply, status, log, listings, inspection, constants, probes, repeatable)

namespace {

// The parser recurses, and would reserve whatever room an array claims to need.
class ShapeCheck : public Json::json_sax_t {
 public:
  explicit ShapeCheck(size_t inputBytes) : inputBytes_(inputBytes) {}

  bool start_object(size_t elements) override { return ++depth_ <= kDeepest && elements <= inputBytes_; }
  bool start_array(size_t elements) override { return start_object(elements); }
  bool end_object() override { return depth_-- > 0; }
  bool end_array() override { return end_object(); }
  bool parse_error(size_t, const std::string&, const Json::exception&) override { return false; }
  bool number_float(double, const std::string&) override { return false; }

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(int64_t) override { return true; }
  bool number_unsigned(uint64_t) override { return true; }
  bool string(std::string&) override { return true; }
  bool binary(Json::binary_t&) override { return true; }
  bool key(std::string&) override { return true; }

 private:
  static constexpr int kDeepest = 32;
  size_t inputBytes_;
  int depth_ = 0;
};

Bytes join(const Json& fields, ByteView tail) {
  const std::vector<uint8_t> packed = Json::to_msgpack(fields);
  Bytes bytes;
  bytes.reserve(sizeof(uint32_t) + packed.size() + tail.size());
  append(bytes, bytesOfValue(static_cast<uint32_t>(packed.size())));
  append(bytes, std::as_bytes(std::span(packed)));
  append(bytes, tail);
  return bytes;
}

// Fills in `value`'s fields and returns the tail.
template <class T>
ByteView split(ByteView bytes, T& value) {
  require(bytes.size() >= sizeof(uint32_t) && readValue<uint32_t>(bytes) <= bytes.size() - sizeof(uint32_t),
          CL_INVALID_BINARY, "the description is cut short");
  const std::string_view packed = textOf(bytes.subspan(sizeof(uint32_t), readValue<uint32_t>(bytes)));
  ShapeCheck check(packed.size());
  require(Json::sax_parse<std::string_view, Json::json_sax_t>(std::string_view(packed), &check,
                                                              Json::input_format_t::msgpack),
          CL_INVALID_BINARY, "the description is malformed");
  try {
    Json::from_msgpack(packed).get_to(value);
  } catch (const Json::exception& error) {
    fail(CL_INVALID_BINARY, "the description is malformed: ", error.what());
  }
  return bytes.subspan(sizeof(uint32_t) + packed.size());
}

}  // namespace

Bytes encode(const ProgramInfo& info) { return join(info, info.intermediate); }

ProgramInfo decodeProgramInfo(ByteView bytes) {
  ProgramInfo info;
  info.intermediate = copyOf(split(bytes, info));
  return info;
}

Bytes encode(const CompileRequest& request) { return join(request, bytesOfText(request.source)); }

CompileRequest decodeRequest(ByteView bytes) {
  CompileRequest request;
  request.source = textOf(split(bytes, request));
  return request;
}

Bytes encode(const CompileReply& reply) { return join(reply, reply.binary.image); }

CompileReply decodeReply(ByteView bytes) {
  CompileReply reply;
  const ByteView image = split(bytes, reply);
  if (reply.status != CL_SUCCESS) return reply;
  std::optional<ProgramInfo> info = describeBinary(image);
  require(info.has_value(), CL_INVALID_BINARY, "the compiler's output has no description");
  reply.binary = {copyOf(image), std::move(*info)};
  return reply;
}

}  // namespace moorea
