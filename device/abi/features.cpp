#include "device/abi/features.h"

#include <algorithm>

namespace moorea {
namespace {

using Availability = bool (*)(const Target&);

bool everywhere(const Target&) { return true; }
// LLVM has no code for these on R600, which is only compiled for.
bool beyondR600(const Target& target) { return target.architecture != Architecture::R600; }
bool onAmd(const Target& target) { return target.architecture == Architecture::Amdgcn; }

// gfx600 has no flat memory instructions, and before gfx800 a lane cannot read from just any other.
bool withGenericPointers(const Target& target) { return beyondR600(target) && !target.processor.starts_with("gfx6"); }
bool withShuffles(const Target& target) { return withGenericPointers(target) && !target.processor.starts_with("gfx7"); }

struct Row {
  Feature feature;
  Availability available;
};

constexpr Row api(std::string_view name, Availability available = everywhere) {
  return {{name, Feature::Kind::ApiExtension, CL_MAKE_VERSION(1, 0, 0)}, available};
}
constexpr Row extension(std::string_view name, Availability available = everywhere, unsigned firstLanguage = 0) {
  return {{name, Feature::Kind::LanguageExtension, CL_MAKE_VERSION(1, 0, 0), firstLanguage}, available};
}
constexpr Row language(std::string_view name, Availability available = everywhere) {
  return {{name, Feature::Kind::Language, CL_MAKE_VERSION(3, 0, 0), 300}, available};
}

constexpr Row kRows[] = {
    api("cl_khr_icd"),
    api("cl_khr_extended_versioning"),
    api("cl_khr_create_command_queue"),
    api("cl_khr_device_uuid"),
    api("cl_khr_suggested_local_work_size"),
    {{"cl_khr_command_buffer", Feature::Kind::ApiExtension, CL_MAKE_VERSION(0, 9, 8)}, everywhere},
    api("cl_khr_il_program", withGenericPointers),
    api("cl_khr_spirv_no_integer_wrap_decoration", withGenericPointers),
    api("cl_khr_spirv_linkonce_odr", withGenericPointers),
    api("cl_khr_spirv_queries", withGenericPointers),
    api("cl_ext_cxx_for_opencl", withGenericPointers),
    api("cl_amd_device_attribute_query", onAmd),
    extension("cl_khr_byte_addressable_store"),
    extension("cl_khr_extended_bit_ops"),
    extension("cl_khr_fp16", beyondR600),
    extension("cl_khr_fp64", beyondR600),
    extension("cl_khr_global_int32_base_atomics", beyondR600),
    extension("cl_khr_global_int32_extended_atomics", beyondR600),
    extension("cl_khr_local_int32_base_atomics"),
    extension("cl_khr_local_int32_extended_atomics"),
    extension("cl_khr_int64_base_atomics", beyondR600),
    extension("cl_khr_int64_extended_atomics", beyondR600),
    {{"cl_khr_integer_dot_product", Feature::Kind::LanguageExtension, CL_MAKE_VERSION(2, 0, 0)}, everywhere},
    extension("cl_khr_subgroups", withShuffles, 200),
    extension("cl_khr_subgroup_ballot", withShuffles),
    extension("cl_khr_subgroup_clustered_reduce", withShuffles),
    extension("cl_khr_subgroup_extended_types", withShuffles),
    extension("cl_khr_subgroup_non_uniform_arithmetic", withShuffles),
    extension("cl_khr_subgroup_non_uniform_vote", withShuffles),
    extension("cl_khr_subgroup_rotate", withShuffles),
    extension("cl_khr_subgroup_shuffle", withShuffles),
    extension("cl_khr_subgroup_shuffle_relative", withShuffles),
    extension("cl_khr_3d_image_writes", beyondR600),
    extension("cl_khr_image2d_from_buffer", beyondR600),
    extension("cl_ext_float_atomics", beyondR600, 200),
    extension("cl_amd_fp64", beyondR600),
    extension("cl_amd_media_ops"),
    extension("cl_amd_media_ops2"),
    extension("cl_amd_popcnt"),
    extension("cl_amd_printf", beyondR600),
    extension("cl_amd_vec3"),
    language("__opencl_c_atomic_order_acq_rel", beyondR600),
    language("__opencl_c_atomic_order_seq_cst", beyondR600),
    language("__opencl_c_atomic_scope_device", beyondR600),
    language("__opencl_c_atomic_scope_all_devices", beyondR600),
    language("__opencl_c_ext_fp32_global_atomic_add", beyondR600),
    language("__opencl_c_ext_fp32_global_atomic_min_max", beyondR600),
    language("__opencl_c_ext_fp32_local_atomic_add", beyondR600),
    language("__opencl_c_ext_fp32_local_atomic_min_max", beyondR600),
    language("__opencl_c_ext_fp64_global_atomic_add", beyondR600),
    language("__opencl_c_ext_fp64_global_atomic_min_max", beyondR600),
    language("__opencl_c_ext_fp64_local_atomic_add", beyondR600),
    language("__opencl_c_ext_fp64_local_atomic_min_max", beyondR600),
    language("__opencl_c_fp64", beyondR600),
    language("__opencl_c_generic_address_space", withGenericPointers),
    language("__opencl_c_integer_dot_product_input_4x8bit"),
    language("__opencl_c_integer_dot_product_input_4x8bit_packed"),
    language("__opencl_c_program_scope_global_variables", beyondR600),
    language("__opencl_c_subgroups", withShuffles),
    language("__opencl_c_work_group_collective_functions", withShuffles),
    language("__opencl_c_int64"),
    language("__opencl_c_images", beyondR600),
    language("__opencl_c_3d_image_writes", beyondR600),
    language("__opencl_c_read_write_images", beyondR600),
};

}  // namespace

std::vector<Feature> featuresOf(const Target& target) {
  std::vector<Feature> features;
  for (const Row& row : kRows)
    if (row.available(target)) features.push_back(row.feature);
  return features;
}

bool supports(const Target& target, std::string_view feature) {
  return std::ranges::any_of(kRows,
                             [&](const Row& row) { return row.feature.name == feature && row.available(target); });
}

}  // namespace moorea
