// "yardstick run": builds, times and verifies workloads.
#include "tools/yardstick/commands.h"
#include "tools/yardstick/device.h"
#include "tools/yardstick/timing.h"

#include <sys/resource.h>

#include <cstdio>
#include <fstream>
#include <random>
#include <stdexcept>

namespace {

using Kind = Argument::Kind;

// Fills "out" buffers before a verified launch. It is a huge value in every wide type, so an
// element that was never written does not pass for a result.
constexpr unsigned char poison = 0x5a;

// A kernel argument with its initial contents and, for a buffer, its device memory.
struct Binding {
  const Argument& argument;
  Bytes initial;
  Buffer buffer;

  void restore(const Device& device) const {
    argument.image ? device.writeImage(buffer, initial.data()) : device.write(buffer, initial.data(), initial.size());
  }
};

// Mixes the run's seed with an argument's name, so that each argument has its own random stream.
uint64_t streamSeed(uint64_t seed, const std::string& name) {
  for (unsigned char c : name) seed = (seed * 0x2545f4914f6cdd1du + c) ^ (seed >> 29);
  return seed;
}

Binding makeBinding(const Device& device, const Argument& argument, uint64_t seed) {
  Binding binding{argument, {}, {}};
  if (argument.fill)
    binding.initial = generate(*argument.type, argument.count, argument.fill, streamSeed(seed, argument.name));
  else if (argument.kind == Kind::Out)
    binding.initial.assign(argument.bytes(), poison);

  if (argument.kind == Kind::In || argument.isOutput()) {
    const cl_mem_flags flags = argument.isOutput() ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    binding.buffer = argument.image ? device.createImage(*argument.image, argument.bytes(), flags)
                                    : device.createBuffer(argument.bytes(), flags);
    binding.restore(device);
  }
  return binding;
}

// Renames the kernel. A unique comment would not do: some caches hash the preprocessed source.
void addNonce(Workload& workload) {
  std::random_device random;
  const std::string unique = workload.kernel + '_' + std::to_string(random()) + '_' + std::to_string(random());
  workload.source = "#define " + workload.kernel + ' ' + unique + "\n#line 1\n" + workload.source;
  workload.kernel = unique;
}

// One workload, set up on a device.
class Trial {
 public:
  Trial(const Device& device, const Workload& workload, const Options& options)
      : device_(device), workload_(workload), options_(options) {
    for (const Argument& argument : workload.arguments)
      bindings_.push_back(makeBinding(device, argument, options.seed));
  }

  void build() {
    kernel_ = device_.buildKernel(workload_.source, workload_.kernel, workload_.buildOptions);
    for (cl_uint index = 0; index < bindings_.size(); ++index) {
      const auto& [argument, initial, buffer] = bindings_[index];
      if (buffer)
        setArgument(kernel_, index, buffer);
      else
        setArgument(kernel_, index, argument.bytes(), argument.kind == Kind::Scalar ? initial.data() : nullptr);
    }
  }

  void launch() const {
    const size_t* local = workload_.local.empty() ? nullptr : workload_.local.data();
    CL_CALL(clEnqueueNDRangeKernel, device_.queue(), kernel_.get(), workload_.global.size(), nullptr,
            workload_.global.data(), local, 0, nullptr, nullptr);
    device_.finish();
  }

  // Gives all buffers of one kind their initial contents again.
  void restore(Kind kind) const {
    for (const Binding& binding : bindings_)
      if (binding.argument.kind == kind) binding.restore(device_);
  }

  void saveOutputs(const std::filesystem::path& directory) const {
    std::filesystem::create_directories(directory);
    for (const Binding& binding : bindings_) {
      const Argument& argument = binding.argument;
      if (!argument.isOutput()) continue;
      const Bytes output = download(binding);
      if (output == binding.initial || !allFinite(*argument.type, output))
        throw std::runtime_error(argument.name + ": unchanged or not finite, so no use as a reference");
      const std::filesystem::path path = directory / referenceName(argument);
      std::ofstream file(path, std::ios::binary);
      if (!file.write(reinterpret_cast<const char*>(output.data()), output.size()).flush())
        throw std::runtime_error("cannot write " + path.string());
    }
  }

