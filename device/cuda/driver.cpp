#include "device/cuda/driver.h"

#include <dlfcn.h>

#include <csignal>
#include <filesystem>

namespace moorea::device::cuda {
namespace {

constexpr int kOldestVersion = 11080;

std::string describe(const Driver& driver, Result result) {
  const char* text = nullptr;
  driver.cuGetErrorString(result, &text);
  return concat(text ? text : "unknown error", " (CUDA error ", static_cast<int>(result), ')');
}

std::string fileNameOf(void* function) {
  Dl_info place{};
  dladdr(function, &place);
  std::error_code gone;
  return std::filesystem::canonical(place.dli_fname, gone).filename();
}

Driver open() {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  require(library != nullptr, CL_DEVICE_NOT_FOUND, "no NVIDIA card is listed, because libcuda.so.1 cannot be opened");
  const auto find = [&](const char* name) {
    void* function = dlsym(library, name);
    require(function != nullptr, CL_DEVICE_NOT_FOUND, "NVIDIA's driver is too old: it lacks ", name);
    return function;
  };
  Driver driver{.fileName = fileNameOf(find("cuInit"))};
#define MOOREA_FIND(name, suffix, ...) driver.name = reinterpret_cast<decltype(driver.name)>(find(#name suffix));
  MOOREA_CUDA_FUNCTIONS(MOOREA_FIND)
#undef MOOREA_FIND

  if (const Result result = withSignalsBlocked([&] { return driver.cuInit(0); }); result != Result::Success)
    fail(CL_DEVICE_NOT_FOUND, "no NVIDIA card is listed: ", describe(driver, result));
  int version = 0;
  driver.cuDriverGetVersion(&version);
  require(version >= kOldestVersion, CL_DEVICE_NOT_FOUND, "NVIDIA's driver is too old: 520 or later is needed");
  return driver;
}

}  // namespace

Result withSignalsBlocked(const std::function<Result()>& call) {
  sigset_t all;
  sigset_t saved;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &saved);
  const Result result = call();
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  return result;
}

const Driver& driver() {
  // Never destroyed: exit handlers may still release objects.
  static const auto* const opened = new Driver(open());
  return *opened;
}

std::string describe(Result result) { return describe(driver(), result); }

}  // namespace moorea::device::cuda
