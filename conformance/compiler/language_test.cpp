#include <filesystem>

#include "conformance/compiler/helpers.h"

namespace moorea::test {
namespace {

TEST_CASE("Each version of OpenCL C can be chosen, and the default is 1.2") {
  Session cl;
  const std::string source = storing("__OPENCL_C_VERSION__ + 1000 * __OPENCL_VERSION__");
  expectResult(cl, source, "", 300120);
  expectResult(cl, source, "-cl-std=CL1.1", 300110);
  expectResult(cl, source, "-cl-std=CL2.0", 300200);
  expectResult(cl, source, "-cl-std=CL3.0", 300300);
  expectResult(cl, storing("get_work_dim()"), "-cl-std=CL1.0", 1);
}

TEST_CASE("Kernels see the features that the device lists, and no others") {
  Session cl;
  std::string source;
  for (const cl_name_version& feature :
       infoList<cl_name_version>(clGetDeviceInfo, cl.device, CL_DEVICE_OPENCL_C_FEATURES))
    source += "#ifndef " + std::string(feature.name) + "\n#error missing\n#endif\n";
  source += R"(
    #pragma OPENCL EXTENSION cl_amd_printf : enable
    #if defined(__opencl_c_pipes) || defined(__opencl_c_device_enqueue) || defined(cl_khr_gl_msaa_sharing)
    #error unsupported
    #endif
    #if defined(__NVPTX__) || defined(__PTX__) || defined(__CUDA_ARCH__) || !defined(__ENDIAN_LITTLE__)
    #error another device
    #endif
    #ifndef __IMAGE_SUPPORT__
    #define __IMAGE_SUPPORT__ 0
    #endif)";
  expectResult(cl, storing("__IMAGE_SUPPORT__", source), "-cl-std=CL3.0 -Werror",
               cl.deviceInfo<cl_bool>(CL_DEVICE_IMAGE_SUPPORT));
}

TEST_CASE("Program-scope variables last from launch to launch") {
  Session cl;
  const Program program = cl.build(R"(
    int counts[2] = {10, 20};
    global int* global second = &counts[1];
    int next(int* count) { return ++*count; }
    kernel void k(global int* out) { static int calls; int own = 0; *out = next(second) + 100 * next(&calls) + next(&own); })",
                                   "-cl-std=CL2.0");
  for (const int expected : {122, 223, 324}) CHECK(resultOf(cl, program) == expected);
}

TEST_CASE("The kernels of a large program share its variables, and any of them can fail the build", "[cpu]") {
  Session cl;
  constexpr int kKernels = 40;
  std::string source = R"(constant int steps[] = {1, 2}; global int total = 5; global int* global place = &total;
    #define KERNEL(n) kernel void k##n(global int* out, float x) { \
      *out = *place += steps[n % 2] + (int)(tgamma(x) * pow(x, x) * erf(x) * sin(x) + tan(x) * tgamma(x + 1)); }
  )";
  for (int index = 0; index < kKernels; ++index) source += "KERNEL(" + std::to_string(index) + ")\n";
  const Program program = cl.buildBinary(cl.binaryOf(cl.build(source, "-cl-std=CL2.0")));
  const Memory out = cl.zeros<int>(1);
  for (int index = 0; index < kKernels; ++index)
    cl.run(cl.kernel(program, "k" + std::to_string(index)), {1}, {}, out, 1.0F);
  // Each adds 1 or 2, and the whole part of erf(1) sin(1) + tan(1), which is 2.27.
  expectSame(cl.download<int>(out), {5 + kKernels / 2 * 3 + kKernels * 2});

  source += "kernel void k(global int* a) { int huge[1 << 29]; huge[a[0]] = 1; a[1] = huge[a[2]]; }";
  expectContains(cl.tryBuild(source, "-cl-std=CL2.0").log, "private memory");
}

TEST_CASE("C++ for OpenCL builds, and constructs its program-scope objects") {
  Session cl;
  const std::string source = R"(
    template <class T> struct Sum {
      Sum(T a, T b) : value(a + b) {}
      ~Sum() { value = 0; }
      T operator()(T more) const { return value + more; }
      T value;
    };
    Sum<int> fixed(1, 2);
    kernel void k(global int* out) { auto twice = [](int x) { return 2 * x; }; *out = twice(fixed(Sum<float>(*out, 4)(max(0.f, 1.f)))); })";
  for (const char* options : {"-cl-std=CLC++", "-cl-std=CLC++2021"}) expectResult(cl, source, options, 16);
}

TEST_CASE("The log gives the line, the text and a caret") {
  expectFailure(Session(), "\nkernel void k() { oops = 1; }", "",
                "<source>:2:19: error: use of undeclared identifier 'oops'\n"
                "    2 | kernel void k() { oops = 1; }\n"
                "      |                   ^");
}

