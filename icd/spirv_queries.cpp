#include "icd/spirv_queries.h"

#include <set>
#include <string>

namespace moorea::icd {
namespace {

constexpr cl_uint kNewestMinorVersion = 4;

// Of cl_khr_spirv_queries, which the system's headers lack.
constexpr cl_device_info kInstructionSets = 0x12B9;
constexpr cl_device_info kExtensions = 0x12BA;
constexpr cl_device_info kCapabilities = 0x12BB;

/// What a module may use on a device that has `feature`. Capabilities have the numbers of the SPIR-V specification.
struct Grant {
  std::string_view feature;
  std::array<cl_uint, 8> capabilities{};
  std::array<const char*, 2> extensions{};
};

constexpr Grant kGrants[] = {
    // Addresses, Linkage, Kernel, Vector16, Float16Buffer, Int64, Int16, Int8
    {"cl_khr_il_program", {4, 5, 6, 7, 8, 11, 22, 39}},
    {"cl_khr_fp16", {9}},
    {"cl_khr_fp64", {10}},
    {"cl_khr_int64_base_atomics", {12}},
    // ImageBasic, LiteralSampler, Sampled1D, Image1D, SampledBuffer, ImageBuffer
    {"__opencl_c_images", {13, 20, 43, 44, 46, 47}},
    {"__opencl_c_read_write_images", {14}},
    {"__opencl_c_generic_address_space", {38}},
    {"__opencl_c_subgroups", {18, 58}},
    {"__opencl_c_work_group_collective_functions", {18}},
    {"cl_khr_subgroup_non_uniform_vote", {61, 62}},
    {"cl_khr_subgroup_non_uniform_arithmetic", {61, 63}},
    {"cl_khr_subgroup_ballot", {61, 64}},
    {"cl_khr_subgroup_shuffle", {61, 65}},
    {"cl_khr_subgroup_shuffle_relative", {61, 66}},
    {"cl_khr_subgroup_clustered_reduce", {61, 67}},
    {"cl_khr_subgroup_rotate", {61, 6026}, {"SPV_KHR_subgroup_rotate"}},
    {"cl_khr_integer_dot_product", {6017, 6018, 6019}, {"SPV_KHR_integer_dot_product"}},
    {"cl_khr_extended_bit_ops", {6025}, {"SPV_KHR_bit_instructions"}},
    {"cl_khr_expect_assume", {5629}, {"SPV_KHR_expect_assume"}},
    {"cl_khr_spirv_linkonce_odr", {}, {"SPV_KHR_linkonce_odr"}},
    {"cl_khr_spirv_no_integer_wrap_decoration", {}, {"SPV_KHR_no_integer_wrap_decoration"}},
    {"cl_ext_float_atomics",
     {5612, 5613, 6033, 6034},
     {"SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float_min_max"}},
};

template <class Item, size_t count>
void writeGranted(const Device& device, std::array<Item, count> Grant::* list, InfoWriter out) {
  std::set<Item> items;
  for (const Grant& grant : kGrants)
    if (device.supports(grant.feature)) items.insert((grant.*list).begin(), (grant.*list).end());
  items.erase(Item{});
  out.writeArray<Item>(std::vector(items.begin(), items.end()));
}

}  // namespace

bool querySpirv(const Device& device, cl_device_info name, InfoWriter out) {
  if (name == CL_DEVICE_IL_VERSION || name == CL_DEVICE_ILS_WITH_VERSION) {
    std::vector<cl_name_version> versions;
    std::string text;
    for (cl_uint minor = 0; device.supports("cl_khr_il_program") && minor <= kNewestMinorVersion; ++minor) {
      versions.push_back({CL_MAKE_VERSION(1, minor, 0), "SPIR-V"});
      text += concat(minor == 0 ? "" : " ", "SPIR-V_1.", minor);
    }
    name == CL_DEVICE_IL_VERSION ? out.writeText(text) : out.writeArray<cl_name_version>(versions);
    return true;
  }
  if (!device.supports("cl_khr_spirv_queries")) return false;
  switch (name) {
    case kInstructionSets: out.writeList<const char*>({"OpenCL.std"}); return true;
    case kExtensions: writeGranted(device, &Grant::extensions, out); return true;
    case kCapabilities: writeGranted(device, &Grant::capabilities, out); return true;
    default: return false;
  }
}

}  // namespace moorea::icd
