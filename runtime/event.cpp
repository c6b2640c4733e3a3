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
  if (result_ == CL_COMPLETE && !submitted_) {
    try {
      if (!submitAndListen()) return false;
    } catch (...) {
      recordFailure(currentFailure());
    }
  }
  concludeSafely();
  return true;
}

// They cannot end before this one, and the last one's link is not read, since an enqueue may be setting it.
void Command::forEachPassenger(const auto& visit) {
  Command* command = this;
  for (unsigned count = 0; count < passengers_; ++count) visit(*(command = command->queueLinks_.next));
}

void Command::submitTo(Channel& channel) noexcept {
  submitted_ = true;
  try {
    std::optional<device::CoreLimit> limit;
    if (const Device& device = queue_->device(); device.parent()) limit.emplace(device.capabilities().computeUnits);
    submit(channel);
  } catch (...) {
    // Part of the work may be under way, so its end must still be awaited.
    recordFailure(currentFailure());
  }
}

bool Command::submitAndListen() {
  if (!channel_) channel_ = std::make_unique<Channel>(Channel{queue_->device().backend().openStream()});
  device::Stream& stream = *channel_->stream;
  if (timed_) {
    times_.submitted = device::steadyNanoseconds();
    stream.startTiming();
  }
  submitTo(*channel_);
  forEachPassenger([&](Command& passenger) { passenger.submitTo(*channel_); });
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
  if (outcome.status == CL_SUCCESS) return;
  // There is no telling which of them it was.
  const Failure failure{outcome.status, outcome.reason.c_str()};
  recordFailure(failure);
  forEachPassenger([&](Command& passenger) { passenger.recordFailure(failure); });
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
