// Atomics, for every kind of memory. A row maps the old value and one or two operands to the new value.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "device/engine/rows/row_sets.h"
#include "device/engine/run/services.h"

namespace moorea::engine {
namespace {

template <class T, class Function>
struct Atomic {
  using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
  static constexpr unsigned kWords = sizeof(T) / 4;

  static T operand(const u32* data, unsigned lane) {
    Bits bits = data[lane];
    if constexpr (kWords == 2) bits |= u64{data[kLanes + lane]} << 32;
    return std::bit_cast<T>(bits);
  }

  static Bits update(Bits old, const u32* data, unsigned lane) {
    if constexpr (std::is_invocable_v<Function, T, T>) {
      return std::bit_cast<Bits, T>(Function()(std::bit_cast<T>(old), operand(data, lane)));
    } else {
      const T second = operand(data + kWords * kLanes, lane);
      return std::bit_cast<Bits, T>(Function()(std::bit_cast<T>(old), operand(data, lane), second));
    }
  }

  static void give(u32* result, unsigned lane, Bits old) {
    result[lane] = old;
    if constexpr (kWords == 2) result[kLanes + lane] = old >> 32;
  }

  /// A group runs on one thread, so its local memory needs no locking.
  static MOOREA_HANDLER local(Wave& wave, const Op* op) {
    const u32* offsets = wave.row(op->src[0]);
    const u32* data = wave.row(op->src[2]);
    u32* result = wave.row(op->dst);
    auto* memory = reinterpret_cast<std::byte*>(wave.local.begin);
    const u64 size = wave.local.end - wave.local.begin;
    const u32 immediate = op->immediate;
    for (const unsigned lane : EachLane{wave.get<u64>(op->lanes)}) {
      const u64 offset = offsets[lane] + immediate;
      Bits old = 0;
      if (offset + sizeof(T) <= size) [[likely]] {
        old = loadAs<Bits>(memory + offset);
        storeAs(memory + offset, update(old, data, lane));
      }
      give(result, lane, old);
    }
    MOOREA_CONTINUE();
  }

  /// Applies lanes that share a place with one exchange. Returns whether memory changed.
  static bool applyTogether(Bits& place, u64 lanes, const u32* data, Bits* seen) {
    const std::atomic_ref<Bits> shared(place);
    Bits old = shared.load(std::memory_order_relaxed);
    Bits value = 0;
    do {
      value = old;
      for (const unsigned lane : EachLane{lanes}) {
        seen[lane] = value;
        value = update(value, data, lane);
      }
    } while (!shared.compare_exchange_weak(old, value));
    return value != old;
  }

  static void applyAnywhere(Wave& wave, const Op& op) {
    const u64 active = wave.get<u64>(op.lanes);
    Address addresses[kLanes];
    for (const unsigned lane : EachLane{active}) addresses[lane] = laneAddress(wave, op, lane);
    Bits seen[kLanes] = {};
    bool changed = false;
    for (u64 rest = active; rest != 0;) {
      const unsigned first = std::countr_zero(rest);
      const Address address = addresses[first];
      u64 run = 0;
      for (const unsigned lane : EachLane{rest}) {
        if (addresses[lane] != address || (lane != first && address >> 32 == kPrivateAperture)) break;
        run |= u64{1} << lane;
      }
      rest &= ~run;
      if (address % sizeof(T) != 0) failAccess(wave, first, address, "is misaligned for an atomic");
      if (std::byte* place = locate(wave, op, first, address, sizeof(T))) {
        changed |= applyTogether(*reinterpret_cast<Bits*>(place), run, wave.row(op.src[2]), seen);
      }
    }
    for (const unsigned lane : EachLane{active}) give(wave.row(op.dst), lane, seen[lane]);
    if (!changed) notePolling(wave);
  }

