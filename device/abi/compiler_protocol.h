#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "device/abi/program_info.h"

namespace moorea {

struct NamedSource {
  std::string name;
  std::string text;
};

/// What recent launches of a kernel had in common, for code that may assume it.
struct Specialization {
  std::string kernel;
  std::array<uint32_t, 3> groupSize{};
  /// Per argument, empty when unknown: its kernarg bytes, or an Image's descriptor without the address.
  std::vector<Bytes> arguments;
  bool zeroGlobalOffset = false;

  bool operator==(const Specialization&) const = default;
};

struct CompileRequest {
  enum class Action : uint8_t {
    Build,       ///< `source` to an executable.
    Compile,     ///< `source` and `headers` to an object.
    Link,        ///< `binaries` to an executable, or to a library if `options` says so.
    Adopt,       ///< Describes `binaries[0]`, a code object from another toolchain.
    Specialize,  ///< The executable `binaries[0]` to one that holds only `specialization`'s kernel.
  };

  Action action = Action::Build;
  Target target;
  std::string options;  ///< As the application gave them.
  std::string source;
  std::vector<NamedSource> headers;
  std::vector<Bytes> binaries;
  Specialization specialization;
  bool wantsListings = false;
};

/// A program as text, at the steps of its way to machine code.
struct Listings {
  std::string unoptimized;  ///< The LLVM IR that the backend is given.
  std::string optimized;    ///< The LLVM IR that instructions are selected from.
  std::string assembly;
};

struct CompileReply {
  /// CL_SUCCESS, or the code that the API call for the request's action returns, with the reason in `log`.
  cl_int status = CL_SUCCESS;
  std::string log;
  Binary binary;
  Listings listings;  ///< If the request wants them.
};

}  // namespace moorea
