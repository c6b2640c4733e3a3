#include "runtime/transfers.h"

#include <algorithm>

#include "device/host/host_stream.h"
#include "runtime/queue.h"

namespace moorea::runtime {
namespace {

/// A block on a queue's device. Making one allocates, so that a lack of memory is the enqueueing call's error.
class DeviceBlock {
 public:
  DeviceBlock(const Queue& queue, const MemoryBlock& block)
      : memory_(block.memory), layout_(block.layout), slot_(queue.slot()), base_(block.memory.address(slot_)) {}

  device::Strided<Address> toRead(const Extent& extent) const { return acquire(extent, Access::Read); }
  device::Strided<Address> toWrite(const Extent& extent) const {
    return acquire(extent, isContiguous(layout_, extent) ? Access::Overwrite : Access::ReadWrite);
  }

 private:
  device::Strided<Address> acquire(const Extent& extent, Access access) const {
    memory_->acquire(slot_, coveredRange(layout_, extent), access);
    return locate(base_, layout_);
  }

  Ref<Memory> memory_;
  Layout layout_;
  Slot slot_;
  Address base_;
};

class Pattern {
 public:
  explicit Pattern(ByteView pattern) : size_(pattern.size()) { std::ranges::copy(pattern, bytes_.begin()); }
  ByteView view() const { return {bytes_.data(), size_}; }

 private:
  std::array<std::byte, kMaxPatternBytes> bytes_{};
  size_t size_;
};

// Row by row, because the bytes between the rows may belong to another mapping or command.
void acquireMapped(const Memory& memory, const Mapping& mapping, Access access) {
  const auto& [layout, extent, flags] = mapping;
  if (memory.storage().unified()) return;
  if (isContiguous(layout, extent)) return memory.acquireOnHost(coveredRange(layout, extent), access);
  for (size_t slice = 0; slice < extent[2]; ++slice)
    for (size_t row = 0; row < extent[1]; ++row)
      memory.acquireOnHost({layout.start + slice * layout.slicePitch + row * layout.rowPitch, extent[0]}, access);
}

}  // namespace

Ref<Command> makeRead(Queue& queue, cl_command_type type, device::Strided<std::byte*> to, const MemoryBlock& from,
                      const Extent& extent) {
  return makeCommand(queue, type, extent, [to, from = DeviceBlock(queue, from), extent](device::Stream& stream) {
    stream.read(to, from.toRead(extent), extent);
  });
}

Ref<Command> makeWrite(Queue& queue, cl_command_type type, const MemoryBlock& to,
                       device::Strided<const std::byte*> from, const Extent& extent) {
  return makeCommand(queue, type, extent, [to = DeviceBlock(queue, to), from, extent](device::Stream& stream) {
    stream.write(to.toWrite(extent), from, extent);
  });
}

Ref<Command> makeCopy(Queue& queue, cl_command_type type, const MemoryBlock& to, const MemoryBlock& from,
                      const Extent& extent) {
  return makeCommand(queue, type, extent,
                     [to = DeviceBlock(queue, to), from = DeviceBlock(queue, from), extent](device::Stream& stream) {
                       const device::Strided<Address> source = from.toRead(extent);
                       stream.copy(to.toWrite(extent), source, extent);
                     });
}

Ref<Command> makeFill(Queue& queue, cl_command_type type, const MemoryBlock& to, ByteView pattern,
                      const Extent& extent) {
  return makeCommand(queue, type, extent,
                     [to = DeviceBlock(queue, to), kept = Pattern(pattern), extent](device::Stream& stream) {
                       stream.fill(to.toWrite(extent), kept.view(), extent);
                     });
}

Ref<Command> makeHostCopy(Queue& queue, cl_command_type type, void* to, const void* from, size_t size) {
  const Extent extent{size, 1, 1};
  const SharedMemory& shared = queue.context().sharedMemory();
  auto work = [=, target = shared.find(to, size), source = shared.find(from, size)](device::Stream& stream) {
    const device::Strided<std::byte*> hostTarget{static_cast<std::byte*>(to)};
    const device::Strided<const std::byte*> hostSource{static_cast<const std::byte*>(from)};
    if (target)
      stream.write({reinterpret_cast<Address>(to)}, hostSource, extent);
    else if (source)
      stream.read(hostTarget, {reinterpret_cast<Address>(from)}, extent);
    else
      device::copyBlock(hostTarget, hostSource, extent);
  };
  return makeCommand(queue, type, extent, std::move(work));
}

Ref<Command> makeHostFill(Queue& queue, cl_command_type type, void* to, ByteView pattern, size_t size) {
  const Extent extent{size, 1, 1};
  return makeCommand(
      queue, type, extent,
      [=, kept = Pattern(pattern), held = queue.context().sharedMemory().find(to)](device::Stream& stream) {
        stream.fill({reinterpret_cast<Address>(to)}, kept.view(), extent);
      });
}

Ref<Command> makeMap(Queue& queue, cl_command_type type, Memory& memory, const Mapping& mapping) {
  return makeCommand(queue, type, mapping.extent, [memory = Ref(memory), mapping](device::Stream&) {
    if (!(mapping.flags & CL_MAP_WRITE_INVALIDATE_REGION)) acquireMapped(*memory, mapping, Access::Read);
  });
}

Ref<Command> makeUnmap(Queue& queue, Memory& memory, const Mapping& mapping) {
  return makeCommand(queue, CL_COMMAND_UNMAP_MEM_OBJECT, mapping.extent,
                     [memory = Ref(memory), mapping](device::Stream&) {
                       if (mapping.flags != CL_MAP_READ) acquireMapped(*memory, mapping, Access::Overwrite);
                     });
}

Ref<Command> makeMigration(Queue& queue, std::vector<Ref<Memory>> objects, cl_mem_migration_flags flags) {
  const bool toHost = flags & CL_MIGRATE_MEM_OBJECT_HOST;
  const Access access = flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? Access::Overwrite : Access::Read;
  size_t bytes = 0;
  for (const Ref<Memory>& memory : objects) {
    bytes += memory->size();
    if (toHost)
      memory->host();
    else
      memory->address(queue.slot());
  }
  return makeCommand(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {bytes, 1, 1},
                     [objects = std::move(objects), toHost, access, slot = queue.slot()](device::Stream&) {
                       for (const Ref<Memory>& memory : objects) {
                         if (toHost)
                           memory->acquireOnHost({0, memory->size()}, access);
                         else
                           memory->acquire(slot, {0, memory->size()}, access);
                       }
                     });
}

}  // namespace moorea::runtime
