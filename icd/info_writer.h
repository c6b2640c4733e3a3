#pragma once

#include <cstring>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>

#include "icd/entry.h"

namespace moorea::icd {

/// The answer to a clGet*Info call. It owns the protocol of asking for the size, the value or both.
class InfoWriter {
 public:
  InfoWriter(size_t capacity, void* value, size_t* sizeOut) : capacity_(capacity), value_(value), sizeOut_(sizeOut) {}

  template <class Value>
  void write(std::type_identity_t<Value> value) const {
    writeArray<Value>({&value, 1});
  }
  template <class Item>
  void writeArray(std::span<const std::type_identity_t<Item>> items) const {
    writeBytes(items.data(), items.size_bytes());
  }
  template <class Item>
  void writeList(std::initializer_list<std::type_identity_t<Item>> items) const {
    writeArray<Item>({items.begin(), items.size()});
  }
  template <class Object>
  void writeHandle(const Object* object) const {
    write<const void*>(handleOf(object));
  }
  template <class Object>
  void writeHandles(const std::vector<Object*>& objects) const {
    std::vector<const void*> handles;
    for (const Object* object : objects) handles.push_back(handleOf(object));
    writeArray<const void*>(handles);
  }
  void writeText(std::string_view text) const;
  void writeNothing() const { writeBytes(nullptr, 0); }

  /// Reports an answer of `size` bytes. Returns where to put it, or null if only the size was asked for.
  void* claim(size_t size) const;

 private:
  void writeBytes(const void* bytes, size_t size) const;

  size_t capacity_;
  void* value_;
  size_t* sizeOut_;
};

[[noreturn, gnu::cold]] void failQuery(cl_uint name);

}  // namespace moorea::icd
