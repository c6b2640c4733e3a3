#include "runtime/memory.h"

#include "device/host/host_stream.h"

namespace moorea::runtime {

Memory::Memory(Context& context, cl_mem_object_type type, cl_mem_flags flags, size_t size, void* applicationMemory)
    : context_(context),
      type_(type),
      flags_(flags),
      size_(size),
      applicationMemory_(static_cast<std::byte*>(applicationMemory)) {
  storage_ = &ownStorage_.emplace(context, size, applicationMemory_);
}

Memory::Memory(Memory& parent, cl_mem_object_type type, cl_mem_flags flags, ByteRange range)
    : context_(parent.context_),
      parent_(parent),
      type_(type),
      inSharedMemory_(parent.inSharedMemory_),
      flags_(flags),
      origin_(parent.origin_ + range.offset),
      size_(range.size),
      applicationMemory_(parent.applicationMemory_ ? parent.applicationMemory_ + range.offset : nullptr),
      storage_(parent.storage_) {}

std::byte* Memory::share() {
  storage_->shareWithAllDevices();
  applicationMemory_ = host();
  require(storage_->unified(), CL_OUT_OF_RESOURCES, "the context's devices cannot all use one piece of memory");
  inSharedMemory_ = true;
  return applicationMemory_;
}

void Memory::initialize(const Layout& layout, device::Strided<const std::byte*> from, const Extent& extent) {
  device::copyBlock(locate(host(), layout), from, extent);
  acquireOnHost({0, size_}, Access::Overwrite);
}

void* Memory::addMapping(const Mapping& mapping) {
  void* pointer = host() + mapping.layout.start;
  const std::lock_guard lock(mutex_);
  mappings_.emplace(pointer, mapping);
  return pointer;
}

std::optional<Mapping> Memory::removeMapping(const void* pointer) {
  const std::lock_guard lock(mutex_);
  const auto found = mappings_.lower_bound(pointer);
  if (found == mappings_.end() || found->first != pointer) return std::nullopt;
  return mappings_.extract(found).mapped();
}

size_t Memory::mapCount() const {
  const std::lock_guard lock(mutex_);
  return mappings_.size();
}

void Memory::dispose() noexcept {
  // The storage goes first, because a callback may free the application's memory that it has imported.
  ownStorage_.reset();
  destructorCallbacks_.run();
  parent_ = {};
  context_ = {};
}

void Memory::destroy() noexcept {
  invalidate();
  dispose();
  unpin();
}

void Memory::unpin() noexcept {
  if (pins_.load(std::memory_order_acquire) == 1 || pins_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
}

}  // namespace moorea::runtime
