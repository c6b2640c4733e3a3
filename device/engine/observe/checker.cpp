// Finds what a kernel must not do. The bounds of private arrays and of static local and constant variables are tested
// by code that the compiler adds; those of arguments are tested here. An access out of bounds is left out, so that the
// kernel can go on.
#include <algorithm>
#include <bit>

#include "device/engine/observe/observers.h"
#include "device/engine/observe/shadow_memory.h"
#include "device/engine/run/services.h"
#include "device/engine/run/worker.h"

namespace moorea::engine {
namespace {

using Event = Probe::Event;
using device::ArgumentMemory;

std::string_view actionOf(Event event) {
  if (event == Event::Barrier) return "barrier";
  return event == Event::Atomic ? "atomic" : event == Event::Write ? "write" : "read";
}

u64 distance(const ArgumentMemory& memory, Address address) {
  if (address < memory.address) return memory.address - address;
  return address - memory.address < memory.bytes ? 0 : address - memory.address - memory.bytes + 1;
}

struct GroupState {
  /// How many barriers a wave has passed: in all, and that fence each kind of memory.
  struct Progress {
    u32 barriers = 0;
    u32 localFences = 0;
    u32 globalFences = 0;
  };

  u32 number = 0;
  ShadowMemory local;
  std::array<Progress, kMostWaves> waves{};
  const Probe* lastBarrier = nullptr;
  u32 barriers = 0;
};

/// The lanes of one instruction that go wrong in one way, and what to say about the first of them.
struct Problem {
  std::string_view kind;
  u64 lanes = 0;
  Address address = 0;
  const ArgumentMemory* argument = nullptr;
  Stamp rival;
};

class Checker : public LaunchObserver {
 public:
  explicit Checker(const Launch& launch)
      : launch_(launch),
        kernel_(launch.kernel),
        arguments_(launch.grid.memory),
        reported_(kernel_.program.probes.size()) {
    if (isFirstTime("checked")) reportChecked(kernel_.info.name);
    for (const ArgumentMemory& argument : arguments_) {
      mayBeWritten_.push_back(std::ranges::any_of(arguments_, [&](const ArgumentMemory& other) {
        const bool overlaps =
            other.address < argument.address + argument.bytes && argument.address < other.address + other.bytes;
        return overlaps && !kernel_.info.arguments.at(other.argument).neverWritten;
      }));
    }
  }

  u64 observe(Wave& wave, const Probe& probe, const Op& op) override {
    const u64 active = wave.get<u64>(scalarOffset(code::kExec));
    switch (probe.event) {
      case Event::Barrier: checkBarrier(wave, probe, active); return 0;
      case Event::FailedGuard: reportGuard(wave, probe, active); return 0;
      case Event::EarlyRead: reportEarlyRead(wave, probe, active); return 0;
      case Event::ScalarRead: return checkAccess(wave, probe, op, active & -active);
      default: return checkAccess(wave, probe, op, wave.get<u64>(op.lanes));
    }
  }

  void groupEnded(const Group& group) override {
    const GroupState& state = stateOf(group);
    for (u32 wave = 0; wave < group.waveCount; ++wave) {
      if (state.waves[wave].barriers == state.barriers) continue;
      reportBarrier(*state.lastBarrier, group, wave * kernel_.waveWidth,
                    std::popcount(group.lanesOf(wave, kernel_.waveWidth)));
    }
    groups_.erase(&group);
  }

 private:
  GroupState& stateOf(const Group& group) {
    GroupState& state = groups_[&group];
    state.number = 1 + group.id[0] + launch_.groups[0] * (group.id[1] + launch_.groups[1] * group.id[2]);
    return state;
  }

  /// True once for each kind and line.
  bool isNews(std::string_view kind, const Probe& probe) {
    std::vector<std::string_view>& kinds = reported_[&probe - kernel_.program.probes.data()];
    if (std::ranges::find(kinds, kind) != kinds.end()) return false;
    kinds.push_back(kind);
    const SourceLine place = sourceOf(kernel_, probe);
    return isFirstTime(concat(kind, ' ', place.file, ' ', place.line));
  }

  bool isFirstTime(std::string key) const {
    const std::lock_guard lock(kernel_.findingsMutex);
    return kernel_.findings.insert(std::move(key)).second;
  }

  FindingSite siteOf(const Probe& probe, const GroupPlace& group, u32 item, u32 items) const {
    return {sourceOf(kernel_, probe), actionOf(probe.event), launch_.globalId(group, item), items};
  }

  FindingSite siteOf(const Probe& probe, const Wave& wave, u64 lanes) const {
    return siteOf(probe, *wave.group, wave.firstItem + std::countr_zero(lanes), std::popcount(lanes));
  }

  void reportBarrier(const Probe& barrier, const Group& group, u32 absentItem, u32 absentItems) {
    constexpr std::string_view kKind = "divergent-barrier";
    if (!isNews(kKind, barrier)) return;
    report(Finding{.kind = kKind,
                   .kernel = kernel_.info.name,
                   .message = "some work-items of a group do not reach a barrier that others wait at",
                   .sites = {siteOf(barrier, group, absentItem, absentItems)}});
  }

