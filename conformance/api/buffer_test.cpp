#include <algorithm>
#include <array>
#include <atomic>

#include "conformance/api/waiting.h"

namespace moorea::test {
namespace {

using Triple = std::array<size_t, 3>;

constexpr const char* kAdd = "kernel void k(global int* data, int n) { data[get_global_id(0)] += n; }";

std::vector<int> counting(size_t count, int first = 0) {
  return tabulate<int>(count, [=](size_t i) { return first + i; });
}

Memory subBuffer(cl_mem parent, size_t origin, size_t size) {
  const cl_buffer_region region{origin, size};
  return Memory(create(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
}

int* mapInts(cl_command_queue queue, cl_mem buffer, cl_map_flags flags, size_t first, size_t count) {
  return static_cast<int*>(create(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, first * sizeof(int),
                                  count * sizeof(int), 0, nullptr, nullptr));
}

TEST_CASE("Rectangular writes, copies and reads touch just their block") {
  const Session cl;
  constexpr size_t kRow = 10;
  constexpr size_t kSlice = 60;
  const Triple region{3, 4, 2};
  const Triple zero{};
  const Triple left{1, 1, 1};
  const Triple right{5, 2, 0};
  const auto block = tabulate<uint8_t>(24, [](size_t i) { return i + 1; });
  const Memory buffer = cl.zeros<uint8_t>(3 * kSlice);
  ok(clEnqueueWriteBufferRect(cl.queue, buffer, CL_FALSE, left.data(), zero.data(), region.data(), kRow, kSlice, 0, 0,
                              block.data(), 0, nullptr, nullptr));
  const auto copyTo = [&](const Triple& origin) {
    return clEnqueueCopyBufferRect(cl.queue, buffer, buffer, left.data(), origin.data(), region.data(), kRow, kSlice,
                                   kRow, kSlice, 0, nullptr, nullptr);
  };
  ok(copyTo(right));
  expectStatus(copyTo({3, 2, 0}), CL_MEM_COPY_OVERLAP);

  std::vector<uint8_t> expected(3 * kSlice);
  for (const Triple& origin : {left, right})
    for (size_t i = 0; i < block.size(); ++i)
      expected[origin[0] + i % 3 + (origin[1] + i / 3 % 4) * kRow + (origin[2] + i / 12) * kSlice] = block[i];
  expectSame(cl.download<uint8_t>(buffer), expected);

  std::vector<uint8_t> back(block.size());
  ok(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, right.data(), zero.data(), region.data(), kRow, kSlice, 0, 0,
                             back.data(), 0, nullptr, nullptr));
  expectSame(back, block);
}

TEST_CASE("A fill repeats a pattern of any size, which may be gone once the call returns") {
  const Session cl;
  for (size_t size = 1; size <= 128; size *= 2) {
    const Memory buffer = cl.zeros<uint8_t>(1 << 20);
    const Event gate = userEvent(cl);
    auto pattern = tabulate<uint8_t>(size, [](size_t i) { return i + 1; });
    ok(clEnqueueFillBuffer(cl.queue, buffer, pattern.data(), size, size, 5000 * size, 1, gate.address(), nullptr));
    std::ranges::fill(pattern, 0);
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    expectSame(cl.download<uint8_t>(buffer),
               tabulate<uint8_t>(1 << 20, [=](size_t i) { return i >= size && i < 5001 * size ? i % size + 1 : 0; }));
  }
}

TEST_CASE("A sub-buffer is a window on its parent, and keeps it alive") {
  Session cl;
  Memory parent = cl.upload(counting(96));
  const Memory middle = subBuffer(parent, 128, 128);
  cl.run(cl.kernel(kAdd), {32}, {}, middle, 1000);
  expectSame(cl.download<int>(parent), tabulate<int>(96, [](size_t i) { return i / 32 == 1 ? i + 1000 : i; }));
  expectStatus(clEnqueueCopyBuffer(cl.queue, parent, middle, 120, 0, 16, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  parent.reset();
  expectSame(cl.download<int>(middle), counting(32, 1032));
}

TEST_CASE("The application's memory, however aligned, is what a map shows and what kernels see") {
  Session cl;
  const Kernel kernel = cl.kernel("kernel void k(global int16* data, int n) { data[get_global_id(0)] += n; }");
  for (const size_t skew : {0, 1, 4}) {
    std::vector<int> memory = counting(256 + skew, -static_cast<int>(skew));
    int* const data = memory.data() + skew;
    const Memory buffer(create(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 256 * sizeof(int), data));
    cl.run(kernel, {16}, {}, buffer, 5);

    int* mapped = mapInts(cl.queue, buffer, CL_MAP_READ | CL_MAP_WRITE, 10, 20);
    CHECK(mapped == data + 10);
    CHECK(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT) == 1);
    expectSame(std::vector(mapped, mapped + 20), counting(20, 15));
    mapped[0] = -1;
    ok(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, nullptr, nullptr));
    expectStatus(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);

    cl.run(kernel, {16}, {}, buffer, 1);
    expectSame(cl.download<int>(buffer), tabulate<int>(256, [](size_t i) { return i == 10 ? 0 : i + 6; }));
  }
}

TEST_CASE("Destructor callbacks run newest first, once the last command has let go") {
  const Session cl;
  static std::atomic<size_t> order;
  order = 0;
  Memory buffer = cl.zeros<int>(1);
  const auto note = [](cl_mem, void* digit) { order = order * 10 + *static_cast<const size_t*>(digit); };
  size_t digits[] = {1, 2};
  for (size_t& digit : digits) ok(clSetMemObjectDestructorCallback(buffer, +note, &digit));
  const Event gate = userEvent(cl);
  ok(clEnqueueMigrateMemObjects(cl.queue, 1, buffer.address(), 0, 1, gate.address(), nullptr));
  buffer.reset();
  CHECK(order == 0);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(eventually([] { return order == 21; }));
}

TEST_CASE("All devices of a context work on one buffer, in turn and side by side", "[once]") {
  const std::vector<cl_device_id> all = devices();
  Session cl;
  cl.context = Context(create(clCreateContext, nullptr, all.size(), all.data(), nullptr, nullptr));
  std::vector<Queue> queues;
  for (cl_device_id device : all) queues.emplace_back(create(clCreateCommandQueue, cl.context, device, 0));
  const char* source = kAdd;
  const Program program(create(clCreateProgramWithSource, cl.context, 1, &source, nullptr));
  ok(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  const Kernel kernel = cl.kernel(program);

  for (const cl_mem_flags flags : {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
    const size_t count = 32 * all.size();
    std::vector<int> memory = counting(count);
    const Memory buffer(create(clCreateBuffer, cl.context, flags, count * sizeof(int), memory.data()));
    Event previous;
    setArguments(kernel, {buffer, 100});
    for (const Queue& queue : queues) previous = enqueueGroup(queue, kernel, count, previous);
    for (size_t part = 0; part < queues.size(); ++part) {
      const Memory window = subBuffer(buffer, part * 128, 128);
      setArguments(kernel, {window, static_cast<int>(part)});
      enqueueGroup(queues[part], kernel, 32, previous);
    }
    for (const Queue& queue : queues) ok(clFinish(queue));

    for (const Queue& queue : queues) {
      int* mapped = mapInts(queue, buffer, CL_MAP_READ, 0, count);
      expectSame(std::vector(mapped, mapped + count),
                 tabulate<int>(count, [&](size_t i) { return i + 100 * all.size() + i / 32; }));
      ok(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
    }
  }
}

}  // namespace
}  // namespace moorea::test
