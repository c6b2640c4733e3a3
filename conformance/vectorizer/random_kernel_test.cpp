// RANDOM_KERNELS=FIRST:COUNT chooses the seeds. Every fourth kernel is also run specialised.
#include "conformance/vectorizer/random_kernel.h"

#include <deque>

#include "conformance/vectorizer/specializing.h"

namespace moorea::test {
namespace {

std::vector<uint32_t> resultOf(Session& cl, cl_kernel kernel, const RandomKernel& random) {
  const Memory in = cl.upload(
      tabulate<uint32_t>(RandomKernel::kInputWords, [](size_t i) { return (i + 1) * 2654435761U >> i % 24; }));
  const Memory out = cl.zeros<uint32_t>(random.items * RandomKernel::kOutputWordsPerItem);
  const Memory totals = cl.zeros<uint32_t>(RandomKernel::kTotalWords);
  setArguments(kernel, {in, out, totals, Local{random.groupItems * sizeof(uint32_t)}, random.n, random.m});
  cl.launch(kernel, random.global, random.local, random.offset);
  std::vector<uint32_t> result = cl.download<uint32_t>(out);
  for (const uint32_t total : cl.download<uint32_t>(totals)) result.push_back(total);
  return result;
}

TEST_CASE("random kernels agree unvectorized, vectorized, specialised and on every GPU", "[kernel]") {
  unsigned long first = 1;
  unsigned long count = 8;
  if (const char* range = std::getenv("RANDOM_KERNELS")) {
    char* colon = nullptr;
    first = std::strtoul(range, &colon, 10);
    REQUIRE(*colon == ':');
    count = std::strtoul(colon + 1, nullptr, 10);
  }
  Session cpu(devices(CL_DEVICE_TYPE_CPU).at(0));
  std::deque<Session> gpus;
  for (cl_device_id device : devices(CL_DEVICE_TYPE_GPU)) gpus.emplace_back(device);
  for (unsigned long seed = first; seed < first + count; ++seed) {
    const RandomKernel random = makeRandomKernel(seed);
    INFO("seed " << seed << ", groups of " << Catch::Detail::stringify(random.local) << ", " << random.items
                 << " items");
    INFO((count == 1 ? random.source : ""));
    try {
      const auto expected = resultOf(cpu, buildWithPolicy(cpu, random.source, false, "-w -cl-opt-disable"), random);
      const auto compare = [&](const std::string& name, Session& cl, const Kernel& kernel, int launches) {
        INFO(name);
        while (launches-- > 0) expectSame(resultOf(cl, kernel, random), expected);
      };
      compare("vectorized", cpu, buildWithPolicy(cpu, random.source, false, "-w"), 1);
      if (seed % 4 == 0)
        compare("specialised", cpu, buildWithPolicy(cpu, random.source, true, "-w"), kLaunchesForAllVariants);
      for (Session& gpu : gpus)
        compare(gpu.deviceInfo<std::string>(CL_DEVICE_NAME), gpu, gpu.kernel(random.source, "-w"), 1);
    } catch (const std::exception& error) {
      FAIL_CHECK(error.what());
    }
  }
}

}  // namespace
}  // namespace moorea::test
