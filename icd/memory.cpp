#include "icd/info_writer.h"
#include "icd/memory_flags.h"
#include "icd/submission.h"
#include "runtime/transfers.h"

namespace moorea::icd {
namespace {

Ref<Memory> createBuffer(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags, size_t size,
                         void* hostPointer) {
  Context& context = resolve<Context>(handle);
  flags = checkNewMemory(properties, flags, hostPointer);
  require(size != 0 && size <= context.maxAllocationBytes(), CL_INVALID_BUFFER_SIZE, "a buffer has 1 to ",
          context.maxAllocationBytes(), " bytes, not ", size);
  void* const inPlace = flags & CL_MEM_USE_HOST_PTR ? hostPointer : nullptr;
  const Ref<Memory> shared = inPlace ? context.sharedMemory().find(inPlace, 1) : Ref<Memory>();
  require(!shared || fitsWithin(shared->offsetOf(inPlace), size, shared->size()), CL_INVALID_BUFFER_SIZE,
          "the buffer reaches past the end of its shared virtual memory");
  auto buffer = shared ? make<Memory>(*shared, CL_MEM_OBJECT_BUFFER, flags, ByteRange{shared->offsetOf(inPlace), size})
                       : make<Memory>(context, CL_MEM_OBJECT_BUFFER, flags, size, inPlace);
  buffer->setHasPropertyList(properties != nullptr);
  if (flags & CL_MEM_COPY_HOST_PTR) buffer->initialize({}, {static_cast<const std::byte*>(hostPointer)}, {size, 1, 1});
  return buffer;
}

void query(const Memory& memory, cl_mem_info name, InfoWriter out) {
  switch (name) {
    case CL_MEM_TYPE: return out.write<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS: return out.write<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE: return out.write<size_t>(memory.size());
    case CL_MEM_HOST_PTR: return out.write<void*>(memory.applicationMemory());
    case CL_MEM_MAP_COUNT: return out.write<cl_uint>(memory.mapCount());
    case CL_MEM_REFERENCE_COUNT: return out.write<cl_uint>(memory.referenceCount());
    case CL_MEM_CONTEXT: return out.writeHandle(&memory.context());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return out.writeHandle(memory.parent());
    case CL_MEM_OFFSET: return out.write<size_t>(memory.parent() ? memory.origin() - memory.parent()->origin() : 0);
    case CL_MEM_USES_SVM_POINTER: return out.write<cl_bool>(memory.inSharedMemory());
    case CL_MEM_PROPERTIES: return memory.hasPropertyList() ? out.write<cl_mem_properties>(0) : out.writeNothing();
    default: failQuery(name);
  }
}

}  // namespace

extern "C" {

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer, cl_int* codeOut) {
  return guardResult(context, codeOut, [&] { return createBuffer(context, nullptr, flags, size, hostPointer); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* hostPointer, cl_int* codeOut) {
  return guardResult(context, codeOut, [&] { return createBuffer(context, properties, flags, size, hostPointer); });
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* codeOut) {
  return guardResult(buffer, codeOut, [&] {
    Memory& parent = resolve<Memory>(buffer);
    require(parent.isBuffer() && !parent.parent(), CL_INVALID_MEM_OBJECT, "the parent is an image or a sub-buffer");
    flags = inheritFlags(parent, flags);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && info, CL_INVALID_VALUE, "a sub-buffer needs a region");
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
    require(size != 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    require(fitsWithin(origin, size, parent.size()), CL_INVALID_VALUE, "the region is outside the buffer");
    require(origin % device::kAllocationAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin must be a multiple of ", device::kAllocationAlignment, " bytes");
    return make<Memory>(parent, CL_MEM_OBJECT_BUFFER, flags, ByteRange{origin, size});
  });
}

cl_int clRetainMemObject(cl_mem memory) { return retainHandle<Memory>(memory); }

cl_int clReleaseMemObject(cl_mem memory) { return releaseHandle<Memory>(memory); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t capacity, void* value, size_t* sizeOut) {
  return guard(memory, [&] { query(resolve<Memory>(memory), name, {capacity, value, sizeOut}); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK* notify)(cl_mem, void*), void* userData) {
  return guard(memory, [&] {
    Memory& resolved = resolve<Memory>(memory);
    require(notify, CL_INVALID_VALUE, "the callback is null");
    resolved.destructorCallbacks().add([=] { notify(memory, userData); });
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount,
                               const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    Memory& memory = submission.useMemory(handle);
    const std::optional<Mapping> mapping = memory.removeMapping(pointer);
    require(mapping.has_value(), CL_INVALID_VALUE, "the pointer is not from a map of this memory object");
    submission.submit(makeUnmap(submission.queue(), memory, *mapping), eventOut);
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* handles,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    checkMigrationFlags(flags);
    std::vector<Ref<Memory>> objects;
    for (cl_mem handle : nonEmptyListOf(handles, count, "the list of memory objects"))
      objects.emplace_back(submission.useMemory(handle));
    submission.submit(makeMigration(submission.queue(), std::move(objects), flags), eventOut);
  });
}

}  // extern "C"
}  // namespace moorea::icd
