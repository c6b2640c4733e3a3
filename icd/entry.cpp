#include "icd/entry.h"

#include "runtime/command_buffer.h"
#include "runtime/failure.h"
#include "runtime/kernel.h"
#include "runtime/queue.h"
#include "runtime/sampler.h"

namespace moorea::icd {
namespace {

const Context* contextOf(const void* subject) {
  const Handle* handle = lookUp(subject);
  switch (handle ? handle->tag() : Tag::Destroyed) {
    case Tag::Context: return static_cast<const Context*>(handle);
    case Tag::Queue: return &static_cast<const Queue*>(handle)->context();
    case Tag::Event: return &static_cast<const Event*>(handle)->context();
    case Tag::Memory: return &static_cast<const Memory*>(handle)->context();
    case Tag::Sampler: return &static_cast<const Sampler*>(handle)->context();
    case Tag::Program: return &static_cast<const Program*>(handle)->context();
    case Tag::Kernel: return &static_cast<const Kernel*>(handle)->context();
    case Tag::CommandBuffer: return &static_cast<const CommandBuffer*>(handle)->queue().context();
    default: return nullptr;
  }
}

std::pair<cl_int, const char*> describe(Tag kind) {
  switch (kind) {
    case Tag::Platform: return {CL_INVALID_PLATFORM, "platform"};
    case Tag::Device: return {CL_INVALID_DEVICE, "device"};
    case Tag::Context: return {CL_INVALID_CONTEXT, "context"};
    case Tag::Queue: return {CL_INVALID_COMMAND_QUEUE, "command queue"};
    case Tag::Event: return {CL_INVALID_EVENT, "event"};
    case Tag::Memory: return {CL_INVALID_MEM_OBJECT, "memory object"};
    case Tag::Sampler: return {CL_INVALID_SAMPLER, "sampler"};
    case Tag::Program: return {CL_INVALID_PROGRAM, "program"};
    case Tag::Kernel: return {CL_INVALID_KERNEL, "kernel"};
    case Tag::CommandBuffer: return {CL_INVALID_COMMAND_BUFFER_KHR, "command buffer"};
    default: return {CL_INVALID_VALUE, "object"};
  }
}

}  // namespace

void failHandle(Tag kind, cl_int code) {
  const auto [usualCode, name] = describe(kind);
  fail(code != 0 ? code : usualCode, "a handle is not a valid ", name);
}

void* findFunction(std::span<const NamedFunction> functions, std::string_view name) {
  for (const NamedFunction& function : functions)
    if (function.name == name) return function.address;
  return nullptr;
}

cl_int handleFailure(const void* subject, const char* entryPoint) noexcept {
  const Failure failure = currentFailure();
  reportFailure(contextOf(subject), entryPoint, failure);
  return failure.code;
}

}  // namespace moorea::icd
