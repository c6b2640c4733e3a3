#include "device/engine/run/services.h"

#include <cstring>

#include "device/engine/run/worker.h"

namespace moorea::engine {
namespace {

/// An access this close to a work-item's private memory is a slight overrun, and goes by.
constexpr u32 kPrivateSlack = 4096;
constexpr i32 kBranchesPerPoll = 64;

const Kernel& kernelOf(const Wave& wave) { return wave.worker->launch().kernel; }

std::string describeItem(const Wave& wave, unsigned lane) {
  const Launch& launch = wave.worker->launch();
  const std::array<u64, 3> id = launch.globalId(*wave.group, wave.firstItem + lane);
  std::string text = concat("kernel ", launch.kernel.info.name, ", work-item (");
  for (u32 d = 0; d < launch.grid.dimensions; ++d) text += concat(d == 0 ? "" : ", ", id[d]);
  return text + ")";
}

unsigned firstLane(Wave& wave) { return __builtin_ctzg(wave.get<u64>(scalarOffset(code::kExec)), 0); }

/// Follows a buffer descriptor: its base, stride, swizzling and range.
Address bufferAddress(Wave& wave, const Op& op, unsigned lane) {
  const u32* descriptor = wave.row(op.src[1]);
  const u32* own = wave.row(op.src[0]) + lane;
  const u32 scalarOffset = wave.get<u32>(op.src[3]);
  const u32 offset = op.immediate + (op.access.hasOffset ? own[op.access.hasIndex ? kLanes : 0] : 0);
  if (descriptor[1] == kPrivateDescriptorTag) {
    return inAperture(kPrivateAperture, (descriptor[0] + scalarOffset) / wave.width + offset);
  }
  const bool addsLane = bit(descriptor[3], 23);
  const u64 index = (op.access.hasIndex ? own[0] : 0) + (addsLane ? lane : 0);
  const u64 stride = field(descriptor[1], 29, 16);
  const u32 records = descriptor[2];
  const bool inRange =
      stride != 0 && op.access.hasIndex ? index < records : addsLane || u64{offset} + scalarOffset < records;
  if (!inRange) return inAperture(kDiscardAperture, 0);
  const Address base = inAperture(field(descriptor[1], 15, 0), descriptor[0]) + scalarOffset;
  if (!bit(descriptor[1], 31)) return base + index * stride + offset;
  const u64 together = 8 << field(descriptor[3], 22, 21);
  return base + (index / together * stride + (offset & ~3U)) * together + index % together * 4 + offset % 4;
}

/// Calls `move(place, done, count)` for each run of an access's bytes that lies together in host memory.
template <class Move>
void forEachRun(Wave& wave, const Op& op, unsigned lane, Address address, Move move) {
  const bool byWords = address >> 32 == kPrivateAperture || address >> 32 == kLocalAperture;
  for (unsigned done = 0, count = 0; done < op.access.bytes; done += count) {
    const Address at = byWords ? inAperture(address >> 32, address + done) : address;
    count = std::min<unsigned>(op.access.bytes - done, byWords ? 4 - at % 4 : ~0U);
    if (std::byte* place = locate(wave, op, lane, at, count)) move(place, done, count);
  }
}

void loadBytes(Wave& wave, const Op& op, unsigned lane, Address address, void* to) {
  std::memset(to, 0, alignUp<unsigned>(op.access.bytes, 4));
  forEachRun(wave, op, lane, address, [&](const std::byte* place, unsigned done, unsigned count) {
    std::memcpy(static_cast<std::byte*>(to) + done, place, count);
  });
}

}  // namespace

Address laneAddress(Wave& wave, const Op& op, unsigned lane) {
  if (op.access.addressing == Addressing::Buffer) return bufferAddress(wave, op, lane);
  const u32* own = wave.row(op.src[0]) + lane;
  switch (op.access.addressing) {
    case Addressing::Local: return inAperture(kLocalAperture, *own + op.immediate);
    case Addressing::Private: return inAperture(kPrivateAperture, *own + op.immediate);
    default: break;
  }
  u64 index = op.access.signedIndex ? i64{static_cast<i32>(*own)} : i64{*own};
  if (op.access.addressing == Addressing::Flat) index |= u64{own[kLanes]} << 32;
  return wave.scalarBase(op) + (index << op.access.shift);
}

void findRegion(Wave& wave, const Op& op, Address address) {
  wave.sites[op.access.site].region = wave.worker->regionAt(address);
}

std::byte* locate(Wave& wave, const Op& op, unsigned lane, Address address, unsigned bytes) {
  const u32 offset = address;
  switch (address >> 32) {
    case kDiscardAperture: return nullptr;
    case kLocalAperture:
      // Hardware checks local addresses against the group's share, and ignores those beyond it.
      address = wave.local.begin + offset;
      return wave.local.holds(address, bytes) ? reinterpret_cast<std::byte*>(address) : nullptr;
    case kPrivateAperture:
      if (fitsWithin(offset, bytes, wave.privateBytes))
        return wave.scratch + (offset & ~3U) * kLanes + lane * 4 + offset % 4;
      if (offset + kPrivateSlack < wave.privateBytes + 2 * kPrivateSlack) return nullptr;
      failAccess(wave, lane, offset, "is far outside its private memory");
    default:
      const Region& region = wave.sites[op.access.site].region;
      if (!region.holds(address, bytes)) findRegion(wave, op, address);
      if (!region.holds(address, bytes)) failAccess(wave, lane, address, "is in no buffer");
      return reinterpret_cast<std::byte*>(address);
  }
}

void loadLanes(Wave& wave, const Op& op, bool signExtend) {
  const unsigned bytes = op.access.bytes;
  for (const unsigned lane : EachLane{wave.get<u64>(op.lanes)}) {
    u32 words[4];
    loadBytes(wave, op, lane, laneAddress(wave, op, lane), words);
    if (signExtend) words[0] = signedField(words[0], 8 * bytes - 1, 0);
    for (unsigned i = 0; 4 * i < bytes; ++i) wave.row(op.dst)[i * kLanes + lane] = words[i];
  }
}

void storeLanes(Wave& wave, const Op& op) {
  for (const unsigned lane : EachLane{wave.get<u64>(op.lanes)}) {
    u32 words[4];
    for (unsigned i = 0; 4 * i < op.access.bytes; ++i) words[i] = wave.row(op.src[2])[i * kLanes + lane];
    forEachRun(wave, op, lane, laneAddress(wave, op, lane), [&](std::byte* place, unsigned done, unsigned count) {
      std::memcpy(place, reinterpret_cast<const std::byte*>(words) + done, count);
    });
  }
}

void loadScalarsAnywhere(Wave& wave, const Op& op, Address address) {
  loadBytes(wave, op, firstLane(wave), address, wave.at(op.dst));
}

void notePolling(Wave& wave) {
  wave.waiting = true;
  wave.budget = std::max(wave.budget - kBranchesPerPoll, 0);
}

const Op* jumpTarget(Wave& wave, Address address) {
  const Program& program = kernelOf(wave).program;
  const auto found = program.jumpTargets.find(address);
  if (found == program.jumpTargets.end()) failAccess(wave, firstLane(wave), address, "is no place to jump to");
  return &program.ops[found->second];
}

u64 callObserver(Wave& wave, const Op& op) {
  // The access itself runs on the lanes that come out of here.
  Op observed = (&op)[1];
  observed.lanes = op.lanes;
  return wave.worker->launch().observer->observe(wave, kernelOf(wave).program.probes[op.immediate], observed);
}

void failAccess(Wave& wave, unsigned lane, Address address, const char* problem) {
  fail(CL_OUT_OF_RESOURCES, describeItem(wave, lane), ": address ", Hex{address}, " ", problem);
}

void failWithMessage(Wave& wave, u32 message) {
  fail(CL_OUT_OF_RESOURCES, describeItem(wave, firstLane(wave)), ": ", kernelOf(wave).program.failures[message]);
}

}  // namespace moorea::engine
