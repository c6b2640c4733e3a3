// Loads and stores. Each kind of address becomes a base and a 32-bit index per lane, and then takes the first of
// these ways that fits:
//   1. The wave, or else each of its chunks, is contiguous or reads one place: a bounds check for each such run.
//   2. All lanes fall in one allocation: one vector bounds check, then each chunk is contiguous, uniform or gathered.
//   3. Lane by lane, which also reports faults.
#include "device/engine/run/services.h"
#include "device/engine/simd/addresses.h"
#include "device/engine/simd/element.h"

namespace moorea::engine {
namespace {

template <class E>
struct Load {
  using Shape = E;
  using Piece = Load<typename E::Piece>;
  static constexpr bool kIsLoad = true;
  static constexpr unsigned kUnroll = kLevel != 0 && E::kBytes != 12 ? kChunks : 1;

  MOOREA_INLINE static u32* registers(Wave& wave, const Op* op) { return wave.row(op->dst); }
  MOOREA_INLINE static void laneByLane(Wave& wave, const Op* op) { loadLanes(wave, *op, E::kSignExtends); }
  MOOREA_INLINE static bool takesWhole(u64) { return true; }

  MOOREA_INLINE static void whole(u32* rows, const Starts& starts, u64 active) {
    typename E::Value values[kChunks];
#pragma unroll kUnroll
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
      values[chunk] = E::loadAdjoining(starts.of[chunk]);
    }
    writeResult<kUnroll>(rows, values, active);
  }

  MOOREA_INLINE static void same(u32* rows, const Starts& starts, u64 active) {
    typename E::Value values[kChunks];
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) values[chunk] = E::loadSame(starts.of[chunk]);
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
      for (unsigned i = 0; i < E::kWords; ++i) mergeChunk(rows + i * kLanes, chunk, value.word[i], active);
    }
  }
};

template <class E>
struct Store {
  using Shape = E;
  using Piece = Store<typename E::Piece>;
  static constexpr bool kIsLoad = false;
  static constexpr unsigned kUnroll = Load<E>::kUnroll;
  /// The bytes of inactive lanes must not even be written back: another thread may own them.
  static constexpr bool kCanMask = kLevel != 0 && E::kBytes == sizeof(u32);

  MOOREA_INLINE static u32* registers(Wave& wave, const Op* op) { return wave.row(op->src[2]); }
  MOOREA_INLINE static void laneByLane(Wave& wave, const Op* op) { storeLanes(wave, *op); }
  MOOREA_INLINE static bool takesWhole(u64 active) { return kCanMask || active == kWholeWave; }

  MOOREA_INLINE static typename E::Value chunkOf(const u32* rows, unsigned chunk) {
    typename E::Value value;
    for (unsigned i = 0; i < E::kWords; ++i) value.word[i] = loadChunk(rows + i * kLanes, chunk);
    return value;
  }

