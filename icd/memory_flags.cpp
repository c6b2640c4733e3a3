#include "icd/memory_flags.h"

#include "icd/entry.h"

namespace moorea::icd {

void checkMemoryFlags(cl_mem_flags flags) {
  require((flags & ~(kKernelAccessFlags | kHostAccessFlags | kHostPointerFlags)) == 0, CL_INVALID_VALUE,
          "memory flags ", Hex{flags}, " are unknown");
  const auto atMostOne = [](cl_mem_flags bits) { return (bits & (bits - 1)) == 0; };
  require(atMostOne(flags & kKernelAccessFlags) && atMostOne(flags & kHostAccessFlags) &&
              (!(flags & CL_MEM_USE_HOST_PTR) || atMostOne(flags & kHostPointerFlags)),
          CL_INVALID_VALUE, "memory flags ", Hex{flags}, " exclude each other");
}

cl_mem_flags checkNewMemory(const cl_mem_properties* properties, cl_mem_flags flags, const void* hostPointer) {
  if (properties && *properties != 0) fail(CL_INVALID_PROPERTY, "memory property ", Hex{*properties}, " is unknown");
  checkMemoryFlags(flags);
  const bool needsPointer = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  require(needsPointer == (hostPointer != nullptr), CL_INVALID_HOST_PTR,
          "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with them");
  return flags == 0 ? CL_MEM_READ_WRITE : flags;
}

cl_mem_flags inheritFlags(const Memory& parent, cl_mem_flags flags) {
  checkMemoryFlags(flags);
  require(!(flags & kHostPointerFlags), CL_INVALID_VALUE, "the host pointer flags are inherited and cannot be given");
  const cl_mem_flags parentKernel = parent.flags() & kKernelAccessFlags;
  const cl_mem_flags parentHost = parent.flags() & kHostAccessFlags;
  if (!(flags & kKernelAccessFlags)) flags |= parentKernel;
  if (!(flags & kHostAccessFlags)) flags |= parentHost;
  require(!(parentKernel & ~CL_MEM_READ_WRITE) || (flags & parentKernel), CL_INVALID_VALUE,
          "the flags allow kernels more than the buffer's do");
  require(!parentHost || (flags & (parentHost | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_VALUE,
          "the flags allow the host more than the buffer's do");
  return flags | (parent.flags() & kHostPointerFlags);
}

}  // namespace moorea::icd
