#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "device/abi/inspection.h"
#include "device/abi/observer.h"
#include "device/abi/program_info.h"

namespace moorea {

/// The most bytes of source that one request may hold, and that one included file may have.
constexpr size_t kSourceLimit = size_t{64} << 20;

struct NamedSource {
  std::string name;
  std::string text;
};

/// What recent launches of a kernel had in common, for code that may assume it.
struct Specialization {
  std::string kernel;
  std::array<uint32_t, 3> groupSize{};  ///< Zeros when unknown.
  /// Per argument, empty when unknown: its kernarg bytes, or an Image's descriptor without the address.
  std::vector<Bytes> arguments;
  bool zeroGlobalOffset = false;
  bool distinctBuffers = false;  ///< No two buffer or image arguments overlap.
  bool large = false;            ///< A buffer size or a global id may not fit in 31 bits.

  bool operator==(const Specialization&) const = default;
};

/// A constant of a SPIR-V module that the application may set before a build. A boolean is one byte.
struct SpecializationConstant {
  uint32_t id = 0;
  Bytes value;
};

struct CompileRequest {
  enum class Action : uint8_t {
    Build,       ///< `source` to an executable.
    Compile,     ///< `source` and `headers` to an object.
    Link,        ///< `binaries` to an executable, or to a library if `options` says so.
    Adopt,       ///< Describes `binaries[0]`, a code object from another toolchain.
    Specialize,  ///< The executable `binaries[0]` to one that holds only `specialization`'s kernel.
    Inspect,     ///< Describes `binaries[0]`, an executable from any toolchain and for any target.
    Examine,     ///< Validates the SPIR-V in `source`, and lists its constants.
  };

  Action action = Action::Build;
  Target target;
  std::string options;  ///< As the application gave them.
  std::string source;
  bool sourceIsSpirv = false;
  std::vector<SpecializationConstant> constants;  ///< Those that the application has set.
  std::string sourcePath;  ///< Of `source`, if it is a file's text: for messages, and for headers beside it.
  std::vector<NamedSource> headers;
  std::vector<Bytes> binaries;
  Specialization specialization;
  bool wantsListings = false;
  bool wantsInspection = false;
  Observer observer = chosenObserver();

  /// The status of a program that does not compile or link.
  cl_int failureStatus() const {
    switch (action) {
      case Action::Compile: return CL_COMPILE_PROGRAM_FAILURE;
      case Action::Link: return CL_LINK_PROGRAM_FAILURE;
      case Action::Adopt:
      case Action::Inspect: return CL_INVALID_BINARY;
      case Action::Examine: return CL_INVALID_VALUE;
      default: return CL_BUILD_PROGRAM_FAILURE;
    }
  }
};

/// A program as text, at the steps of its way to machine code.
struct Listings {
  std::string unoptimized;  ///< The LLVM IR that the backend is given.
  std::string optimized;    ///< The LLVM IR that instructions are selected from.
  std::string assembly;
};

/// What the compiler found at a path. A reply holds for as long as all that it found, or did not find, stays so.
struct PathProbe {
  enum class Finding : uint8_t { Nothing, Folder, File };

  std::string path;
  Finding finding = Finding::Nothing;
  std::string digest;  ///< Of a file's content, if the compiler read it.
};

struct CompileReply {
  /// CL_SUCCESS, or the code that the API call for the request's action returns, with the reason in `log`.
  cl_int status = CL_SUCCESS;
  std::string log;
  Binary binary;
  Listings listings;  ///< If the request wants them.
  std::optional<Inspection> inspection;
  std::vector<SpecializationConstant> constants;  ///< Of an examined module, with their default values.
  std::vector<PathProbe> probes;
  bool repeatable = true;  ///< False if the source asked for the date or time.
};

}  // namespace moorea
