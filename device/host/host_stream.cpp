#include "device/host/host_stream.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "device/host/machine.h"
#include "device/host/thread_pool.h"

namespace moorea::device {
namespace {

// About what one core moves while another wakes up.
constexpr size_t kParallelBytes = size_t{256} << 10;
// A block this large would only push everything else out of the cache.
constexpr size_t kUncachedBytes = size_t{24} << 20;

using Line = std::array<char __attribute__((vector_size(16))), 4>;

size_t volume(Extent extent) { return extent[0] * extent[1] * extent[2]; }

template <class Byte>
Byte* rowStart(const Strided<Byte*>& block, Extent extent, size_t row) {
  return block.start + row % extent[1] * block.rowPitch + row / extent[1] * block.slicePitch;
}

template <class Pointer>
bool isDense(const Strided<Pointer>& block, Extent extent) {
  return (extent[1] == 1 || block.rowPitch == extent[0]) &&
         (extent[2] == 1 || block.slicePitch == extent[0] * extent[1]);
}

// Calls `visit(row, column, bytes)` for pieces that together make up the block.
template <class Visit>
void forEachPiece(Extent extent, Visit visit) {
  parallelFor(volume(extent), kParallelBytes, [&](uint64_t begin, uint64_t end) {
    while (begin < end) {
      const size_t column = begin % extent[0];
      const size_t bytes = std::min(extent[0] - column, end - begin);
      visit(begin / extent[0], column, bytes);
      begin += bytes;
    }
  });
}

void copyBytes(std::byte* to, const std::byte* from, size_t bytes, bool uncached) {
  if (uncached && bytes >= 2 * sizeof(Line)) {
    const size_t head = -reinterpret_cast<uintptr_t>(to) % sizeof(Line);
    std::memcpy(to, from, head);
    for (to += head, from += head, bytes -= head; bytes >= sizeof(Line); bytes -= sizeof(Line)) {
      Line line;
      std::memcpy(&line, from, sizeof line);
#pragma unroll
      for (size_t i = 0; i < line.size(); ++i)
        __builtin_nontemporal_store(line[i], reinterpret_cast<Line::pointer>(to) + i);
      to += sizeof line;
      from += sizeof line;
    }
  }
  std::memmove(to, from, bytes);
}

void finishUncachedStores(bool uncached) {
  if (uncached) __builtin_ia32_sfence();
}

template <class Byte>
Strided<Byte*> onHost(Strided<Address> block) {
  return {reinterpret_cast<Byte*>(block.start), block.rowPitch, block.slicePitch};
}

}  // namespace

void copyBlock(Strided<std::byte*> to, Strided<const std::byte*> from, Extent extent) {
  if (isDense(to, extent) && isDense(from, extent)) extent = {volume(extent), 1, 1};
  const bool uncached = extent[0] >= kUncachedBytes;
  forEachPiece(extent, [&](size_t row, size_t column, size_t bytes) {
    copyBytes(rowStart(to, extent, row) + column, rowStart(from, extent, row) + column, bytes, uncached);
    finishUncachedStores(uncached);
  });
}

void HostStream::launch(const Entry& entry, const Grid& grid, ByteView kernarg) {
  try {
    run(entry, grid, kernarg);
  } catch (const Error& error) {
    if (outcome_.status != CL_SUCCESS) return;
    outcome_.status = error.code();
    outcome_.reason = error.what();
  }
}

void HostStream::copy(Strided<Address> to, Strided<Address> from, Extent extent) {
  copyBlock(onHost<std::byte>(to), onHost<const std::byte>(from), extent);
}

void HostStream::write(Strided<Address> to, Strided<const std::byte*> from, Extent extent) {
  copyBlock(onHost<std::byte>(to), from, extent);
}

void HostStream::read(Strided<std::byte*> to, Strided<Address> from, Extent extent) {
  copyBlock(to, onHost<const std::byte>(from), extent);
}

void HostStream::fill(Strided<Address> to, ByteView pattern, Extent extent) {
  if (isDense(to, extent)) extent = {volume(extent), 1, 1};
  const bool uncached = extent[0] >= kUncachedBytes;

  // A run of whole patterns and whole cache lines, and one more pattern so that it can start at any phase.
  const size_t run = std::min(extent[0], alignUp<size_t>(8192, pattern.size() * sizeof(Line)));
  Bytes tile(run + pattern.size());
  std::ranges::copy(pattern, tile.begin());
  for (size_t done = pattern.size(); done < tile.size(); done *= 2)
    std::memcpy(&tile[done], tile.data(), std::min(done, tile.size() - done));

  forEachPiece(extent, [&](size_t row, size_t column, size_t bytes) {
    std::byte* start = rowStart(onHost<std::byte>(to), extent, row) + column;
    for (size_t done = 0; done < bytes; done += run)
      copyBytes(start + done, &tile[column % pattern.size()], std::min(run, bytes - done), uncached);
    finishUncachedStores(uncached);
  });
}

void HostStream::startTiming() { outcome_.start = steadyNanoseconds(); }

void HostStream::notify(std::function<void(const Outcome&)> onEarlierWorkDone) {
  if (outcome_.start) outcome_.end = steadyNanoseconds();
  onEarlierWorkDone(std::exchange(outcome_, {}));
}

}  // namespace moorea::device
