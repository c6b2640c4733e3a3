#include "runtime/program.h"

#include <algorithm>
#include <future>

#include "device/abi/binary_format.h"
#include "device/host/threads.h"
#include "runtime/compiler_client.h"
#include "runtime/failure.h"

namespace moorea::runtime {
namespace {

using Action = CompileRequest::Action;

struct Product {
  cl_int status = CL_SUCCESS;
  std::string log;
  std::shared_ptr<const Binary> binary;
};

Product produce(const CompileRequest& request) {
  CompileReply reply = moorea::compile(request);
  if (reply.status != CL_SUCCESS) return {reply.status, std::move(reply.log)};
  return {CL_SUCCESS, std::move(reply.log), std::make_shared<const Binary>(std::move(reply.binary))};
}

std::shared_future<Product> ready(Product product) {
  std::promise<Product> promise;
  promise.set_value(std::move(product));
  return promise.get_future();
}

std::shared_future<Product> produceInBackground(CompileRequest request) {
  const auto task =
      std::make_shared<std::packaged_task<Product()>>([request = std::move(request)] { return produce(request); });
  std::shared_future<Product> product = task->get_future();
  device::startDriverThread("moorea-build", [task] { (*task)(); });
  return product;
}

bool isLinkable(const Build& build) {
  return build.binaryType() == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
         build.binaryType() == CL_PROGRAM_BINARY_TYPE_LIBRARY;
}

}  // namespace

/// The work for one device: a request to the compiler, or a binary that only needs loading.
struct Program::Job {
  Device* device;
  std::optional<CompileRequest> request;
  std::shared_future<Product> product;

  bool asksTheSameAs(const Job& other) const {
    return request && other.request && request->target == other.request->target &&
           request->binaries == other.request->binaries;
  }

  /// Devices with one target share one compilation. The first runs on this thread, and the others beside it.
  static void startAll(std::vector<Job>& jobs) {
    Job* own = nullptr;
    for (Job& job : jobs) {
      if (!job.request) continue;
      const Job& first = *std::ranges::find_if(jobs, [&](const Job& other) { return job.asksTheSameAs(other); });
      if (&first != &job) {
        job.product = first.product;
      } else if (own) {
        job.product = produceInBackground(*job.request);
      } else {
        own = &job;
        job.product = std::async(std::launch::deferred, [&job] { return produce(*job.request); });
      }
    }
    if (own) own->product.wait();
  }
};

std::shared_ptr<const Binary> openBinary(const Device& device, ByteView image) {
  std::shared_ptr<const Binary> binary;
  if (std::optional<ProgramInfo> info = describeBinary(image)) {
    binary = std::make_shared<const Binary>(Binary{Bytes(image.begin(), image.end()), std::move(*info)});
  } else {
    const Product adopted = produce({.action = Action::Adopt,
                                     .target = device.capabilities().target,
                                     .binaries = {Bytes(image.begin(), image.end())}});
    require(adopted.status == CL_SUCCESS, CL_INVALID_BINARY, adopted.log);
    binary = adopted.binary;
  }
  require(device.backend().runs(binary->info.target), CL_INVALID_BINARY, "the binary was made for ",
          binary->info.target.processor, " with features that ", device.capabilities().name, " does not run");
  return binary;
}

Program::Program(Context& context, std::string source) : Program(context, context.devices()) {
  origin_ = Origin::Source;
  source_ = std::move(source);
}

Program::Program(Context& context, std::vector<Device*> devices,
                 const std::vector<std::shared_ptr<const Binary>>& binaries)
    : Program(context, std::move(devices)) {
  origin_ = Origin::Binary;
  for (size_t index = 0; index < devices_.size(); ++index)
    builds_[context.slotOf(*devices_[index])].binary = binaries[index];
}

Program::Program(Context& context, std::vector<Device*> devices)
    : context_(context), devices_(std::move(devices)), origin_(Origin::Link), builds_(context.devices().size()) {}

Program::Program(Context& context, ByteView module) : Program(context, context.devices()) {
  require(module.size() <= kSourceLimit, CL_INVALID_VALUE, "a module has at most ", kSourceLimit, " bytes");
  origin_ = Origin::Spirv;
  source_.assign(reinterpret_cast<const char*>(module.data()), module.size());
  const CompileReply reply =
      moorea::compile(sourceRequest(Action::Examine, devices_.front()->capabilities().target, ""));
  require(reply.status == CL_SUCCESS, reply.status, reply.log);
  for (const SpecializationConstant& constant : reply.constants) constantSizes_[constant.id] = constant.value.size();
}

void Program::setConstant(uint32_t id, ByteView value) {
  const auto found = constantSizes_.find(id);
  require(found != constantSizes_.end(), CL_INVALID_SPEC_ID, "the module has no specialization constant ", id);
  require(value.data() && value.size() == found->second, CL_INVALID_VALUE, "specialization constant ", id, " takes ",
          found->second, " bytes");
  const std::lock_guard lock(mutex_);
  constantsSet_[id].assign(value.begin(), value.end());
}

CompileRequest Program::sourceRequest(Action action, const Target& target, const std::string& options) const {
  CompileRequest request{.action = action, .target = target, .options = options, .source = source_};
  request.sourceIsSpirv = origin_ == Origin::Spirv;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, value] : constantsSet_) request.constants.push_back({id, value});
  return request;
}

