#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace moorea {

/// Stored program binaries depend on the values. R600 is only compiled for: no device runs it.
enum class Architecture : uint8_t { Amdgcn, Cpu, R600, Nvptx };

/// Bytes of local memory that one work-group may use, static and dynamic together. An NVIDIA card has its own limit.
constexpr uint32_t kLocalMemoryLimit = 32768;

/// What machine code is made for, in LLVM's words.
struct Target {
  Architecture architecture = Architecture::Amdgcn;
  std::string processor;              ///< "gfx900", or a base level such as "x86-64".
  std::vector<std::string> features;  ///< Added to the processor's: "+avx2", "-xnack".

  bool operator==(const Target&) const = default;
};

}  // namespace moorea
