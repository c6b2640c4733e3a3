// Loads and stores. Each kind of address becomes a base and a 32-bit index per lane, and then takes the first of
// these ways that fits:
//   1. The whole wave is contiguous, or reads one place: one bounds check.
//   2. All lanes fall in one allocation: one vector bounds check, then each chunk is contiguous, uniform or gathered.
//   3. Lane by lane, which also reports faults.
#include "device/engine/run/services.h"
#include "device/engine/simd/element.h"

namespace moorea::engine {
namespace {

constexpr u32 kSignBias = 0x8000'0000;

/// Lane l's address is base + (index[l] << shift). A signed index is one that `bias` makes unsigned.
struct Addresses {
  Address base;
  const u32* index;
  u32 shift;
  u32 bias;

  MOOREA_INLINE Address origin() const { return base - (u64{bias} << shift); }
  MOOREA_INLINE Address of(unsigned lane) const { return origin() + (u64{index[lane] ^ bias} << shift); }
};

MOOREA_INLINE std::byte* pointerTo(Address address) { return reinterpret_cast<std::byte*>(address); }

/// The lanes for which `holds` is true, given each chunk of a row and its number.
template <class Holds>
MOOREA_INLINE u64 lanesWhere(const u32* row, Holds holds) {
  u64 lanes = 0;
#pragma unroll
  for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
    lanes |= u64{bitsOf(holds(loadChunk(row, chunk), chunk))} << chunk * kChunkLanes;
  }
  return lanes;
}

MOOREA_INLINE bool risesEvenly(const u32* row, u32 stride) {
  U32 expected = row[0] + laneNumbers() * stride;
  U32 differences = 0;
#pragma unroll
  for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
    differences |= loadChunk(row, chunk) ^ expected;
    expected += kChunkLanes * stride;
  }
  return bitsOf(differences != 0) == 0;
}

/// Byte offsets of all lanes from one host address. An inactive lane has an active one's.
struct Offsets {
  alignas(64) u32 of[kLanes];
  std::byte* base;
};

/// False if an active lane's bytes are outside the region, or over a gigabyte from the first's.
[[gnu::noinline]] bool findOffsets(Addresses addresses, Region region, u32 bytes, u64 active, Offsets& offsets) {
  constexpr u64 kReach = u64{1} << 30;
  const unsigned first = __builtin_ctzll(active);
  const Address start = addresses.of(first);
  if (!region.holds(start, bytes)) return false;
  const auto steps = [&](u64 room, u32 limit) -> u32 {
    return __builtin_elementwise_min(__builtin_elementwise_min(room, kReach) >> addresses.shift, u64{limit});
  };
  const u32 unbiased = addresses.index[first] ^ addresses.bias;
  const u32 below = steps(start - region.begin, unbiased);
  const u32 span = below + steps(region.end - bytes - start, ~unbiased);
  const u32 lowest = addresses.index[first] - below;
  offsets.base = pointerTo(start - (below << addresses.shift));
  return lanesWhere(addresses.index, [&](U32 index, unsigned chunk) {
           const U32 distance = select(maskOfChunk(active, chunk), index - lowest, below);
           storeChunk(offsets.of, chunk, distance << addresses.shift);
           return distance > span;
         }) == 0;
}

template <class E>
struct Load {
  using Shape = E;
  using Piece = Load<typename E::Piece>;
  static constexpr bool kIsLoad = true;
  static constexpr unsigned kUnroll = kLevel != 0 && E::kBytes != 12 ? kChunks : 1;

  MOOREA_INLINE static u32* registers(Wave& wave, const Op* op) { return wave.row(op->dst); }
  MOOREA_INLINE static void laneByLane(Wave& wave, const Op* op) { loadLanes(wave, *op, E::kSignExtends); }
  MOOREA_INLINE static bool takesWhole(u64) { return true; }

