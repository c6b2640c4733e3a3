// Waking a thread takes longer than a small command runs, so the scheduler avoids hand-offs:
//
// - A thread that waits for an event runs the ready commands that the event needs. It sleeps only when another thread
//   is already running the next of them, and then until the event ends.
// - Enqueueing wakes nobody while the driver is in use. One worker, the watcher, looks at the ready list between short
//   naps, and takes what no waiter has claimed. It sleeps for good once nothing arrives, and is then woken on demand.
// - A worker that takes a command while more are ready calls the next watcher, so independent commands overlap.
//
// One lock guards the whole graph. Each step under it takes constant time per command and dependency.
#include "runtime/scheduler.h"

#include <pthread.h>

#include <algorithm>
#include <optional>

#include "device/host/machine.h"
#include "device/host/threads.h"
#include "runtime/queue.h"

namespace moorea::runtime {
namespace {

using namespace std::chrono_literals;

// Naps lengthen while waiters do all the work, since each look may take a core from a running kernel.
constexpr std::chrono::nanoseconds kShortestNap = 50us;
constexpr std::chrono::nanoseconds kLongestNap = 400us;
constexpr unsigned kQuietNapsBeforeSleep = 3;
// How long a ready command is left to the thread that enqueued it, whose next call may well be a wait.
constexpr std::chrono::nanoseconds kGrace = 2us;
constexpr std::chrono::nanoseconds kTinyCommand = 2us;
constexpr std::chrono::nanoseconds kTurn = 15us;
constexpr uint64_t kRunsPerLook = 8;
// A sleeping waiter looks again this often, in case the system had no thread to give for a worker.
constexpr std::chrono::nanoseconds kWaiterPatience = 500ms;
constexpr unsigned kMostPassengers = 255;
// An application that has hurried one command is likely to hurry the next, so the watcher stays awake this long.
constexpr std::chrono::nanoseconds kAlertness = 20us;
constexpr std::chrono::nanoseconds kNotAsleep = 1ns;

// Enough to let queues overlap even on one core.
unsigned mostWorkers() { return std::max(4U, device::usableCores()); }

bool isBarrier(const Command& command) { return command.type() == CL_COMMAND_BARRIER; }

// The context's callback hears of a fault before the command ends, so it might be waiting for itself.
void checkMayWait() {
  require(!DeferCallbacks::active(), CL_INVALID_OPERATION, "a callback cannot wait while it is told of a fault");
}

void spinFor(std::chrono::nanoseconds duration, const auto& isOver) {
  const auto end = std::chrono::steady_clock::now() + duration;
  while (!isOver() && std::chrono::steady_clock::now() < end) device::relaxCore();
}

void spinFor(std::chrono::nanoseconds duration) {
  spinFor(duration, [] { return false; });
}

}  // namespace

void Scheduler::Mutex::lockSlowly() {
  constexpr int kTries = 64;
  constexpr int kPausesBetweenTries = 8;
  for (int tries = 0; tries < kTries; ++tries) {
    for (int pause = 0; pause < kPausesBetweenTries; ++pause) device::relaxCore();
    if (mutex_.try_lock()) return;
  }
  mutex_.lock();
}

Scheduler& Scheduler::instance() {
  // Never destroyed: workers and exit handlers outlive static objects.
  static auto* const scheduler = new Scheduler;
  return *scheduler;
}

Scheduler::Scheduler() {
  pthread_atfork(
      [] {
        instance().mutex_.lock();
        lockCallbacksForFork();
      },
      [] {
        unlockCallbacksAfterFork(false);
        instance().mutex_.unlock();
      },
      [] {
        unlockCallbacksAfterFork(true);
        instance().restartInChild();
        instance().mutex_.unlock();
      });
}

Ref<Command> Scheduler::enqueue(Ref<Command> command, Request request) {
  if (request.blocking) checkMayWait();
  Command& entered = *command;
  entered.dependencies_ = std::move(request.waitList);
  entered.visible_ = request.wantsEvent || request.blocking;
  Ref<Command> result = entered.visible_ ? command : Ref<Command>();

  Lock lock(mutex_);
  insert(entered);
  command.detach();  // Released by retire().
  if (request.blocking) helpUntilEnded(entered, lock);
  ensureWatched();
  if (!request.blocking) standAsideIfWorkersRace(lock);
  return result;
}

void Scheduler::wait(Event& event) {
  if (event.ended()) return;
  checkMayWait();
  const Ref<Event> held(event);
  Lock lock(mutex_);
  helpUntilEnded(event, lock);
  ensureWatched();
}

void Scheduler::finish(Queue& queue) {
  if (!queue.inOrder()) {
    enqueue(makeEmptyCommand(queue, CL_COMMAND_MARKER), {.blocking = true});
    return;
  }
  checkMayWait();
  Ref<Command> last;
  Lock lock(mutex_);
  if (queue.unfinished_.empty()) return;
  last = Ref(*queue.unfinished_.back());
  helpUntilEnded(*last, lock);
  ensureWatched();
}

void Scheduler::flush() {
  if (nap_.load(std::memory_order_relaxed) > kShortestNap) startNow();
}

void Scheduler::startNow() {
  const Lock lock(mutex_);
  hurry();
}

void Scheduler::endUserEvent(Event& event, cl_int status) {
  const Ref<Event> held(event);
  const Lock lock(mutex_);
  require(!event.ended(), CL_INVALID_OPERATION, "the user event's status has already been set");
  end(event, status);
  hurry();
}

void Scheduler::addCallback(Event& event, Event::Callback callback) {
  Lock lock(mutex_);
  const cl_int status = event.status();
  if (status > callback.status) {
    event.callbacks_.push_back(callback);
    return hurry();
  }
  lock.unlock();
  callback.call(event, status);
}

void Scheduler::retireFromDevice(Command& command) noexcept {
  const Lock lock(mutex_);
  retire(command);
  hurry();
}

// Enqueueing beside a worker that runs tiny commands passes the same cache lines back and forth, which is several times
// slower than taking turns. So the enqueuer stands aside while the worker catches up.
void Scheduler::standAsideIfWorkersRace(Lock& lock) {
  if (workerRuns_ < kRunsPerLook) return;
  const uint64_t now = device::steadyNanoseconds();
  const bool racing = now - std::exchange(lastLook_, now) < std::exchange(workerRuns_, 0) * kTinyCommand.count();
  lock.unlock();
  if (racing) spinFor(kTurn);
}

void Scheduler::insert(Command& command) {
  Queue& queue = command.queue();
  const bool fence = isBarrier(command) || command.type() == CL_COMMAND_MARKER;
  command.followsAllEarlier_ = queue.inOrder() || (fence && command.dependencies_.empty());
  if (queue.barrier_ && !command.followsAllEarlier_) command.dependencies_.push_back({Ref<Event>(*queue.barrier_)});

  // Nothing below throws.
  command.blockers_ = 1 + (command.followsAllEarlier_ && !queue.unfinished_.empty());
  for (Dependency& dependency : command.dependencies_) {
    Event& prerequisite = *dependency.prerequisite;
    if (prerequisite.status() < 0) command.result_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (prerequisite.ended()) continue;
    dependency.dependent = &command;
    prerequisite.dependents_.pushBack(dependency);
    ++command.blockers_;
  }
  queue.unfinished_.pushBack(command);
  if (isBarrier(command) && !queue.inOrder()) queue.barrier_ = &command;
  unblock(command);
}

void Scheduler::unblock(Command& command) {
  if (--command.blockers_ != 0) return;
  command.arrival_ = ++arrivals_;
  ready_.pushBack(command);
  if (command.result_ == CL_COMPLETE) advance(command, CL_SUBMITTED);
}

bool Scheduler::run(Command& command, Lock& lock) {
  ready_.remove(command);
  running_.pushBack(command);
  command.arrival_ = 0;
  prefetchCommand(command.queueLinks_.next);
  if (command.result_ == CL_COMPLETE) advance(command, CL_RUNNING);
  if (std::unique_ptr<Channel>& idle = command.queue().device().idleChannels_) {
    command.channel_ = std::move(idle);
    idle = std::move(command.channel_->nextIdle);
  }
  if (!command.queue().device().capabilities().hostMemory) takePassengers(command);
  ensureWatched();

  lock.unlock();
  const bool ended = command.execute();
  lock.lock();
  return ended;
}

// Waiting for a card takes longer than a small kernel runs, so launches that follow one another go to it together.
// They also end together, which only an event could show.
void Scheduler::takePassengers(Command& command) {
  if (command.submitted_ || command.timed_ || !command.queue().inOrder() || !command.sharesStream()) return;
  for (const Command* last = &command; !last->visible_ && command.passengers_ < kMostPassengers;
       ++command.passengers_) {
    last = last->queueLinks_.next;
    if (!last || last->blockers_ != 1 || last->result_ != CL_COMPLETE || !last->sharesStream()) return;
  }
}

void Scheduler::retire(Command& command) {
  Queue& queue = command.queue();
  running_.remove(command);
  if (command.channel_) {
    std::unique_ptr<Channel>& idle = queue.device().idleChannels_;
    command.channel_->nextIdle = std::move(idle);
    idle = std::move(command.channel_);
  }

  const bool wasOldest = queue.unfinished_.front() == &command;
  queue.unfinished_.remove(command);
  if (queue.barrier_ == &command) queue.barrier_ = nullptr;
  end(command, command.result_);
  if (Command* next = queue.unfinished_.front(); wasOldest && next && next->followsAllEarlier_) unblock(*next);

  // Ended events hold no others, so releasing the last of a long chain does not recurse.
  command.dependencies_.clear();
  command.release();
}

void Scheduler::end(Event& event, cl_int status) {
  advance(event, status);
  while (Dependency* dependency = event.dependents_.front()) {
    event.dependents_.remove(*dependency);
    if (status < 0) dependency->dependent->result_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    unblock(*dependency->dependent);
  }
  if (event.hasSleeper_) device::wakeSleepers(event.status_, device::kAllSleepers);
}

void Scheduler::advance(Event& event, cl_int status) {
  event.status_.store(status, std::memory_order_release);
  if (!event.callbacks_.empty()) postReachedCallbacks(event, status);
}

void Scheduler::postReachedCallbacks(Event& event, cl_int status) {
  std::erase_if(event.callbacks_, [&](const Event::Callback& callback) {
    if (status > callback.status) return false;
    try {
      postCallback([callback, status, held = Ref(event)] { callback.call(*held, status); });
    } catch (...) {
      reportFailure(nullptr, "starting a callback", currentFailure());
    }
    return true;
  });
}

void Scheduler::helpUntilEnded(Event& event, Lock& lock) {
  const DeferCallbacks defer;
  std::vector<Ref<Event>> path;
  while (!event.ended()) {
    if (Command* command = findReadyFor(event, path)) {
      if (run(*command, lock)) retire(*command);
      continue;
    }
    hurry();
    event.hasSleeper_ = true;
    const cl_int seen = event.status();
    lock.unlock();
    releaseLaterCallbacks();
    device::sleepOn(event.status_, seen, kWaiterPatience);
    lock.lock();
  }
}

// `path` leads from `event` to the prerequisite last looked at. Resuming there keeps a deep chain linear.
Command* Scheduler::findReadyFor(Event& event, std::vector<Ref<Event>>& path) {
  while (!path.empty() && path.back()->ended()) path.pop_back();
  Command* command = (path.empty() ? event : *path.back()).asCommand();
  while (command && command->blockers_ != 0) {
    command = blockerOf(*command).asCommand();
    if (!command || command->blockers_ == 0) break;
    try {
      path.emplace_back(*command);
    } catch (const std::bad_alloc&) {
      return nullptr;  // The workers need no path.
    }
  }
  return command && command->arrival_ != 0 ? command : nullptr;
}

Event& Scheduler::blockerOf(Command& command) {
  Command* oldest = command.queue().unfinished_.front();
  if (command.followsAllEarlier_ && oldest != &command) return *oldest;
  while (command.dependencies_[command.dependenciesSeenEnded_].prerequisite->ended()) ++command.dependenciesSeenEnded_;
  return *command.dependencies_[command.dependenciesSeenEnded_].prerequisite;
}

void Scheduler::ensureWatched() {
  if (watched_ || ready_.empty()) return;
  watched_ = watcherCalled_ = true;
  if (idleWorkers_ != 0) return idleBell_.ring();
  if (workers_ >= mostWorkers()) return;
  try {
    device::startDriverThread("moorea-queue", [this] { work(); });
    ++workers_;
  } catch (...) {
    watched_ = watcherCalled_ = false;
    reportFailure(nullptr, "starting a thread", currentFailure());
  }
}

void Scheduler::hurry() {
  if (ready_.empty()) return;
  ensureWatched();
  hurried_ = true;
  if (nap_.exchange(0ns) > kNotAsleep) watcherBell_.ring();
}

void Scheduler::work() {
  Lock lock(mutex_);
  for (;;) {
    ++idleWorkers_;
    while (!watcherCalled_) idleBell_.wait(lock);
    --idleWorkers_;
    watcherCalled_ = false;

    const bool foundWork = watch(lock);
    watched_ = false;
    if (!foundWork) continue;
    if (!runReady(lock)) return;
    if (!watched_) watched_ = watcherCalled_ = true;
  }
}

// The last command's callbacks run here. They may block, so meanwhile this thread is no worker; returns whether it is
// one again.
bool Scheduler::runReady(Lock& lock) {
  for (; !ready_.empty(); ++workerRuns_) {
    std::optional<KeptCallbacks> callbacks;
    {
      const DeferCallbacks defer;
      Command& command = *ready_.front();
      if (!run(command, lock)) continue;
      callbacks.emplace();
      retire(command);
    }
    if (callbacks->empty() || !ready_.empty()) continue;
    --workers_;
    lock.unlock();
    callbacks->run();
    lock.lock();
    if (workers_ >= mostWorkers()) return false;
    ++workers_;
  }
  return true;
}

bool Scheduler::stayAlert(Lock& lock) {
  nap_ = kNotAsleep;
  lock.unlock();
  spinFor(kAlertness, [&] { return nap_.load(std::memory_order_relaxed) == 0ns; });
  lock.lock();
  nap_ = 0ns;
  return hurried_ && !ready_.empty();
}

// Returns true when a command is there to take, and false when the driver has gone quiet.
bool Scheduler::watch(Lock& lock) {
  if (hurried_ && !ready_.empty()) return true;
  if (std::exchange(hurried_, false) && stayAlert(lock)) return true;
  std::chrono::nanoseconds nextNap = kShortestNap;
  for (unsigned quietNaps = 0; quietNaps < kQuietNapsBeforeSleep;) {
    const uint64_t seen = arrivals_;
    if (!ready_.empty()) {
      lock.unlock();
      spinFor(kGrace);
      lock.lock();
      if (!ready_.empty() && ready_.front()->arrival_ <= seen) return true;
    }
    nap_ = nextNap;
    watcherBell_.wait(lock, nextNap);
    nap_ = 0ns;
    if (hurried_ && !ready_.empty()) return true;
    nextNap = std::exchange(hurried_, false) ? kShortestNap : std::min(2 * nextNap, kLongestNap);
    quietNaps = arrivals_ == seen ? quietNaps + 1 : 0;
  }
  return !ready_.empty();
}

// The child has no workers, and what other threads were running stopped at an unknown point. Those commands fail.
void Scheduler::restartInChild() {
  workers_ = idleWorkers_ = 0;
  watched_ = watcherCalled_ = hurried_ = false;
  nap_ = 0ns;
  while (Command* command = running_.front()) {
    running_.remove(*command);
    command->abandoned_ = true;
    command->result_ = CL_OUT_OF_RESOURCES;
    command->queue().noteFault(*command, command->visible_);
    // Its stream and its references may be half updated, so they are never touched again.
    [[maybe_unused]] const Channel* lost = command->channel_.release();
    command->retain();
    command->blockers_ = 1;
    unblock(*command);
  }
}

}  // namespace moorea::runtime
