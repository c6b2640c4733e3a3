#include <algorithm>

#include "device/abi/byte_io.h"
#include "device/abi/digest.h"
#include "device/abi/observer.h"
#include "icd/command_buffer.h"
#include "icd/platform.h"
#include "icd/spirv_queries.h"
#include "runtime/image.h"
#include "runtime/launch.h"
#include "runtime/queue.h"

namespace moorea::icd {
namespace {

// Constant memory is ordinary memory on every device, and arguments of any number are passed in memory too.
// These figures are what applications may rely on; nothing enforces them.
constexpr cl_ulong kConstantBufferBytes = 16 << 20;
constexpr size_t kGlobalVariableBytes = 16 << 20;
constexpr size_t kParameterBytes = 4096;
constexpr cl_uint kConstantArguments = 64;
constexpr cl_uint kImageArguments = 128;
constexpr cl_uint kSamplers = 32;

// Queries that the system's headers lack.
constexpr cl_device_info kRealTimeQueuesAmd = 0x404D;
constexpr cl_device_info kRealTimeUnitsAmd = 0x404E;
constexpr cl_device_info kFloatAtomics = 0x4231;
constexpr cl_device_info kDoubleAtomics = 0x4232;
constexpr cl_device_info kHalfAtomics = 0x4233;
constexpr cl_bitfield kAddAndMinMaxEverywhere = 0x60006;

constexpr cl_device_fp_config kIeeeArithmetic =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

std::vector<Feature> extensions(const Device& device) {
  std::vector<Feature> features = device.features();
  std::erase_if(features, [](const Feature& feature) { return feature.kind == Feature::Kind::Language; });
  return features;
}

std::vector<Feature> languageFeatures(const Device& device) {
  std::vector<Feature> features = device.features();
  std::erase_if(features, [](const Feature& feature) { return feature.kind != Feature::Kind::Language; });
  return features;
}

// Applications key their own caches of binaries by it, and observed kernels are compiled differently.
std::string driverVersion() {
  return concat(kDriverVersion, chosenObserver() == Observer::None ? "" : concat('+', setting(kObserverVariable)));
}

template <class Value>
Value ifSupported(const Device& device, std::string_view feature, Value value) {
  return device.supports(feature) ? value : 0;
}

cl_device_atomic_capabilities atomicCapabilities(const Device& device) {
  return CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
         ifSupported(device, "__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL) |
         ifSupported(device, "__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST) |
         ifSupported(device, "__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE) |
         ifSupported(device, "__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
}

void queryAmd(const Device& device, cl_device_info name, InfoWriter out) {
  const device::Capabilities& figures = device.capabilities();
  if (!figures.amd || !device.supports("cl_amd_device_attribute_query")) failQuery(name);
  const device::AmdAttributes& amd = *figures.amd;
  const size_t kibibytes = figures.memoryBytes / 1024;
  switch (name) {
    case CL_DEVICE_BOARD_NAME_AMD: return out.writeText(amd.boardName);
    case CL_DEVICE_GFXIP_MAJOR_AMD: return out.write<cl_uint>(amd.gfxMajor);
    case CL_DEVICE_GFXIP_MINOR_AMD: return out.write<cl_uint>(amd.gfxMinor);
    case CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD: return out.write<cl_uint>(amd.simdsPerComputeUnit);
    case CL_DEVICE_SIMD_WIDTH_AMD: return out.write<cl_uint>(amd.simdWidth);
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD: return out.write<cl_uint>(figures.waveWidth);
    case CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD: return out.write<cl_uint>(amd.localBytesPerComputeUnit);
    case CL_DEVICE_LOCAL_MEM_BANKS_AMD: return out.write<cl_uint>(amd.localBanks);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD: return out.write<size_t>(figures.preferredGroupSize);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD: return out.write<size_t>(figures.maxGroupSize);
    case CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD: return out.write<size_t>(kConstantBufferBytes);
    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD: return out.writeList<size_t>({kibibytes, kibibytes / 2});
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD: return out.write<cl_uint>(figures.cacheLineBytes);
    case CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD:
    case CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD:
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD:
    case CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD: return out.write<cl_uint>(1);
    case kRealTimeQueuesAmd:
    case kRealTimeUnitsAmd:
    case CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD:
    case CL_DEVICE_PCIE_ID_AMD: return out.write<cl_uint>(0);
    case CL_DEVICE_PROFILING_TIMER_OFFSET_AMD: return out.write<cl_ulong>(0);
    case CL_DEVICE_TOPOLOGY_AMD: return out.write<cl_device_topology_amd>({.raw = {CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD}});
    default: failQuery(name);
  }
}

// Pipes, device-side queues and built-in kernels.
void queryAbsent(const Device& device, cl_device_info name, InfoWriter out) {
  switch (name) {
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return out.write<cl_uint>(0);
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: return out.write<cl_bitfield>(0);
    case CL_DEVICE_BUILT_IN_KERNELS: return out.writeText("");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return out.writeNothing();
    default:
      if (!querySpirv(device, name, out)) queryAmd(device, name, out);
  }
}

using Uuid = std::array<uint64_t, 2>;

Uuid uuidOf(const std::string& text) { return {checksumOf(bytesOfText(text), 0), checksumOf(bytesOfText(text), 1)}; }

// Like devices are told apart by their order.
Uuid uuidOf(const Device& device) {
  if (device.parent()) return uuidOf(*device.parent());
  const std::vector<Device*>& all = Platform::instance().devices();
  const std::string& name = device.capabilities().name;
  return uuidOf(concat(name, '/', std::count_if(all.begin(), std::ranges::find(all, &device), [&](const Device* other) {
                         return other->capabilities().name == name;
                       })));
}

void queryOptional(const Device& device, cl_device_info name, InfoWriter out) {
  switch (name) {
    case CL_DEVICE_SVM_CAPABILITIES: return out.write<cl_device_svm_capabilities>(device.sharedMemoryCapabilities());
    case CL_DEVICE_PARENT_DEVICE: return out.writeHandle(device.parent());
    case CL_DEVICE_PARTITION_TYPE: return out.writeArray<cl_device_partition_property>(device.partition());
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
      return out.write<cl_uint>(device.canBePartitioned() ? device.capabilities().computeUnits : 0);
    case CL_DEVICE_PARTITION_PROPERTIES:
      if (!device.canBePartitioned()) return out.write<cl_device_partition_property>(0);
      return out.writeList<cl_device_partition_property>({CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS});
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
    case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: return out.write<cl_bitfield>(0);
    case kCommandBufferSupportedQueueProperties:
      return out.write<cl_command_queue_properties>(Queue::kSupportedProperties);
    case CL_DEVICE_UUID_KHR: return out.write<Uuid>(uuidOf(device));
    case CL_DRIVER_UUID_KHR: return out.write<Uuid>(uuidOf(std::string(kVersionText)));
    case CL_DEVICE_LUID_KHR: return out.write<std::array<cl_uchar, CL_LUID_SIZE_KHR>>({});
    case CL_DEVICE_LUID_VALID_KHR:
    case CL_DEVICE_NODE_MASK_KHR: return out.write<cl_uint>(0);
    default: return queryAbsent(device, name, out);
  }
}

void queryImages(const Device& device, cl_device_info name, InfoWriter out) {
  const auto withImages = [&](size_t value) { return device.supportsImages() ? value : 0; };
  switch (name) {
    case CL_DEVICE_IMAGE_SUPPORT: return out.write<cl_bool>(device.supportsImages());
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return out.write<size_t>(withImages(kMaxImageSize2d));
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return out.write<size_t>(withImages(kMaxImageSize3d));
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return out.write<size_t>(withImages(kMaxImageBufferPixels));
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return out.write<size_t>(withImages(kMaxImageLayers));
    case CL_DEVICE_MAX_SAMPLERS: return out.write<cl_uint>(withImages(kSamplers));
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS: return out.write<cl_uint>(withImages(kImageArguments));
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
      return out.write<cl_uint>(ifSupported(device, "__opencl_c_read_write_images", kImageArguments));
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
      return out.write<cl_uint>(ifSupported(device, "cl_khr_image2d_from_buffer", 1));
    default: return queryOptional(device, name, out);
  }
}

void queryLanguageOptions(const Device& device, cl_device_info name, InfoWriter out) {
  const device::Capabilities& figures = device.capabilities();
  const auto ofExtension = [&](std::string_view extension) {
    if (!device.supports(extension)) failQuery(name);
    return out;
  };
  switch (name) {
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
      return out.write<cl_bool>(device.supports("cl_khr_subgroups"));
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return out.write<cl_uint>(
          ifSupported(device, "__opencl_c_subgroups", divideUp(figures.maxGroupSize, figures.waveWidth)));
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
      return out.write<size_t>(ifSupported(device, "__opencl_c_program_scope_global_variables", kGlobalVariableBytes));
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT:
      return ofExtension("cl_ext_cxx_for_opencl").write<cl_version>(CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
      return ofExtension("cl_khr_integer_dot_product")
          .write<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                              CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
      return ofExtension("cl_khr_integer_dot_product")
          .write<cl_device_integer_dot_product_acceleration_properties_khr>({});
    case kFloatAtomics:
    case kDoubleAtomics: return ofExtension("cl_ext_float_atomics").write<cl_bitfield>(kAddAndMinMaxEverywhere);
    case kHalfAtomics: return ofExtension("cl_ext_float_atomics").write<cl_bitfield>(0);
    default: return queryImages(device, name, out);
  }
}

// Work-items are the vector lanes on every device, so scalar code is what suits them.
void queryLanguage(const Device& device, cl_device_info name, InfoWriter out) {
  switch (name) {
    case CL_DEVICE_OPENCL_C_VERSION: return out.writeText("OpenCL C 1.2 Moorea");
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: return out.write<cl_version>(CL_MAKE_VERSION(1, 2, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      return out.writeList<cl_name_version>({{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                             {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                             {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                             {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"}});
    case CL_DEVICE_OPENCL_C_FEATURES: return writeNamesWithVersions(languageFeatures(device), out);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return out.write<cl_uint>(1);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return out.write<cl_uint>(device.supports("cl_khr_fp64"));
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return out.write<cl_uint>(device.supports("cl_khr_fp16"));
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return out.write<cl_device_fp_config>(kIeeeArithmetic | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      return out.write<cl_device_fp_config>(ifSupported(device, "cl_khr_fp64", kIeeeArithmetic));
    case CL_DEVICE_HALF_FP_CONFIG:
      return out.write<cl_device_fp_config>(ifSupported(device, "cl_khr_fp16", kIeeeArithmetic));
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
      return out.write<cl_device_atomic_capabilities>(atomicCapabilities(device));
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return out.write<cl_device_atomic_capabilities>(atomicCapabilities(device) | CL_DEVICE_ATOMIC_ORDER_ACQ_REL);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return out.write<cl_uint>(0);
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
      return out.write<cl_bool>(device.supports("__opencl_c_generic_address_space"));
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
      return out.write<cl_bool>(device.supports("__opencl_c_work_group_collective_functions"));
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: return out.write<cl_bool>(CL_TRUE);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return out.write<size_t>(kParameterBytes);
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return out.write<size_t>(kPrintfBufferBytes);
    default: return queryLanguageOptions(device, name, out);
  }
}

void queryHardware(const Device& device, cl_device_info name, InfoWriter out) {
  const device::Capabilities& figures = device.capabilities();
  switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS: return out.write<cl_uint>(figures.computeUnits);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return out.write<cl_uint>(figures.clockMegahertz);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return out.write<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return out.writeList<size_t>(
          {figures.maxGroupSize, figures.maxGroupSize, std::min(figures.maxGroupSize, figures.maxGroupDepth)});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return out.write<size_t>(figures.maxGroupSize);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return out.write<size_t>(figures.waveWidth);
    case CL_DEVICE_ADDRESS_BITS: return out.write<cl_uint>(8 * sizeof(Address));
    case CL_DEVICE_ENDIAN_LITTLE: return out.write<cl_bool>(CL_TRUE);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return out.write<cl_bool>(CL_FALSE);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return out.write<cl_bool>(figures.hostMemory);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return out.write<cl_ulong>(figures.memoryBytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return out.write<cl_ulong>(device.maxAllocationBytes());
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return out.write<cl_uint>(8 * device::kAllocationAlignment);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return out.write<cl_uint>(device::kAllocationAlignment);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return out.write<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return out.write<cl_uint>(figures.cacheLineBytes);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return out.write<cl_ulong>(figures.cacheBytes);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return out.write<cl_ulong>(kConstantBufferBytes);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return out.write<cl_uint>(kConstantArguments);
    case CL_DEVICE_LOCAL_MEM_TYPE:
      return out.write<cl_device_local_mem_type>(figures.type == CL_DEVICE_TYPE_CPU ? CL_GLOBAL : CL_LOCAL);
    case CL_DEVICE_LOCAL_MEM_SIZE: return out.write<cl_ulong>(figures.localBytes);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return out.write<size_t>(1);
    default: return queryLanguage(device, name, out);
  }
}

// Each function answers for one topic and passes any other query on to the one above it.
void query(Device& device, cl_device_info name, InfoWriter out) {
  switch (name) {
    case CL_DEVICE_TYPE: return out.write<cl_device_type>(device.capabilities().type);
    case CL_DEVICE_AVAILABLE: return out.write<cl_bool>(device.defect().empty());
    case CL_DEVICE_NAME: return out.writeText(device.capabilities().name);
    case CL_DEVICE_VENDOR: return out.writeText(kVendor);
    case CL_DEVICE_VENDOR_ID: return out.write<cl_uint>(device.capabilities().vendorId);
    case CL_DEVICE_PLATFORM: return out.writeHandle(&Platform::instance());
    case CL_DEVICE_PROFILE: return out.writeText(kProfile);
    case CL_DEVICE_VERSION: return out.writeText(kVersionText);
    case CL_DEVICE_NUMERIC_VERSION: return out.write<cl_version>(kVersion);
    case CL_DRIVER_VERSION: return out.writeText(driverVersion());
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return out.writeText("v0000-01-01-00");
    case CL_DEVICE_EXTENSIONS: return writeNames(extensions(device), out);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return writeNamesWithVersions(extensions(device), out);
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return out.write<cl_bool>(CL_TRUE);
    case CL_DEVICE_EXECUTION_CAPABILITIES: return out.write<cl_device_exec_capabilities>(CL_EXEC_KERNEL);
    case CL_DEVICE_REFERENCE_COUNT: return out.write<cl_uint>(device.parent() ? device.referenceCount() : 1);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: return out.write<cl_command_queue_properties>(Queue::kSupportedProperties);
    default: return queryHardware(device, name, out);
  }
}

}  // namespace

extern "C" {

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void* value, size_t* sizeOut) {
  return guard(nullptr, [&] { query(resolve<Device>(device), name, {capacity, value, sizeOut}); });
}

}  // extern "C"
}  // namespace moorea::icd
