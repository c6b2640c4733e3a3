#include "runtime/failure.h"

#include <cstdio>
#include <new>

#include "device/abi/environment.h"
#include "device/abi/error.h"
#include "runtime/context.h"

namespace moorea::runtime {

Failure currentFailure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return {error.code(), error.what()};
  } catch (const std::bad_alloc&) {
    return {CL_OUT_OF_HOST_MEMORY, "out of host memory"};
  } catch (const std::length_error&) {
    return {CL_OUT_OF_HOST_MEMORY, "a size is beyond what the host can allocate"};
  } catch (const std::exception& error) {
    return {CL_OUT_OF_RESOURCES, error.what()};
  } catch (...) {
    return {CL_OUT_OF_RESOURCES, "an exception of unknown type"};
  }
}

void reportFailure(const Context* context, std::string_view action, Failure failure) noexcept {
  // On the stack, because the failure may be a lack of memory.
  char message[2048];
  std::snprintf(message, sizeof message, "%.*s: %s (error %d)", static_cast<int>(action.size()), action.data(),
                failure.reason, failure.code);
  const std::string_view log = setting("MOOREA_LOG");
  if (!log.empty() && log != "0") std::fprintf(stderr, "moorea: %s\n", message);
  if (context) context->notify(message);
}

}  // namespace moorea::runtime
