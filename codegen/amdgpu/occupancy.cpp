#include "codegen/amdgpu/occupancy.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/TargetParser/TargetParser.h>

#include <algorithm>
#include <bit>
#include <tuple>

namespace moorea {
namespace {

bool has(const llvm::MCSubtargetInfo& processor, llvm::StringRef name) {
  return std::ranges::any_of(processor.getAllProcessorFeatures(), [&](const llvm::SubtargetFeatureKV& feature) {
    return name == feature.Key && processor.hasFeature(feature.Value);
  });
}

std::vector<uint32_t> groupSizesOf(const KernelInfo& kernel) {
  const auto& [x, y, z] = kernel.requiredGroupSize;
  if (x * y * z != 0) return {x * y * z};
  std::vector<uint32_t> sizes{std::min(kernel.groupSizeMultiple, kernel.maxGroupSize)};
  while (sizes.back() + kernel.groupSizeMultiple <= std::min(kernel.maxGroupSize, 1024U))
    sizes.push_back(sizes.back() + kernel.groupSizeMultiple);
  return sizes;
}

}  // namespace

ComputeUnit::ComputeUnit(const llvm::MCSubtargetInfo& processor)
    : generation_(llvm::AMDGPU::getIsaVersion(processor.getCPU()).Major) {
  for (const uint32_t bytes : {32768, 65536, 163840, 327680})
    if (has(processor, "addressablelocalmemorysize" + std::to_string(bytes))) localBytes_ = bytes;

  if (has(processor, "gfx90a-insts")) {
    wavesPerSimd_ = 8;
    vectorRegisterWords_ = 512 * 64;
    vectorGranuleWords_ = 8 * 64;
  } else if (generation_ >= 10) {
    const bool isLater = has(processor, "gfx10-3-insts");
    const bool isLarger = has(processor, "allocate1_5xvgprs");
    wavesPerSimd_ = isLater ? 16 : 20;
    vectorRegisterWords_ = (isLarger ? 1536 : 1024) * 32;
    vectorGranuleWords_ = (isLarger ? 24 : isLater ? 16 : 8) * 32;
  }
  if (generation_ >= 10 && !has(processor, "cumode")) {
    localBytes_ *= 2;
    barriers_ *= 2;
  }
}

uint32_t ComputeUnit::wavesByVectorRegisters(const KernelInfo& kernel) const {
  const uint64_t words = uint64_t{std::max(kernel.vectorRegisters, 1U)} * std::max(kernel.groupSizeMultiple, 1U);
  return std::clamp<uint64_t>(vectorRegisterWords_ / alignUp(words, vectorGranuleWords_), 1, wavesPerSimd_);
}

uint32_t ComputeUnit::wavesByScalarRegisters(const KernelInfo& kernel) const {
  if (generation_ >= 10) return wavesPerSimd_;
  // The most registers with which 10, 9, 8... waves fit.
  const std::vector<uint32_t> steps =
      generation_ >= 8 ? std::vector<uint32_t>{80, 88, 100} : std::vector<uint32_t>{48, 56, 64, 72, 80};
  return std::min<uint32_t>(10 - (std::ranges::lower_bound(steps, kernel.scalarRegisters) - steps.begin()),
                            wavesPerSimd_);
}

uint32_t ComputeUnit::wavesByRegisters(const KernelInfo& kernel) const {
  return std::min(wavesByVectorRegisters(kernel), wavesByScalarRegisters(kernel));
}

uint32_t ComputeUnit::wavesInGroups(uint32_t wavesPerGroup, uint32_t localBytes, uint32_t wavesPerSimd) const {
  uint32_t groups = std::min(wavesPerSimd * kSimds / wavesPerGroup, localBytes_ / std::max(localBytes, 1U));
  if (wavesPerGroup > 1) groups = std::min(groups, barriers_);  // A single wave needs no barrier.
  return std::max(divideUp(groups * wavesPerGroup, kSimds), 1U);
}

uint32_t ComputeUnit::largestGroup(const KernelInfo& kernel) const {
  return wavesByRegisters(kernel) * kSimds * kernel.groupSizeMultiple;
}

Occupancy ComputeUnit::occupancyOf(const KernelInfo& kernel) const {
  Occupancy occupancy{.mostWaves = wavesPerSimd_};
  uint32_t byGroups = 0;
  uint32_t byLocalMemory = 0;
  for (const uint32_t size : groupSizesOf(kernel)) {
    const uint32_t wavesPerGroup = std::max(divideUp(size, kernel.groupSizeMultiple), 1U);
    byGroups = std::max(byGroups, wavesInGroups(wavesPerGroup, 0, wavesPerSimd_));
    byLocalMemory = std::max(byLocalMemory, wavesInGroups(wavesPerGroup, kernel.localBytes, wavesPerSimd_));
    occupancy.byGroupSize.push_back({size, wavesInGroups(wavesPerGroup, kernel.localBytes, wavesByRegisters(kernel))});
  }
  occupancy.bestGroupSize = std::ranges::max(occupancy.byGroupSize, {}, [](const Occupancy::AtGroupSize& row) {
                              return std::tuple(row.waves, std::has_single_bit(row.groupSize), row.groupSize);
                            }).groupSize;

  // Of equal limits, the first is named.
  const std::pair<uint32_t, const char*> limits[] = {{wavesPerSimd_, ""},
                                                     {byGroups, "group size"},
                                                     {wavesByVectorRegisters(kernel), "vector registers"},
                                                     {wavesByScalarRegisters(kernel), "scalar registers"},
                                                     {byLocalMemory, "local memory"}};
  std::tie(occupancy.waves, occupancy.limit) =
      *std::ranges::min_element(limits, {}, &std::pair<uint32_t, const char*>::first);
  return occupancy;
}

}  // namespace moorea
