#include "runtime/command_buffer.h"

namespace moorea::runtime {

class CommandBuffer::Replay final : public Command {
 public:
  Replay(Queue& queue, cl_command_type type, CommandBuffer& buffer) : Command(queue, type), buffer_(buffer) {}

  Description describe() const override { return {"command buffer", concat(buffer_->commands_.size(), " commands")}; }

 private:
  void submit(Channel& channel) override {
    channel.stream->repeat(buffer_->recording_.get(), [&] {
      for (const Ref<Command>& command : buffer_->commands_) command->submit(channel);
    });
  }
  void conclude() override { buffer_ = {}; }

  Ref<CommandBuffer> buffer_;
};

size_t CommandBuffer::size() const {
  const std::lock_guard lock(mutex_);
  return commands_.size();
}

size_t CommandBuffer::record(Ref<Command> command) {
  require(command->isRepeatable(), CL_INVALID_OPERATION, "a kernel that calls printf cannot be recorded");
  const std::lock_guard lock(mutex_);
  require(!finalized(), CL_INVALID_OPERATION, "the command buffer has been finalized");
  commands_.push_back(std::move(command));
  return commands_.size();
}

void CommandBuffer::finalize() {
  const std::lock_guard lock(mutex_);
  require(!finalized_.exchange(true), CL_INVALID_OPERATION, "the command buffer has already been finalized");
}

Ref<Command> CommandBuffer::makeReplay(Queue& queue, cl_command_type type) {
  require(finalized(), CL_INVALID_OPERATION, "the command buffer has not been finalized");
  return make<Replay>(queue, type, *this);
}

}  // namespace moorea::runtime
