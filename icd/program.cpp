#include "runtime/program.h"

#include <algorithm>

#include "icd/platform.h"

namespace moorea::icd {
namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);

std::vector<Device*> devicesAmong(const std::vector<Device*>& allowed, cl_uint count, const cl_device_id* handles) {
  std::vector<Device*> devices = resolveDevices(listOf(handles, count, "the device list"));
  for (const Device* device : devices)
    require(std::ranges::find(allowed, device) != allowed.end(), CL_INVALID_DEVICE, device->capabilities().name,
            " is not among the devices of the program or context");
  return devices.empty() ? allowed : devices;
}

std::string textOf(const char* options) { return options ? options : ""; }

/// Builds end inside the call. The callback hears of a failed one too.
void announce(cl_program program, const Program::Result& result, Notify notify, void* userData) {
  if (notify) notify(program, userData);
  if (result) throw Error(*result);
}

std::vector<NamedSource> readHeaders(cl_uint count, const cl_program* programs, const char** names) {
  listOf(names, count, "the list of header names");
  std::vector<NamedSource> headers;
  for (cl_program handle : listOf(programs, count, "the list of headers")) {
    const char* name = names[headers.size()];
    require(name, CL_INVALID_VALUE, "a header's name is null");
    const Program& header = resolve<Program>(handle);
    require(header.origin() == Program::Origin::Source, CL_INVALID_OPERATION, "header ", name, " has no source");
    headers.push_back({name, header.source()});
  }
  return headers;
}

std::string joinedKernelNames(const Program& program) {
  std::string names;
  for (const std::string& name : program.kernelNames()) names.append(names.empty() ? "" : ";").append(name);
  return names;
}

std::vector<size_t> binarySizes(const Program& program) {
  std::vector<size_t> sizes;
  for (const Device* device : program.devices()) {
    const Build build = program.buildFor(*device);
    sizes.push_back(build.binary ? build.binary->image.size() : 0);
  }
  return sizes;
}

void writeBinaries(const Program& program, InfoWriter out) {
  const std::vector<Device*>& devices = program.devices();
  auto* const* targets = static_cast<std::byte**>(out.claim(devices.size() * sizeof(std::byte*)));
  for (size_t index = 0; targets && index < devices.size(); ++index) {
    const Build build = program.buildFor(*devices[index]);
    if (targets[index] && build.binary) std::ranges::copy(build.binary->image, targets[index]);
  }
}

void query(const Program& program, cl_program_info name, InfoWriter out) {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return out.write<cl_uint>(program.referenceCount());
    case CL_PROGRAM_CONTEXT: return out.writeHandle(&program.context());
    case CL_PROGRAM_NUM_DEVICES: return out.write<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES: return out.writeHandles(program.devices());
    case CL_PROGRAM_SOURCE: return out.writeText(program.origin() == Program::Origin::Source ? program.source() : "");
    case CL_PROGRAM_IL:
      return program.origin() == Program::Origin::Spirv ? out.writeArray<char>(program.source()) : out.writeNothing();
    case CL_PROGRAM_BINARY_SIZES: return out.writeArray<size_t>(binarySizes(program));
    case CL_PROGRAM_BINARIES: return writeBinaries(program, out);
    case CL_PROGRAM_NUM_KERNELS: return out.write<size_t>(program.kernelNames().size());
    case CL_PROGRAM_KERNEL_NAMES: return out.writeText(joinedKernelNames(program));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: program.executables(); return out.write<cl_bool>(CL_FALSE);
    default: failQuery(name);
  }
}

void query(const Build& build, cl_program_build_info name, InfoWriter out) {
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return out.write<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS: return out.writeText(build.options);
    case CL_PROGRAM_BUILD_LOG: return out.writeText(build.log);
    case CL_PROGRAM_BINARY_TYPE: return out.write<cl_program_binary_type>(build.binaryType());
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return out.write<size_t>(build.binary ? build.binary->info.globalVariableBytes : 0);
    default: failQuery(name);
  }
}

}  // namespace

extern "C" {

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* codeOut) {
  return guardResult(context, codeOut, [&] {
    Context& owner = resolve<Context>(context);
    nonEmptyListOf(strings, count, "the list of strings");
    std::string source;
    for (cl_uint index = 0; index < count; ++index) {
      require(strings[index], CL_INVALID_VALUE, "string ", index, " is null");
      // Applications often count the terminator, or a whole buffer, into the length.
      const size_t limit = lengths && lengths[index] != 0 ? lengths[index] : PTRDIFF_MAX;
      source.append(strings[index], strnlen(strings[index], limit));
    }
    return make<Program>(owner, std::move(source));
  });
}

