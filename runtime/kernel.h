#pragma once

#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/memory.h"
#include "runtime/program.h"

namespace moorea::runtime {

/// A kernel and the arguments set so far. They are the same for all devices; where they go is each device's KernelInfo.
class Kernel : public Counted<Kernel> {
 public:
  using ApiType = cl_kernel;
  static constexpr Tag kTag = Tag::Kernel;

  struct Argument {
    ArgumentInfo::Kind kind;
    bool isSet = false;
    uint32_t valueSize = 0;    ///< Of a Value or Sampler.
    uint32_t valueOffset = 0;  ///< In values().
    size_t localBytes = 0;
    WeakMemory memory;
    size_t memoryOffset = 0;  ///< Of a pointer into shared virtual memory.
  };

  Kernel(Program& program, std::string_view name);
  Kernel(const Kernel& original);

  Program& program() const { return attachment_.program(); }
  Context& context() const { return program().context(); }

  /// For what all devices agree on: the name, the attributes and the arguments' descriptions.
  const KernelInfo& signature() const { return *signature_; }
  /// Throws `code` if the program was not built for the device.
  const std::shared_ptr<LoadedKernel>& on(Slot slot, cl_int code = CL_INVALID_PROGRAM_EXECUTABLE) const {
    require(loaded_[slot] != nullptr, code, "the program is not built for the device");
    return loaded_[slot];
  }

  std::span<const Argument> arguments() const { return arguments_; }
  const std::byte* values() const { return values_.data(); }

  /// `value` has the argument's valueSize.
  void setValue(size_t index, const void* value) {
    Argument& argument = arguments_[index];
    argument.isSet = true;
    copyValue(values_.data() + argument.valueOffset, value, argument.valueSize);
  }
  void setLocalBytes(size_t index, size_t bytes) {
    arguments_[index].isSet = true;
    arguments_[index].localBytes = bytes;
  }
  void setMemory(size_t index, Memory* memory, size_t offset = 0) {
    Argument& argument = arguments_[index];
    argument.isSet = true;
    argument.memoryOffset = offset;
    if (argument.memory.get() != memory) argument.memory = WeakMemory(memory);
  }

  /// Most arguments are one scalar, which is not worth a call.
  static void copyValue(void* to, const void* from, size_t size) {
    if (size == sizeof(uint32_t))
      std::memcpy(to, from, sizeof(uint32_t));
    else
      std::memcpy(to, from, size);
  }

 private:
  Program::Attachment attachment_;
  std::vector<std::shared_ptr<LoadedKernel>> loaded_;  ///< By slot. Each keeps its executable alive.
  const KernelInfo* signature_ = nullptr;
  std::vector<Argument> arguments_;
  Bytes values_;
};

}  // namespace moorea::runtime
