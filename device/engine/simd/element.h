// Moves a chunk of lanes between registers, where each word has a row, and memory, where each lane's words adjoin.
#pragma once

#include "device/engine/simd/lanewise.h"

namespace moorea::engine {
inline namespace MOOREA_SIMD_BUILD {

/// What one lane loads or stores: `Count` words, or one narrower part that a load extends by its type.
template <class Part, unsigned Count = 1>
struct Element {
  static constexpr unsigned kWords = Count;
  static constexpr unsigned kBytes = sizeof(Part) * Count;
  static constexpr bool kSignExtends = std::is_signed_v<Part>;
  using Value = Words<Count>;
  /// One word of it, for memory that keeps each word apart.
  using Piece = Element<Part>;

  MOOREA_INLINE static Value loadAdjoining(const std::byte* from) {
    if constexpr (Count == 1) {
      return {convert<U32>(loadAs<Vector<Part>>(from))};
    } else {
      Block block = 0;
      __builtin_memcpy(&block, from, kChunkLanes * kBytes);
      return separate(block);
    }
  }

  MOOREA_INLINE static Value loadSame(const std::byte* from) {
    Value value;
    for (unsigned i = 0; i < Count; ++i) value.word[i] = loadPart(from + i * sizeof(Part));
    return value;
  }

  MOOREA_INLINE static Value gather(const std::byte* base, const u32* offsets) {
    if constexpr (Count == 1) {
      U32 value;
#pragma unroll
      for (unsigned lane = 0; lane < kChunkLanes; lane += 2) {
        // Loads are what limits this, and reading two offsets at once beats the processor's own gather.
        const u64 pair = *reinterpret_cast<const volatile u64*>(offsets + lane);
        value[lane] = loadPart(base + static_cast<u32>(pair));
        value[lane + 1] = loadPart(base + (pair >> 32));
      }
      return {value};
    } else {
      return separate<kPaddedCount>(gatherLanes<kChunkLanes>(base, offsets));
    }
  }

  MOOREA_INLINE static void storeAdjoining(std::byte* to, const Value& value) {
    if constexpr (Count == 1) {
      storeAs(to, convert<Vector<Part>>(value.word[0]));
    } else {
      const auto pair = [&](unsigned first, unsigned second) {
        return shuffle<2 * kChunkLanes, kSame>(value.word[first], value.word[second]);
      };
      const Block block =
          shuffle<kBlockWords, [](size_t i) { return i % Count * kChunkLanes + i / Count % kChunkLanes; }>(
              pair(0, 1), pair(Count > 2 ? 2 : 0, Count - 1));
      __builtin_memcpy(to, &block, kChunkLanes * kBytes);
    }
  }

 private:
  static constexpr unsigned kPaddedCount = Count == 3 ? 4 : Count;
  static constexpr unsigned kBlockWords = kChunkLanes * kPaddedCount;
  static constexpr auto kSame = [](size_t i) { return i; };
  using Block = Vector<u32, kBlockWords>;

  MOOREA_INLINE static u32 loadPart(const std::byte* from) { return static_cast<u32>(loadAs<Part>(from)); }

  template <unsigned Stride = Count>
  MOOREA_INLINE static Value separate(Block block) {
    return [&]<size_t... Word>(std::index_sequence<Word...>) __attribute__((always_inline)) {
      return Value{shuffle<kChunkLanes, Strided<Word, Stride>{}>(block, block)...};
    }(std::make_index_sequence<Count>());
  }

  template <size_t First, size_t Stride>
  struct Strided {
    constexpr size_t operator()(size_t i) const { return First + i * Stride; }
  };

  template <unsigned Lanes>
  MOOREA_INLINE static Vector<u32, Lanes * kPaddedCount> gatherLanes(const std::byte* base, const u32* offsets) {
    if constexpr (Lanes == 1) {
      Vector<u32, kPaddedCount> words = 0;
      __builtin_memcpy(&words, base + *offsets, kBytes);
      return words;
    } else {
      return shuffle<Lanes * kPaddedCount, kSame>(gatherLanes<Lanes / 2>(base, offsets),
                                                  gatherLanes<Lanes / 2>(base, offsets + Lanes / 2));
    }
  }
};

}  // namespace MOOREA_SIMD_BUILD
}  // namespace moorea::engine
