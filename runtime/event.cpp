#include "runtime/event.h"

#include <algorithm>

#include "device/host/machine.h"
#include "device/host/thread_pool.h"
#include "runtime/queue.h"
#include "runtime/scheduler.h"
#include "runtime/timeline.h"

namespace moorea::runtime {

Command::Command(Queue& queue, cl_command_type type)
    : Event(queue.context(), type, CL_QUEUED), queue_(queue), timed_(queue.profiles() || timelineIsOn()) {
  if (timed_) times_.queued = device::steadyNanoseconds();
}

Command::~Command() = default;

bool Command::execute() noexcept {
  if (abandoned_) return true;
  if (result_ == CL_COMPLETE) {
    try {
      if (!submitAndListen()) return false;
    } catch (...) {
      recordFailure(currentFailure());
    }
  }
  concludeSafely();
  return true;
}

bool Command::submitAndListen() {
  if (!channel_) channel_ = std::make_unique<Channel>(Channel{queue_->device().backend().openStream()});
  device::Stream& stream = *channel_->stream;
  if (timed_) {
    times_.submitted = device::steadyNanoseconds();
    stream.startTiming();
  }
  try {
    std::optional<device::CoreLimit> limit;
    if (const Device& device = queue_->device(); device.parent()) limit.emplace(device.capabilities().computeUnits);
    submit(*channel_);
  } catch (...) {
    // Part of the work may be under way, so its end must still be awaited.
    recordFailure(currentFailure());
  }
  // The report and the return from notify() can come in either order. The later one ends the command.
  stream.notify([this](const device::Outcome& outcome) {
    record(outcome);
    if (!halfEnded_.exchange(true, std::memory_order_acq_rel)) return;
    const DeferCallbacks defer;
    concludeSafely();
    Scheduler::instance().retireFromDevice(*this);
  });
  return halfEnded_.exchange(true, std::memory_order_acq_rel);
}

void Command::record(const device::Outcome& outcome) noexcept {
  times_.started = std::max(outcome.start, times_.submitted);
  times_.ended = std::max(outcome.end, times_.started);
  if (timed_ && timelineIsOn()) addToTimeline(*this, *channel_);
  if (outcome.status != CL_SUCCESS) recordFailure({outcome.status, outcome.reason.c_str()});
}

void Command::recordFailure(Failure failure) noexcept {
  result_ = failure.code;
  queue_->noteFault(*this, visible_);
  reportFailure(&context(), "a command failed", failure);
}

void Command::concludeSafely() noexcept {
  try {
    conclude();
  } catch (...) {
    recordFailure(currentFailure());
  }
}

Ref<Command> makeEmptyCommand(Queue& queue, cl_command_type type) {
  return makeCommand(queue, type, {}, [](device::Stream&) {});
}

}  // namespace moorea::runtime
