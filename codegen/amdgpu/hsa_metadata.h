#pragma once

#include <llvm/BinaryFormat/MsgPackDocument.h>

#include "codegen/amdgpu/occupancy.h"
#include "device/abi/program_info.h"

namespace moorea {

/// The note in which an AMD code object describes its kernels, with the two minimums that HSA sets and LLVM does not
/// apply: a kernarg segment's size is a multiple of 16, and its alignment at least 16.
class HsaMetadata {
 public:
  /// Throws CL_INVALID_BINARY if the ELF file `image` has no such note, or a malformed one.
  explicit HsaMetadata(ByteView image);

  std::string processor();
  std::vector<KernelInfo> kernels(const ComputeUnit& unit);

  /// Throws CL_INVALID_BINARY if the code counts on another runtime's printf, images or growing stack.
  void refuseRuntimeServices();

  /// The contents of a note section that says the same.
  Bytes note();

 private:
  std::string packed_;  ///< The document's strings point into it.
  llvm::msgpack::Document document_;
};

}  // namespace moorea
