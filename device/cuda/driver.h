// The part of the CUDA driver API that this device uses, declared here so that building needs no toolkit.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "device/abi/bytes.h"
#include "device/abi/error.h"

namespace moorea::device::cuda {

enum class Result : int { Success = 0, OutOfMemory = 2, NotReady = 600 };

using DeviceHandle = int;
using ContextHandle = struct OpaqueContext*;
using EventHandle = struct OpaqueEvent*;
using FunctionHandle = struct OpaqueFunction*;
using GraphHandle = struct OpaqueGraph*;
using LinkHandle = struct OpaqueLink*;
using ModuleHandle = struct OpaqueModule*;
using NodeHandle = struct OpaqueNode*;
using PoolHandle = struct OpaquePool*;
using ReadyGraphHandle = struct OpaqueReadyGraph*;
using StreamHandle = struct OpaqueStream*;

// NOLINTBEGIN(performance-enum-size): the driver takes these as ints.
enum class DeviceAttribute : int {
  MaxBlockDepth = 4,
  ClockKilohertz = 13,
  Multiprocessors = 16,
  L2CacheBytes = 38,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  MostSharedBytesPerBlock = 97,
  HasMemoryPools = 115,
};
enum class FunctionAttribute : int { MaxThreads = 0, LocalBytes = 3, Registers = 4, MostDynamicSharedBytes = 8 };
enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };
// NOLINTEND(performance-enum-size)

constexpr int kJitInputPtx = 1;
constexpr int kPoolReleaseThreshold = 4;
constexpr unsigned kEventBlockingSync = 1;
constexpr unsigned kEventUntimed = 2;
constexpr unsigned kStreamNonBlocking = 1;
constexpr unsigned kHostPortableAndMapped = 3;

/// CUDA_MEMCPY2D, between unified addresses.
struct Copy2d {
  struct Side {
    size_t x = 0;
    size_t y = 0;
    int memoryType = 4;
    const void* host = nullptr;
    Address address = 0;
    void* array = nullptr;
    size_t pitch = 0;
  };
  Side from;
  Side to;
  size_t width = 0;
  size_t height = 0;
};

/// CUmemPoolProps, for memory on a device that no other process shares.
struct PoolProperties {
  int allocationType = 1;
  int handleTypes = 0;
  int locationType = 1;
  DeviceHandle device = 0;
  std::array<uint64_t, 9> unused{};
};

/// The first version of CUDA_KERNEL_NODE_PARAMS.
struct KernelNode {
  FunctionHandle function = nullptr;
  std::array<unsigned, 3> blocks{};
  std::array<unsigned, 3> threads{};
  unsigned sharedBytes = 0;
  void** parameters = nullptr;
  void** extra = nullptr;
};