  void checkBarrier(const Wave& wave, const Probe& probe, u64 active) {
    if (active == 0) return;
    const Group& group = *wave.group;
    GroupState& state = stateOf(group);
    const u32 number = wave.firstItem / kernel_.waveWidth;
    GroupState::Progress& progress = state.waves[number];
    progress.localFences += !(probe.missingFences & Probe::kLocalFence);
    progress.globalFences += !(probe.missingFences & Probe::kGlobalFence);
    if (++progress.barriers > state.barriers) {
      state.barriers = progress.barriers;
      state.lastBarrier = &probe;
    } else if (state.lastBarrier != &probe &&
               sourceOf(kernel_, probe).line != sourceOf(kernel_, *state.lastBarrier).line) {
      reportBarrier(*state.lastBarrier, group, wave.firstItem + std::countr_zero(active), std::popcount(active));
    }
    if (const u64 absent = group.lanesOf(number, kernel_.waveWidth) & ~active) {
      reportBarrier(probe, group, wave.firstItem + std::countr_zero(absent), std::popcount(absent));
    }
  }

  void reportEarlyRead(const Wave& wave, const Probe& probe, u64 active) {
    constexpr std::string_view kKind = "missing-wait";
    if (active == 0 || !isNews(kKind, probe)) return;
    report(Finding{.kind = kKind,
                   .kernel = kernel_.info.name,
                   .message = "a register is read before an s_waitcnt has waited for the load into it",
                   .sites = {siteOf(probe, wave, active)}});
  }

  void reportGuard(Wave& wave, const Probe& probe, u64 active) {
    constexpr std::string_view kSpaces[] = {"private", "local", "constant"};
    const u32 code = wave.scalars[code::kM0];
    const std::vector<GuardedVariable>& variables = kernel_.programInfo.guardedVariables;
    if (active == 0 || code / 2 >= variables.size() || !isNews("out-of-bounds", probe)) return;
    const GuardedVariable& variable = variables[code / 2];
    FindingSite site = siteOf(probe, wave, active);
    site.action = actionOf(code % 2 ? Event::Write : Event::Read);
    const std::string memory = concat(kSpaces[static_cast<size_t>(variable.space)], " variable '", variable.name, "'");
    report(Finding{"out-of-bounds",
                   kernel_.info.name,
                   concat(site.action, " outside ", memory, " of ", variable.bytes, " bytes"),
                   memory,
                   {site}});
  }

  /// The argument that holds an access, or else the nearest one that it can have strayed from.
  const ArgumentMemory* argumentNear(Address address, unsigned bytes, bool isLocal) const {
    const ArgumentMemory* nearest = nullptr;
    u64 least = isLocal ? UINT64_MAX : kGuardBytes;
    for (const ArgumentMemory& argument : arguments_) {
      if (argument.isLocal != isLocal) continue;
      if (fitsWithin(address - argument.address, bytes, argument.bytes)) return &argument;
      if (const u64 away = distance(argument, address); away < least) {
        least = away;
        nearest = &argument;
      }
    }
    return nearest;
  }

  u64 checkAccess(Wave& wave, const Probe& probe, const Op& op, u64 lanes) {
    GroupState& state = stateOf(*wave.group);
    problems_.clear();
    u64 outside = 0;
    for (const unsigned lane : EachLane{lanes}) {
      const Address address =
          probe.event == Event::ScalarRead ? wave.scalarLoadAddress(op) : laneAddress(wave, op, lane);
      const u32 aperture = address >> 32;
      if (aperture == kPrivateAperture || aperture == kDiscardAperture) continue;
      if (!checkLane(wave, state, probe, op, lane, address)) outside |= u64{1} << lane;
    }
    for (const Problem& problem : problems_) {
      if (isNews(problem.kind, probe)) reportAccess(wave, probe, op, problem);
    }
    return outside;
  }

