#pragma once

#include <atomic>
#include <vector>

#include "runtime/context.h"
#include "runtime/event.h"

namespace moorea::runtime {

class Queue : public Counted<Queue> {
 public:
  using ApiType = cl_command_queue;
  static constexpr Tag kTag = Tag::Queue;
  static constexpr cl_command_queue_properties kSupportedProperties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Context& context, Device& device, cl_command_queue_properties properties,
        std::vector<cl_queue_properties> propertyList)
      : context_(context),
        device_(device),
        slot_(context.slotOf(device)),
        properties_(properties),
        propertyList_(std::move(propertyList)) {}

  Context& context() const { return *context_; }
  Device& device() const { return device_; }
  Slot slot() const { return slot_; }

  cl_command_queue_properties properties() const { return properties_; }
  const std::vector<cl_queue_properties>& propertyList() const { return propertyList_; }
  bool inOrder() const { return !(properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
  bool profiles() const { return properties_ & CL_QUEUE_PROFILING_ENABLE; }

  // Few applications look at their events, and would take what a faulted kernel left behind for results.
  // So the queue remembers a fault until the application has learnt of it one way or another.

  void noteFault(const Event& command, bool hasEvent) {
    faultHasEvent_.store(hasEvent);
    unseenFault_.store(&command);
  }
  void noteFaultSeen(const Event& command) {
    const Event* expected = &command;
    unseenFault_.compare_exchange_strong(expected, nullptr);
  }
  bool unseenFaultHasEvent() const { return faultHasEvent_.load(); }
  /// Throws once for a fault that the application has not seen.
  void raiseUnseenFault() {
    require(!unseenFault_.load() || !unseenFault_.exchange(nullptr), CL_OUT_OF_RESOURCES,
            "an earlier command in the queue failed");
  }

 private:
  friend class Scheduler;

  Ref<Context> context_;
  Device& device_;
  Slot slot_;
  cl_command_queue_properties properties_;
  std::vector<cl_queue_properties> propertyList_;
  std::atomic<const Event*> unseenFault_{nullptr};  ///< Only compared: the event may be gone.
  std::atomic<bool> faultHasEvent_{false};

  // Guarded by the scheduler's lock.
  IntrusiveList<Command, &Command::queueLinks_> unfinished_;
  Command* barrier_ = nullptr;  ///< The newest unfinished barrier of an out-of-order queue.
};

}  // namespace moorea::runtime
