// The interface between the runtime and a device: addresses and bytes only.
// Argument packing, images, printf and events are written once, above it. Failures are thrown as Error.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "device/abi/error.h"
#include "device/abi/program_info.h"

namespace moorea::device {

struct Interface {
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

constexpr uint32_t kAmdGraphicsVendorId = 0x1002;

/// The figures of cl_amd_device_attribute_query.
struct AmdAttributes {
  std::string boardName;
  uint32_t gfxMajor = 0;
  uint32_t gfxMinor = 0;
  uint32_t simdsPerComputeUnit = 0;
  uint32_t simdWidth = 0;
  uint32_t localBytesPerComputeUnit = 0;
  uint32_t localBanks = 0;
};

struct Capabilities {
  cl_device_type type = 0;
  std::string name;
  uint32_t vendorId = 0;
  Target target;
  uint32_t computeUnits = 0;
  uint32_t clockMegahertz = 0;
  uint64_t memoryBytes = 0;
  uint64_t cacheBytes = 0;
  uint32_t cacheLineBytes = 0;
  uint32_t maxGroupSize = 0;
  uint32_t maxGroupDepth = UINT32_MAX;  ///< A further limit on the third dimension.
  uint32_t localBytes = kLocalMemoryLimit;
  uint32_t preferredGroupSize = 0;  ///< What to aim for when the application leaves the choice to us.
  uint32_t waveWidth = 0;           ///< Work-items that run in one instruction.
  bool hostMemory = false;          ///< Every allocation is visible to the host, at its device address.
  bool specializes = false;         ///< The compiler has faster code to offer for a Specialization.
  bool runsPartsOfGrids = false;    ///< Takes any range of a grid's groups, and has run them when launch() returns.
  bool assumesSmall = false;        ///< General code is wrong for a launch that Specialization calls `large`.
  std::optional<AmdAttributes> amd;
  std::string finisher;  ///< All that the result of Device::finish() depends on. Empty if there is no such step.
};

/// Every allocation is aligned to at least this: the size of a long16.
constexpr size_t kAllocationAlignment = 128;

enum class Placement : uint8_t {
  Device,
  HostVisible,  ///< The host and kernels both use it, at one address.
  Host,         ///< The host's copy of a buffer. Kernels can use it only on a device with `hostMemory`.
};

/// Memory that kernels can address. It must outlive the work that uses it.
struct Allocation : Interface {
  Address address = 0;
  std::byte* host = nullptr;  ///< The same bytes as the host sees them, or null if it cannot.
};

/// A kernel that is ready to launch.
struct Entry : Interface {
  /// Nanoseconds that its launches have run since the last call, on a device where they outlast Stream::launch().
  virtual uint64_t takeRunTime() const { return 0; }
};

/// An executable loaded on a device.
struct Module : Interface {
  /// The entry lives as long as the module. `kernel` indexes ProgramInfo::kernels. Thread-safe.
  virtual const Entry& entry(size_t kernel) = 0;
  /// Loads the reply to a Specialization, which shares this module's variables. For a device that `specializes`.
  virtual std::unique_ptr<Module> loadSpecialized(const Binary&) {
    fail(CL_INVALID_OPERATION, "this device does not specialise");
  }
};

/// The memory that one of a kernel's arguments stands for.
struct ArgumentMemory {
  uint32_t argument = 0;
  Address address = 0;  ///< Of a local argument: its offset.
  uint64_t bytes = 0;
  bool isLocal = false;
  bool readOnly = false;
  bool writeOnly = false;
};

struct Grid {
  uint32_t dimensions = 1;
  std::array<uint64_t, 3> items{1, 1, 1};  ///< Need not be a multiple of the group size.
  std::array<uint32_t, 3> groupSize{1, 1, 1};
  uint32_t localBytes = 0;                 ///< Per group, static and dynamic together.
  std::span<const ArgumentMemory> memory;  ///< Given only when an observer is chosen.