TEST_CASE("Warnings can be silenced or made errors, and come back from the cache", "[once]") {
  Session cl;
  const std::string source = storing("1", "#warning careful");
  for (int build = 0; build < 2; ++build) expectContains(cl.tryBuild(source).log, "warning: careful");
  expect(cl.tryBuild(source, "-w").log.empty(), "-w left a log");
  expectFailure(cl, source, "-Werror", "error: careful");
}

TEST_CASE("A bad option is named", "[once]") {
  const Build build = Session().tryBuild(storing("1"), "-cl-mad-enable -cl-made-up");
  expectStatus(build.status, CL_INVALID_BUILD_OPTIONS);
  expectContains(build.log, "'-cl-made-up'");
}

TEST_CASE("Options reach the program") {
  Session cl;
  expectResult(cl, storing("sizeof(S(abc)) + sizeof(T) + ON"), "-D S(x)=#x -DT=\"unsigned short\" -D ON", 7);
  expectResult(cl, storing("sizeof(1.0) + __FAST_RELAXED_MATH__"),
               "-cl-single-precision-constant -cl-fast-relaxed-math", 5);
}

TEST_CASE("What kernels in use do is accepted") {
  Session cl;
  const std::string source = R"(
    inline int twice(int x) { return 2 * x; }
    inline __attribute__((noinline)) int thrice(int x) { return 3 * x; }
    int neverDefined(int);
    int neverCalled(void) { return neverDefined(1); }
    typedef struct { int a; char b[40]; } Pair;
    kernel void other(global int* out, Pair pair) { *out += pair.a + pair.b[39]; }
    kernel void k(global int* out) {
      global uint2* loosely = out;
      Pair pair = {100};
      pair.b[39] = 7;
      *out = twice(thrice(*out + 1));
      other(out, pair);
    })";
  for (const char* options : {"", "-cl-opt-disable", "-g", "-cl-std=CL3.0"}) expectResult(cl, source, options, 113);
}

TEST_CASE("Infinities under relaxed math, and unset variables that go unused, harm nothing") {
  Session cl;
  const std::string source = R"(
    float least(float a, float b, int unused) { return a < b ? a : b; }
    kernel void k(global int* out) {
      int unset;
      float nan = as_float(*out + 0x7fc00000);
      *out = least(INFINITY, *out + 5, unset) + 10 * isnan(nan) + 100 * clamp(*out + 2.0f, -INFINITY, INFINITY);
    })";
  expectResult(cl, source, "-cl-fast-relaxed-math -Werror", 215);
}

TEST_CASE("A program's own function may have a builtin's C name") {
  Session cl;
  expectResult(cl, storing("strlen(2) + sinf(1)", "int strlen(int x) { return x; } int sinf(int x) { return 10 * x; }"),
               "", 12);
}

TEST_CASE("popcnt is AMD's unless the program has its own") {
  Session cl;
  expectResult(cl, storing("popcnt((uint2)(*out, 0xf1)).y + popcnt((char)(*out - 1))"), "-cl-std=CL1.1", 5 + 8);
  expectResult(cl, storing("popcnt(3)", "int popcnt(int x) { return 100 * x; }"), "", 300);
}

TEST_CASE("Source builds however it was saved", "[once]") {
  Session cl;
  const std::string mark = "\xEF\xBB\xBF";
  const std::string source = mark + "#define A \\\r\n 40\r\n// caf\xC3\xA9, caf\xE9\r\n" + mark + "#define B 2\r\n" +
                             storing("A + B") + std::string(1, '\0');
  expectResult(cl, source, "-Werror", 42);
}

TEST_CASE("Recursion and missing functions are refused by name") {
  const Session cl;
  expectFailure(cl,
                storing("odd(*out)",
                        "int odd(int); int even(int n) { return n ? odd(n - 1) : 1; }\n"
                        "int odd(int n) { return n ? even(n - 1) : 0; }"),
                "", "is recursive");
  expectFailure(cl, storing("absent(1)", "int absent(int);"), "", "never defined: 'absent'");
}

TEST_CASE("An extension's macro is defined only in the versions of the language that can use it") {
  Session cl;
  const std::string source = R"(
    #if defined(cl_khr_subgroups) && defined(cl_ext_float_atomics)
    #pragma OPENCL EXTENSION cl_khr_subgroups : enable
    kernel void k(global int* out) { atomic_fetch_add((global atomic_float*)out, sub_group_reduce_add(1.0f)); }
    #elif !defined(cl_khr_subgroups) && !defined(cl_ext_float_atomics)
    kernel void k(global int* out) { *out = 12; }
    #endif)";
  expectResult(cl, source, "-Werror", 12);
  for (const char* options : {"-Werror -cl-std=CL2.0", "-Werror -cl-std=CL3.0"})
    expectResult(cl, source, options, 0x3f800000);
}

