// The conversation between the driver and a compiler process, over a stream socket:
//
//   driver:    Folder, Request
//   compiler:  Started, then Reply, or LastWords if it cannot go on
//
// and so on, until either side closes the socket.
#pragma once

#include <chrono>
#include <optional>

#include "device/abi/bytes.h"

namespace moorea {

/// The descriptor on which a compiler process finds its socket.
constexpr int kCompilerSocket = 3;

struct Message {
  enum class Kind : uint8_t {
    Folder,     ///< The path that relative paths start from.
    Request,    ///< An encoded CompileRequest.
    Started,    ///< Empty. Tells a process that failed at the request from one that had already gone.
    Reply,      ///< An encoded CompileReply.
    LastWords,  ///< Text for the build log.
  };

  Kind kind;
  Bytes body;
};

using Deadline = std::chrono::steady_clock::time_point;

// Each fails if the other side has gone or the deadline passes. Neither raises SIGPIPE.

/// Safe in a signal handler.
bool sendMessage(int socket, Message::Kind kind, ByteView body, Deadline deadline = Deadline::max());
std::optional<Message> receiveMessage(int socket, Deadline deadline = Deadline::max());

}  // namespace moorea
