// What every entry point does: resolve handles, and turn exceptions into codes.
#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <bit>
#include <span>
#include <type_traits>
#include <vector>

#include "device/abi/error.h"
#include "runtime/object.h"

namespace moorea::icd {

using namespace runtime;

/// Null for what cannot be an object's address, such as most numbers that are passed by mistake.
inline Handle* lookUp(const void* handle) {
  constexpr uintptr_t kFirstPageEnd = 4096;
  const auto address = reinterpret_cast<uintptr_t>(handle);
  if (address < kFirstPageEnd || address % alignof(Handle) != 0) return nullptr;
  return static_cast<Handle*>(const_cast<void*>(handle));
}

template <class Object>
Object* tryResolve(typename Object::ApiType handle) {
  Handle* found = lookUp(handle);
  return found && found->tag() == Object::kTag ? static_cast<Object*>(found) : nullptr;
}

/// Throws `code`, or if that is 0 the usual code for a bad handle of the kind.
[[noreturn, gnu::cold]] void failHandle(Tag kind, cl_int code);

template <class Object>
Object& resolve(typename Object::ApiType handle, cl_int code = 0) {
  Object* object = tryResolve<Object>(handle);
  if (!object) failHandle(Object::kTag, code);
  return *object;
}

/// Reports the exception being handled to the context of `subject`, which may be any handle or none. Returns its code.
[[gnu::cold]] cl_int handleFailure(const void* subject, const char* entryPoint) noexcept;

/// Runs the body of an entry point that returns a code. `subject` is the handle that the call is about.
template <class Body>
cl_int guard(const void* subject, Body body, const char* entryPoint = __builtin_FUNCTION()) noexcept {
  try {
    body();
    return CL_SUCCESS;
  } catch (...) {
    return handleFailure(subject, entryPoint);
  }
}

inline void* handOver(void* pointer) { return pointer; }
template <class Object>
typename Object::ApiType handOver(Ref<Object> object) {
  return handleOf(object.detach());
}

/// The same for an entry point that returns what its body makes: a new object or a pointer.
template <class Body>
auto guardResult(const void* subject, cl_int* codeOut, Body body,
                 const char* entryPoint = __builtin_FUNCTION()) noexcept {
  decltype(handOver(body())) result = nullptr;
  const cl_int code = guard(subject, [&] { result = handOver(body()); }, entryPoint);
  if (codeOut) *codeOut = code;
  return result;
}

template <class Object>
cl_int retainHandle(typename Object::ApiType handle, const char* entryPoint = __builtin_FUNCTION()) {
  return guard(handle, [&] { resolve<Object>(handle).retain(); }, entryPoint);
}

template <class Object>
cl_int releaseHandle(typename Object::ApiType handle, const char* entryPoint = __builtin_FUNCTION()) {
  return guard(handle, [&] { resolve<Object>(handle).release(); }, entryPoint);
}

/// An array argument, which is null exactly when its count is 0.
template <class Item>
std::span<Item> listOf(Item* items, size_t count, const char* what, cl_int code = CL_INVALID_VALUE) {
  require((items == nullptr) == (count == 0), code, what, " and its count disagree on whether it is empty");
  return {items, count};
}

template <class Item>
std::span<Item> nonEmptyListOf(Item* items, size_t count, const char* what) {
  require(items && count != 0, CL_INVALID_VALUE, what, " is empty");
  return {items, count};
}

inline void checkCallback(bool hasFunction, const void* userData) {
  require(hasFunction || !userData, CL_INVALID_VALUE, "there is user data but no callback");
}

/// Calls `use(name, value)` for each pair of a zero-terminated list. Returns a copy of the list, empty if it is null.
template <class Property, class Use>
std::vector<Property> readProperties(const Property* list, cl_int repeatCode, Use use) {
  if (!list) return {};
  const Property* pair = list;
  for (; *pair != 0; pair += 2) {
    for (const Property* earlier = list; earlier != pair; earlier += 2)
      require(*earlier != *pair, repeatCode, "property ", Hex{static_cast<uint64_t>(*pair)}, " is given twice");
    use(pair[0], pair[1]);
  }
  return {list, pair + 1};
}

/// A function that applications find by its name.
struct NamedFunction {
  template <class Function>
  NamedFunction(std::string_view name, Function* function) : name(name), address(reinterpret_cast<void*>(function)) {}

  std::string_view name;
  void* address;
};

/// Null if none has that name.
void* findFunction(std::span<const NamedFunction> functions, std::string_view name);

/// Arithmetic on an application's sizes. A result that overflows stays at the maximum, which no limit allows.
inline size_t saturatedSum(size_t a, size_t b) { return a > SIZE_MAX - b ? SIZE_MAX : a + b; }
inline size_t saturatedProduct(size_t a, size_t b) {
  size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

}  // namespace moorea::icd
