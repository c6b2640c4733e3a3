// AMD program binaries are HSA code objects: LLVM's tools read ours, and we run theirs.
#include "conformance/support/process.h"
#include "conformance/support/session.h"

namespace moorea::test {
namespace {

/// The number that follows `key` in the output of llvm-readelf --notes.
size_t metadataValue(const std::string& notes, const std::string& key) {
  const size_t position = notes.find(key + ':');
  REQUIRE(position != std::string::npos);
  return std::stoul(notes.substr(position + key.size() + 1));
}

std::string processorOf(const Session& cl) {
  const auto name = cl.deviceInfo<std::string>(CL_DEVICE_NAME);
  const size_t start = name.find("gfx");
  return name.substr(start, name.find_first_of(" ):", start) - start);
}

TEST_CASE("llvm-objdump and llvm-readelf read a program binary", "[gpu][amd]") {
  const Session cl;
  const Scratch scratch;
  const std::string file = scratch.write("k.hsaco", cl.binaryOf(cl.build(R"(
    kernel void scale(global float* data, float factor) { data[get_global_id(0)] *= factor; })")));

  if (processorOf(cl) != "gfx600") {  // LLVM cannot disassemble that.
    const std::string code = outputOf({llvmTool("llvm-objdump"), "--disassemble", file});
    for (const char* part : {"elf64-amdgpu", "<scale>:", "v_mul_f32", "s_endpgm"}) expectContains(code, part);
  }

  const Finished elf = runCommand({llvmTool("llvm-readelf"), "--all", file});
  CHECK(elf.status == 0);
  CHECK(elf.errors.empty());
  for (const char* part : {"DYN", "scale.kd", "amdhsa.kernels"}) expectContains(elf.output, part);
  expectContains(elf.output, processorOf(cl));
}

TEST_CASE("Work-group figures are those of the code object", "[gpu][amd]") {
  const Session cl;
  // Twenty float16 are live across the loop: more than a lane's 256 registers.
  const Program program = cl.build(R"(
    #define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15) f(16) f(17) \
                    f(18) f(19)
    #define LOAD(i) float16 v##i = data[20 * id + i];
    #define STEP(i) v##i *= v##i;
    #define STORE(i) data[20 * id + i] = v##i;
    kernel void k(global float16* data, int steps) {
      local int shared[100];
      size_t id = get_global_id(0);
      shared[id % 100] = steps;
      barrier(CLK_LOCAL_MEM_FENCE);
      EACH(LOAD)
      #pragma nounroll
      for (int i = 0; i < shared[steps]; i++) { EACH(STEP) }
      EACH(STORE)
    })");
  const Scratch scratch;
  const std::string notes =
      outputOf({llvmTool("llvm-readelf"), "--notes", scratch.write("k.hsaco", cl.binaryOf(program))});
  const Kernel kernel = cl.kernel(program);

  CHECK(metadataValue(notes, ".vgpr_spill_count") > 0);
  CHECK(cl.groupInfo<cl_ulong>(kernel, CL_KERNEL_PRIVATE_MEM_SIZE) ==
        metadataValue(notes, ".private_segment_fixed_size"));
  CHECK(cl.groupInfo<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE) == metadataValue(notes, ".group_segment_fixed_size"));
  CHECK(cl.groupInfo<size_t>(kernel, CL_KERNEL_WORK_GROUP_SIZE) == metadataValue(notes, ".max_flat_workgroup_size"));
  CHECK(cl.groupInfo<size_t>(kernel, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) ==
        metadataValue(notes, ".wavefront_size"));
}

TEST_CASE("A code object made by stock clang and ld.lld runs", "[gpu][amd][kernel]") {
  const Scratch scratch;
  const std::string source = scratch.write("k.cl", R"(
    typedef struct { char bias; int factor; } Line;
    kernel void reverse(global int* data, local int* tile, Line line) {
      uint size = __builtin_amdgcn_workgroup_size_x(), id = __builtin_amdgcn_workitem_id_x();
      global int* mine = data + __builtin_amdgcn_workgroup_id_x() * size + id;
      tile[id] = *mine;
      __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
      __builtin_amdgcn_s_barrier();
      __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
      *mine = tile[size - 1 - id] * line.factor + line.bias;
    })");
  Session cl;
  outputOf({llvmTool("clang"), "--target=amdgcn-amd-amdhsa", "-mcpu=" + processorOf(cl), "-mcode-object-version=5",
            "-nogpulib", GENERATE("-O2", "-O0"), "-c", source, "-o", scratch.path("k.o")});
  outputOf({llvmTool("ld.lld"), "-shared", scratch.path("k.o"), "-o", scratch.path("k.hsaco")});

  struct Line {
    cl_char bias;
    cl_int factor;
  };
  const Memory data = cl.upload(tabulate<int>(384, [](size_t i) { return i; }));
  const Program program = cl.buildBinary(readFile(scratch.path("k.hsaco")));
  cl.run(cl.kernel(program, "reverse"), {384}, {128}, data, Local{128 * sizeof(int)}, Line{5, 3});
  expectSame(cl.download<int>(data), tabulate<int>(384, [](size_t i) { return (i ^ 127) * 3 + 5; }));
}

}  // namespace
}  // namespace moorea::test