// Each row is a name, the suffix of the version used, and the parameters.
#define MOOREA_CUDA_FUNCTIONS(X)                                                                              \
  X(cuInit, "", unsigned)                                                                                     \
  X(cuDriverGetVersion, "", int*)                                                                             \
  X(cuGetErrorString, "", Result, const char**)                                                               \
  X(cuDeviceGetCount, "", int*)                                                                               \
  X(cuDeviceGet, "", DeviceHandle*, int)                                                                      \
  X(cuDeviceGetName, "", char*, int, DeviceHandle)                                                            \
  X(cuDeviceGetAttribute, "", int*, DeviceAttribute, DeviceHandle)                                            \
  X(cuDeviceTotalMem, "_v2", size_t*, DeviceHandle)                                                           \
  X(cuCtxCreate, "_v2", ContextHandle*, unsigned, DeviceHandle)                                               \
  X(cuCtxPushCurrent, "_v2", ContextHandle)                                                                   \
  X(cuCtxPopCurrent, "_v2", ContextHandle*)                                                                   \
  X(cuMemPoolCreate, "", PoolHandle*, const PoolProperties*)                                                  \
  X(cuMemPoolSetAttribute, "", PoolHandle, int, void*)                                                        \
  X(cuMemAllocFromPoolAsync, "", Address*, size_t, PoolHandle, StreamHandle)                                  \
  X(cuMemFreeAsync, "", Address, StreamHandle)                                                                \
  X(cuMemHostAlloc, "", void**, size_t, unsigned)                                                             \
  X(cuMemFreeHost, "", void*)                                                                                 \
  X(cuMemHostGetDevicePointer, "_v2", Address*, void*, unsigned)                                              \
  X(cuMemcpyAsync, "", Address, Address, size_t, StreamHandle)                                                \
  X(cuMemcpy2DAsync, "_v2", const Copy2d*, StreamHandle)                                                      \
  X(cuMemsetD8Async, "", Address, unsigned char, size_t, StreamHandle)                                        \
  X(cuMemsetD32Async, "", Address, unsigned, size_t, StreamHandle)                                            \
  X(cuLinkCreate, "_v2", unsigned, JitOption*, void**, LinkHandle*)                                           \
  X(cuLinkAddData, "_v2", LinkHandle, int, const void*, size_t, const char*, unsigned, JitOption*, void**)    \
  X(cuLinkComplete, "", LinkHandle, void**, size_t*)                                                          \
  X(cuLinkDestroy, "", LinkHandle)                                                                            \
  X(cuModuleLoadData, "", ModuleHandle*, const void*)                                                         \
  X(cuModuleUnload, "", ModuleHandle)                                                                         \
  X(cuModuleGetFunction, "", FunctionHandle*, ModuleHandle, const char*)                                      \
  X(cuFuncGetAttribute, "", int*, FunctionAttribute, FunctionHandle)                                          \
  X(cuFuncSetAttribute, "", FunctionHandle, FunctionAttribute, int)                                           \
  X(cuLaunchKernel, "", FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    StreamHandle, void**, void**)                                                                             \
  X(cuStreamCreate, "", StreamHandle*, unsigned)                                                              \
  X(cuStreamDestroy, "_v2", StreamHandle)                                                                     \
  X(cuStreamWriteValue32, "_v2", StreamHandle, Address, uint32_t, unsigned)                                   \
  X(cuStreamQuery, "", StreamHandle)                                                                          \
  X(cuStreamSynchronize, "", StreamHandle)                                                                    \
  X(cuEventCreate, "", EventHandle*, unsigned)                                                                \
  X(cuEventDestroy, "_v2", EventHandle)                                                                       \
  X(cuEventRecord, "", EventHandle, StreamHandle)                                                             \
  X(cuEventSynchronize, "", EventHandle)                                                                      \
  X(cuEventElapsedTime, "", float*, EventHandle, EventHandle)                                                 \
  X(cuGraphCreate, "", GraphHandle*, unsigned)                                                                \
  X(cuGraphDestroy, "", GraphHandle)                                                                          \
  X(cuGraphAddKernelNode, "", NodeHandle*, GraphHandle, const NodeHandle*, size_t, const KernelNode*)         \
  X(cuGraphInstantiateWithFlags, "", ReadyGraphHandle*, GraphHandle, unsigned long long)                      \
  X(cuGraphExecDestroy, "", ReadyGraphHandle)                                                                 \
  X(cuGraphLaunch, "", ReadyGraphHandle, StreamHandle)

struct Driver {
#define MOOREA_DECLARE(name, suffix, ...) Result (*name)(__VA_ARGS__) = nullptr;
  MOOREA_CUDA_FUNCTIONS(MOOREA_DECLARE)
#undef MOOREA_DECLARE
  std::string fileName;  ///< Ends with the driver's full version.
};

/// Opens and initialises the driver on the first call. Throws CL_DEVICE_NOT_FOUND if it cannot.
const Driver& driver();

std::string describe(Result result);

/// For the calls that start the driver's threads, which would otherwise take the application's signals.
Result withSignalsBlocked(const std::function<Result()>& call);

/// `action` completes the words "cannot ...".
inline void check(Result result, const char* action, cl_int code = CL_OUT_OF_RESOURCES) {
  if (result != Result::Success) [[unlikely]]
    fail(code, "cannot ", action, ": ", describe(result));
}

}  // namespace moorea::device::cuda
