#pragma once

#include <cstdint>

namespace moorea::device {

/// A borrowed callable that does the items [begin, end).
class RangeTask {
 public:
  template <class Body>
  RangeTask(const Body& body)
      : body_(&body),
        call_([](const void* body, uint64_t begin, uint64_t end) { (*static_cast<const Body*>(body))(begin, end); }) {}

  void operator()(uint64_t begin, uint64_t end) const { call_(body_, begin, end); }

 private:
  const void* body_;
  void (*call_)(const void*, uint64_t, uint64_t);
};

/// Does the items [0, count) on all usable cores, the caller's among them, and returns when all are done.
/// Ranges start at multiples of `grain`; a count of at most `grain` stays on the caller. Any thread may call.
/// If `task` throws, the ranges not yet begun are dropped and the first exception reaches the caller.
void parallelFor(uint64_t count, uint64_t grain, RangeTask task);

/// While one exists, its thread's calls of parallelFor() use at most so many cores.
class CoreLimit {
 public:
  explicit CoreLimit(unsigned cores);
  CoreLimit(const CoreLimit&) = delete;
  CoreLimit& operator=(const CoreLimit&) = delete;
  ~CoreLimit();

 private:
  unsigned outer_;
};

}  // namespace moorea::device
