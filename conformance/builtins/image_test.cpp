// Image reads and writes against the specification's formulas, computed here in double.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "conformance/support/session.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

struct Channel {
  cl_channel_type type;
  size_t bytes;
  const char* suffix;  ///< Of read_image and write_image.
  double (*decode)(const void*);
};

template <class Stored, int kScale = 1>
double scaled(const void* bytes) {
  const double value = *static_cast<const Stored*>(bytes);
  return kScale == 1 ? value : std::max(value / kScale, -1.0);
}

constexpr Channel kChannels[] = {
    {CL_UNORM_INT8, 1, "f", scaled<uint8_t, 255>}, {CL_UNORM_INT16, 2, "f", scaled<uint16_t, 65535>},
    {CL_SNORM_INT8, 1, "f", scaled<int8_t, 127>},  {CL_SNORM_INT16, 2, "f", scaled<int16_t, 32767>},
    {CL_HALF_FLOAT, 2, "f", scaled<_Float16>},     {CL_FLOAT, 4, "f", scaled<float>},
    {CL_SIGNED_INT8, 1, "i", scaled<int8_t>},      {CL_UNSIGNED_INT8, 1, "ui", scaled<uint8_t>},
    {CL_SIGNED_INT16, 2, "i", scaled<int16_t>},    {CL_UNSIGNED_INT16, 2, "ui", scaled<uint16_t>},
    {CL_SIGNED_INT32, 4, "i", scaled<int32_t>},    {CL_UNSIGNED_INT32, 4, "ui", scaled<uint32_t>},
};

Memory makeImage(const Session& cl, cl_image_format format, const cl_image_desc& shape, void* pixels) {
  return Memory(create(clCreateImage, cl.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels));
}

void expectClose(const std::vector<double>& actual, const std::vector<double>& expected, double tolerance) {
  const auto close = [&](double a, double b) { return std::abs(a - b) <= tolerance; };
  const auto [a, b] = std::mismatch(actual.begin(), actual.end(), expected.begin(), close);
  expect(a == actual.end(), a == actual.end() ? ""
                                              : concat("value ", a - actual.begin(), " is ", std::to_string(*a),
                                                       ", not ", std::to_string(*b)));
}

void expectRoundTrip(Session& cl, const Program& program, const Channel& channel, cl_channel_order order) {
  constexpr size_t kWidth = 37, kHeight = 3, kTexels = kWidth * kHeight;
  INFO("order " << order << ", type " << channel.type);
  const size_t count = order == CL_R ? 1 : order == CL_RG ? 2 : 4;
  std::mt19937 random(Catch::rngSeed() + 1);
  // These bytes make no NaN, nor the one normalized value that has a twin.
  auto pixels = tabulate<uint8_t>(kTexels * count * channel.bytes,
                                  [&](size_t) { return 1 + random() % 0x7b + random() % 2 * 0x80; });
  std::vector<uint8_t> copied(pixels.size());
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, kWidth, kHeight};
  const Memory from = makeImage(cl, {order, channel.type}, shape, pixels.data());
  const Memory to = makeImage(cl, {order, channel.type}, shape, copied.data()), colors = cl.zeros<double>(4 * kTexels);
  cl.run(cl.kernel(program, concat("copy", channel.suffix)), {kWidth + 3, kHeight + 1}, {}, colors, from, to);

  expectClose(cl.download<double>(colors),
              tabulate<double>(4 * kTexels,
                               [&](size_t i) {
                                 const size_t stored = order == CL_BGRA && i % 2 == 0 ? 2 - i % 4 : i % 4;
                                 return stored < count
                                            ? channel.decode(&pixels[(i / 4 * count + stored) * channel.bytes])
                                            : stored == 3;
                               }),
              1.5e-7);
  const size_t origin[3] = {}, region[] = {kWidth, kHeight, 1};
  ok(clEnqueueReadImage(cl.queue, to, CL_TRUE, origin, region, 0, 0, copied.data(), 0, nullptr, nullptr));
  expectSame(copied, pixels);
}

TEST_CASE("every format is read as specified and written back unchanged", "[kernel]") {
  Session cl;
  // The range is larger than the image: those reads and writes must do no harm.
  const Program program = cl.build(R"(
    #define COPY(suffix) kernel void copy##suffix(global double4* colors, read_only image2d_t from, read_write image2d_t to) { \
      const int2 at = (int2)(get_global_id(0), get_global_id(1));                                                       \
      write_image##suffix(to, at, read_image##suffix(from, at));                                                        \
      atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);                        \
      if (all(at < get_image_dim(from))) colors[at.y * get_image_width(to) + at.x] = convert_double4(read_image##suffix(to, at)); }
    COPY(f) COPY(i) COPY(ui))",
                                   "-cl-std=CL3.0");
  for (const Channel& channel : kChannels)
    for (const cl_channel_order order : {CL_R, CL_RG, CL_RGBA}) expectRoundTrip(cl, program, channel, order);
  expectRoundTrip(cl, program, kChannels[0], CL_BGRA);
}

