#include "runtime/launch_facts.h"

#include <algorithm>
#include <bit>

#include "device/abi/byte_io.h"
#include "device/abi/cpu_abi.h"
#include "device/abi/kernel_abi.h"
#include "device/host/machine.h"
#include "runtime/image.h"

namespace moorea::runtime {
namespace {

// Sizes, strides and counts shape the code. Floating-point values and structs rarely do, and often change.
bool isWorthKnowing(const ArgumentInfo& argument) {
  if (argument.kind != ArgumentInfo::Kind::Value)
    return argument.kind == ArgumentInfo::Kind::Local || argument.kind == ArgumentInfo::Kind::Sampler;
  const bool isReal = argument.typeName.starts_with("float") || argument.typeName.starts_with("double");
  return !isReal && argument.size <= 16;
}

bool overlap(const MemoryArgument& a, const MemoryArgument& b) {
  return a.address < b.address + b.memory->size() && b.address < a.address + a.memory->size();
}

bool areDistinct(const PackedLaunch& launch) {
  if (launch.largestSharedSize != 0) return false;
  const std::span<const MemoryArgument> memory = launch.memory;
  for (size_t first = 0; first < memory.size(); ++first)
    for (const MemoryArgument& other : memory.subspan(first + 1))
      if (overlap(memory[first], other)) return false;
  return true;
}

bool exceedsCaches(const MemoryArgument& buffer, const PackedLaunch& launch) {
  static const uint64_t cacheBytes = device::hostCapabilities().cacheBytes;
  uint64_t total = 0;
  for (const MemoryArgument& use : launch.memory) total += use.memory->size();
  return cacheBytes != 0 && 4 * buffer.memory->size() >= cacheBytes && total >= 2 * cacheBytes;
}

// The size of a small buffer as one byte, a rounded-up logarithm. The compiler may give each thread a copy of it.
Bytes sizeClassOf(const MemoryArgument& buffer, const PackedLaunch& launch) {
  constexpr size_t kLeast = 4 << 10;
  constexpr size_t kMost = 64 << 10;
  if (buffer.memory->size() > kMost) return exceedsCaches(buffer, launch) ? Bytes{kCpuExceedsCaches} : Bytes();
  return {static_cast<std::byte>(std::bit_width(std::max(kLeast, buffer.memory->size()) - 1))};
}

ImageDescriptor descriptorOf(const MemoryArgument& image) { return static_cast<Image&>(*image.memory).describe(); }

// A field that differs becomes 0, which stands for unknown.
ImageDescriptor commonFields(ImageDescriptor known, const ImageDescriptor& other) {
  const auto keepIfSame = [&](auto... fields) {
    ((known.*fields = known.*fields == other.*fields ? known.*fields : 0), ...);
  };
  using D = ImageDescriptor;
  keepIfSame(&D::rowPitch, &D::slicePitch, &D::width, &D::height, &D::depth, &D::layers, &D::channelOrder,
             &D::channelType);
  return known;
}

bool hasZeroOffset(const PackedLaunch& launch) { return launch.globalOffset == std::array<uint64_t, 3>{}; }

}  // namespace

bool isLarge(const PackedLaunch& launch) {
  if (launch.largestSharedSize >= kCpuSmallLimit) return true;
  for (size_t dimension = 0; dimension < 3; ++dimension)
    if (!fitsWithin(launch.globalOffset[dimension], launch.grid.items[dimension], kCpuSmallLimit)) return true;
  return std::ranges::any_of(launch.memory,
                             [](const MemoryArgument& use) { return use.memory->size() >= kCpuSmallLimit; });
}

Specialization factsOf(const KernelInfo& kernel, const PackedLaunch& launch) {
  Specialization known{.kernel = kernel.name, .groupSize = launch.grid.groupSize};
  known.zeroGlobalOffset = hasZeroOffset(launch);
  known.distinctBuffers = areDistinct(launch);
  known.large = isLarge(launch);
  for (const ArgumentInfo& argument : kernel.arguments)
    known.arguments.push_back(isWorthKnowing(argument) ? copyOf(launch.kernarg.subspan(argument.offset, argument.size))
                                                       : Bytes());
  for (const MemoryArgument& use : launch.memory)
    known.arguments[use.index] =
        use.memory->isBuffer() ? sizeClassOf(use, launch) : copyOf(bytesOfValue(descriptorOf(use)));
  return known;
}

bool holdsFor(const Specialization& known, const KernelInfo& kernel, const PackedLaunch& launch) {
  if (known.groupSize != launch.grid.groupSize || (known.zeroGlobalOffset && !hasZeroOffset(launch))) return false;
  for (size_t index = 0; index < kernel.arguments.size(); ++index) {
    const ArgumentInfo& argument = kernel.arguments[index];
    const Bytes& value = known.arguments[index];
    if (isWorthKnowing(argument) && !std::ranges::equal(value, launch.kernarg.subspan(argument.offset, value.size())))
      return false;
  }
  for (const MemoryArgument& use : launch.memory) {
    const Bytes& fields = known.arguments[use.index];
    if (use.memory->isBuffer()) {
      if (fields.empty()) continue;
      if (fields[0] == kCpuExceedsCaches ? !exceedsCaches(use, launch)
                                         : use.memory->size() > size_t{1} << static_cast<unsigned>(fields[0]))
        return false;
      continue;
    }
    if (!std::ranges::equal(fields, bytesOfValue(commonFields(readValue<ImageDescriptor>(fields), descriptorOf(use)))))
      return false;
  }
  return !known.distinctBuffers || areDistinct(launch);
}

void keepCommonFacts(Specialization& known, const Specialization& other, const KernelInfo& kernel) {
  known.zeroGlobalOffset &= other.zeroGlobalOffset;
  known.distinctBuffers &= other.distinctBuffers;
  for (size_t index = 0; index < kernel.arguments.size(); ++index) {
    Bytes& value = known.arguments[index];
    if (kernel.arguments[index].kind == ArgumentInfo::Kind::Image)
      writeValue(value, 0,
                 commonFields(readValue<ImageDescriptor>(value), readValue<ImageDescriptor>(other.arguments[index])));
    else if (value != other.arguments[index])
      value.clear();
  }
}

}  // namespace moorea::runtime