  static MOOREA_HANDLER anywhere(Wave& wave, const Op* op) {
    applyAnywhere(wave, *op);
    MOOREA_CONTINUE();
  }
};

template <class T, class Function>
constexpr Row atomic(std::string_view name, Function) {
  using Code = Atomic<T, Function>;
  return {.name = name,
          .result = sizeof(T) == 4 ? Type::B32 : Type::B64,
          .traits = kHasEffect | kAccessesMemory | kUsesLanes,
          .vectorSources = 0b101,
          .handlers = kHandlers<Code::anywhere, Code::anywhere, Code::local, Code::anywhere, Code::anywhere>};
}

constexpr auto kSwap = [](auto, auto data) { return data; };
constexpr auto kCompareSwap = [](auto old, auto data, auto expected) { return old == expected ? data : old; };
constexpr auto kAdd = [](auto old, auto data) { return old + data; };
constexpr auto kSubtract = [](auto old, auto data) { return old - data; };
constexpr auto kSubtractFrom = [](auto old, auto data) { return data - old; };
constexpr auto kMin = [](auto old, auto data) { return std::min(old, data); };
constexpr auto kMax = [](auto old, auto data) { return std::max(old, data); };
constexpr auto kFloatMin = [](auto old, auto data) { return std::fmin(old, data); };
constexpr auto kFloatMax = [](auto old, auto data) { return std::fmax(old, data); };
constexpr auto kAnd = [](auto old, auto data) { return old & data; };
constexpr auto kOr = [](auto old, auto data) { return old | data; };
constexpr auto kXor = [](auto old, auto data) { return old ^ data; };
constexpr auto kMaskOr = [](auto old, auto data, auto mask) { return (old & ~mask) | data; };
constexpr auto kIncrement = [](auto old, auto limit) { return old >= limit ? 0 : old + 1; };
constexpr auto kDecrement = [](auto old, auto limit) { return old == 0 || old > limit ? limit : old - 1; };
constexpr auto kWrap = [](auto old, auto more, auto less) { return old >= less ? old - less : old + more; };

constexpr Row kRows[] = {
    atomic<u32>("atomic_swap", kSwap),
    atomic<u64>("atomic_swap_x2", kSwap),
    atomic<u32>("atomic_cmpswap", kCompareSwap),
    atomic<u64>("atomic_cmpswap_x2", kCompareSwap),
    atomic<u32>("atomic_add", kAdd),
    atomic<u64>("atomic_add_x2", kAdd),
    atomic<u32>("atomic_sub", kSubtract),
    atomic<u64>("atomic_sub_x2", kSubtract),
    atomic<u32>("atomic_rsub", kSubtractFrom),
    atomic<u64>("atomic_rsub_x2", kSubtractFrom),
    atomic<i32>("atomic_smin", kMin),
    atomic<i64>("atomic_smin_x2", kMin),
    atomic<u32>("atomic_umin", kMin),
    atomic<u64>("atomic_umin_x2", kMin),
    atomic<i32>("atomic_smax", kMax),
    atomic<i64>("atomic_smax_x2", kMax),
    atomic<u32>("atomic_umax", kMax),
    atomic<u64>("atomic_umax_x2", kMax),
    atomic<u32>("atomic_and", kAnd),
    atomic<u64>("atomic_and_x2", kAnd),
    atomic<u32>("atomic_or", kOr),
    atomic<u64>("atomic_or_x2", kOr),
    atomic<u32>("atomic_xor", kXor),
    atomic<u64>("atomic_xor_x2", kXor),
    atomic<u32>("atomic_mskor", kMaskOr),
    atomic<u64>("atomic_mskor_x2", kMaskOr),
    atomic<u32>("atomic_inc", kIncrement),
    atomic<u64>("atomic_inc_x2", kIncrement),
    atomic<u32>("atomic_dec", kDecrement),
    atomic<u64>("atomic_dec_x2", kDecrement),
    atomic<u32>("atomic_wrap", kWrap),
    atomic<float>("atomic_fadd", kAdd),
    atomic<float>("atomic_fmin", kFloatMin),
    atomic<double>("atomic_fmin_x2", kFloatMin),
    atomic<float>("atomic_fmax", kFloatMax),
    atomic<double>("atomic_fmax_x2", kFloatMax),
    atomic<float>("atomic_fcmpswap", kCompareSwap),
    atomic<double>("atomic_fcmpswap_x2", kCompareSwap),
};

}  // namespace

Rows atomicRows() { return kRows; }

}  // namespace moorea::engine
