#include "codegen/cpu/batches.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <atomic>
#include <exception>

#include "device/abi/build_limits.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// In instructions. They take several times as long to compile as a batch takes to set up.
constexpr uint64_t kLeastBatchSize = 2000;
// Each needs memory, and the frontend's share of the time limits what more would gain.
constexpr size_t kMostThreads = 8;
// Each reads the whole program's declarations.
constexpr uint64_t kMostBatches = 32;
constexpr uint64_t kLargestSize = 1 << 24;

class InlinedSizes {
 public:
  uint64_t of(const Function* function) {
    if (!function) return 0;
    if (const auto found = sizes_.find(function); found != sizes_.end()) return found->second;
    uint64_t size = 0;
    for (const Instruction& instruction : instructions(function)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      size += 1 + (call ? of(call->getCalledFunction()) : 0);
    }
    return sizes_[function] = std::min(size, kLargestSize);
  }

 private:
  DenseMap<const Function*, uint64_t> sizes_;
};

}  // namespace

std::vector<std::span<KernelInfo>> batchesOf(const Module& module, std::span<KernelInfo> kernels) {
  std::vector<std::span<KernelInfo>> batches;
  InlinedSizes sizes;
  const auto sizeOf = [&](const KernelInfo& kernel) { return sizes.of(module.getFunction(kernel.name)); };
  const uint64_t batchSize = std::max(kLeastBatchSize, sum_of(map_range(kernels, sizeOf)) / kMostBatches);

  do {
    size_t count = 0;
    for (uint64_t size = 0; count < kernels.size() && size < batchSize; ++count) size += sizeOf(kernels[count]);
    batches.push_back(kernels.first(count));
    kernels = kernels.subspan(count);
  } while (!kernels.empty());
  return batches;
}

void forEachInParallel(size_t count, function_ref<void(size_t)> work) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<size_t> next = 0;
  const auto serve = [&] {
    for (size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  std::vector<thread> helpers;
  while (helpers.size() + 1 < std::min<size_t>({count, kMostThreads, hardware_concurrency().compute_thread_count()}))
    helpers.emplace_back(std::optional(kCompilerStackBytes), serve);
  serve();
  for (thread& helper : helpers) helper.join();
  for (const std::exception_ptr& failure : failures)
    if (failure) std::rethrow_exception(failure);
}

}  // namespace moorea::cpu
