// The state of a wave, and the operations that it runs.
//
// A wave's memory is a Wave, then its vector registers as rows of 64 lanes, then the program's constants. An operand
// is a byte offset into that memory, so a constant costs no more than a scalar register.
#pragma once

#include <cstddef>

#include "device/abi/bytes.h"
#include "device/engine/integers.h"

namespace moorea::engine {

constexpr unsigned kLanes = 64;
constexpr u64 kAllLanes = ~u64{0};
constexpr unsigned kMostGroupItems = 1024;
constexpr unsigned kMostWaves = kMostGroupItems / 32;
constexpr u32 kRowBytes = kLanes * sizeof(u32);

/// Scalar registers have their operand codes as numbers. SCC and the translator's temporaries follow them.
constexpr u16 kSccRegister = 128;
constexpr u16 kObservedLanes = 130;  ///< Those that an observer lets the next access use.
constexpr u16 kFirstScalarTemporary = 132;
constexpr u16 kFirstShadow = 192;
constexpr u16 kScalarRegisters = kFirstShadow + 256;

/// The high words of flat addresses that mean local and private memory. No host address is this large.
constexpr u32 kLocalAperture = 0x0100'0000;
constexpr u32 kPrivateAperture = 0x0200'0000;
/// What a buffer descriptor rejects goes here: loads give zero, and stores are dropped.
constexpr u32 kDiscardAperture = 0x0300'0000;
/// The second word of the buffer descriptor for private memory: swizzled, at an address that only we know.
constexpr u32 kPrivateDescriptorTag = 0x8000'ffff;

[[gnu::always_inline]] constexpr Address inAperture(u32 aperture, u32 offset) {
  return Address{aperture} << 32 | offset;
}

/// Host memory that a kernel may touch. Even an empty one lies far from address zero.
struct Region {
  Address begin = ~Address{0};
  Address end = ~Address{0};

  [[gnu::always_inline]] bool holds(Address address, u64 bytes) const {
    return address >= begin && address <= end - bytes;
  }
};

constexpr unsigned kRememberedWaves = 8;

/// What a worker remembers about one memory operation.
struct Site {
  Region region;  ///< Where it went last.
  Address previous[kRememberedWaves] =
      {};  ///< Its last address in each of a group's first waves, to guess the next from.
};

enum class Addressing : u8 {
  Flat,     ///< src[1] and src[3] are the words of a scalar address, and src[0] a 64-bit index per lane.
  Based,    ///< The same with a 32-bit index.
  Local,    ///< src[0] is an offset per lane.
  Private,  ///< src[0] is an offset per lane.
  Buffer,   ///< src[1] is a descriptor, src[3] a scalar offset, and src[0] an index, an offset, both or absent.
};

/// How a memory operation finds its bytes. Its immediate is a further offset, and src[2] holds the data.
struct Access {
  Addressing addressing = Addressing::Flat;
  u8 bytes = 0;
  u8 shift = 0;  ///< Scales the index of a Flat or Based address.
  bool signedIndex = false;
  bool hasOffset = false;
  bool hasIndex = false;
  u8 site = 0;  ///< Which of Wave::sites is this operation's.
};

struct Wave;
struct Op;

/// Does one operation and jumps to the next one's handler. It returns only when the wave stops.
using Handler = void (*)(Wave&, const Op*) [[clang::preserve_none]];
#define MOOREA_HANDLER __attribute__((preserve_none)) void
#define MOOREA_CONTINUE_AT(next) [[clang::musttail]] return (next)->run(wave, next)
#define MOOREA_CONTINUE() MOOREA_CONTINUE_AT(op + 1)

struct Op {
  Handler run = nullptr;
  u32 dst = 0;
  u32 flag = 0;  ///< A second result: a bit per lane, or a saved EXEC.
  u32 src[4] = {};
  u32 lanes = 0;      ///< The mask of lanes to work on: EXEC, unless the translator knows better.
  i32 immediate = 0;  ///< Of a branch: the distance in bytes to its target.
  Access access;
};

class Worker;
struct Group;

struct alignas(64) Wave {
  enum class State : u8 { Running, AtBarrier, Finished };

  u32 scalars[kScalarRegisters];

  const Op* resumeAt;
  i32 budget;  ///< Branches that the wave may take before others get a turn.
  State state;
  bool waiting;  ///< It has polled global memory in this turn, perhaps for another group.
  u32 mode;      ///< The MODE register.
  u32 width;
  u32 firstItem;

  Region local;
  std::byte* scratch;  ///< Private memory, as rows: word w of lane l is at row w, lane l.
  u32 privateBytes;
  u32 vectorRegisters;

  const u32* localIds;  ///< A row for each dimension.
  Site* sites;
  Worker* worker;
  const Group* group;

  [[gnu::always_inline]] std::byte* at(u32 operand) { return reinterpret_cast<std::byte*>(this) + operand; }
  [[gnu::always_inline]] u32* row(u32 operand) { return reinterpret_cast<u32*>(at(operand)); }

  template <class T>
  [[gnu::always_inline]] T get(u32 operand) {
    return loadAs<T>(at(operand));
  }

  template <class T>
  [[gnu::always_inline]] void set(u32 operand, T value) {
    storeAs(at(operand), value);
  }

  /// Of a Flat or Based address.
  [[gnu::always_inline]] Address scalarBase(const Op& op) {
    return inAperture(get<u32>(op.src[3]), get<u32>(op.src[1])) + op.immediate;
  }

  [[gnu::always_inline]] Address scalarLoadAddress(const Op& op) {
    return (getPair(op.src[0]) + get<u32>(op.src[1]) + op.immediate) & ~Address{3};
  }

  /// Reads in halves, as code often writes them: a load that spans two recent stores stalls.
  [[gnu::always_inline]] u64 getPair(u32 operand) {
    const volatile u32* halves = row(operand);
    return halves[0] | u64{halves[1]} << 32;
  }
};

constexpr u32 scalarOffset(unsigned number) { return number * sizeof(u32); }
constexpr u32 vectorOffset(unsigned number) { return sizeof(Wave) + number * kRowBytes; }

/// The numbers of a mask's set bits, for range-based loops.
struct EachLane {
  u64 mask;

  [[gnu::always_inline]] EachLane begin() const { return *this; }
  [[gnu::always_inline]] EachLane end() const { return {0}; }
  [[gnu::always_inline]] unsigned operator*() const { return __builtin_ctzll(mask); }
  [[gnu::always_inline]] void operator++() { mask &= mask - 1; }
  [[gnu::always_inline]] bool operator!=(EachLane other) const { return mask != other.mask; }
};

}  // namespace moorea::engine
