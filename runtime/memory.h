#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/block.h"
#include "runtime/context.h"
#include "runtime/storage.h"

namespace moorea::runtime {

constexpr cl_mem_flags kKernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags kHostAccessFlags = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// A part of a memory object that the application has a pointer to.
struct Mapping {
  Layout layout;
  Extent extent;
  cl_map_flags flags = 0;
};

/// A buffer, and the base of an image: a range of a Storage, which is its own or its parent's.
class Memory : public Counted<Memory> {
 public:
  using ApiType = cl_mem;
  static constexpr Tag kTag = Tag::Memory;

  /// `applicationMemory` is null unless `flags` has CL_MEM_USE_HOST_PTR.
  Memory(Context& context, cl_mem_object_type type, cl_mem_flags flags, size_t size, void* applicationMemory);
  Memory(Memory& parent, cl_mem_object_type type, cl_mem_flags flags, ByteRange range);

  Context& context() const { return *context_; }
  cl_mem_object_type type() const { return type_; }
  bool isBuffer() const { return type_ == CL_MEM_OBJECT_BUFFER; }
  cl_mem_flags flags() const { return flags_; }
  bool hostMayRead() const { return !(flags_ & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)); }
  bool hostMayWrite() const { return !(flags_ & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)); }
  size_t size() const { return size_; }
  /// The buffer that the application made it of, if any.
  Memory* parent() const { return parent_ && !parent_->isSharedAllocation() ? parent_.get() : nullptr; }
  std::byte* applicationMemory() const { return applicationMemory_; }

  /// Makes a new buffer an allocation of shared virtual memory, and returns its address.
  std::byte* share();
  bool inSharedMemory() const { return inSharedMemory_; }
  /// Of a pointer into applicationMemory().
  size_t offsetOf(const void* pointer) const { return static_cast<const std::byte*>(pointer) - applicationMemory_; }

  /// Whether it was created with a property list, which can only have been an empty one.
  bool hasPropertyList() const { return hasPropertyList_; }
  void setHasPropertyList(bool has) { hasPropertyList_ = has; }

  Storage& storage() const { return *storage_; }
  /// Where it starts in its storage.
  size_t origin() const { return origin_; }
  Address address(Slot slot) const { return storage_->address(slot) + origin_; }
  std::byte* host() const { return storage_->host() + origin_; }
  void acquire(Slot slot, ByteRange range, Access access) const {
    storage_->acquire(slot, {origin_ + range.offset, range.size}, access);
  }
  void acquireOnHost(ByteRange range, Access access) const {
    storage_->acquireOnHost({origin_ + range.offset, range.size}, access);
  }

  /// Gives a new object its first contents.
  void initialize(const Layout& layout, device::Strided<const std::byte*> from, const Extent& extent);

  /// Returns the pointer for the application.
  void* addMapping(const Mapping& mapping);
  std::optional<Mapping> removeMapping(const void* pointer);
  size_t mapCount() const;

  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }

 protected:
  virtual ~Memory() = default;
  /// Frees what the object holds, once its last reference is gone.
  virtual void dispose() noexcept;

  mutable std::mutex mutex_;

 private:
  friend class Counted<Memory>;
  friend class WeakMemory;

  bool isSharedAllocation() const { return inSharedMemory_ && !parent_; }
  void destroy() noexcept;
  void unpin() noexcept;

  Ref<Context> context_;
  Ref<Memory> parent_;
  cl_mem_object_type type_;
  bool hasPropertyList_ = false;
  bool inSharedMemory_ = false;
  cl_mem_flags flags_;
  size_t origin_ = 0;
  size_t size_;
  std::byte* applicationMemory_;
  Storage* storage_;
  std::atomic<uint32_t> pins_{1};  ///< One per WeakMemory, and one for all references together.
  std::optional<Storage> ownStorage_;
  std::multimap<const void*, Mapping> mappings_;
  DestructorCallbacks destructorCallbacks_;
};

/// Names a memory object without keeping it alive, as a kernel's argument must, yet can tell when it is gone.
class WeakMemory {
 public:
  WeakMemory() = default;
  explicit WeakMemory(Memory* memory) : memory_(memory) {
    if (memory_) memory_->pins_.fetch_add(1, std::memory_order_relaxed);
  }
  WeakMemory(const WeakMemory& other) : WeakMemory(other.memory_) {}
  WeakMemory& operator=(WeakMemory other) noexcept {
    std::swap(memory_, other.memory_);
    return *this;
  }
  ~WeakMemory() {
    if (memory_) memory_->unpin();
  }

  Memory* get() const { return memory_; }
  bool expired() const { return memory_ && memory_->tag() != Memory::kTag; }

 private:
  Memory* memory_ = nullptr;
};

}  // namespace moorea::runtime