  /// Returns whether the access is in bounds.
  bool checkLane(Wave& wave, GroupState& state, const Probe& probe, const Op& op, unsigned lane, Address flat) {
    const bool isLocal = flat >> 32 == kLocalAperture;
    const Address address = isLocal ? static_cast<i32>(flat) : flat;
    // The compiler widens scalar loads, so only their start is sure to be the kernel's own doing.
    const unsigned bytes = probe.event == Event::ScalarRead ? 1 : op.access.bytes;
    const bool isStatic = isLocal && fitsWithin(address, bytes, kernel_.descriptor.localBytes);
    const ArgumentMemory* argument = isStatic ? nullptr : argumentNear(address, bytes, isLocal);
    const auto note = [&](std::string_view kind, Stamp rival = {}) {
      auto problem = std::ranges::find(problems_, kind, &Problem::kind);
      if (problem == problems_.end()) problem = problems_.insert(problem, {kind, 0, flat, argument, rival});
      problem->lanes |= u64{1} << lane;
    };
    const bool inBounds = argument ? fitsWithin(address - argument->address, bytes, argument->bytes)
                                   : isStatic || (!isLocal && wave.worker->regionAt(address).holds(address, bytes));
    if (!inBounds) {
      note("out-of-bounds");
      return false;
    }
    const bool writes = probe.event == Event::Write || probe.event == Event::Atomic;
    if (argument && argument->readOnly && writes) note("read-only-write");
    if (argument && argument->writeOnly && probe.event != Event::Write) note("write-only-read");
    if (!isLocal && (argument ? !mayBeWritten_[argument - arguments_.data()] : launch_.arguments.holds(address, 1)))
      return true;

    const ShadowMemory::Verdict verdict = record(wave, state, probe, op, lane, flat);
    if (verdict.rival) note("data-race", verdict.rival);
    if (isLocal && !verdict.wasWritten && probe.event != Event::Write) note("uninitialized-read");
    return true;
  }

  ShadowMemory::Verdict record(Wave& wave, GroupState& state, const Probe& probe, const Op& op, unsigned lane,
                               Address address) {
    const bool isLocal = address >> 32 == kLocalAperture;
    const GroupState::Progress& progress = state.waves[wave.firstItem / kernel_.waveWidth];
    const Stamp stamp{.group = state.number,
                      .barriers = isLocal ? progress.localFences : progress.globalFences,
                      .probe = static_cast<u32>(&probe - kernel_.program.probes.data()),
                      .item = wave.firstItem + lane,
                      .isAtomic = probe.event == Event::Atomic};
    ShadowMemory& shadow = isLocal ? state.local : global_;
    if (probe.event == Event::Atomic) return shadow.write(address, op.access.bytes, stamp, nullptr);
    if (probe.event != Event::Write) return shadow.read(address, op.access.bytes, stamp);
    u32 data[4] = {};
    for (unsigned i = 0; 4 * i < op.access.bytes; ++i) data[i] = wave.row(op.src[2])[i * kLanes + lane];
    return shadow.write(address, op.access.bytes, stamp, reinterpret_cast<const std::byte*>(data));
  }

  std::string nameOf(const Problem& problem) const {
    const bool isLocal = problem.address >> 32 == kLocalAperture;
    if (!problem.argument) return isLocal ? "local memory" : "global memory";
    const std::string& name = kernel_.info.arguments.at(problem.argument->argument).name;
    return concat(isLocal ? "local argument " : "buffer ",
                  name.empty() ? concat(problem.argument->argument) : concat('\'', name, '\''));
  }

  std::string placeOf(const Problem& problem) const {
    const bool isLocal = problem.address >> 32 == kLocalAperture;
    if (!isLocal && !problem.argument) return concat("address ", Hex{problem.address});
    const i64 offset = (isLocal ? static_cast<i32>(problem.address) : problem.address) -
                       (problem.argument ? problem.argument->address : 0);
    return concat("offset ", offset, " of ", nameOf(problem));
  }

  void reportAccess(const Wave& wave, const Probe& probe, const Op& op, const Problem& problem) {
    Finding finding{.kind = problem.kind,
                    .kernel = kernel_.info.name,
                    .memory = nameOf(problem),
                    .sites = {siteOf(probe, wave, problem.lanes)}};
    finding.message = concat(actionOf(probe.event), " of ", +op.access.bytes,
                             op.access.bytes == 1 ? " byte at " : " bytes at ", placeOf(problem));
    if (problem.kind == "out-of-bounds") {
      finding.message += problem.argument ? concat(", which has ", problem.argument->bytes, " bytes")
                                          : ", which nothing is allocated at";
    } else if (problem.kind == "uninitialized-read") {
      finding.message += ", which no work-item of the group has written";
    } else if (problem.kind == "data-race") {
      const Probe& earlier = kernel_.program.probes[problem.rival.probe];
      const bool sameGroup = problem.rival.group == groups_[wave.group].number;
      finding.sites.push_back(siteOf(earlier, launch_.placeOf(problem.rival.group - 1), problem.rival.item, 1));
      finding.message +=
          concat(" races with ", sameGroup ? "another work-item's " : "another group's ", actionOf(earlier.event));
    } else {
      finding.message += problem.kind == "read-only-write" ? ", which is read-only" : ", which is write-only";
    }
    report(finding);
  }

  const Launch& launch_;
  const Kernel& kernel_;
  std::span<const ArgumentMemory> arguments_;
  std::vector<bool> mayBeWritten_;
  std::vector<std::vector<std::string_view>> reported_;
  std::vector<Problem> problems_;
  std::unordered_map<const Group*, GroupState> groups_;
  ShadowMemory global_;
};

}  // namespace

std::unique_ptr<LaunchObserver> makeChecker(const Launch& launch) { return std::make_unique<Checker>(launch); }

}  // namespace moorea::engine
