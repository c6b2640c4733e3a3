#pragma once

#include <functional>

namespace moorea::device {

/// Starts a detached thread that takes none of the application's signals. `name` has at most 15 characters.
void startDriverThread(const char* name, std::function<void()> body);

/// For the body of a spin loop.
inline void relaxCore() { __builtin_ia32_pause(); }

/// Gives the thread IEEE arithmetic (round to nearest, no traps) for a scope, then puts its own mode and flags back.
class KernelFloatMode {
 public:
  explicit KernelFloatMode(bool flushDenormals = false);
  KernelFloatMode(const KernelFloatMode&) = delete;
  KernelFloatMode& operator=(const KernelFloatMode&) = delete;
  ~KernelFloatMode();

 private:
  unsigned saved_;
};

}  // namespace moorea::device
