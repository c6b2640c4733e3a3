#include "device/host/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <stdexcept>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

namespace moorea::device {
namespace {

size_t mistakesInManyJobs() {
  std::atomic<size_t> mistakes = 0;
  for (uint64_t count = 0; count < 1500; count += 7) {
    for (const uint64_t grain : {1, 16, 1000}) {
      std::vector<int> visits(count);
      parallelFor(count, grain, [&](uint64_t begin, uint64_t end) {
        mistakes += begin % grain != 0 || begin >= end;
        for (; begin < end; ++begin) ++visits[begin];
      });
      mistakes += count - std::ranges::count(visits, 1);
    }
  }
  return mistakes;
}

TEST_CASE("Every item is done once, however many threads call") {
  std::vector<std::future<size_t>> callers(12);
  for (auto& caller : callers) caller = std::async(std::launch::async, mistakesInManyJobs);
  for (auto& caller : callers) CHECK(caller.get() == 0);
}

TEST_CASE("A limit of one core keeps a job on its caller") {
  const CoreLimit limit(1);
  std::atomic<int> elsewhere = 0;
  const std::thread::id caller = std::this_thread::get_id();
  parallelFor(100, 1, [&](uint64_t, uint64_t) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    elsewhere += std::this_thread::get_id() != caller;
  });
  CHECK(elsewhere == 0);
}

TEST_CASE("A task's exception reaches the caller, and the pool goes on") {
  const auto failAtTheEnd = [](uint64_t, uint64_t end) {
    if (end == 1000) throw std::range_error("the last range");
  };
  CHECK_THROWS_AS(parallelFor(1000, 1, failAtTheEnd), std::range_error);
  CHECK(mistakesInManyJobs() == 0);
}

}  // namespace
}  // namespace moorea::device
