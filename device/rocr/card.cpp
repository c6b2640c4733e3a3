#include "device/rocr/card.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace moorea::rocr {
namespace {

// What kernels are compiled for, unless they require more.
constexpr uint32_t kGroupSize = 256;

template <class Value>
Value agentInfo(hsa_agent_t agent, auto name) {
  return infoOf<Value>(api().hsa_agent_get_info, agent, name);
}

template <class Value>
Value poolInfo(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t name) {
  return infoOf<Value>(api().hsa_amd_memory_pool_get_info, pool, name);
}

/// The first pool that has the `wanted` flags, and if possible none of the `unwanted`.
hsa_amd_memory_pool_t findPool(hsa_agent_t agent, hsa_amd_segment_t segment, uint32_t wanted = 0,
                               uint32_t unwanted = 0) {
  std::optional<hsa_amd_memory_pool_t> secondBest;
  for (const auto pool : listOf<hsa_amd_memory_pool_t>(api().hsa_amd_agent_iterate_memory_pools, agent)) {
    if (poolInfo<hsa_amd_segment_t>(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT) != segment) continue;
    if (segment != HSA_AMD_SEGMENT_GLOBAL) return pool;
    const auto flags = poolInfo<uint32_t>(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS);
    if ((flags & wanted) != wanted || !poolInfo<bool>(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED)) continue;
    if (!(flags & unwanted)) return pool;
    if (!secondBest) secondBest = pool;
  }
  require(secondBest.has_value(), CL_DEVICE_NOT_FOUND, "an AMD card lacks a kind of memory that kernels need");
  return *secondBest;
}

/// From a name such as amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-. An agent's first is its most exact.
Target targetOf(hsa_agent_t agent) {
  const hsa_isa_t isa = listOf<hsa_isa_t>(api().hsa_agent_iterate_isas, agent).at(0);
  std::string name(infoOf<uint32_t>(api().hsa_isa_get_info_alt, isa, HSA_ISA_INFO_NAME_LENGTH) + 1, '\0');
  check(api().hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.data()), "name a card's instruction set");

  std::string_view rest = name.c_str() + name.find("gfx");
  const auto nextPart = [&] {
    const std::string_view part = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    return part;
  };
  Target target{.architecture = Architecture::Amdgcn, .processor = std::string(nextPart())};
  while (!rest.empty()) {
    const std::string_view feature = nextPart();
    target.features.push_back(concat(feature.back(), feature.substr(0, feature.size() - 1)));
  }
  return target;
}

device::AmdAttributes attributesOf(hsa_agent_t agent, const std::string& processor) {
  // After "gfx" come the major version in decimal, then one hexadecimal digit each for the minor and the stepping.
  device::AmdAttributes amd;
  const char* minor = processor.data() + processor.size() - 2;
  std::from_chars(processor.data() + 3, minor, amd.gfxMajor);
  std::from_chars(minor, minor + 1, amd.gfxMinor, 16);
  amd.boardName = agentInfo<std::array<char, 64>>(agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME).data();
  amd.simdsPerComputeUnit = agentInfo<uint32_t>(agent, HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU);
  amd.simdWidth = amd.gfxMajor >= 10 ? 32 : 16;
  amd.localBytesPerComputeUnit =
      poolInfo<size_t>(findPool(agent, HSA_AMD_SEGMENT_GROUP), HSA_AMD_MEMORY_POOL_INFO_SIZE);
  amd.localBanks = 32;
  return amd;
}

struct PoolAllocation : device::Allocation {
  ~PoolAllocation() override {
    if (pointer) api().hsa_amd_memory_pool_free(pointer);
  }
  void* pointer = nullptr;
};

}  // namespace

Card::Card(hsa_agent_t gpu, hsa_agent_t host) : gpu_(gpu), host_(host) {
  constexpr uint32_t kForArguments = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
  pools_ = {findPool(gpu, HSA_AMD_SEGMENT_GLOBAL, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED),
            findPool(host, HSA_AMD_SEGMENT_GLOBAL, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED, kForArguments),
            findPool(host, HSA_AMD_SEGMENT_GLOBAL, kForArguments)};

  device::Capabilities& figures = capabilities_;
  figures.type = CL_DEVICE_TYPE_GPU;
  figures.vendorId = device::kAmdGraphicsVendorId;
  figures.target = targetOf(gpu);
  figures.amd = attributesOf(gpu, figures.target.processor);
  figures.name = figures.target.processor;
  if (!figures.amd->boardName.empty()) figures.name += concat(" (", figures.amd->boardName, ')');
  figures.computeUnits = agentInfo<uint32_t>(gpu, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT);
  figures.clockMegahertz = agentInfo<uint32_t>(gpu, HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY);
  figures.memoryBytes = poolInfo<size_t>(pools_[0], HSA_AMD_MEMORY_POOL_INFO_SIZE);
  figures.cacheBytes = std::ranges::max(agentInfo<std::array<uint32_t, 4>>(gpu, HSA_AGENT_INFO_CACHE_SIZE));
  figures.cacheLineBytes = agentInfo<uint32_t>(gpu, HSA_AMD_AGENT_INFO_CACHELINE_SIZE);
  figures.maxGroupSize = figures.preferredGroupSize = kGroupSize;
  figures.waveWidth = agentInfo<uint32_t>(gpu, HSA_AGENT_INFO_WAVEFRONT_SIZE);
}

std::unique_ptr<device::Allocation> Card::allocate(size_t bytes, Pool pool) const {
  auto allocation = std::make_unique<PoolAllocation>();
  check(api().hsa_amd_memory_pool_allocate(pools_[static_cast<size_t>(pool)], bytes, 0, &allocation->pointer),
        "allocate memory", CL_MEM_OBJECT_ALLOCATION_FAILURE);
  allocation->address = reinterpret_cast<Address>(allocation->pointer);
  if (pool != Pool::Card) {
    check(api().hsa_amd_agents_allow_access(1, &gpu_, nullptr, allocation->pointer),
          "let the card use the host's memory", CL_MEM_OBJECT_ALLOCATION_FAILURE);
    allocation->host = static_cast<std::byte*>(allocation->pointer);
  }
  return allocation;
}

}  // namespace moorea::rocr
