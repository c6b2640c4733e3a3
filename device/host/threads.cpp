#include "device/host/threads.h"

#include <pthread.h>
#include <xmmintrin.h>

#include <csignal>
#include <system_error>
#include <thread>

#include "device/abi/error.h"

namespace moorea::device {
namespace {

// A new thread inherits its creator's mask, which leaves no moment in which it could take a signal.
class AsynchronousSignalsBlocked {
 public:
  AsynchronousSignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    // Blocking these would keep a crash from the application's own handler.
    for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved_);
  }
  ~AsynchronousSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

 private:
  sigset_t saved_{};
};

constexpr unsigned kAllExceptionsMasked = 0x1f80;
constexpr unsigned kFlushDenormals = 0x8040;

}  // namespace

void startDriverThread(const char* name, std::function<void()> body) {
  const AsynchronousSignalsBlocked blocked;
  try {
    std::thread([name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      _mm_setcsr(kAllExceptionsMasked);
      body();
    }).detach();
  } catch (const std::system_error& error) {
    fail(CL_OUT_OF_RESOURCES, "cannot start a thread: ", error.what());
  }
}

KernelFloatMode::KernelFloatMode(bool flushDenormals) : saved_(_mm_getcsr()) {
  _mm_setcsr(kAllExceptionsMasked | (flushDenormals ? kFlushDenormals : 0));
}

KernelFloatMode::~KernelFloatMode() { _mm_setcsr(saved_); }

}  // namespace moorea::device