  MOOREA_INLINE static void whole(u32* rows, const std::byte* memory, u64 active) {
    typename E::Value values[kChunks];
#pragma unroll kUnroll
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
      values[chunk] = E::loadAdjoining(memory + chunk * kChunkLanes * E::kBytes);
    }
    writeResult<kUnroll>(rows, values, active);
  }

  MOOREA_INLINE static void same(u32* rows, const std::byte* memory, u64 active) {
    typename E::Value values[kChunks];
    for (auto& value : values) value = E::loadSame(memory);
    writeResult<kUnroll>(rows, values, active);
  }

  [[gnu::noinline]] static void scattered(u32* rows, const Offsets& offsets, u64 active) {
#pragma nounroll
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
      if (bitsOfChunk(active, chunk) == 0) continue;
      const u32* own = offsets.of + chunk * kChunkLanes;
      const U32 distances = loadChunk(own, 0) - own[0];
      typename E::Value value;
      if (bitsOf(distances != laneNumbers() * E::kBytes) == 0) {
        value = E::loadAdjoining(offsets.base + own[0]);
      } else if (bitsOf(distances != 0) == 0) {
        value = E::loadSame(offsets.base + own[0]);
      } else {
        value = E::gather(offsets.base, own);
      }
      for (unsigned i = 0; i < E::kWords; ++i) {
        u32* row = rows + i * kLanes;
        storeChunk(row, chunk, select(maskOfChunk(active, chunk), value.word[i], loadChunk(row, chunk)));
      }
    }
  }
};

template <class E>
struct Store {
  using Shape = E;
  using Piece = Store<typename E::Piece>;
  static constexpr bool kIsLoad = false;
  /// The bytes of inactive lanes must not even be written back: another thread may own them.
  static constexpr bool kCanMask = kLevel != 0 && E::kBytes == sizeof(u32);

  MOOREA_INLINE static u32* registers(Wave& wave, const Op* op) { return wave.row(op->src[2]); }
  MOOREA_INLINE static void laneByLane(Wave& wave, const Op* op) { storeLanes(wave, *op); }
  MOOREA_INLINE static bool takesWhole(u64 active) { return kCanMask || active == kAllLanes; }

  MOOREA_INLINE static typename E::Value chunkOf(const u32* rows, unsigned chunk) {
    typename E::Value value;
    for (unsigned i = 0; i < E::kWords; ++i) value.word[i] = loadChunk(rows + i * kLanes, chunk);
    return value;
  }

  MOOREA_INLINE static void whole(const u32* rows, std::byte* memory, u64 active) {
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
      std::byte* to = memory + chunk * kChunkLanes * E::kBytes;
      if (!kCanMask || active == kAllLanes) {
        E::storeAdjoining(to, chunkOf(rows, chunk));
      } else {
        __builtin_masked_store(maskOfChunk(active, chunk), loadChunk(rows, chunk), reinterpret_cast<u32*>(to));
      }
    }
  }

  [[gnu::noinline]] static void scattered(const u32* rows, const Offsets& offsets, u64 active) {
    std::byte* const base = offsets.base;
#pragma nounroll
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
      const MaskBits lanes = bitsOfChunk(active, chunk);
      if (lanes == 0) continue;
      const u32* own = offsets.of + chunk * kChunkLanes;
      if (lanes == kWholeChunk && bitsOf(loadChunk(own, 0) != own[0] + laneNumbers() * E::kBytes) == 0) {
        E::storeAdjoining(base + own[0], chunkOf(rows, chunk));
        continue;
      }
      alignas(64) std::byte staged[kChunkLanes * E::kBytes];
      E::storeAdjoining(staged, chunkOf(rows, chunk));
      for (const unsigned lane : EachLane{lanes})
        __builtin_memcpy(base + own[lane], staged + lane * E::kBytes, E::kBytes);
    }
  }
};

/// Move is a Load or a Store.
template <class Move>
struct Transfer {
  static constexpr u32 kBytes = Move::Shape::kBytes;
  static constexpr u32 kWords = Move::Shape::kWords;

  MOOREA_INLINE static bool movedWhole(Wave& wave, const Op* op, Addresses addresses, Region region, u64 active) {
    const u32 stride = addresses.index[1] - addresses.index[0];
    const Address start = addresses.of(0);
    if (u64{stride} << addresses.shift == kBytes) {
      const bool wraps = (addresses.index[0] ^ addresses.bias) > ~u32{kLanes * kBytes};
      if (wraps || !region.holds(start, kLanes * kBytes) || !Move::takesWhole(active)) return false;
      if (!risesEvenly(addresses.index, stride)) return false;
      Move::whole(Move::registers(wave, op), pointerTo(start), active);
      return true;
    }
    if constexpr (Move::kIsLoad) {
      if (stride == 0 && region.holds(start, kBytes) && risesEvenly(addresses.index, 0)) {
        Move::same(Move::registers(wave, op), pointerTo(start), active);
        return true;
      }
    }
    return false;
  }

