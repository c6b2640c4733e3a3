// What every OpenCL object is made of: the handle that applications hold, and a reference count.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <cstdint>
#include <utility>

namespace moorea::runtime {

/// Unlikely values, so that other memory is seldom taken for an object.
enum class Tag : uint32_t {
  Destroyed = 0,
  Platform = 0x6d6f6f01,
  Device,
  Context,
  Queue,
  Event,
  Memory,
  Sampler,
  Program,
  Kernel,
  CommandBuffer,
};

/// What a cl_context, cl_mem and so on point to. The ICD loader reads the first word.
class Handle {
 public:
  /// Set by the API layer before it makes any object.
  static inline const void* dispatchTable = nullptr;

  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  Tag tag() const { return tag_.load(std::memory_order_relaxed); }

 protected:
  explicit Handle(Tag tag) : tag_(tag) {}
  ~Handle() { invalidate(); }
  void invalidate() { tag_.store(Tag::Destroyed, std::memory_order_relaxed); }

 private:
  [[maybe_unused]] const void* dispatch_ = dispatchTable;
  std::atomic<Tag> tag_;
};

template <class Object>
typename Object::ApiType handleOf(const Object* object) {
  return reinterpret_cast<typename Object::ApiType>(const_cast<Handle*>(static_cast<const Handle*>(object)));
}

/// Only clRetain*, clRelease* and Ref touch the count. Commands hold a Ref to all they use.
template <class Derived>
class Counted : public Handle {
 public:
  void retain() noexcept { count_.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept {
    if (count_.fetch_sub(1, std::memory_order_acq_rel) == 1) static_cast<Derived*>(this)->destroy();
  }
  cl_uint referenceCount() const { return count_.load(std::memory_order_relaxed); }

 private:
  friend Derived;
  Counted() : Handle(Derived::kTag) {}
  void destroy() noexcept { delete static_cast<Derived*>(this); }

  std::atomic<cl_uint> count_{1};
};

template <class Object>
class Ref {
 public:
  Ref() = default;
  explicit Ref(Object& object) : object_(&object) { object.retain(); }
  Ref(const Ref& other) : object_(other.object_) {
    if (object_) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(other.detach()) {}
  template <class Subclass>
  Ref(Ref<Subclass>&& other) noexcept : object_(other.detach()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->release();
  }

  /// Takes over a reference that the caller holds.
  static Ref adopt(Object* object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  /// Hands the reference to the caller.
  Object* detach() { return std::exchange(object_, nullptr); }

  Object* get() const { return object_; }
  Object& operator*() const { return *object_; }
  Object* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  Object* object_ = nullptr;
};

template <class Object, class... Arguments>
Ref<Object> make(Arguments&&... arguments) {
  return Ref<Object>::adopt(new Object(std::forward<Arguments>(arguments)...));
}

}  // namespace moorea::runtime
