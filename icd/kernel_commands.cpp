#include <algorithm>

#include "icd/commands.h"
#include "runtime/group_size.h"
#include "runtime/launch.h"

namespace moorea::icd {
namespace {

std::array<uint32_t, 3> readGroupSize(const Range& range, const KernelInfo& kernel, const Device& device) {
  std::array<uint32_t, 3> size{1, 1, 1};
  size_t total = 1;
  for (cl_uint axis = 0; axis < range.dimensions; ++axis) total = saturatedProduct(total, range.groupSize[axis]);
  for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
    const device::Capabilities& figures = device.capabilities();
    const uint32_t limit = std::min(figures.maxGroupSize, axis == 2 ? figures.maxGroupDepth : UINT32_MAX);
    require(range.groupSize[axis] <= limit, CL_INVALID_WORK_ITEM_SIZE, "a local size of ", range.groupSize[axis],
            " is above the device's ", limit);
    size[axis] = range.groupSize[axis];
  }
  require(total != 0 && total <= kernel.maxGroupSize, CL_INVALID_WORK_GROUP_SIZE, "kernel ", kernel.name,
          " takes work-groups of 1 to ", kernel.maxGroupSize, " items, not ", total);
  const auto& required = kernel.requiredGroupSize;
  require(required[0] == 0 || size == required, CL_INVALID_WORK_GROUP_SIZE, "kernel ", kernel.name,
          " requires a local size of ", required[0], 'x', required[1], 'x', required[2]);
  return size;
}

std::array<uint32_t, 3> groupSizeFor(const Range& range, const device::Grid& grid, const KernelInfo& kernel,
                                     const Device& device) {
  if (range.groupSize) return readGroupSize(range, kernel, device);
  if (kernel.requiredGroupSize[0] != 0) return kernel.requiredGroupSize;
  return chooseGroupSize(grid.items, kernel, device.capabilities());
}

void checkGroups(const device::Grid& grid, const KernelInfo& kernel) {
  for (size_t axis = 0; axis < 3; ++axis) {
    require(!kernel.needsUniformGroups || grid.items[axis] % grid.groupSize[axis] == 0, CL_INVALID_WORK_GROUP_SIZE,
            "global size ", grid.items[axis], " is not a multiple of local size ", grid.groupSize[axis]);
    require(grid.items[axis] <= UINT32_MAX || grid.groups(axis) <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE,
            "a dimension has at most ", UINT32_MAX, " work-groups");
  }
}

struct Plan {
  const Kernel& kernel;
  device::Grid grid;
  std::array<uint64_t, 3> offset{};
  bool empty = true;
};

Plan planLaunch(const Submission& submission, cl_kernel handle, const Range& range) {
  const Queue& queue = submission.queue();
  Plan plan{resolve<Kernel>(handle), {.dimensions = range.dimensions}};
  submission.checkContext(plan.kernel.context(), "the kernel");
  const KernelInfo& info = plan.kernel.on(queue.slot())->info();
  require(range.dimensions >= 1 && range.dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "a range has 1 to 3 dimensions, not ", range.dimensions);
  if (!range.items) return plan;

  size_t total = 1;
  for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
    plan.grid.items[axis] = range.items[axis];
    if (range.offset) plan.offset[axis] = range.offset[axis];
    require(fitsWithin(plan.offset[axis], range.items[axis], SIZE_MAX), CL_INVALID_GLOBAL_OFFSET,
            "a global offset and size add up to more than a size_t holds");
    total = saturatedProduct(total, range.items[axis]);
  }
  if (total == 0) return plan;
  require(total != SIZE_MAX, CL_INVALID_GLOBAL_WORK_SIZE, "there are more work-items than a size_t counts");
  plan.grid.groupSize = groupSizeFor(range, plan.grid, info, queue.device());
  checkGroups(plan.grid, info);
  plan.empty = false;
  return plan;
}

}  // namespace

Ref<Command> launchKernel(const Submission& submission, cl_command_type type, cl_kernel handle, const Range& range) {
  const Plan plan = planLaunch(submission, handle, range);
  if (plan.empty) return makeEmptyCommand(submission.queue(), type);
  return makeLaunch(submission.queue(), type, plan.kernel, plan.grid, plan.offset);
}

extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* items, const size_t* groupSize, cl_uint waitCount, const cl_event* waitList,
                              cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    const Range range{dimensions, offset, items, groupSize};
    submission.submit(launchKernel(submission, CL_COMMAND_NDRANGE_KERNEL, kernel, range), eventOut);
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waitList,
                     cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    const size_t one = 1;
    submission.submit(launchKernel(submission, CL_COMMAND_TASK, kernel, {1, nullptr, &one, &one}), eventOut);
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                            const size_t* offset, const size_t* items, size_t* groupSizeOut) {
  return guard(queue, [&] {
    const Plan plan = planLaunch({queue, 0, nullptr}, kernel, {dimensions, offset, items, nullptr});
    require(std::ranges::all_of(plan.kernel.arguments(), &Kernel::Argument::isSet), CL_INVALID_KERNEL_ARGS,
            "not all arguments are set");
    require(!plan.empty, CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
    require(groupSizeOut, CL_INVALID_VALUE, "there is nowhere to put the answer");
    std::copy_n(plan.grid.groupSize.begin(), dimensions, groupSizeOut);
  });
}

}  // extern "C"
}  // namespace moorea::icd
