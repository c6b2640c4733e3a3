#include "device/abi/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "device/abi/byte_io.h"

namespace moorea {
namespace {

struct Header {
  uint32_t kind;
  uint32_t size;
};

bool waitFor(int socket, short event, Deadline deadline) {
  using namespace std::chrono;
  for (;;) {
    const int64_t left = ceil<milliseconds>(deadline - steady_clock::now()).count();
    if (left <= 0) return false;
    pollfd watched{socket, event, 0};
    const int ready = poll(&watched, 1, std::min<int64_t>(left, INT_MAX));
    if (ready > 0) return true;
    if (ready < 0 && errno != EINTR) return false;
  }
}

// Repeats `transfer`, a send or receive that does not block, until it has moved all of `bytes`.
template <class Span, class Transfer>
bool transferAll(int socket, short event, Span bytes, Deadline deadline, Transfer transfer) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(socket, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0) {
      bytes = bytes.subspan(count);
    } else if (count == 0 || errno != EAGAIN || !waitFor(socket, event, deadline)) {
      return false;
    }
  }
  return true;
}

bool sendAll(int socket, ByteView bytes, Deadline deadline) {
  return transferAll(socket, POLLOUT, bytes, deadline, send);
}

bool receiveAll(int socket, std::span<std::byte> bytes, Deadline deadline) {
  return transferAll(socket, POLLIN, bytes, deadline, recv);
}

}  // namespace

bool sendMessage(int socket, Message::Kind kind, ByteView body, Deadline deadline) {
  const Header header{static_cast<uint32_t>(kind), static_cast<uint32_t>(body.size())};
  return header.size == body.size() && sendAll(socket, bytesOfValue(header), deadline) &&
         sendAll(socket, body, deadline);
}

std::optional<Message> receiveMessage(int socket, Deadline deadline) {
  Header header{};
  if (!receiveAll(socket, std::as_writable_bytes(std::span(&header, 1)), deadline)) return std::nullopt;
  if (header.kind > static_cast<uint32_t>(Message::Kind::LastWords)) return std::nullopt;
  Message message{static_cast<Message::Kind>(header.kind), Bytes(header.size)};
  if (!receiveAll(socket, message.body, deadline)) return std::nullopt;
  return message;
}

}  // namespace moorea
