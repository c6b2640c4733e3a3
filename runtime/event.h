#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "device/host/futex.h"
#include "runtime/command_memory.h"
#include "runtime/context.h"
#include "runtime/failure.h"
#include "runtime/intrusive_list.h"

namespace moorea::runtime {

class Command;
class Event;
class Queue;

/// An edge of the command graph. The dependent owns it, and the prerequisite lists it until it ends.
struct Dependency {
  Ref<Event> prerequisite;
  Command* dependent = nullptr;
  Links<Dependency> links;
};

/// A user event or a command. The scheduler alone changes its status, and its lock guards the private members.
class Event : public Counted<Event> {
 public:
  using ApiType = cl_event;
  static constexpr Tag kTag = Tag::Event;

  struct Callback {
    cl_int status;
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* userData;

    /// `reached` is the event's status, which has passed the awaited one.
    void call(const Event& event, cl_int reached) const {
      function(handleOf(&event), reached < 0 ? reached : status, userData);
    }
  };

  virtual ~Event() = default;

  Context& context() const { return context_; }
  cl_command_type type() const { return type_; }
  cl_int status() const { return status_.load(std::memory_order_acquire); }
  bool ended() const { return status() <= CL_COMPLETE; }
  /// Null for a user event.
  Command* asCommand();

 protected:
  Event(Context& context, cl_command_type type, cl_int status) : context_(context), type_(type), status_(status) {}

 private:
  friend class Scheduler;

  Context& context_;
  cl_command_type type_;
  device::FutexWord status_;
  bool hasSleeper_ = false;
  IntrusiveList<Dependency, &Dependency::links> dependents_;
  std::vector<Callback> callbacks_;
};

class UserEvent final : public Event {
 public:
  explicit UserEvent(Context& context) : Event(context, CL_COMMAND_USER, CL_SUBMITTED), owner_(context) {}

 private:
  Ref<Context> owner_;
};

/// Work in a queue. It is CL_QUEUED while it waits for others, CL_SUBMITTED once ready, then CL_RUNNING.
class Command : public Event {
 public:
  struct Times {
    uint64_t queued = 0;
    uint64_t submitted = 0;
    uint64_t started = 0;
    uint64_t ended = 0;
  };

  static void* operator new(size_t bytes) { return allocateCommandMemory(bytes); }
  static void operator delete(void* command) { freeCommandMemory(command); }
  ~Command() override;

  Queue& queue() const { return *queue_; }
  /// Complete once the command is.
  const Times& times() const { return times_; }

  /// For the timeline. Either may be empty.
  struct Description {
    std::string name;
    std::string size;
  };
  virtual Description describe() const { return {}; }
  /// Whether submit() may be called again and again, from several threads at once, and without conclude().
  virtual bool isRepeatable() const { return true; }
  /// Whether its work may be on a stream together with another such command's, with one wait for both.
  virtual bool sharesStream() const { return false; }

 protected:
  Command(Queue& queue, cl_command_type type);

  /// Submits the work to the channel's stream.
  virtual void submit(Channel& channel) = 0;
  /// Lets go of all that the work used. Called once, after the work has ended or instead of submit().
  virtual void conclude() = 0;

 private:
  friend class CommandBuffer;
  friend class Queue;
  friend class Scheduler;

  /// Returns whether the command has ended. If not, the device's thread will hand it back to the scheduler.
  bool execute() noexcept;
  /// Returns whether the device has already reported on the work.
  bool submitAndListen();
  void submitTo(Channel& channel) noexcept;
  void forEachPassenger(const auto& visit);
  void record(const device::Outcome& outcome) noexcept;
  void recordFailure(Failure failure) noexcept;
  void concludeSafely() noexcept;

  Ref<Queue> queue_;
  Links<Command> queueLinks_;
  Links<Command> schedulerLinks_;
  std::vector<Dependency> dependencies_;
  uint32_t dependenciesSeenEnded_ = 0;  ///< How far a waiter's search through them has come.
  uint32_t blockers_ = 0;
  uint64_t arrival_ = 0;  ///< Its number among the commands that have become ready.
  std::unique_ptr<Channel> channel_;
  Times times_;
  cl_int result_ = CL_COMPLETE;
  uint16_t passengers_ = 0;  ///< How many of the next commands in the queue it takes to the device.
  bool submitted_ = false;   ///< If so before its turn, it was a passenger, and the turn only ends it.
  bool timed_;
  bool followsAllEarlier_ = false;  ///< Waits until it is the oldest unfinished command of its queue.
  bool visible_ = false;            ///< The application has its event.
  bool abandoned_ = false;          ///< It was running when the process forked, and this is the child.
  std::atomic<bool> halfEnded_{false};
};

inline Command* Event::asCommand() { return type_ == CL_COMMAND_USER ? nullptr : static_cast<Command*>(this); }

/// A command whose work is a callable that takes a Stream. Its captures are dropped as soon as the work ends.
template <class Work>
class CallableCommand final : public Command {
 public:
  CallableCommand(Queue& queue, cl_command_type type, size_t bytes, Work work)
      : Command(queue, type), bytes_(bytes), work_(std::move(work)) {}

  Description describe() const override { return {"", concat(bytes_, " bytes")}; }

 private:
  void submit(Channel& channel) override { (*work_)(*channel.stream); }
  void conclude() override { work_.reset(); }

  size_t bytes_;
  std::optional<Work> work_;
};

/// `extent` is that of the bytes which the command is about.
template <class Work>
Ref<Command> makeCommand(Queue& queue, cl_command_type type, const device::Extent& extent, Work work) {
  return make<CallableCommand<Work>>(queue, type, extent[0] * extent[1] * extent[2], std::move(work));
}

/// A command that only takes its place in the order.
Ref<Command> makeEmptyCommand(Queue& queue, cl_command_type type);

}  // namespace moorea::runtime
