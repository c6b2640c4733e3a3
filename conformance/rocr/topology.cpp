// The machine that the stand-in presents, and the calls that it has no need to act on.
#include <algorithm>
#include <string_view>

#include "conformance/rocr/stand_in.h"
#include "device/host/machine.h"

namespace moorea::stand_in {
namespace {

constexpr HSAuint64 kMemoryBytes = HSAuint64{4} << 30;

HsaNodeProperties describeCard() {
  HsaNodeProperties card{
      .NumFComputeCores = 16,
      .NumMemoryBanks = 3,
      .NumCaches = 1,
      .NumIOLinks = 1,
      .MaxWavesPerSIMD = 10,
      .LDSSizeInKB = 64,
      .WaveFrontSize = 64,
      .NumShaderBanks = 1,
      .NumArrays = 1,
      .NumCUPerArray = 4,
      .NumSIMDPerCU = 4,
      .MaxSlotsScratchCU = 32,
      .VendorId = 0x1002,
      .DeviceId = 0x687f,
      .LocalMemSize = kMemoryBytes,
      .MaxEngineClockMhzFCompute = 1500,
  };
  card.EngineId.ui32.Major = 9;
  card.Capability.ui32.DoorbellType = 2;
  std::ranges::copy(std::string_view("stand-in"), card.MarketingName);
  return card;
}

HsaMemoryProperties bank(HSA_HEAPTYPE type, HSAuint64 bytes, HSAuint64 base = 0) {
  HsaMemoryProperties bank{.HeapType = type, .VirtualBaseAddress = base};
  bank.SizeInBytes = bytes;
  return bank;
}

}  // namespace

uint64_t cardTicks() { return device::steadyNanoseconds() / 40 + 123'456'789; }

extern "C" {

HSAKMT_STATUS hsaKmtGetVersion(HsaVersionInfo* version) {
  *version = {1, 11};
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtAcquireSystemProperties(HsaSystemProperties* properties) {
  *properties = {.NumNodes = 2};
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetNodeProperties(HSAuint32 node, HsaNodeProperties* properties) {
  *properties =
      node == kCardNode ? describeCard() : HsaNodeProperties{.NumCPUCores = 1, .NumMemoryBanks = 1, .NumIOLinks = 1};
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetNodeMemoryProperties(HSAuint32 node, HSAuint32, HsaMemoryProperties* banks) {
  banks[0] = bank(node == kHostNode ? HSA_HEAPTYPE_SYSTEM : HSA_HEAPTYPE_FRAME_BUFFER_PRIVATE, kMemoryBytes);
  if (node == kCardNode) {
    banks[1] = bank(HSA_HEAPTYPE_GPU_LDS, 65536, engine::inAperture(engine::kLocalAperture, 0));
    banks[2] = bank(HSA_HEAPTYPE_GPU_SCRATCH, kMemoryBytes, engine::inAperture(engine::kPrivateAperture, 0));
  }
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetNodeCacheProperties(HSAuint32, HSAuint32, HSAuint32 count, HsaCacheProperties* caches) {
  if (count == 0) return HSAKMT_STATUS_SUCCESS;
  *caches = {.CacheLevel = 2, .CacheSize = 4096, .CacheLineSize = 64};
  caches->CacheType.ui32.Data = caches->CacheType.ui32.HSACU = 1;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetNodeIoLinkProperties(HSAuint32 node, HSAuint32, HsaIoLinkProperties* links) {
  *links = {.IoLinkType = HSA_IOLINKTYPE_PCIEXPRESS, .NodeFrom = node, .NodeTo = 1 - node, .Weight = 20};
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetClockCounters(HSAuint32, HsaClockCounters* counters) {
  const uint64_t now = device::steadyNanoseconds();
  *counters = {cardTicks(), now, now + 987'654'321'000, 1'000'000'000};
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetXNACKMode(HSAint32* enabled) {
  *enabled = 0;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtOpenKFD() { return HSAKMT_STATUS_SUCCESS; }
HSAKMT_STATUS hsaKmtCloseKFD() { return HSAKMT_STATUS_SUCCESS; }
HSAKMT_STATUS hsaKmtReleaseSystemProperties() { return HSAKMT_STATUS_SUCCESS; }
HSAKMT_STATUS hsaKmtRuntimeDisable() { return HSAKMT_STATUS_SUCCESS; }
HSAKMT_STATUS hsaKmtSetTrapHandler(HSAuint32, void*, HSAuint64, void*, HSAuint64) { return HSAKMT_STATUS_SUCCESS; }
HSAKMT_STATUS hsaKmtSetMemoryPolicy(HSAuint32, HSAuint32, HSAuint32, void*, HSAuint64) { return HSAKMT_STATUS_SUCCESS; }
HSAKMT_STATUS hsaKmtSetQueueCUMask(HSA_QUEUEID, HSAuint32, HSAuint32*) { return HSAKMT_STATUS_SUCCESS; }

HSAKMT_STATUS hsaKmtRuntimeEnable(void*, bool) { return HSAKMT_STATUS_NOT_SUPPORTED; }
HSAKMT_STATUS hsaKmtSetXNACKMode(HSAint32) { return HSAKMT_STATUS_NOT_SUPPORTED; }
HSAKMT_STATUS hsaKmtGetTileConfig(HSAuint32, HsaGpuTileConfig*) { return HSAKMT_STATUS_NOT_SUPPORTED; }
HSAKMT_STATUS hsaKmtAllocQueueGWS(HSA_QUEUEID, HSAuint32, HSAuint32*) { return HSAKMT_STATUS_NOT_SUPPORTED; }
HSAKMT_STATUS hsaKmtSetMemoryUserData(const void*, void*) { return HSAKMT_STATUS_NOT_SUPPORTED; }
HSAKMT_STATUS hsaKmtRegisterMemoryWithFlags(void*, HSAuint64, HsaMemFlags) { return HSAKMT_STATUS_NOT_SUPPORTED; }
HSAKMT_STATUS hsaKmtDeregisterMemory(void*) { return HSAKMT_STATUS_NOT_SUPPORTED; }
HSAKMT_STATUS hsaKmtShareMemory(void*, HSAuint64, HsaSharedMemoryHandle*) { return HSAKMT_STATUS_NOT_SUPPORTED; }
HSAKMT_STATUS hsaKmtRegisterSharedHandle(const HsaSharedMemoryHandle*, void**, HSAuint64*) {
  return HSAKMT_STATUS_NOT_SUPPORTED;
}
HSAKMT_STATUS hsaKmtRegisterSharedHandleToNodes(const HsaSharedMemoryHandle*, void**, HSAuint64*, HSAuint64,
                                                HSAuint32*) {
  return HSAKMT_STATUS_NOT_SUPPORTED;
}
HSAKMT_STATUS hsaKmtRegisterGraphicsHandleToNodes(HSAuint64, HsaGraphicsResourceInfo*, HSAuint64, HSAuint32*) {
  return HSAKMT_STATUS_NOT_SUPPORTED;
}
HSAKMT_STATUS hsaKmtSVMSetAttr(void*, HSAuint64, unsigned, HSA_SVM_ATTRIBUTE*) { return HSAKMT_STATUS_NOT_SUPPORTED; }
HSAKMT_STATUS hsaKmtSVMGetAttr(void*, HSAuint64, unsigned, HSA_SVM_ATTRIBUTE*) { return HSAKMT_STATUS_NOT_SUPPORTED; }

}  // extern "C"
}  // namespace moorea::stand_in
