#include <array>
#include <cmath>

#include "conformance/support/session.h"

namespace moorea::test {
namespace {

using Triple = std::array<size_t, 3>;

constexpr Triple kZero{};
constexpr cl_image_format kUints{CL_R, CL_UNSIGNED_INT32};

Memory image(const Session& cl, cl_image_desc description, cl_image_format format = kUints, cl_mem_flags flags = 0,
             void* pixels = nullptr) {
  return Memory(create(clCreateImage, cl.context, flags, &format, &description, pixels));
}

template <class Pixel = cl_uint>
std::vector<Pixel> read(const Session& cl, cl_mem source, Triple region, size_t perPixel = 1) {
  std::vector<Pixel> pixels(region[0] * region[1] * region[2] * perPixel);
  ok(clEnqueueReadImage(cl.queue, source, CL_TRUE, kZero.data(), region.data(), 0, 0, pixels.data(), 0, nullptr,
                        nullptr));
  return pixels;
}

std::vector<cl_uint> counting(size_t count) {
  return tabulate<cl_uint>(count, [](size_t i) { return i; });
}

template <class Channel, class Color>
void expectFill(const Session& cl, cl_image_format format, std::array<Color, 4> color, std::vector<Channel> expected,
                Where where = Where::current()) {
  const Memory target = image(cl, {CL_MEM_OBJECT_IMAGE1D, 1}, format);
  const Triple one{1, 1, 1};
  ok(clEnqueueFillImage(cl.queue, target, color.data(), kZero.data(), one.data(), 0, nullptr, nullptr));
  expectSame(read<Channel>(cl, target, one, expected.size()), expected, where);
}

TEST_CASE("A fill converts its colour as write_image does") {
  const Session cl;
  expectFill<uint8_t, float>(cl, {CL_RGBA, CL_UNORM_INT8}, {0.5F, 2, -1, NAN}, {128, 255, 0, 0});
  expectFill<uint8_t, float>(cl, {CL_BGRA, CL_UNORM_INT8}, {1, 0.2F, 0, 0.4F}, {0, 51, 255, 102});
  expectFill<int16_t, float>(cl, {CL_RG, CL_SNORM_INT16}, {-1, 0.25F}, {-32767, 8192});
  expectFill<int8_t, int>(cl, {CL_RGBA, CL_SIGNED_INT8}, {-200, 200, -5, 5}, {-128, 127, -5, 5});
  expectFill<uint16_t, cl_uint>(cl, {CL_RG, CL_UNSIGNED_INT16}, {0x80000000, 7}, {65535, 7});
  expectFill<uint16_t, float>(cl, {CL_RG, CL_HALF_FLOAT}, {1.5F, -2}, {0x3e00, 0xc000});
  expectFill<float, float>(cl, {CL_R, CL_FLOAT}, {1e-40F}, {1e-40F});
}

TEST_CASE("Images take the pitches of the application's memory") {
  const Session cl;
  std::vector<cl_uint> memory = counting(2 * 4 * 5);
  const cl_image_desc padded{CL_MEM_OBJECT_IMAGE3D, 3, 2, 2, 0, 5 * 4, 4 * 5 * 4};
  for (const cl_mem_flags flags : {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR})
    expectSame(read(cl, image(cl, padded, kUints, flags, memory.data()), {3, 2, 2}),
               {0, 1, 2, 5, 6, 7, 20, 21, 22, 25, 26, 27});
}

TEST_CASE("A mapped part of an image holds what kernels wrote, and kernels see what the host writes") {
  Session cl;
  std::vector<cl_uint> memory = counting(16);
  const Memory target = image(cl, {CL_MEM_OBJECT_IMAGE2D, 4, 4}, kUints, CL_MEM_USE_HOST_PTR, memory.data());
  cl.run(cl.kernel(R"(kernel void k(write_only image2d_t out) {
                        int2 at = (int2)(get_global_id(0), get_global_id(1));
                        write_imageui(out, at, (uint4)(10 * at.y + at.x)); })"),
         {4, 4}, {}, target);