  /// The groups to run, counted with x fastest. Only a device that `runsPartsOfGrids` is given fewer than all,
  /// and specialised code is always given all from the first on.
  uint64_t firstGroup = 0;
  uint64_t mostGroups = UINT64_MAX;

  uint64_t groupItems() const { return uint64_t{groupSize[0]} * groupSize[1] * groupSize[2]; }
  uint64_t groupCount() const { return groups(0) * groups(1) * groups(2); }
  uint64_t groups(size_t dimension) const { return divideUp(items[dimension], groupSize[dimension]); }
};

/// The size of a rectangular block of memory: bytes per row, rows, slices.
using Extent = std::array<size_t, 3>;

/// Where such a block starts and how its rows and slices are spaced.
template <class Pointer>
struct Strided {
  Pointer start{};
  size_t rowPitch = 0;
  size_t slicePitch = 0;
};

/// How a piece of work ended. Times are nanoseconds of std::chrono::steady_clock.
struct Outcome {
  cl_int status = CL_SUCCESS;
  std::string reason;  ///< Of a failure, such as a kernel's fault.
  uint64_t start = 0;
  uint64_t end = 0;
};

/// What a device keeps of some work, to start it faster the next time. Thread-safe.
struct Recording : Interface {};

/// Runs its work in order, and is used by one thread at a time.
///
/// A device made of the host's cores does the work inside the call, with the calling thread as one of its workers;
/// a card returns at once. So call only from a thread that may be kept busy, and always learn the end from notify().
struct Stream : Interface {
  /// `kernarg` is the packed segment, aligned as the kernel asks. It and `pattern` need only last for the call.
  virtual void launch(const Entry& entry, const Grid& grid, ByteView kernarg) = 0;
  virtual void copy(Strided<Address> to, Strided<Address> from, Extent extent) = 0;
  virtual void write(Strided<Address> to, Strided<const std::byte*> from, Extent extent) = 0;
  virtual void read(Strided<std::byte*> to, Strided<Address> from, Extent extent) = 0;
  /// Each row is a whole number of patterns.
  virtual void fill(Strided<Address> to, ByteView pattern, Extent extent) = 0;
  /// Calls `submit`, which gives this stream much the same work each time that it comes with the same recording.
  virtual void repeat(Recording* /*recording*/, const std::function<void()>& submit) { submit(); }

  /// Asks for times in the next Outcome: those of the work submitted between this call and notify().
  virtual void startTiming() = 0;
  /// Reports on the work since the last notify(), once it is done: inside this call, or later on another thread.
  virtual void notify(std::function<void(const Outcome&)> onEarlierWorkDone) = 0;
};

/// Thread-safe. Creating one starts no thread and commits no memory.
struct Device : Interface {
  virtual const Capabilities& capabilities() const = 0;
  /// Does whatever is slow about the device's first use. Called for each new context.
  virtual void wake() {}
  /// The contents are undefined, and large sizes are committed only as they are touched.
  virtual std::unique_ptr<Allocation> allocate(size_t bytes, Placement placement) = 0;
  /// Lets kernels use the host's memory in place. Returns null if this device cannot do so for this range.
  virtual std::unique_ptr<Allocation> import(std::byte* host, size_t bytes) = 0;
  /// Whether code made for `target` runs here.
  virtual bool runs(const Target& target) const = 0;
  /// On a device with a `finisher`: adds the machine code that load() needs to an executable, and its true figures.
  virtual Binary finish(const Binary& executable) { return executable; }
  /// Throws CL_INVALID_BINARY if the image is malformed. Keeps no reference to `executable`.
  virtual std::unique_ptr<Module> load(const Binary& executable) = 0;
  virtual std::unique_ptr<Stream> openStream() = 0;
  /// Null if the device has no use for one.
  virtual std::unique_ptr<Recording> startRecording() { return nullptr; }
};

}  // namespace moorea::device