  MOOREA_INLINE static void whole(const u32* rows, const Starts& starts, u64 active) {
#pragma unroll kUnroll
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
      std::byte* to = starts.of[chunk];
      if (!kCanMask || active == kWholeWave) {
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

  template <Addressing Mode>
  MOOREA_INLINE static Addresses addressesOf(Wave& wave, const Op* op) {
    const u32* index = wave.row(op->src[0]);
    if (Mode == Addressing::Local) return {wave.local.begin + op->immediate, index, 0, kSignBias};
    const Access access = op->access;
    if (Mode == Addressing::Based)
      return {wave.scalarBase(*op), index, access.shift, access.signedIndex ? kSignBias : 0};
    return {wave.scalarBase(*op) + (inAperture(index[kLanes], 0) << access.shift), index, access.shift, 0};
  }

  /// `Chunks` at a time are contiguous or uniform: the whole wave, or else each chunk by itself.
  template <Addressing Mode, unsigned Chunks>
  MOOREA_INLINE static bool movedInRuns(Wave& wave, const Op* op, u64 active) {
    constexpr u32 kRunLanes = Chunks * kChunkLanes;
    const Addresses addresses = addressesOf<Mode>(wave, op);
    const u32 stride = addresses.index[1] - addresses.index[0];
    const bool adjoins = u64{stride} << addresses.shift == kBytes;
    if (adjoins ? !Move::takesWhole(active) : !Move::kIsLoad || stride != 0) return false;
    if (addresses.index[kRunLanes - 1] - addresses.index[0] != (kRunLanes - 1) * stride) return false;
    if (!risesEvenly<Chunks>(addresses.index, stride)) return false;
    if (Mode == Addressing::Flat && !risesEvenly<kChunks>(addresses.index + kLanes, 0)) return false;
    Site& site = wave.sites[op->access.site];
    const Region region = Mode == Addressing::Local ? wave.local : site.region;
    Starts starts;
    if (!adjoins) {
      if (!findStarts<Chunks>(addresses, region, 0, kBytes, starts)) return false;
      if constexpr (Move::kIsLoad) Move::same(Move::registers(wave, op), starts, active);
      return true;
    }
    if (!findStarts<Chunks>(addresses, region, kChunkLanes * kBytes, kRunLanes * kBytes, starts)) return false;
    if (Mode != Addressing::Local && Chunks == 1) prefetchRows<kChunkLanes * kBytes>(wave, site, starts);
    if (Mode != Addressing::Local && Chunks != 1) prefetch<kWidth * kBytes>(addresses.of(0) + kStreamAhead);
    Move::whole(Move::registers(wave, op), starts, active);
    return true;
  }

  [[gnu::noinline]] static void inGlobal(Wave& wave, const Op* op, const Addresses& addresses, u64 active) {
    Site& site = wave.sites[op->access.site];
    const Address first = addresses.of(__builtin_ctzll(active));
    if (!site.region.holds(first, kBytes)) findRegion(wave, *op, first);
    Offsets offsets;
    if (!findOffsets(addresses, site.region, kBytes, active, offsets)) return Move::laneByLane(wave, op);
    if (active == kWholeWave) prefetchBeyond(site, offsets);
    Move::scattered(Move::registers(wave, op), offsets, active);
  }

  [[gnu::noinline]] static void local(Wave& wave, const Op* op, u64 active) {
    Offsets offsets;
    if (!findOffsets(addressesOf<Addressing::Local>(wave, op), wave.local, kBytes, active, offsets))
      return Move::laneByLane(wave, op);
    Move::scattered(Move::registers(wave, op), offsets, active);
  }

  MOOREA_INLINE static bool isWholePrivate(const Wave& wave, u32 offset) {
    return u64{offset} + kBytes <= wave.privateBytes && offset % (kBytes < 4 ? kBytes : 4) == 0;
  }

  /// Every lane has the same offset, so each word is a row.
  MOOREA_INLINE static bool movedPrivateRows(Wave& wave, const Op* op, u32 offset, u64 active) {
    if constexpr (kBytes >= sizeof(u32)) {
      if (!isWholePrivate(wave, offset) || !Move::Piece::takesWhole(active)) return false;
      for (u32 i = 0; i < kWords; ++i) {
        Move::Piece::whole(Move::registers(wave, op) + i * kLanes,
                           adjoiningFrom(wave.scratch + offset * kLanes + i * kRowBytes, sizeof(u32)), active);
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
    const Address base = wave.scalarBase(*op);
    const bool isPlain = op->access.shift == 0 && base == static_cast<Address>(op->immediate);
    if ((lanesWhere(low + kLanes, [&](U32 own, unsigned) { return own != high; }) & active) != 0) {
      Move::laneByLane(wave, op);
    } else if (isPlain && high == kLocalAperture) {
      local(wave, op, active);
    } else if (isPlain && high == kPrivateAperture) {
      inPrivate(wave, op, low, op->immediate, active);
    } else {
      inGlobal(wave, op, {base + (inAperture(high, 0) << op->access.shift), low, op->access.shift, 0}, active);
    }
  }

  MOOREA_INLINE static void based(Wave& wave, const Op* op, u64 active) {
    inGlobal(wave, op, addressesOf<Addressing::Based>(wave, op), active);
  }

  MOOREA_INLINE static void scratch(Wave& wave, const Op* op, u64 active) {
    inPrivate(wave, op, wave.row(op->src[0]), op->immediate, active);
  }

  MOOREA_INLINE static void buffer(Wave& wave, const Op* op, u64 active) {
    const u32* descriptor = wave.row(op->src[1]);
    if (descriptor[1] != kPrivateDescriptorTag || op->access.hasIndex) return Move::laneByLane(wave, op);
    const u32 common = (descriptor[0] + wave.get<u32>(op->src[3])) / kWidth + op->immediate;
    if (op->access.hasOffset) {
      inPrivate(wave, op, wave.row(op->src[0]), common, active);
    } else if (!movedPrivateRows(wave, op, common, active)) {
      inPrivate(wave, op, nullptr, common, active);
    }
  }

  template <void (*Way)(Wave&, const Op*, u64)>
  [[gnu::noinline]] static MOOREA_HANDLER run(Wave& wave, const Op* op) {
    if (const u64 active = activeLanes(wave, op)) Way(wave, op, active);
    MOOREA_CONTINUE();
  }

  /// Each way is a handler of its own, so that the quick ones need no stack.
  template <Addressing Mode, unsigned Chunks, Handler Otherwise>
  [[gnu::noinline]] static MOOREA_HANDLER runOrElse(Wave& wave, const Op* op) {
    if (!movedInRuns<Mode, Chunks>(wave, op, activeLanes(wave, op))) [[unlikely]]
      [[clang::musttail]] return Otherwise(wave, op);
    MOOREA_CONTINUE();
  }

  template <Addressing Mode, void (*Way)(Wave&, const Op*, u64)>
  static consteval Handler quickestWay() {
    if constexpr (kLevel == 0) {
      return runOrElse<Mode, kChunks, run<Way>>;
    } else {
      return runOrElse<Mode, kChunks, runOrElse<Mode, 1, run<Way>>>;
    }
  }

  static consteval Row row(std::string_view name) {
    return {.name = name,
            .traits = kHasEffect | kAccessesMemory | kUsesLanes,
            .vectorSources = 0b101,
            .handlers = kHandlers<quickestWay<Addressing::Flat, flat>(), quickestWay<Addressing::Based, based>(),
                                  quickestWay<Addressing::Local, local>(), run<scratch>, run<buffer>>};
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
  const Address address = wave.scalarLoadAddress(*op);
  if (wave.sites[op->access.site].region.holds(address, kBytes)) [[likely]] {
    __builtin_memcpy(wave.at(op->dst), pointerTo(address), kBytes);
  } else {
    loadScalarsAnywhere(wave, *op, address);
  }
  MOOREA_CONTINUE();
}

MOOREA_HANDLER loadLocalScalars(Wave& wave, const Op* op) {
  const Address first = wave.local.begin + static_cast<u32>(wave.get<u32>(op->src[0]) + op->immediate);
  if (wave.local.holds(first, 16) && op->access.bytes == 16) {
    __builtin_memcpy(wave.at(op->dst), pointerTo(first), 16);
  } else {
    for (u32 done = 0; done < op->access.bytes; done += sizeof(u32)) {
      wave.set(op->dst + done, wave.local.holds(first + done, sizeof(u32)) ? loadAs<u32>(pointerTo(first + done)) : 0);
    }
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
    {.name = "load_local_scalars",
     .sources = {Type::B32},
     .traits = kHasEffect,
     .handlers = kHandlers<loadLocalScalars>},
};

}  // namespace

template <>
Rows SimdRows<kLevel, kWidth>::memory() {
  return kRows;
}

}  // namespace moorea::engine