  const Triple origin{1, 1, 0};
  const Triple region{2, 2, 1};
  size_t rowPitch = 0;
  auto* mapped = static_cast<cl_uint*>(create(clEnqueueMapImage, cl.queue, target, CL_TRUE, CL_MAP_WRITE, origin.data(),
                                              region.data(), &rowPitch, nullptr, 0, nullptr, nullptr));
  REQUIRE(rowPitch == 16);
  expectSame<cl_uint>({mapped[0], mapped[1], mapped[4], mapped[5]}, {11, 12, 21, 22});
  mapped[5] = 99;
  ok(clEnqueueUnmapMemObject(cl.queue, target, mapped, 0, nullptr, nullptr));
  expectSame(read(cl, target, {4, 3, 1}), {0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 99, 23});
}

TEST_CASE("Copies go between images of different types, and buffers") {
  const Session cl;
  const Memory buffer = cl.upload(counting(12));
  const Memory layers = image(cl, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 4, 0, 0, 3});
  const Memory volume = image(cl, {CL_MEM_OBJECT_IMAGE3D, 3, 3, 3});
  const Triple whole{4, 3, 1};
  const Triple inside{1, 1, 0};
  const Triple deep{0, 1, 2};
  const Triple part{3, 2, 1};
  ok(clEnqueueCopyBufferToImage(cl.queue, buffer, layers, 0, kZero.data(), whole.data(), 0, nullptr, nullptr));
  ok(clEnqueueCopyImage(cl.queue, layers, volume, inside.data(), deep.data(), part.data(), 0, nullptr, nullptr));
  ok(clEnqueueCopyImageToBuffer(cl.queue, volume, buffer, deep.data(), part.data(), 4, 0, nullptr, nullptr));
  expectSame(cl.download<cl_uint>(buffer), {0, 5, 6, 7, 9, 10, 11, 7, 8, 9, 10, 11});
}

TEST_CASE("An image of a buffer shares its bytes") {
  const Session cl;
  const Memory buffer = cl.upload(counting(8));
  cl_image_desc line{CL_MEM_OBJECT_IMAGE1D_BUFFER, 3};
  cl_image_desc plane{CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 16};
  line.buffer = plane.buffer = buffer;
  expectSame(read(cl, image(cl, line), {3, 1, 1}), {0, 1, 2});
  expectSame(read(cl, image(cl, plane), {2, 2, 1}), {0, 1, 4, 5});
  line.image_width = 9;
  expectStatus(statusOf(clCreateImage, cl.context, 0, &kUints, &line, nullptr), CL_INVALID_IMAGE_SIZE);
}

TEST_CASE("A sampler object acts as the same literal does") {
  Session cl;
  std::vector<cl_uint> pixels{10, 20, 30, 40};
  const Memory source = image(cl, {CL_MEM_OBJECT_IMAGE1D, 4}, kUints, CL_MEM_COPY_HOST_PTR, pixels.data());
  const Kernel kernel = cl.kernel(R"(kernel void k(read_only image1d_t in, sampler_t how, global uint* out) {
                                       *out = read_imageui(in, how, 1.3f).x; })");
  const Memory out = cl.zeros<cl_uint>(1);
  const auto sample = [&](cl_bool normalized, cl_addressing_mode mode) {
    cl.run(kernel, {1}, {}, source, Sampler(create(clCreateSampler, cl.context, normalized, mode, CL_FILTER_NEAREST)),
           out);
    return cl.download<cl_uint>(out)[0];
  };
  expectSame<cl_uint>(
      {sample(CL_FALSE, CL_ADDRESS_NONE), sample(CL_TRUE, CL_ADDRESS_CLAMP_TO_EDGE), sample(CL_TRUE, CL_ADDRESS_CLAMP),
       sample(CL_TRUE, CL_ADDRESS_REPEAT), sample(CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT)},
      {20, 40, 0, 20, 30});
}

}  // namespace
}  // namespace moorea::test