  MOOREA_INLINE static void inRegion(Wave& wave, const Op* op, Addresses addresses, Region region, u64 active) {
    Offsets offsets;
    if (findOffsets(addresses, region, kBytes, active, offsets)) {
      Move::scattered(Move::registers(wave, op), offsets, active);
    } else {
      Move::laneByLane(wave, op);
    }
  }

  MOOREA_INLINE static void inGlobal(Wave& wave, const Op* op, Addresses addresses, u64 active) {
    Region region = wave.regions[op->access.site];
    if (movedWhole(wave, op, addresses, region, active)) return;
    const Address first = addresses.of(__builtin_ctzll(active));
    if (!region.holds(first, kBytes)) region = findRegion(wave, *op, first);
    inRegion(wave, op, addresses, region, active);
  }

  MOOREA_INLINE static Addresses localAddresses(Wave& wave, const Op* op) {
    return {wave.local.begin + op->immediate, wave.row(op->src[0]), 0, kSignBias};
  }

  MOOREA_INLINE static bool isWholePrivate(const Wave& wave, u32 offset) {
    return u64{offset} + kBytes <= wave.privateBytes && offset % (kBytes < 4 ? kBytes : 4) == 0;
  }

  /// Every lane has the same offset, so each word is a row.
  MOOREA_INLINE static bool movedPrivateRows(Wave& wave, const Op* op, u32 offset, u64 active) {
    if constexpr (kBytes >= sizeof(u32)) {
      if (!isWholePrivate(wave, offset) || !Move::Piece::takesWhole(active)) return false;
      for (u32 i = 0; i < kWords; ++i) {
        Move::Piece::whole(Move::registers(wave, op) + i * kLanes, wave.scratch + offset * kLanes + i * kRowBytes,
                           active);
      }
      return true;
    }
    return false;
  }

  /// Lane l's offset is `common`, plus own[l] if there is such a row.
  [[gnu::noinline]] static void inPrivate(Wave& wave, const Op* op, const u32* own, u32 common, u64 active) {
    constexpr u32 kMisaligned = (kBytes < 4 ? kBytes : 4) - 1;
    const u32 first = common + (own ? own[__builtin_ctzll(active)] : 0);
    if (!isWholePrivate(wave, first)) return Move::laneByLane(wave, op);
    Offsets offsets;
    U32 differences = 0;
    U32 largest = 0;
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
      const U32 offset = own ? select(maskOfChunk(active, chunk), loadChunk(own, chunk) + common, first) : first;
      differences |= offset ^ first;
      largest = max(largest, offset);
      storeChunk(offsets.of, chunk, (offset & ~3U) * kLanes + (laneNumbers() + chunk * kChunkLanes) * 4 + (offset & 3));
    }
    if (bitsOf(differences != 0) == 0 && movedPrivateRows(wave, op, first, active)) return;
    if (bitsOf((largest > wave.privateBytes - kBytes) | ((differences & kMisaligned) != 0)) != 0) {
      return Move::laneByLane(wave, op);
    }
    for (u32 i = 0; i < kWords; ++i) {
      offsets.base = wave.scratch + i * kRowBytes;
      Move::Piece::scattered(Move::registers(wave, op) + i * kLanes, offsets, active);
    }
  }

  MOOREA_INLINE static void flat(Wave& wave, const Op* op, u64 active) {
    const u32* low = wave.row(op->src[0]);
    const u32 high = low[kLanes + __builtin_ctzll(active)];
    if ((lanesWhere(low + kLanes, [&](U32 own, unsigned) { return own != high; }) & active) != 0) {
      Move::laneByLane(wave, op);
    } else if (high < kLocalAperture) [[likely]] {
      inGlobal(wave, op, {inAperture(high, 0) + op->immediate, low, 0, 0}, active);
    } else if (high == kLocalAperture) {
      inRegion(wave, op, localAddresses(wave, op), wave.local, active);
    } else if (high == kPrivateAperture) {
      inPrivate(wave, op, low, op->immediate, active);
    } else {
      Move::laneByLane(wave, op);
    }
  }

  MOOREA_INLINE static void based(Wave& wave, const Op* op, u64 active) {
    const Addresses addresses{wave.getPair(op->src[1]) + op->immediate, wave.row(op->src[0]), op->access.shift,
                              op->access.signedIndex ? kSignBias : 0};
    inGlobal(wave, op, addresses, active);
  }

  MOOREA_INLINE static void local(Wave& wave, const Op* op, u64 active) {
    const Addresses addresses = localAddresses(wave, op);
    if (!movedWhole(wave, op, addresses, wave.local, active)) inRegion(wave, op, addresses, wave.local, active);
  }

  MOOREA_INLINE static void scratch(Wave& wave, const Op* op, u64 active) {
    inPrivate(wave, op, wave.row(op->src[0]), op->immediate, active);
  }

  MOOREA_INLINE static void buffer(Wave& wave, const Op* op, u64 active) {
    const u32* descriptor = wave.row(op->src[1]);
    if (descriptor[1] != kPrivateDescriptorTag || op->access.hasIndex) return Move::laneByLane(wave, op);
    const u32 common = (descriptor[0] + wave.get<u32>(op->src[3])) / kLanes + op->immediate;
    if (op->access.hasOffset) {
      inPrivate(wave, op, wave.row(op->src[0]), common, active);
    } else if (!movedPrivateRows(wave, op, common, active)) {
      inPrivate(wave, op, nullptr, common, active);
    }
  }

  template <void (*Way)(Wave&, const Op*, u64)>
  static MOOREA_HANDLER run(Wave& wave, const Op* op) {
    if (const u64 active = wave.get<u64>(op->lanes)) Way(wave, op, active);
    MOOREA_CONTINUE();
  }

  static consteval Row row(std::string_view name) {
    return {.name = name,
            .traits = kHasEffect | kAccessesMemory | kUsesLanes,
            .vectorSources = 0b101,
            .handlers = kHandlers<run<flat>, run<based>, run<local>, run<scratch>, run<buffer>>};
  }
};

