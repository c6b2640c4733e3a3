#pragma once

#include "icd/entry.h"
#include "runtime/image.h"
#include "runtime/queue.h"
#include "runtime/scheduler.h"

namespace moorea::icd {

/// What the clEnqueue* calls share: a queue, a wait list and objects that must all be of one context, and an event.
class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList) : queue_(resolve<Queue>(queue)) {
    if (waitCount != 0 || waitList) addWaitList(waitCount, waitList);
  }

  /// For a command that is recorded and not submitted.
  explicit Submission(Queue& queue) : queue_(queue) {}

  Queue& queue() const { return queue_; }

  void checkContext(const Context& context, const char* what) const {
    require(&context == &queue_.context(), CL_INVALID_CONTEXT, what, " and the queue are of different contexts");
  }
  Memory& useMemory(cl_mem handle) const;
  Memory& useBuffer(cl_mem handle) const;
  Image& useImage(cl_mem handle) const;

  void submit(Ref<Command> command, cl_event* eventOut, cl_bool blocking = CL_FALSE);
  /// Records a mapping and submits its command. Returns the mapped pointer.
  void* submitMap(cl_command_type type, Memory& memory, Mapping mapping, cl_event* eventOut, cl_bool blocking);

 private:
  void addWaitList(cl_uint count, const cl_event* events);

  Queue& queue_;
  std::vector<Dependency> waitList_;
};

void checkMapFlags(cl_map_flags flags);
void checkMigrationFlags(cl_mem_migration_flags flags);
void checkHostMayRead(const Memory& memory);
void checkHostMayWrite(const Memory& memory);

}  // namespace moorea::icd
