#pragma once

#include <CL/cl.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "device/abi/bytes.h"
#include "device/abi/target.h"

namespace moorea {

struct ArgumentInfo {
  enum class Kind : uint8_t {
    Value,    ///< A scalar, vector or struct, copied in.
    Buffer,   ///< A global or constant pointer: an 8-byte address.
    Local,    ///< A local pointer: a 4-byte offset into the group's local memory, after the static part.
    Image,    ///< See ImageDescriptor.
    Sampler,  ///< See ImageDescriptor.
  };

  Kind kind = Kind::Value;
  uint32_t offset = 0;            ///< In the kernarg segment.
  uint32_t size = 0;              ///< In the kernarg segment.
  uint32_t alignment = 1;         ///< In the kernarg segment.
  uint32_t pointeeAlignment = 1;  ///< Of a Local argument's memory.
  bool neverWritten = false;      ///< The kernel is known not to store through this Buffer or Image.

  std::string name;
  std::string typeName;
  cl_kernel_arg_address_qualifier addressQualifier = CL_KERNEL_ARG_ADDRESS_PRIVATE;
  cl_kernel_arg_access_qualifier accessQualifier = CL_KERNEL_ARG_ACCESS_NONE;
  cl_kernel_arg_type_qualifier typeQualifier = CL_KERNEL_ARG_TYPE_NONE;

  bool operator==(const ArgumentInfo&) const = default;
};

/// A kernel's interface, and the true figures of its machine code.
struct KernelInfo {
  std::string name;
  std::string symbol;      ///< What a device starts: an AMD kernel descriptor, or a CPU function.
  std::string attributes;  ///< As CL_KERNEL_ATTRIBUTES gives them.
  std::vector<ArgumentInfo> arguments;

  std::optional<uint32_t> hiddenOffset;  ///< Of HiddenArguments; absent when the code reads none.
  uint32_t kernargSize = 0;              ///< A multiple of 16.
  uint32_t kernargAlignment = 16;        ///< At least 16.

  std::array<uint32_t, 3> requiredGroupSize{};  ///< Zeros when any size will do.
  uint32_t maxGroupSize = 0;
  uint32_t groupSizeMultiple = 1;  ///< The wave or vector width.
  bool needsUniformGroups = true;

  uint32_t localBytes = 0;    ///< Static, per group.
  uint64_t privateBytes = 0;  ///< Per work-item, with spills.
  uint32_t vectorRegisters = 0;
  uint32_t scalarRegisters = 0;
  uint32_t vectorSpills = 0;
  uint32_t scalarSpills = 0;

  bool usesPrintf = false;

  bool operator==(const KernelInfo&) const = default;
};

/// One printf call. Its record in the buffer is the call's 4-byte index, then each argument padded to 4 bytes.
struct PrintfFormat {
  /// The size of an argument that is recorded as its characters and a null.
  static constexpr uint32_t kString = 0;

  std::optional<std::string> text;  ///< Absent if it is chosen at run time: then it is the first argument.
  std::vector<uint32_t> argumentSizes;

  bool operator==(const PrintfFormat&) const = default;
};

struct SourceFile {
  std::string name;
  std::string text;  ///< Only in a program built for an observer.

  bool operator==(const SourceFile&) const = default;
};

/// The code from `address`, in the ELF file, up to the next entry's comes from this line. Line 0 is no line.
struct LineEntry {
  uint32_t address = 0;
  uint32_t file = 0;  ///< Indexes ProgramInfo::sourceFiles.
  uint32_t line = 0;

  bool operator==(const LineEntry&) const = default;
};

/// A variable whose bounds the code tests. Work-items that would pass them skip the access and run s_ttracedata, with
/// M0 holding twice the variable's index, plus 1 for a write.
struct GuardedVariable {
  enum class Space : uint8_t { Private, Local, Constant };

  std::string name;
  uint64_t bytes = 0;
  Space space = Space::Private;

  bool operator==(const GuardedVariable&) const = default;
};

/// All that a program binary says about itself.
struct ProgramInfo {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  Target target;
  std::vector<KernelInfo> kernels;
  std::vector<PrintfFormat> printfFormats;
  uint64_t globalVariableBytes = 0;  ///< Of the program-scope variables, which all kernels share and keep.
  /// LLVM bitcode: the whole content of an object or library, and what a CPU executable is specialised from.
  /// For R600, the machine code.
  Bytes intermediate;

  std::vector<SourceFile> sourceFiles;
  std::vector<LineEntry> lines;                   ///< By address. Only in AMD code built with -g or for an observer.
  std::vector<GuardedVariable> guardedVariables;  ///< Only in AMD code built for the checkers.

  bool operator==(const ProgramInfo&) const = default;
};

/// A program binary and its description. An executable's `image` is an ELF shared object.
struct Binary {
  Bytes image;
  ProgramInfo info;
};

}  // namespace moorea
