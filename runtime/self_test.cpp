#include "runtime/self_test.h"

#include "runtime/launch.h"
#include "runtime/queue.h"
#include "runtime/scheduler.h"
#include "runtime/transfers.h"

namespace moorea::runtime {
namespace {

constexpr uint32_t kGroupSize = 128;
constexpr uint32_t kItems = 3 * kGroupSize;
constexpr uint32_t kOffset = 1000;
constexpr uint32_t kFactor = 7;

// It depends on arguments of each kind, on the hidden ones, and on local and private memory.
constexpr const char* kSource = R"(
kernel void check(global uint* out, local uint* shared, uint factor) {
  volatile uint own[64];
  const uint me = get_local_id(0);
  own[me % 64] = factor * get_global_id(0);
  shared[me] = own[me % 64];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0) - get_global_offset(0)] = shared[get_local_size(0) - 1 - me];
})";

std::array<uint32_t, kItems> runKernel(Context& context, Device& device) {
  const auto queue = make<Queue>(context, device, 0, std::vector<cl_queue_properties>());
  const auto program = make<Program>(context, std::string(kSource));
  if (const Program::Result failure = program->build(context.devices(), "")) throw Error(*failure);

  std::array<uint32_t, kItems> results{};
  const auto out = make<Memory>(context, CL_MEM_OBJECT_BUFFER, CL_MEM_READ_WRITE, sizeof results, nullptr);
  const auto kernel = make<Kernel>(*program, "check");
  kernel->setMemory(0, out.get());
  kernel->setLocalBytes(1, kGroupSize * sizeof(uint32_t));
  kernel->setValue(2, &kFactor);

  Scheduler& scheduler = Scheduler::instance();
  scheduler.enqueue(makeLaunch(*queue, CL_COMMAND_NDRANGE_KERNEL, *kernel,
                               {.items = {kItems, 1, 1}, .groupSize = {kGroupSize, 1, 1}}, {kOffset, 0, 0}),
                    {.blocking = true});
  scheduler.enqueue(makeRead(*queue, CL_COMMAND_READ_BUFFER, {reinterpret_cast<std::byte*>(results.data())}, {*out, {}},
                             {sizeof results, 1, 1}),
                    {.blocking = true});
  return results;
}

}  // namespace

std::string runSelfTest(Device& device) {
  std::string fault;
  const auto keepFirst = [](const char* message, const void*, size_t, void* kept) {
    if (auto& first = *static_cast<std::string*>(kept); first.empty()) first = message;
  };
  try {
    const auto context =
        make<Context>(std::vector{&device}, std::vector<cl_context_properties>(), Context::Listener{keepFirst, &fault});
    const std::array<uint32_t, kItems> results = runKernel(*context, device);
    require(fault.empty(), CL_DEVICE_NOT_AVAILABLE, fault);
    for (uint32_t item = 0; item < kItems; ++item) {
      const uint32_t expected = kFactor * (kOffset + (item ^ (kGroupSize - 1)));
      require(results[item] == expected, CL_DEVICE_NOT_AVAILABLE, "work-item ", item, " gave ", results[item], ", not ",
              expected);
    }
    return {};
  } catch (const Error& error) {
    return concat(device.capabilities().name, " failed its self-test: ", error.what());
  }
}

}  // namespace moorea::runtime