bool Program::hasDevice(const Device& device) const { return std::ranges::find(devices_, &device) != devices_.end(); }

Build Program::buildFor(const Device& device) const {
  const std::lock_guard lock(mutex_);
  return builds_[context_->slotOf(device)];
}

bool Program::withholdsArgumentInfo() const {
  const std::lock_guard lock(mutex_);
  return origin_ == Origin::Source && std::ranges::none_of(builds_, [](const Build& build) {
           return build.options.find("-cl-kernel-arg-info") != std::string::npos;
         });
}

// A sub-device uses its parent's build, unless it has been given a different one.
std::vector<Device*> Program::withSubDevices(Devices devices) const {
  const auto follows = [&](const Device* device) {
    const Build own = buildFor(*device);
    for (const Device* parent = device->parent(); parent; parent = parent->parent())
      if (std::ranges::find(devices, parent) != devices.end())
        return own.status == CL_BUILD_NONE || own.options == buildFor(*parent).options;
    return false;
  };
  std::vector<Device*> all(devices.begin(), devices.end());
  for (Device* device : devices_)
    if (std::ranges::find(all, device) == all.end() && follows(device)) all.push_back(device);
  return all;
}

Program::Result Program::build(Devices devices, const std::string& options) {
  require(origin_ != Origin::Link, CL_INVALID_OPERATION, "a program made by clLinkProgram cannot be built");
  std::vector<Job> jobs;
  for (Device* device : withSubDevices(devices)) {
    const Target& target = device->capabilities().target;
    if (needsCompiling()) {
      jobs.push_back({device, sourceRequest(Action::Build, target, options)});
    } else if (const Build given = buildFor(*device); isLinkable(given)) {
      jobs.push_back(
          {device, CompileRequest{.action = Action::Link, .target = target, .binaries = {given.binary->image}}});
    } else {
      jobs.push_back({device, std::nullopt, ready({.binary = given.binary})});
    }
  }
  return run(std::move(jobs), options, CL_BUILD_PROGRAM_FAILURE);
}

Program::Result Program::compile(Devices devices, const std::string& options, const std::vector<NamedSource>& headers) {
  require(needsCompiling(), CL_INVALID_OPERATION, "the program has no source");
  std::vector<Job> jobs;
  for (Device* device : withSubDevices(devices)) {
    jobs.push_back({device, sourceRequest(Action::Compile, device->capabilities().target, options)});
    jobs.back().request->headers = headers;
  }
  return run(std::move(jobs), options, CL_COMPILE_PROGRAM_FAILURE);
}

