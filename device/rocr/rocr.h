// The HSA runtime, ROCr, opened at run time.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <vector>

#include "device/abi/error.h"

namespace moorea::rocr {

// clang-format off
#define MOOREA_ROCR_FUNCTIONS(F) \
  F(hsa_init) F(hsa_status_string) F(hsa_system_get_info) F(hsa_iterate_agents) F(hsa_agent_get_info) \
  F(hsa_agent_iterate_isas) F(hsa_isa_get_info_alt) F(hsa_amd_register_system_event_handler) \
  F(hsa_amd_agent_iterate_memory_pools) F(hsa_amd_memory_pool_get_info) F(hsa_amd_memory_pool_allocate) \
  F(hsa_amd_memory_pool_free) F(hsa_amd_agents_allow_access) F(hsa_amd_memory_async_copy) \
  F(hsa_code_object_reader_create_from_memory) F(hsa_code_object_reader_destroy) F(hsa_executable_create_alt) \
  F(hsa_executable_load_agent_code_object) F(hsa_executable_freeze) F(hsa_executable_destroy) \
  F(hsa_executable_get_symbol_by_name) F(hsa_executable_symbol_get_info) \
  F(hsa_queue_create) F(hsa_queue_load_read_index_scacquire) F(hsa_queue_load_write_index_relaxed) \
  F(hsa_queue_add_write_index_scacq_screl) F(hsa_amd_profiling_set_profiler_enabled) \
  F(hsa_amd_profiling_get_dispatch_time) \
  F(hsa_signal_create) F(hsa_signal_destroy) F(hsa_signal_load_scacquire) F(hsa_signal_store_screlease) \
  F(hsa_amd_signal_async_handler)
// clang-format on

struct Functions {
#define MOOREA_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  MOOREA_ROCR_FUNCTIONS(MOOREA_DECLARE)
#undef MOOREA_DECLARE
};

/// Opens and starts ROCr on the first call, or throws CL_DEVICE_NOT_FOUND. It is never shut down.
const Functions& api();

const char* describe(hsa_status_t status);

/// `action` completes "cannot ...".
inline void check(hsa_status_t status, const char* action, cl_int code = CL_OUT_OF_RESOURCES) {
  if (status != HSA_STATUS_SUCCESS) fail(code, "ROCr cannot ", action, ": ", describe(status));
}

/// The answer of one of the *_get_info functions.
template <class Value, class Subject, class Name>
Value infoOf(hsa_status_t (*query)(Subject, Name, void*), Subject subject, auto name) {
  Value value{};
  check(query(subject, static_cast<Name>(name), &value), "answer a query");
  return value;
}

/// All that one of the iterating functions visits.
template <class Item>
std::vector<Item> listOf(auto iterate, auto... subject) {
  std::vector<Item> items;
  const auto add = [](Item item, void* list) {
    static_cast<std::vector<Item>*>(list)->push_back(item);
    return HSA_STATUS_SUCCESS;
  };
  check(iterate(subject..., +add, &items), "list what it has");
  return items;
}

}  // namespace moorea::rocr