  void checkOutputs(const std::filesystem::path& directory) const {
    for (const Binding& binding : bindings_) {
      const Argument& argument = binding.argument;
      if (!argument.isOutput()) continue;
      const std::string saved = readFile(directory / referenceName(argument));
      const Bytes reference(saved.begin(), saved.end());
      const std::string problem = difference(*argument.type, download(binding), reference, argument.tolerance);
      if (!problem.empty()) throw std::runtime_error(argument.name + ": " + problem);
    }
  }

 private:
  Bytes download(const Binding& binding) const {
    Bytes contents(binding.initial.size());
    binding.argument.image ? device_.readImage(binding.buffer, contents.data())
                           : device_.read(binding.buffer, contents.data(), contents.size());
    return contents;
  }

  std::string referenceName(const Argument& argument) const {
    return workload_.name + '.' + scaleName(options_.scale) + '.' + std::to_string(options_.seed) + '.' +
           argument.name + ".bin";
  }

  const Device& device_;
  const Workload& workload_;
  const Options& options_;
  std::vector<Binding> bindings_;
  Kernel kernel_;
};

void printUntimed(const std::string& name, const std::string& verdict) {
  std::printf("%s\t-\t-\t-\t-\t%s\n", name.c_str(), verdict.c_str());
}

// Prints the workload's line, or throws if it fails.
void measure(const Device& device, Workload workload, const Options& options) {
  for (const std::string& extension : workload.extensions)
    if (!device.supports(extension)) return printUntimed(workload.name, "skipped: needs " + extension);
  if (options.nonce) addNonce(workload);
  if (!options.spirvDirectory.empty()) workload.source = readFile(options.spirvDirectory / (workload.name + ".spv"));

  Trial trial(device, workload, options);
  const double buildMs = timeMs([&] { trial.build(); });
  const double firstMs = timeMs([&] { trial.launch(); });

  const bool saving = !options.saveDirectory.empty();
  const std::filesystem::path& reference = saving ? options.saveDirectory : options.checkDirectory;
  if (saving)
    trial.saveOutputs(reference);
  else if (!reference.empty())
    trial.checkOutputs(reference);

  const double kernelMs = medianMs(options.budgetMs, [&] { trial.restore(Kind::InOut); }, [&] { trial.launch(); });

  // A driver may switch to other code once a kernel is hot, so verify a late launch as well.
  if (!reference.empty()) {
    trial.restore(Kind::InOut);
    trial.restore(Kind::Out);
    trial.launch();
    trial.checkOutputs(reference);
  }
  const char* verdict = saving ? "saved" : reference.empty() ? "unchecked" : "ok";
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%s\t%.3f\t%.3f\t%.4f\t%.1f\t%s\n", workload.name.c_str(), buildMs, firstMs, kernelMs,
              usage.ru_maxrss / 1024.0, verdict);
}

}  // namespace

bool runWorkloads(const Options& options) {
  const Device device(options.device);
  std::printf("# %s\n# workload\tbuild_ms\tfirst_launch_ms\tkernel_ms\tpeak_MiB\tverdict\n", device.name().c_str());
  bool passed = true;
  const auto attempt = [&](const std::string& name, const auto& action) {
    try {
      action();
    } catch (const std::exception& error) {
      printUntimed(name, std::string("FAIL: ") + error.what());
      passed = false;
    }
    std::fflush(stdout);
  };
  for (const std::filesystem::path& file : options.files)
    attempt(file.stem().string(), [&] {
      for (const Workload& workload : loadWorkloads(file, options.scale))
        if (workload.name.find(options.only) != std::string::npos)
          attempt(workload.name, [&] { measure(device, workload, options); });
    });
  return passed;
}
