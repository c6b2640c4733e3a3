#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/abi/compiler_protocol.h"
#include "runtime/context.h"
#include "runtime/executable.h"

namespace moorea::runtime {

/// What a program is on one device.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  std::shared_ptr<const Binary> binary;
  std::shared_ptr<Executable> executable;

  cl_program_binary_type binaryType() const { return binary ? binary->info.type : CL_PROGRAM_BINARY_TYPE_NONE; }
};

/// Checks and describes a binary from the application. Throws CL_INVALID_BINARY.
std::shared_ptr<const Binary> openBinary(const Device& device, ByteView image);

/// Thread-safe. build(), compile() and link() throw when they cannot begin; a failure after that is their result.
class Program : public Counted<Program> {
 public:
  using ApiType = cl_program;
  static constexpr Tag kTag = Tag::Program;

  enum class Origin : uint8_t { Source, Spirv, Binary, Link };
  using Devices = std::span<Device* const>;
  /// The first device's failure, if any failed.
  using Result = std::optional<Error>;

  Program(Context& context, std::string source);
  /// Throws CL_INVALID_VALUE unless `module` is valid SPIR-V.
  Program(Context& context, ByteView module);
  Program(Context& context, std::vector<Device*> devices, const std::vector<std::shared_ptr<const Binary>>& binaries);
  /// An empty program, for link().
  Program(Context& context, std::vector<Device*> devices);

  Context& context() const { return *context_; }
  const std::vector<Device*>& devices() const { return devices_; }
  bool hasDevice(const Device& device) const;
  Origin origin() const { return origin_; }
  bool needsCompiling() const { return origin_ == Origin::Source || origin_ == Origin::Spirv; }
  /// The text, or the bytes of a SPIR-V module.
  const std::string& source() const { return source_; }
  /// For later builds. Throws CL_INVALID_SPEC_ID or CL_INVALID_VALUE.
  void setConstant(uint32_t id, ByteView value);
  Build buildFor(const Device& device) const;

  /// The specification offers it for source only on request. What a binary or a link was asked for is not known.
  bool withholdsArgumentInfo() const;

  Result build(Devices devices, const std::string& options);
  Result compile(Devices devices, const std::string& options, const std::vector<NamedSource>& headers);
  Result link(const std::string& options, std::span<Program* const> inputs);

  /// By slot, null where there is none. Throws CL_INVALID_PROGRAM_EXECUTABLE if there is none at all.
  std::vector<std::shared_ptr<Executable>> executables() const;
  /// Those of the first executable. Throws like executables().
  std::vector<std::string> kernelNames() const;

  /// While a kernel holds one, the program cannot be rebuilt.
  class Attachment {
   public:
    explicit Attachment(Program& program);
    Attachment(const Attachment& other) : Attachment(*other.program_) {}
    Attachment& operator=(const Attachment&) = delete;
    ~Attachment();

    Program& program() const { return *program_; }

   private:
    Ref<Program> program_;
  };

 private:
  struct Job;

  std::vector<Device*> withSubDevices(Devices devices) const;
  CompileRequest sourceRequest(CompileRequest::Action action, const Target& target, const std::string& options) const;
  Result run(std::vector<Job> jobs, const std::string& options, cl_int failureCode);
  void markInProgress(const std::vector<Job>& jobs, const std::string& options);

  Ref<Context> context_;
  std::vector<Device*> devices_;
  Origin origin_;
  std::string source_;

  mutable std::mutex mutex_;
  std::vector<Build> builds_;  ///< By slot.
  std::map<uint32_t, size_t> constantSizes_;
  std::map<uint32_t, Bytes> constantsSet_;
  size_t attachments_ = 0;
};

}  // namespace moorea::runtime
