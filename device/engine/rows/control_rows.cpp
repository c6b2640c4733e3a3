// Branches, barriers, hardware registers and the like.
#include <algorithm>
#include <atomic>

#include "device/engine/rows/branch.h"
#include "device/engine/rows/row_sets.h"
#include "device/engine/run/float_mode.h"
#include "device/engine/run/services.h"
#include "device/host/machine.h"

namespace moorea::engine {
namespace {

template <class T, bool OnZero>
MOOREA_HANDLER branchIf(Wave& wave, const Op* op) {
  if ((wave.get<T>(op->src[0]) == 0) == OnZero) [[clang::musttail]]
    return takeBranch(wave, op);
  MOOREA_CONTINUE();
}

MOOREA_HANDLER jump(Wave& wave, const Op* op) {
  wave.resumeAt = jumpTarget(wave, wave.getPair(op->src[0]));
  if (--wave.budget >= 0) MOOREA_CONTINUE_AT(wave.resumeAt);
}

template <Wave::State State>
MOOREA_HANDLER stop(Wave& wave, const Op* op) {
  wave.state = State;
  wave.resumeAt = op + 1;
}

/// Makes a handler of something that always goes on at the next operation.
template <void (*Action)(Wave&, const Op&)>
MOOREA_HANDLER thenContinue(Wave& wave, const Op* op) {
  Action(wave, *op);
  MOOREA_CONTINUE();
}

void failLaunch(Wave& wave, const Op& op) { failWithMessage(wave, op.immediate); }

/// Comes before a coherent load. The fence is what orders an earlier store before it, as s_waitcnt does on a card.
void poll(Wave& wave, const Op&) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  notePolling(wave);
}

template <Precision Which>
void useMode(Wave& wave, const Op&) {
  FloatMode{wave.mode}.apply(Which);
}

void probe(Wave& wave, const Op& op) {
  wave.set(scalarOffset(kObservedLanes), wave.get<u64>(op.lanes) & ~callObserver(wave, op));
}

/// A scalar load has no lanes to leave out, so it is passed over as a whole.
MOOREA_HANDLER probeScalarLoad(Wave& wave, const Op* op) {
  op += callObserver(wave, *op) != 0;
  MOOREA_CONTINUE();
}

/// A field of a hardware register, as s_getreg and s_setreg name it.
struct HardwareField {
  static constexpr u32 kMemoryBases = 15;

  explicit HardwareField(u32 code)
      : id(field(code, 5, 0)), offset(field(code, 10, 6)), mask(~0U >> (31 - field(code, 15, 11)) << offset) {}

  u32 id;
  u32 offset;
  u32 mask;
};

void getRegister(Wave& wave, const Op& op) {
  const HardwareField which(op.immediate);
  u32 value = 0;
  if (which.id == kModeRegister) value = wave.mode;
  if (which.id == HardwareField::kMemoryBases) value = kLocalAperture | kPrivateAperture >> 16;
  wave.set(op.dst, (value & which.mask) >> which.offset);
}

void setMode(Wave& wave, const Op& op) {
  const HardwareField which(op.immediate);
  wave.mode = (wave.mode & ~which.mask) | (wave.get<u32>(op.src[0]) << which.offset & which.mask);
  useMode<Precision::Single>(wave, op);
}

template <u64 NanosecondsPerTick>
void readClock(Wave& wave, const Op& op) {
  wave.set(op.dst, device::steadyNanoseconds() / NanosecondsPerTick);
}

/// A scalar register some places after `operand`, or s0 if there is none.
template <class T>
u32 indexed(Wave& wave, const Op& op, u32 operand) {
  const u64 offset = operand + u64{wave.get<u32>(op.src[1])} * sizeof(u32);
  return offset + sizeof(T) <= scalarOffset(106) ? offset : 0;
}

template <class T>
void readIndexed(Wave& wave, const Op& op) {
  wave.set(op.dst, wave.get<T>(indexed<T>(wave, op, op.src[0])));
}

template <class T>
void writeIndexed(Wave& wave, const Op& op) {
  wave.set(indexed<T>(wave, op, op.dst), wave.get<T>(op.src[0]));
}

template <Handler Run>
constexpr Row control(std::string_view name, unsigned traits, Type result = Type::None,
                      std::array<Type, 4> sources = {}) {
  return {.name = name,
          .result = result,
          .sources = sources,
          .traits = static_cast<u16>(traits | kHasEffect),
          .handlers = kHandlers<Run>};
}

template <void (*Action)(Wave&, const Op&)>
constexpr Row action(std::string_view name, unsigned traits = 0, Type result = Type::None,
                     std::array<Type, 4> sources = {}) {
  return control<thenContinue<Action>>(name, traits, result, sources);
}

constexpr Row kRows[] = {
    control<takeBranch>("s_branch", kBranches | kLeaves),
    control<branchIf<u32, true>>("branch_if_zero_b32", kBranches, Type::None, {Type::B32}),
    control<branchIf<u64, true>>("branch_if_zero_b64", kBranches, Type::None, {Type::B64}),
    control<branchIf<u32, false>>("branch_if_nonzero_b32", kBranches, Type::None, {Type::B32}),
    control<branchIf<u64, false>>("branch_if_nonzero_b64", kBranches, Type::None, {Type::B64}),
    control<jump>("s_setpc_b64", kGoesAnywhere | kLeaves, Type::None, {Type::B64}),
    control<stop<Wave::State::Finished>>("s_endpgm", kLeaves),
    control<stop<Wave::State::AtBarrier>>("s_barrier", kPauses),
    action<failLaunch>("fail", kLeaves),
    action<poll>("poll"),
    action<probe>("probe"),
    control<probeScalarLoad>("probe_scalar_load", 0),
    action<useMode<Precision::Single>>("use_single_mode"),
    action<useMode<Precision::HalfAndDouble>>("use_double_mode"),
    action<getRegister>("s_getreg_b32", 0, Type::B32),
    action<setMode>("set_mode", 0, Type::None, {Type::B32}),
    action<readClock<1>>("s_memtime", 0, Type::B64),
    action<readClock<10>>("s_memrealtime", 0, Type::B64),
    action<readIndexed<u32>>("s_movrels_b32", kIndexed, Type::B32, {Type::B32, Type::B32}),
    action<readIndexed<u64>>("s_movrels_b64", kIndexed, Type::B64, {Type::B64, Type::B32}),
    action<writeIndexed<u32>>("s_movreld_b32", kIndexed | kKeepsResult, Type::B32, {Type::B32, Type::B32}),
    action<writeIndexed<u64>>("s_movreld_b64", kIndexed | kKeepsResult, Type::B64, {Type::B64, Type::B32}),
};

}  // namespace

Rows controlRows() { return kRows; }

}  // namespace moorea::engine
