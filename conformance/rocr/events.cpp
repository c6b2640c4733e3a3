#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "conformance/rocr/stand_in.h"

namespace moorea::stand_in {
namespace {

struct Event : HsaEvent {
  bool raised = false;
  uint64_t mailbox = 0;
};

struct Events {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Event> all;  ///< By id, counted from 1.
};

Events& events = *new Events;

}  // namespace

void raiseEvent(HSAuint32 id) {
  if (id == 0) return;
  const std::lock_guard lock(events.mutex);
  events.all.at(id - 1).raised = true;
  events.changed.notify_all();
}

void raiseMemoryFault(Address address) {
  const std::lock_guard lock(events.mutex);
  for (Event& event : events.all) {
    if (event.EventData.EventType != HSA_EVENTTYPE_MEMORY) continue;
    // A card knows only the page.
    event.EventData.EventData.MemoryAccessFault = {.NodeId = kCardNode,
                                                   .VirtualAddress = address / 4096 * 4096,
                                                   .Failure = {.NotPresent = 1},
                                                   .Flags = HSA_EVENTID_MEMORY_FATAL_PROCESS};
    event.raised = true;
  }
  events.changed.notify_all();
}

extern "C" {

HSAKMT_STATUS hsaKmtCreateEvent(HsaEventDescriptor* description, bool, bool raised, HsaEvent** out) {
  const std::lock_guard lock(events.mutex);
  Event& event = events.all.emplace_back();
  event.EventId = events.all.size();
  event.EventData.EventType = description->EventType;
  event.EventData.HWData2 = reinterpret_cast<Address>(&event.mailbox);
  event.raised = raised;
  *out = &event;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtDestroyEvent(HsaEvent*) { return HSAKMT_STATUS_SUCCESS; }

HSAKMT_STATUS hsaKmtSetEvent(HsaEvent* event) {
  raiseEvent(event->EventId);
  return HSAKMT_STATUS_SUCCESS;
}

// ROCr waits only for any one of its events, which all reset themselves.
HSAKMT_STATUS hsaKmtWaitOnMultipleEvents(HsaEvent* list[], HSAuint32 count, bool, HSAuint32 milliseconds) {
  std::unique_lock lock(events.mutex);
  const bool raised = events.changed.wait_for(lock, std::chrono::milliseconds(milliseconds), [&] {
    return std::count_if(list, list + count,
                         [](HsaEvent* event) { return std::exchange(static_cast<Event*>(event)->raised, false); }) != 0;
  });
  return raised ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_WAIT_TIMEOUT;
}

HSAKMT_STATUS hsaKmtWaitOnEvent(HsaEvent* event, HSAuint32 milliseconds) {
  return stand_in::hsaKmtWaitOnMultipleEvents(&event, 1, false, milliseconds);
}

}  // extern "C"
}  // namespace moorea::stand_in
