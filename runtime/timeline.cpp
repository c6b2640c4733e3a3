// The file is a JSON array that is never closed, which the format allows. So it is whole after a crash, and several
// processes can append to it.
#include "runtime/timeline.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "device/abi/environment.h"
#include "device/abi/file.h"
#include "runtime/queue.h"

namespace moorea::runtime {
namespace {

const std::string& timelinePath() {
  // Absolute, since the application may change its folder. Never destroyed, since exit handlers may enqueue.
  static const auto* const path = [] {
    const std::string_view given = setting("MOOREA_TIMELINE");
    return new std::string(given.empty() ? "" : std::filesystem::absolute(given));
  }();
  return *path;
}

const char* nameOf(cl_command_type type) {
  switch (type) {
    case CL_COMMAND_NDRANGE_KERNEL:
    case CL_COMMAND_TASK: return "kernel";
    case CL_COMMAND_READ_BUFFER:
    case CL_COMMAND_READ_BUFFER_RECT: return "read buffer";
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT: return "write buffer";
    case CL_COMMAND_COPY_BUFFER:
    case CL_COMMAND_COPY_BUFFER_RECT: return "copy buffer";
    case CL_COMMAND_FILL_BUFFER: return "fill buffer";
    case CL_COMMAND_MAP_BUFFER: return "map buffer";
    case CL_COMMAND_READ_IMAGE: return "read image";
    case CL_COMMAND_WRITE_IMAGE: return "write image";
    case CL_COMMAND_COPY_IMAGE: return "copy image";
    case CL_COMMAND_FILL_IMAGE: return "fill image";
    case CL_COMMAND_MAP_IMAGE: return "map image";
    case CL_COMMAND_COPY_IMAGE_TO_BUFFER: return "copy image to buffer";
    case CL_COMMAND_COPY_BUFFER_TO_IMAGE: return "copy buffer to image";
    case CL_COMMAND_SVM_UNMAP:
    case CL_COMMAND_UNMAP_MEM_OBJECT: return "unmap";
    case CL_COMMAND_SVM_MIGRATE_MEM:
    case CL_COMMAND_MIGRATE_MEM_OBJECTS: return "migrate";
    case CL_COMMAND_SVM_MEMCPY: return "copy SVM";
    case CL_COMMAND_SVM_MEMFILL: return "fill SVM";
    case CL_COMMAND_SVM_MAP: return "map SVM";
    case CL_COMMAND_SVM_FREE: return "free SVM";
    case CL_COMMAND_BARRIER: return "barrier";
    case CL_COMMAND_MARKER: return "marker";
    default: return "other";
  }
}

// Names are identifiers and product names, in which nothing needs an escape unless a binary is odd.
std::string jsonText(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }, '_');
  return concat('"', text, '"');
}

std::string microseconds(uint64_t nanoseconds) {
  return concat(nanoseconds / 1000, '.', std::to_string(1000 + nanoseconds % 1000).substr(1));
}

void append(std::string text) {
  const Descriptor file(open(timelinePath().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  flock(file.number(), LOCK_EX);
  if (lseek(file.number(), 0, SEEK_END) == 0) text.insert(0, "[\n");
  const bool written = file.number() >= 0 && write(file.number(), text.data(), text.size()) == std::ssize(text);
  const int error = errno;
  // Closing would not unlock it if another thread has just forked.
  flock(file.number(), LOCK_UN);
  require(written, CL_OUT_OF_RESOURCES, timelinePath(), ": ", std::generic_category().message(error));
}

}  // namespace

bool timelineIsOn() { return !timelinePath().empty(); }

void addToTimeline(const Command& command, Channel& channel) noexcept try {
  static std::atomic<uint32_t> tracks{0};
  const bool newTrack = channel.timelineTrack == 0;
  if (newTrack) channel.timelineTrack = ++tracks;
  const std::string track = concat(R"({"pid":)", getpid(), R"(,"tid":)", channel.timelineTrack);

  std::string text;
  if (newTrack)
    text = concat(track, R"(,"ph":"M","name":"thread_name","args":{"name":)",
                  jsonText(command.queue().device().capabilities().name), "}},\n");
  const Command::Times& times = command.times();
  const auto [name, size] = command.describe();
  text += concat(track, R"(,"ph":"X","cat":")", nameOf(command.type()), R"(","name":)",
                 jsonText(name.empty() ? nameOf(command.type()) : name), R"(,"ts":)", microseconds(times.started),
                 R"(,"dur":)", microseconds(times.ended - times.started), R"(,"args":{"queue":")",
                 Hex{reinterpret_cast<uintptr_t>(handleOf(&command.queue()))}, R"(","waited_us":)",
                 microseconds(times.started - times.queued), R"(,"size":)", jsonText(size), "}},\n");
  append(std::move(text));
} catch (...) {
  reportFailure(nullptr, "writing the timeline", currentFailure());
}

}  // namespace moorea::runtime