cl_program clCreateProgramWithIL(cl_context context, const void* module, size_t size, cl_int* codeOut) {
  return guardResult(context, codeOut, [&] {
    Context& owner = resolve<Context>(context);
    require(owner.supports("cl_khr_il_program"), CL_INVALID_OPERATION, "no device takes an intermediate language");
    return make<Program>(owner, nonEmptyListOf(static_cast<const std::byte*>(module), size, "the module"));
  });
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* value) {
  return guard(handle, [&] {
    Program& program = resolve<Program>(handle);
    require(program.context().supports("cl_khr_il_program"), CL_INVALID_OPERATION,
            "no device takes an intermediate language");
    require(program.origin() == Program::Origin::Spirv, CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    program.setConstant(id, {static_cast<const std::byte*>(value), size});
  });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* handles,
                                     const size_t* lengths, const unsigned char** images, cl_int* statusesOut,
                                     cl_int* codeOut) {
  return guardResult(context, codeOut, [&] {
    Context& owner = resolve<Context>(context);
    std::vector<Device*> devices;
    for (cl_device_id handle : nonEmptyListOf(handles, count, "the device list"))
      devices.push_back(&owner.device(owner.slotOf(resolve<Device>(handle))));
    require(lengths && images, CL_INVALID_VALUE, "the binaries or their lengths are null");

    std::vector<std::shared_ptr<const Binary>> binaries;
    std::optional<Error> firstError;
    for (cl_uint index = 0; index < count; ++index) {
      cl_int status = CL_SUCCESS;
      try {
        require(images[index] && lengths[index] != 0, CL_INVALID_VALUE, "binary ", index, " is null or empty");
        binaries.push_back(openBinary(*devices[index], std::as_bytes(std::span(images[index], lengths[index]))));
      } catch (const Error& error) {
        status = error.code();
        if (!firstError) firstError = error;
      }
      if (statusesOut) statusesOut[index] = status;
    }
    if (firstError) throw Error(*firstError);
    return make<Program>(owner, std::move(devices), binaries);
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id* devices,
                                             const char* /*names*/, cl_int* codeOut) {
  return guardResult(context, codeOut, [&]() -> Ref<Program> {
    devicesAmong(resolve<Context>(context).devices(), count, devices);
    fail(CL_INVALID_VALUE, "no device has built-in kernels");
  });
}

cl_int clRetainProgram(cl_program program) { return retainHandle<Program>(program); }

cl_int clReleaseProgram(cl_program program) { return releaseHandle<Program>(program); }

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                      Notify notify, void* userData) {
  // Held until any failure is reported, because the callback may release the application's reference.
  Ref<Program> program;
  return guard(handle, [&] {
    program = Ref(resolve<Program>(handle));
    checkCallback(notify, userData);
    announce(handle, program->build(devicesAmong(program->devices(), deviceCount, devices), textOf(options)), notify,
             userData);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                        cl_uint headerCount, const cl_program* headers, const char** headerNames, Notify notify,
                        void* userData) {
  Ref<Program> program;
  return guard(handle, [&] {
    program = Ref(resolve<Program>(handle));
    checkCallback(notify, userData);
    const std::vector<Device*> chosen = devicesAmong(program->devices(), deviceCount, devices);
    announce(handle, program->compile(chosen, textOf(options), readHeaders(headerCount, headers, headerNames)), notify,
             userData);
  });
}

cl_program clLinkProgram(cl_context context, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                         cl_uint inputCount, const cl_program* inputHandles, Notify notify, void* userData,
                         cl_int* codeOut) {
  cl_program linked = nullptr;
  const cl_int code = guard(context, [&] {
    Context& owner = resolve<Context>(context);
    checkCallback(notify, userData);
    auto program = make<Program>(owner, devicesAmong(owner.devices(), deviceCount, devices));
    std::vector<Program*> inputs;
    for (cl_program handle : nonEmptyListOf(inputHandles, inputCount, "the list of input programs")) {
      inputs.push_back(&resolve<Program>(handle));
      require(&inputs.back()->context() == &owner, CL_INVALID_PROGRAM, "an input is of another context");
    }
    const Program::Result result = program->link(textOf(options), inputs);
    if (result && result->code() != CL_LINK_PROGRAM_FAILURE) throw Error(*result);
    // A program that failed to link is returned too, for its log.
    linked = handOver(std::move(program));
    announce(linked, result, notify, userData);
  });
  if (codeOut) *codeOut = code;
  return linked;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t capacity, void* value, size_t* sizeOut) {
  return guard(program, [&] { query(resolve<Program>(program), name, {capacity, value, sizeOut}); });
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t capacity,
                             void* value, size_t* sizeOut) {
  return guard(program, [&] {
    const Program& resolved = resolve<Program>(program);
    const Device& target = resolve<Device>(device);
    require(resolved.hasDevice(target), CL_INVALID_DEVICE, "the device is not one of the program's");
    query(resolved.buildFor(target), name, {capacity, value, sizeOut});
  });
}

}  // extern "C"
}  // namespace moorea::icd