template <class Part, unsigned Count = 1>
consteval Row load(std::string_view name) {
  return Transfer<Load<Element<Part, Count>>>::row(name);
}

template <class Part, unsigned Count = 1>
consteval Row store(std::string_view name) {
  return Transfer<Store<Element<Part, Count>>>::row(name);
}

template <unsigned Count>
MOOREA_HANDLER loadScalars(Wave& wave, const Op* op) {
  constexpr unsigned kBytes = Count * sizeof(u32);
  const Address address = (wave.getPair(op->src[0]) + wave.get<u32>(op->src[1]) + op->immediate) & ~Address{3};
  if (wave.regions[op->access.site].holds(address, kBytes)) [[likely]] {
    __builtin_memcpy(wave.at(op->dst), pointerTo(address), kBytes);
  } else {
    loadScalarsAnywhere(wave, *op, address);
  }
  MOOREA_CONTINUE();
}

template <unsigned Count>
consteval Row scalarLoad(std::string_view name) {
  return {.name = name,
          .sources = {Type::B64, Type::B32},
          .traits = kHasEffect | kAccessesMemory,
          .handlers = kHandlers<loadScalars<Count>>};
}

constexpr Row kRows[] = {
    load<u8>("load_ubyte"),
    load<i8>("load_sbyte"),
    load<u16>("load_ushort"),
    load<i16>("load_sshort"),
    load<u32>("load_dword"),
    load<u32, 2>("load_dwordx2"),
    load<u32, 3>("load_dwordx3"),
    load<u32, 4>("load_dwordx4"),
    store<u8>("store_byte"),
    store<u16>("store_short"),
    store<u32>("store_dword"),
    store<u32, 2>("store_dwordx2"),
    store<u32, 3>("store_dwordx3"),
    store<u32, 4>("store_dwordx4"),
    scalarLoad<1>("s_load_dword"),
    scalarLoad<2>("s_load_dwordx2"),
    scalarLoad<4>("s_load_dwordx4"),
    scalarLoad<8>("s_load_dwordx8"),
    scalarLoad<16>("s_load_dwordx16"),
};

}  // namespace

template <>
Rows SimdRows<kLevel>::memory() {
  return kRows;
}

}  // namespace moorea::engine