Program::Result Program::link(const std::string& options, std::span<Program* const> inputs) {
  std::vector<Job> jobs;
  for (Device* device : devices_) {
    CompileRequest request{.action = Action::Link, .target = device->capabilities().target, .options = options};
    for (const Program* input : inputs) {
      const Build build = input->buildFor(*device);
      require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "an input is still being compiled");
      if (isLinkable(build)) request.binaries.push_back(build.binary->image);
    }
    if (request.binaries.empty()) continue;
    require(request.binaries.size() == inputs.size(), CL_INVALID_OPERATION,
            "only some inputs are compiled objects or libraries for ", device->capabilities().name);
    jobs.push_back({device, std::move(request)});
  }
  require(!jobs.empty(), CL_INVALID_OPERATION, "no input is a compiled object or a library");
  return run(std::move(jobs), options, CL_LINK_PROGRAM_FAILURE);
}

void Program::markInProgress(const std::vector<Job>& jobs, const std::string& options) {
  const std::lock_guard lock(mutex_);
  require(attachments_ == 0, CL_INVALID_OPERATION, "the program still has kernel objects");
  for (const Job& job : jobs) {
    Build& build = builds_[context_->slotOf(*job.device)];
    require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "the program is already being built");
    build.options = options;
  }
  for (const Job& job : jobs) {
    Build& build = builds_[context_->slotOf(*job.device)];
    build.status = CL_BUILD_IN_PROGRESS;
    build.executable.reset();
  }
}

Program::Result Program::run(std::vector<Job> jobs, const std::string& options, cl_int failureCode) {
  markInProgress(jobs, options);
  Result result;
  try {
    Job::startAll(jobs);
    for (const Job& job : jobs) {
      Product product = job.product.get();
      std::shared_ptr<Executable> executable;
      try {
        if (product.binary && product.binary->info.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
          product.binary = finishFor(job.device->backend(), product.binary);
          executable = std::make_shared<Executable>(job.device->backend(), product.binary);
        }
      } catch (const Error& error) {
        product = {job.request ? failureCode : error.code(), concat(product.log, "error: ", error.what(), '\n')};
      }
      // A build that links a given object fails as a build.
      const cl_int status = product.status == CL_LINK_PROGRAM_FAILURE ? failureCode : product.status;
      if (status != CL_SUCCESS && !result) result.emplace(status, product.log);

      const std::lock_guard lock(mutex_);
      Build& build = builds_[context_->slotOf(*job.device)];
      build.status = status == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
      build.log = std::move(product.log);
      build.executable = std::move(executable);
      if (product.binary || origin_ != Origin::Binary) build.binary = std::move(product.binary);
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    for (const Job& job : jobs) {
      cl_build_status& status = builds_[context_->slotOf(*job.device)].status;
      if (status == CL_BUILD_IN_PROGRESS) status = CL_BUILD_ERROR;
    }
    throw;
  }
  return result;
}

std::vector<std::shared_ptr<Executable>> Program::executables() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Executable>> executables;
  executables.reserve(builds_.size());
  for (const Build& build : builds_) executables.push_back(build.executable);
  require(std::ranges::any_of(builds_, [](const Build& build) { return build.executable != nullptr; }),
          CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable");
  return executables;
}

std::vector<std::string> Program::kernelNames() const {
  std::vector<std::shared_ptr<Executable>> built = executables();
  std::erase(built, nullptr);
  std::vector<std::string> names;
  for (const KernelInfo& kernel : built.front()->info().kernels) names.push_back(kernel.name);
  return names;
}

Program::Attachment::Attachment(Program& program) : program_(program) {
  const std::lock_guard lock(program.mutex_);
  ++program.attachments_;
}

Program::Attachment::~Attachment() {
  const std::lock_guard lock(program_->mutex_);
  --program_->attachments_;
}

}  // namespace moorea::runtime
