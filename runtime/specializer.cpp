#include "runtime/specializer.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "device/abi/environment.h"
#include "device/host/machine.h"
#include "device/host/threads.h"
#include "runtime/compiler_client.h"
#include "runtime/executable.h"
#include "runtime/launch_facts.h"

namespace moorea::runtime {
namespace {

// Run time that justifies a look into the cache, and a compilation: that also grows with the kernel's size.
constexpr uint64_t kWorthSeekingNanoseconds = 300'000;
constexpr uint64_t kWorthCompilingNanoseconds = 10'000'000;
constexpr uint64_t kNanosecondsPerCodeByte = 100;
constexpr uint64_t kMostWaitingNanoseconds = 2'000'000'000;  // In one process.

constexpr uint64_t kFirstSliceShare = 64;
constexpr uint64_t kSliceNanoseconds = 25'000'000;
constexpr uint64_t kLeastGroupsPerCore = 8;
constexpr uint64_t kLeastItemsPerCore = 256;

// After so many attempts, an argument that has ever changed is no longer assumed; after the most, nothing new is.
constexpr unsigned kFreshAttempts = 3;
constexpr unsigned kMostAttempts = 16;
constexpr size_t kMostTrends = 16;

// Specialised code takes every group to be of the one size.
bool hasPartialGroups(const device::Grid& grid) {
  return grid.items[0] % grid.groupSize[0] || grid.items[1] % grid.groupSize[1] || grid.items[2] % grid.groupSize[2];
}

// One compilation at a time leaves the cores to the application. A forked child sees another process's id.
std::atomic<pid_t> compilingProcess{0};

// A program that always ends before its background compilation would lose a core to it on every run, and never gain.
// So code that an earlier run wanted in vain is waited for, once.
std::optional<CompileReply> findOrMakeUp(const CompileRequest& request) {
  static std::atomic<uint64_t> waited{0};
  if (std::optional<CompileReply> found = findCompiled(request)) return found;
  if (waited > kMostWaitingNanoseconds || !takeNoteOfWanted(request)) return std::nullopt;
  const uint64_t start = device::steadyNanoseconds();
  CompileReply reply = compile(request);
  waited += device::steadyNanoseconds() - start;
  return reply;
}

}  // namespace

Specializer::Specializer(device::Device& device, std::shared_ptr<device::Module> general,
                         std::shared_ptr<const Binary> binary, size_t kernel)
    : device_(device), general_(std::move(general)), binary_(std::move(binary)), kernel_(kernel) {
  const std::string_view name = setting("MOOREA_SPECIALIZE");
  policy_ = name == "always" ? Policy::Always : name == "never" ? Policy::Never : Policy::WhenHot;
}

Specializer::~Specializer() {
  for (Code* code = newest_; code;) delete std::exchange(code, code->older);
}

void Specializer::launch(device::Stream& stream, const PackedLaunch& launch, const device::Entry& general) {
  const bool large = isLarge(launch);
  const device::Capabilities& device = device_.capabilities();
  const auto unspecialized = [&] { return large && device.assumesSmall ? &generalLargeEntry() : &general; };
  if (hasPartialGroups(launch.grid)) return stream.launch(*unspecialized(), launch.grid, launch.kernarg);
  const device::Entry* entry = findCode(launch, large);
  if (!entry && policy_ == Policy::Always) {
    const Specialization known = factsOf(kernel(), launch);
    entry = &add(load(known, compile(requestFor(known))));
  }
  if (entry) return stream.launch(*entry, launch.grid, launch.kernarg);

  entry = unspecialized();
  if (policy_ == Policy::Never) return stream.launch(*entry, launch.grid, launch.kernarg);
  if (device.runsPartsOfGrids) return launchAndLearn(stream, launch, large, *entry);
  // A card is still at work when the call returns, so the time of the launches before stands in for this one's.
  stream.launch(*entry, launch.grid, launch.kernarg);
  learnFrom(launch, large, entry->takeRunTime(), true);
}

// A launch that may be long runs in slices, so that it need not end before it gains from its own specialisation.
void Specializer::launchAndLearn(device::Stream& stream, const PackedLaunch& launch, bool large,
                                 const device::Entry& general) {
  const uint64_t groups = launch.grid.groupCount();
  const uint64_t leastSlice =
      std::max(kLeastGroupsPerCore, kLeastItemsPerCore / launch.grid.groupItems()) * device::usableCores();
  device::Grid slice = launch.grid;
  if (mayBeLong_.load(std::memory_order_relaxed)) slice.mostGroups = std::max(leastSlice, groups / kFirstSliceShare);
  for (uint64_t total = 0;;) {
    const uint64_t start = device::steadyNanoseconds();
    stream.launch(general, slice, launch.kernarg);
    const uint64_t nanoseconds = device::steadyNanoseconds() - start;
    learnFrom(launch, large, nanoseconds, slice.firstGroup == 0);
    total += nanoseconds;
    if (slice.mostGroups >= groups - slice.firstGroup)
      return mayBeLong_.store(total > kSliceNanoseconds, std::memory_order_relaxed);

    slice.firstGroup += slice.mostGroups;
    slice.mostGroups = std::max(leastSlice, kSliceNanoseconds / divideUp(nanoseconds + 1, slice.mostGroups));
    if (const device::Entry* better = findCode(launch, large)) {
      slice.mostGroups = groups;
      return stream.launch(*better, slice, launch.kernarg);
    }
  }
}

// The oldest that holds, which assumes the most.
const device::Entry* Specializer::findCode(const PackedLaunch& launch, bool large) const {
  const device::Entry* found = nullptr;
  for (const Code* code = newest_.load(std::memory_order_acquire); code; code = code->older)
    if (code->known.large == large && holdsFor(code->known, kernel(), launch)) found = code->entry;
  return found;
}

const device::Entry& Specializer::generalLargeEntry() {
  const std::lock_guard lock(largeMutex_);
  if (!generalLarge_) {
    const Specialization known{.kernel = kernel().name, .large = true};
    generalLarge_ = load(known, compile(requestFor(known)));
  }
  return *generalLarge_->entry;
}

CompileRequest Specializer::requestFor(const Specialization& known) const {
  return {.action = CompileRequest::Action::Specialize,
          .target = binary_->info.target,
          .binaries = {binary_->image},
          .specialization = known};
}

std::unique_ptr<Specializer::Code> Specializer::load(const Specialization& known, const CompileReply& reply) const {
  require(reply.status == CL_SUCCESS, CL_OUT_OF_RESOURCES, "cannot compile kernel '", known.kernel,
          "' for this launch: ", reply.log);
  std::unique_ptr<device::Module> module =
      general_->loadSpecialized(*finishFor(device_, std::make_shared<Binary>(reply.binary)));
  const device::Entry* entry = &module->entry(0);
  return std::make_unique<Code>(Code{known, std::move(module), entry});
}

const device::Entry& Specializer::add(std::unique_ptr<Code> code) {
  Code* added = code.release();
  added->older = newest_;
  while (!newest_.compare_exchange_weak(added->older, added)) continue;
  return *added->entry;
}

void Specializer::learnFrom(const PackedLaunch& launch, bool large, uint64_t nanoseconds, bool isNew) try {
  const std::unique_lock lock(trendsMutex_, std::try_to_lock);
  Trend* trend = lock && attempts_ < kMostAttempts ? trendOf(launch, large) : nullptr;
  if (!trend) return;
  trend->nanoseconds += nanoseconds;
  // Once a guess has missed, one launch no longer shows which arguments stay.
  trend->launches += isNew;
  if (trend->launches < 2 && attempts_ > 0) return;

  std::optional<CompileReply> cached;
  if (trend->nanoseconds >= kWorthSeekingNanoseconds && !std::exchange(trend->soughtInCache, true))
    cached = findOrMakeUp(requestFor(trend->common));
  const uint64_t codeBytes = binary_->image.size() / binary_->info.kernels.size();
  if (cached) {
    add(load(trend->common, *cached));
  } else {
    if (trend->nanoseconds < kWorthCompilingNanoseconds + codeBytes * kNanosecondsPerCodeByte) return;
    if (!std::exchange(trend->notedAsWanted, true)) noteWanted(requestFor(trend->common));
    if (!startCompiling(trend->common)) return;
  }

  *trend = {.common = trend->common, .soughtInCache = true};
  if (++attempts_ < kFreshAttempts) trends_.erase(trends_.begin() + (trend - trends_.data()));
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the launch has succeeded; only speed is at stake.
}

Specializer::Trend* Specializer::trendOf(const PackedLaunch& launch, bool large) {
  const auto trend = std::ranges::find_if(trends_, [&](const Trend& candidate) {
    return candidate.common.groupSize == launch.grid.groupSize && candidate.common.large == large;
  });
  if (trend == trends_.end()) {
    if (trends_.size() == kMostTrends) trends_.erase(std::ranges::min_element(trends_, {}, &Trend::nanoseconds));
    return &trends_.emplace_back(Trend{factsOf(kernel(), launch)});
  }
  if (!holdsFor(trend->common, kernel(), launch)) {
    keepCommonFacts(trend->common, factsOf(kernel(), launch), kernel());
    trend->soughtInCache = trend->notedAsWanted = false;
  }
  return &*trend;
}

bool Specializer::startCompiling(const Specialization& known) {
  if (compilingProcess.exchange(getpid()) == getpid()) return false;
  // Whichever way the thread ends, or fails to start.
  const std::shared_ptr<void> turn(nullptr, [](void*) { compilingProcess = 0; });
  device::startDriverThread("moorea-compile", [turn, weak = weak_from_this(), known, request = requestFor(known)] {
    try {
      const CompileReply reply = compile(request);
      if (const std::shared_ptr<Specializer> self = weak.lock()) self->add(self->load(known, reply));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the general code stays in use.
    }
  });
  return true;
}

}  // namespace moorea::runtime
