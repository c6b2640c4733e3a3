// How the driver starts kernels on an NVIDIA card. Stored program binaries depend on this.
#pragma once

#include <cstddef>
#include <string_view>

#include "device/abi/kernel_abi.h"

namespace moorea {

/// The section of an executable that holds its PTX, with a null at the end.
constexpr std::string_view kPtxSection = ".ptx";

constexpr uint32_t kNvptxWarpSize = 32;
constexpr uint32_t kNvptxMaxGroupSize = 1024;

/// Where a CUDA grid starts in the range. A range is several grids if it has partial groups or is very tall or deep.
struct NvptxGridOrigin {
  uint64_t firstItem[3];  ///< Includes the global offset.
  uint32_t firstGroup[3];
};

/// It takes the place of these hidden arguments, and a kernel's parameters are its kernarg segment up to its end.
constexpr uint32_t kNvptxOriginOffset = offsetof(HiddenArguments, reserved2);
constexpr uint32_t kNvptxHiddenBytes = kNvptxOriginOffset + sizeof(NvptxGridOrigin);
static_assert(sizeof(NvptxGridOrigin) == sizeof(HiddenArguments::reserved2));

}  // namespace moorea
