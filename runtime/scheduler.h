#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <vector>

#include "device/host/futex.h"
#include "runtime/event.h"

namespace moorea::runtime {

/// The graph of all unfinished commands, and the threads that run them.
class Scheduler {
 public:
  struct Request {
    std::vector<Dependency> waitList;
    bool blocking = false;
    bool wantsEvent = false;
  };

  static Scheduler& instance();

  /// Returns the command if the request is blocking or wants the event.
  Ref<Command> enqueue(Ref<Command> command, Request request);
  /// Returns once the event has ended, and meanwhile runs the commands that it needs.
  void wait(Event& event);
  /// Waits for all commands that the queue holds now.
  void finish(Queue& queue);
  /// Has ready commands start soon. It seldom wakes a worker, because a wait often follows.
  void flush();
  /// Wakes a worker for the ready commands, when the application has shown that it is not going to wait.
  void startNow();

  /// Throws CL_INVALID_OPERATION if the user event has already ended.
  void endUserEvent(Event& event, cl_int status);
  /// Calls the callback at once if its status has been reached.
  void addCallback(Event& event, Event::Callback callback);
  /// Takes back a command that ended after its execute() returned.
  void retireFromDevice(Command& command) noexcept;

 private:
  /// Spins briefly before it sleeps: the lock is held for far less time than a sleep takes.
  class Mutex {
   public:
    void lock() {
      if (!mutex_.try_lock()) lockSlowly();
    }
    void unlock() { mutex_.unlock(); }

   private:
    void lockSlowly();

    std::mutex mutex_;
  };
  using Lock = std::unique_lock<Mutex>;
  using CommandList = IntrusiveList<Command, &Command::schedulerLinks_>;

  Scheduler();

  // The graph.
  void insert(Command& command);
  void unblock(Command& command);
  /// Returns whether the command has ended, and is to be retired.
  bool run(Command& command, Lock& lock);
  static void takePassengers(Command& command);
  void retire(Command& command);
  void end(Event& event, cl_int status);
  static void advance(Event& event, cl_int status);
  static void postReachedCallbacks(Event& event, cl_int status);

  // Waiting threads.
  void helpUntilEnded(Event& event, Lock& lock);
  static Command* findReadyFor(Event& event, std::vector<Ref<Event>>& path);
  static Event& blockerOf(Command& command);

  // Workers.
  void ensureWatched();
  void hurry();
  void work();
  bool runReady(Lock& lock);
  bool watch(Lock& lock);
  bool stayAlert(Lock& lock);
  void standAsideIfWorkersRace(Lock& lock);
  void restartInChild();

  Mutex mutex_;
  CommandList ready_;
  CommandList running_;
  uint64_t arrivals_ = 0;

  unsigned workers_ = 0;
  unsigned idleWorkers_ = 0;
  bool watched_ = false;  ///< A worker is the watcher, or has been called to be.
  bool watcherCalled_ = false;
  bool hurried_ = false;                         ///< Since the watcher last went back to its naps.
  std::atomic<std::chrono::nanoseconds> nap_{};  ///< Of the watcher, and zero while it is awake.
  uint64_t workerRuns_ = 0;                      ///< Commands that workers have run since the time `lastLook_`.
  uint64_t lastLook_ = 0;
  device::Bell idleBell_;
  device::Bell watcherBell_;
};

}  // namespace moorea::runtime
