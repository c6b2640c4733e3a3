// The checks on flags and properties that buffers and images share.
#pragma once

#include "runtime/memory.h"

namespace moorea::icd {

void checkMemoryFlags(cl_mem_flags flags);

/// For an object with memory of its own. Returns the flags as they are to be reported.
cl_mem_flags checkNewMemory(const cl_mem_properties* properties, cl_mem_flags flags, const void* hostPointer);

/// For a sub-buffer or an image of a buffer: checks `flags` against the parent's, and adds what is inherited.
cl_mem_flags inheritFlags(const runtime::Memory& parent, cl_mem_flags flags);

}  // namespace moorea::icd
