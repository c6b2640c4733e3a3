#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/queue.h"

struct _cl_command_buffer_khr;

namespace moorea::runtime {

/// Commands that are checked and packed once, and then run any number of times as one. They run in the order recorded,
/// which satisfies any sync points. Thread-safe.
class CommandBuffer : public Counted<CommandBuffer> {
 public:
  using ApiType = _cl_command_buffer_khr*;
  static constexpr Tag kTag = Tag::CommandBuffer;

  CommandBuffer(Queue& queue, std::vector<cl_properties> properties)
      : queue_(queue), properties_(std::move(properties)), recording_(queue.device().backend().startRecording()) {}

  Queue& queue() const { return *queue_; }
  const std::vector<cl_properties>& properties() const { return properties_; }
  bool finalized() const { return finalized_.load(); }
  size_t size() const;

  /// Returns the command's number, counted from 1. These three throw CL_INVALID_OPERATION in the wrong state.
  size_t record(Ref<Command> command);
  void finalize();
  /// `queue` has the context and the device of the buffer's own.
  Ref<Command> makeReplay(Queue& queue, cl_command_type type);

 private:
  class Replay;

  Ref<Queue> queue_;
  std::vector<cl_properties> properties_;
  mutable std::mutex mutex_;
  std::vector<Ref<Command>> commands_;  ///< Never enqueued themselves.
  std::unique_ptr<device::Recording> recording_;
  std::atomic<bool> finalized_{false};
};

}  // namespace moorea::runtime
