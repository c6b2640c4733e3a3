#include "device/cuda/transfers.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "device/abi/byte_io.h"
#include "device/host/machine.h"
#include "device/host/thread_pool.h"

namespace moorea::device::cuda {
namespace {

constexpr size_t kPiece = Card::Ferry::kBytes;
// Below this the driver's own staging, on one thread, is done before others would have woken.
constexpr size_t kLeastFerriedBytes = 4 * kPiece;
// Enough to fill the bus.
constexpr size_t kMostThreads = 8;
constexpr size_t kLargestPitch = INT32_MAX;
constexpr size_t kTileBytes = 32 << 10;

void copyBytes(StreamHandle stream, Address to, Address from, size_t bytes) {
  check(driver().cuMemcpyAsync(to, from, bytes, stream), "copy");
}

void waitFor(StreamHandle stream) { check(driver().cuStreamSynchronize(stream), "copy"); }

/// A large transfer. One core copies far less than the bus carries, so several threads take its pieces in turn, and
/// each fills or empties one ferry while its other is crossing.
class Crossing {
 public:
  Crossing(StreamHandle stream, Address to, Address from, size_t bytes, HostSide side)
      : stream_(stream), to_(to), from_(from), bytes_(bytes), uploads_(side == HostSide::Source) {}

  void takePart(Card& card) {
    const Card::Scope scope(card);
    std::array<Trip, 2> trips{{{card.takeFerry()}, {card.takeFerry()}}};
    for (size_t turn = 0; depart(trips[turn]); turn ^= 1) arrive(trips[turn ^ 1]);
    for (Trip& trip : trips) {
      arrive(trip);
      card.giveBack(std::move(trip.ferry));
    }
  }

 private:
  struct Trip {
    Card::Ferry ferry;
    size_t offset = 0;
    size_t bytes = 0;
  };

  bool depart(Trip& trip) {
    trip.offset = next_.fetch_add(kPiece, std::memory_order_relaxed);
    if (trip.offset >= bytes_) return false;
    trip.bytes = std::min(kPiece, bytes_ - trip.offset);
    const Allocation& pinned = *trip.ferry.memory;
    if (uploads_) std::memcpy(pinned.host, reinterpret_cast<const void*>(from_ + trip.offset), trip.bytes);
    copyBytes(stream_, uploads_ ? to_ + trip.offset : pinned.address, uploads_ ? pinned.address : from_ + trip.offset,
              trip.bytes);
    check(driver().cuEventRecord(trip.ferry.arrival.get(), stream_), "copy");
    return true;
  }

  void arrive(Trip& trip) const {
    if (trip.bytes == 0) return;
    check(driver().cuEventSynchronize(trip.ferry.arrival.get()), "copy");
    if (!uploads_) std::memcpy(reinterpret_cast<void*>(to_ + trip.offset), trip.ferry.memory->host, trip.bytes);
    trip.bytes = 0;
  }

  StreamHandle stream_;
  Address to_;
  Address from_;
  size_t bytes_;
  bool uploads_;
  std::atomic<size_t> next_{0};
};

void ferryBytes(Card& card, StreamHandle stream, Address to, Address from, size_t bytes, HostSide side) {
  waitFor(stream);
  Crossing crossing(stream, to, from, bytes, side);
  const auto threads = std::min<size_t>({kMostThreads, usableCores(), bytes / kPiece});
  parallelFor(threads, 1, [&](uint64_t, uint64_t) { crossing.takePart(card); });
}

// Joins rows, and then slices, that follow each other without a gap on both sides.
void simplify(Strided<Address>& to, Strided<Address>& from, Extent& extent) {
  for (int round = 0; round < 2; ++round) {
    if (extent[1] != 1 && (to.rowPitch != extent[0] || from.rowPitch != extent[0])) break;
    extent = {extent[0] * extent[1], extent[2], 1};
    to.rowPitch = to.slicePitch;
    from.rowPitch = from.slicePitch;
  }
  if (to.slicePitch == to.rowPitch * extent[1] && from.slicePitch == from.rowPitch * extent[1])
    extent = {extent[0], extent[1] * extent[2], 1};
}

void copySlices(StreamHandle stream, Strided<Address> to, Strided<Address> from, Extent extent) {
  for (size_t slice = 0; slice < extent[2]; ++slice, to.start += to.slicePitch, from.start += from.slicePitch) {
    if (extent[1] == 1 || std::max(to.rowPitch, from.rowPitch) > kLargestPitch) {
      for (size_t row = 0; row < extent[1]; ++row)
        copyBytes(stream, to.start + row * to.rowPitch, from.start + row * from.rowPitch, extent[0]);
      continue;
    }
    const Copy2d copy{.from = {.address = from.start, .pitch = from.rowPitch},
                      .to = {.address = to.start, .pitch = to.rowPitch},
                      .width = extent[0],
                      .height = extent[1]};
    check(driver().cuMemcpy2DAsync(&copy, stream), "copy");
  }
}

bool repeatsEvery(ByteView pattern, size_t bytes) {
  return pattern.size() % bytes == 0 &&
         std::equal(pattern.begin() + static_cast<ptrdiff_t>(bytes), pattern.end(), pattern.begin());
}

// Returns how much of the row it has filled.
size_t startRow(StreamHandle stream, Address to, ByteView pattern, size_t bytes) {
  if (repeatsEvery(pattern, 1)) {
    check(driver().cuMemsetD8Async(to, readValue<uint8_t>(pattern), bytes, stream), "fill");
    return bytes;
  }
  if (repeatsEvery(pattern, sizeof(uint32_t)) && to % sizeof(uint32_t) == 0) {
    check(driver().cuMemsetD32Async(to, readValue<uint32_t>(pattern), bytes / sizeof(uint32_t), stream), "fill");
    return bytes;
  }
  Bytes tile;
  while (tile.size() < std::min(bytes, kTileBytes)) append(tile, pattern);
  copyBytes(stream, to, reinterpret_cast<Address>(tile.data()), tile.size());
  waitFor(stream);
  return tile.size();
}

}  // namespace

void copyBlock(Card& card, StreamHandle stream, Strided<Address> to, Strided<Address> from, Extent extent,
               HostSide side) {
  simplify(to, from, extent);
  if (side != HostSide::Neither && extent[0] >= kLeastFerriedBytes && extent[1] * extent[2] == 1)
    return ferryBytes(card, stream, to.start, from.start, extent[0], side);
  if (extent[0] != 0) copySlices(stream, to, from, extent);
}

// Along each axis in turn, what has been filled is doubled until it is long enough.
void fillBlock(StreamHandle stream, Strided<Address> to, ByteView pattern, Extent extent) {
  Strided<Address> from = to;
  simplify(to, from, extent);
  if (extent[0] == 0) return;
  const Extent pitches{1, to.rowPitch, to.slicePitch};
  Extent filled{startRow(stream, to.start, pattern, extent[0]), 1, 1};
  for (size_t axis = 0; axis < 3; ++axis) {
    while (filled[axis] < extent[axis]) {
      Extent piece = filled;
      piece[axis] = std::min(filled[axis], extent[axis] - filled[axis]);
      to.start = from.start + filled[axis] * pitches[axis];
      copySlices(stream, to, from, piece);
      filled[axis] += piece[axis];
    }
  }
}

}  // namespace moorea::device::cuda
