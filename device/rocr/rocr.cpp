#include "device/rocr/rocr.h"

#include <dlfcn.h>

#include <future>
#include <memory>

#include "device/host/threads.h"

namespace moorea::rocr {
namespace {

void* openLibrary() {
  for (const char* name : {"libhsa-runtime64.so.1", "/opt/rocm/lib/libhsa-runtime64.so.1"})
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) return library;
  fail(CL_DEVICE_NOT_FOUND, "AMD cards need ROCr (libhsa-runtime64.so.1), which is not installed");
}

Functions start() {
  void* const library = openLibrary();
  Functions functions;
  const auto bind = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    require(function, CL_DEVICE_NOT_FOUND, "the installed ROCr is too old: it has no ", name);
  };
#define MOOREA_BIND(name) bind(functions.name, #name);
  MOOREA_ROCR_FUNCTIONS(MOOREA_BIND)
#undef MOOREA_BIND

  // ROCr's own threads inherit the signal mask of the thread that starts it.
  const auto init = std::make_shared<std::packaged_task<hsa_status_t()>>(functions.hsa_init);
  std::future<hsa_status_t> status = init->get_future();
  device::startDriverThread("moorea-rocr", [init] { (*init)(); });
  require(status.get() == HSA_STATUS_SUCCESS, CL_DEVICE_NOT_FOUND,
          "ROCr cannot start: there is no AMD card, or this user may not open /dev/kfd (see the group 'render')");
  return functions;
}

}  // namespace

const Functions& api() {
  static const Functions functions = start();
  return functions;
}

const char* describe(hsa_status_t status) {
  const char* text = "an unknown error";
  api().hsa_status_string(status, &text);
  return text;
}

}  // namespace moorea::rocr
