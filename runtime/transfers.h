// The commands that move bytes, for buffers and images alike. Their blocks have been checked against the memory.
#pragma once

#include <vector>

#include "runtime/event.h"
#include "runtime/memory.h"

namespace moorea::runtime {

constexpr size_t kMaxPatternBytes = 128;

struct MemoryBlock {
  Memory& memory;
  Layout layout;
};

Ref<Command> makeRead(Queue& queue, cl_command_type type, device::Strided<std::byte*> to, const MemoryBlock& from,
                      const Extent& extent);
Ref<Command> makeWrite(Queue& queue, cl_command_type type, const MemoryBlock& to,
                       device::Strided<const std::byte*> from, const Extent& extent);
Ref<Command> makeCopy(Queue& queue, cl_command_type type, const MemoryBlock& to, const MemoryBlock& from,
                      const Extent& extent);
Ref<Command> makeFill(Queue& queue, cl_command_type type, const MemoryBlock& to, ByteView pattern,
                      const Extent& extent);
/// For shared virtual memory. A copy takes any of the host's addresses.
Ref<Command> makeHostCopy(Queue& queue, cl_command_type type, void* to, const void* from, size_t size);
Ref<Command> makeHostFill(Queue& queue, cl_command_type type, void* to, ByteView pattern, size_t size);

Ref<Command> makeMap(Queue& queue, cl_command_type type, Memory& memory, const Mapping& mapping);
Ref<Command> makeUnmap(Queue& queue, Memory& memory, const Mapping& mapping);
Ref<Command> makeMigration(Queue& queue, std::vector<Ref<Memory>> objects, cl_mem_migration_flags flags);

}  // namespace moorea::runtime
