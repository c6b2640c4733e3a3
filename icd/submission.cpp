#include "icd/submission.h"

#include "runtime/transfers.h"

namespace moorea::icd {

void Submission::addWaitList(cl_uint count, const cl_event* events) {
  for (cl_event handle : listOf(events, count, "the wait list", CL_INVALID_EVENT_WAIT_LIST)) {
    Event& event = resolve<Event>(handle, CL_INVALID_EVENT_WAIT_LIST);
    checkContext(event.context(), "an event in the wait list");
    if (event.status() != CL_COMPLETE) waitList_.push_back({Ref(event)});
  }
}

Memory& Submission::useMemory(cl_mem handle) const {
  Memory& memory = resolve<Memory>(handle);
  checkContext(memory.context(), "the memory object");
  return memory;
}

Memory& Submission::useBuffer(cl_mem handle) const {
  Memory& memory = useMemory(handle);
  require(memory.isBuffer(), CL_INVALID_MEM_OBJECT, "an image is given where a buffer is needed");
  return memory;
}

Image& Submission::useImage(cl_mem handle) const {
  Memory& memory = useMemory(handle);
  require(!memory.isBuffer(), CL_INVALID_MEM_OBJECT, "a buffer is given where an image is needed");
  require(queue_.device().supportsImages(), CL_INVALID_OPERATION, "the queue's device has no images");
  return static_cast<Image&>(memory);
}

void Submission::submit(Ref<Command> command, cl_event* eventOut, cl_bool blocking) {
  command = Scheduler::instance().enqueue(std::move(command),
                                          {std::move(waitList_), blocking != CL_FALSE, eventOut != nullptr});
  if (blocking) {
    const cl_int status = command->status();
    if (status != CL_COMPLETE) {
      queue_.noteFaultSeen(*command);
      fail(status, status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ? "an event in the wait list failed"
                                                                          : "the command failed");
    }
    queue_.raiseUnseenFault();
  }
  if (eventOut) *eventOut = handOver(std::move(command));
}

void* Submission::submitMap(cl_command_type type, Memory& memory, Mapping mapping, cl_event* eventOut,
                            cl_bool blocking) {
  checkMapFlags(mapping.flags);
  if (mapping.flags & CL_MAP_READ) checkHostMayRead(memory);
  if (mapping.flags & ~CL_MAP_READ) checkHostMayWrite(memory);

  void* pointer = memory.addMapping(mapping);
  try {
    submit(makeMap(queue_, type, memory, mapping), eventOut, blocking);
  } catch (...) {
    memory.removeMapping(pointer);
    throw;
  }
  return pointer;
}

void checkMapFlags(cl_map_flags flags) {
  constexpr cl_map_flags kReadWrite = CL_MAP_READ | CL_MAP_WRITE;
  require((flags & ~kReadWrite) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE, "map flags ",
          Hex{flags}, " are unknown or exclude each other");
}

void checkMigrationFlags(cl_mem_migration_flags flags) {
  require((flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) == 0, CL_INVALID_VALUE,
          "migration flags ", Hex{flags}, " are unknown");
}

void checkHostMayRead(const Memory& memory) {
  require(memory.hostMayRead(), CL_INVALID_OPERATION, "the memory object was created without host read access");
}

void checkHostMayWrite(const Memory& memory) {
  require(memory.hostMayWrite(), CL_INVALID_OPERATION, "the memory object was created without host write access");
}

}  // namespace moorea::icd