TEST_CASE("Far too much local memory is refused with the same limit") {
  const Session cl;
  expectFailure(cl, "kernel void k(global int* p) { volatile local int a[75000]; a[p[0]] = 1; p[1] = a[p[2]]; }", "",
                "uses 300000 bytes of local memory, and a work-group may have " +
                    std::to_string(cl.deviceInfo<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE)));
}

TEST_CASE("Bytes of any number fill local memory exactly") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(
    kernel void k(global int* p, local uchar* c) {
      volatile local uchar a[10001], b[10003];
      a[*p + 10000] = 1, b[*p] = 2, b[*p + 10002] = 4, c[*p] = 8;
      barrier(CLK_LOCAL_MEM_FENCE);
      *p = a[*p + 10000] + b[*p] + b[*p + 10002] + c[*p];
    })");
  const Memory out = cl.zeros<int>(1);
  cl.run(kernel, {1}, {}, out, Local{32768 - 10001 - 10003});
  expectSame(cl.download<int>(out), {15});
}

TEST_CASE("A changed or newly shadowing header is never served stale", "[once]") {
  Session cl;
  const Scratch scratch;
  const std::string source = storing("VALUE", "#include \"deep/value.h\"");
  const std::string options = "-I \"" + scratch.path("first \xC3\xA9") + "\" -I" + scratch.path("second");
  const std::string later = scratch.write("second/deep/value.h", "#define VALUE 11");
  expectResult(cl, source, options, 11);

  const auto time = std::filesystem::last_write_time(later);
  scratch.write("second/deep/value.h", "#define VALUE 22");
  std::filesystem::last_write_time(later, time);
  expectResult(cl, source, options, 22);

  const std::string earlier = scratch.write("first \xC3\xA9/deep/value.h", "#define VALUE 33");
  expectResult(cl, source, options, 33);
  std::filesystem::remove(earlier);
  std::filesystem::remove(later);
  expectFailure(cl, source, options, "'deep/value.h' file not found");
}

TEST_CASE("Relative paths follow the application's current folder", "[once]") {
  Session cl;
  const Scratch scratch;
  const std::filesystem::path start = std::filesystem::current_path();
  for (const int value : {1, 2}) {
    const std::string folder = std::to_string(value);
    scratch.write(folder + "/here.h", "#include <there.h>");
    scratch.write(folder + "/inc/there.h", "#define VALUE " + folder);
    std::filesystem::current_path(scratch.path(folder));
    expectResult(cl, storing("VALUE", "#include \"here.h\""), "-I inc", value);
  }
  std::filesystem::current_path(start);
}

TEST_CASE("Small private arrays take no local memory", "[gpu]") {
  const Session cl;
  cl.build(storing("__TIME__[0]"));  // A compiler process must treat its second build like its first.
  const Kernel kernel = cl.kernel(R"(
    kernel void k(global int* p) {
      struct { int a; short b; } table[3] = {{1, 2}, {3, 4}, {5, 6}};
      table[p[0]].b = p[1];
      p[2] = table[p[3]].a + table[p[4]].b;
    })");
  expect(cl.groupInfo<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE) == 0, "the kernel uses local memory");
}

TEST_CASE("Too much private memory is refused with the limit", "[gpu][amd]") {
  expectFailure(Session(), "kernel void k(global int* p) { int a[40000]; a[p[0]] = 1; p[1] = a[p[2]]; }", "",
                "bytes of private memory, and a work-item may have 131056");
}

TEST_CASE("A branch with two ways in keeps its value on both") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(
    kernel void k(global double* p) {
      p += 3 * get_global_id(0);
      double r = p[0], t = p[1] - r;
      p[0] = r > t || (r == t && p[2] == 0.5) ? -t : r;
    })");
  const Memory data = cl.upload<double>({3, 4, 0, 2, 4, 0.5, 2, 4, 0, 1, 4, 0.5});
  cl.run(kernel, {4}, {4}, data);
  expectSame<double>(cl.download<double>(data), {-1, 4, 0, -2, 4, 0.5, 2, 4, 0, 1, 4, 0.5});
}

TEST_CASE("AMD builtins and inline assembly work", "[gpu][amd]") {
  Session cl;
  const std::string sum = R"(int sum(int a) { int r; __asm("v_add_u32 %0, 5, %1" : "=v"(r) : "v"(a)); return r; })";
  expectResult(cl, storing("sum(__builtin_amdgcn_ubfe(*out + 0xabcd, 4, 8))", sum), "", 0xbc + 5);
  expectFailure(cl, "kernel void k() { __asm volatile(\"v_nonsense\"); }", "", "invalid instruction");
}

}  // namespace
}  // namespace moorea::test