TEST_CASE("writes round and saturate", "[kernel]") {
  Session cl;
  const Kernel kernel =
      cl.kernel(R"(kernel void k(write_only image1d_t unorm, write_only image1d_t snorm, write_only image1d_t sint,
                                                   float4 color) {
    write_imagef(unorm, 0, color);
    write_imagef(snorm, 0, color);
    write_imagei(sint, 0, convert_int4_sat(color * 100));
  })");
  std::vector<int8_t> bytes(12);
  std::vector<Memory> images;
  for (const cl_channel_type type : {CL_UNORM_INT8, CL_SNORM_INT8, CL_SIGNED_INT8})
    images.push_back(makeImage(cl, {CL_RGBA, type}, {CL_MEM_OBJECT_IMAGE1D, 1}, bytes.data()));
  cl.run(kernel, {1}, {}, images[0], images[1], images[2], cl_float4{{-3, 2, NAN, 0.25}});
  const size_t origin[3] = {}, region[] = {1, 1, 1};
  for (size_t i = 0; i < 3; ++i)
    ok(clEnqueueReadImage(cl.queue, images[i], CL_TRUE, origin, region, 0, 0, &bytes[4 * i], 0, nullptr, nullptr));
  expectSame(bytes, {0, -1, 0, 64, -128, 127, 0, 32, -128, 127, 0, 25});
}

struct Shape {
  const char* type;
  const char* coordinate;
  cl_image_desc description;
  int dimensions;
  std::array<int, 3> size;  ///< An array's layers follow its dimensions.
};

struct Sampling {
  bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

/// The weight that one axis gives each index of the image.
std::vector<double> weightsAlong(double s, int size, const Sampling& how) {
  const double u = how.normalized ? s * size : s, start = how.filter == CL_FILTER_LINEAR ? u - 0.5 : std::floor(u);
  std::vector<double> weights(size);
  for (const double tap : {std::floor(start), std::floor(start) + 1}) {
    int index = static_cast<int>(tap);
    const int inPeriod = (index % (2 * size) + 2 * size) % (2 * size);
    if (how.addressing == CL_ADDRESS_CLAMP_TO_EDGE) index = std::clamp(index, 0, size - 1);
    if (how.addressing == CL_ADDRESS_REPEAT) index = inPeriod % size;
    if (how.addressing == CL_ADDRESS_MIRRORED_REPEAT) index = std::min(inPeriod, 2 * size - 1 - inPeriod);
    if (index >= 0 && index < size) weights[index] += 1 - std::abs(start - tap);
  }
  return weights;
}

double sample(const Shape& shape, const std::vector<float>& pixels, const Sampling& how, const float* at) {
  std::vector<double> weights[3];
  for (int axis = 0; axis < 3; ++axis)
    weights[axis] = axis < shape.dimensions ? weightsAlong(at[axis], shape.size[axis], how)
                                            : weightsAlong(std::rint(at[axis]), shape.size[axis],
                                                           {false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST});
  double sum = 0;
  auto pixel = pixels.begin();
  for (const double z : weights[2])
    for (const double y : weights[1])
      for (const double x : weights[0]) sum += x * y * z * *pixel++;
  return sum;
}

TEST_CASE("every image type follows every addressing and filter mode", "[kernel]") {
  const Shape shapes[] = {
      {"image1d_t", "x", {CL_MEM_OBJECT_IMAGE1D, 5}, 1, {5, 1, 1}},
      {"image1d_array_t", "xy", {CL_MEM_OBJECT_IMAGE1D_ARRAY, 5, 0, 0, 3}, 1, {5, 3, 1}},
      {"image2d_t", "xy", {CL_MEM_OBJECT_IMAGE2D, 5, 3}, 2, {5, 3, 1}},
      {"image2d_array_t", "xyzw", {CL_MEM_OBJECT_IMAGE2D_ARRAY, 5, 3, 0, 2}, 2, {5, 3, 2}},
      {"image3d_t", "xyzw", {CL_MEM_OBJECT_IMAGE3D, 5, 3, 2}, 3, {5, 3, 2}},
  };
  constexpr size_t kPoints = 512;
  std::mt19937 random(Catch::rngSeed() + 1);
  auto pixels = tabulate<float>(30, [&](size_t) { return random() % 100; });
  Session cl;
  for (const Shape& shape : shapes) {
    const Kernel kernel = cl.kernel(
        concat("kernel void k(global double* out, global float4* at, ", shape.type, " image, sampler_t s) {",
               "out[get_global_id(0)] = read_imagef(image, s, at[get_global_id(0)].", shape.coordinate, ").x; }"));
    const Memory image = makeImage(cl, {CL_R, CL_FLOAT}, shape.description, pixels.data()),
                 out = cl.zeros<double>(kPoints);
    for (cl_addressing_mode addressing = CL_ADDRESS_CLAMP_TO_EDGE; addressing <= CL_ADDRESS_MIRRORED_REPEAT;
         ++addressing) {
      for (const Sampling how :
           {Sampling{true, addressing, CL_FILTER_NEAREST}, Sampling{true, addressing, CL_FILTER_LINEAR},
            Sampling{false, addressing, CL_FILTER_NEAREST}, Sampling{false, addressing, CL_FILTER_LINEAR}}) {
        if (!how.normalized && addressing >= CL_ADDRESS_REPEAT) continue;
        INFO(shape.type << ", addressing " << addressing << ", filter " << how.filter << ", normalized "
                        << how.normalized);
        // Odd multiples of 1/64 never fall on the edge of a texel.
        const auto at = tabulate<float>(
            4 * kPoints, [&](size_t) { return (random() % (how.normalized ? 128 : 256) * 2 + 1) / 64.0 - 1.5; });
        const Sampler sampler(create(clCreateSampler, cl.context, how.normalized, addressing, how.filter));
        cl.run(kernel, {kPoints}, {}, out, cl.upload(at), image, sampler);
        expectClose(cl.download<double>(out),
                    tabulate<double>(kPoints, [&](size_t i) { return sample(shape, pixels, how, &at[4 * i]); }), 1e-4);
      }
    }
  }
}

}  // namespace
}  // namespace moorea::test
