#include "runtime/kernel.h"

#include <algorithm>
#include <numeric>

#include "icd/info_writer.h"
#include "runtime/launch.h"
#include "runtime/sampler.h"

namespace moorea::icd {
namespace {

using Kind = ArgumentInfo::Kind;

const ArgumentInfo& describeArgument(const Kernel& kernel, cl_uint index) {
  const KernelInfo& signature = kernel.signature();
  require(index < signature.arguments.size(), CL_INVALID_ARG_INDEX, "kernel ", signature.name, " has ",
          signature.arguments.size(), " arguments, so none with index ", index);
  return signature.arguments[index];
}

/// What clSetKernelArg was given.
struct Setting {
  Kernel& kernel;
  cl_uint index;
  size_t size;
  const void* value;

  template <class... Parts>
  void check(bool condition, cl_int code, const Parts&... reason) const {
    if (condition) return;
    const ArgumentInfo& info = kernel.signature().arguments[index];
    fail(code, "argument ", index, " (", info.typeName, ' ', info.name, ") of ", kernel.signature().name, ' ',
         reason...);
  }

  void expectSize(size_t expected) const {
    check(size == expected, CL_INVALID_ARG_SIZE, "has ", expected, " bytes on the device, and ", size, " were given");
  }

  template <class ApiType>
  ApiType handle() const {
    expectSize(sizeof(void*));
    ApiType given = nullptr;
    if (value) std::memcpy(&given, value, sizeof(void*));
    return given;
  }

  template <class Object>
  Object& object(cl_int code) const {
    Object* found = tryResolve<Object>(handle<typename Object::ApiType>());
    check(found, code, "is not given a valid object of its kind");
    check(&found->context() == &kernel.context(), CL_INVALID_CONTEXT, "is given an object of another context");
    return *found;
  }
};

cl_mem_object_type imageTypeNamed(std::string_view name) {
  constexpr std::pair<std::string_view, cl_mem_object_type> kTypes[] = {
      {"image1d_t", CL_MEM_OBJECT_IMAGE1D},
      {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
      {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
      {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
      {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
      {"image3d_t", CL_MEM_OBJECT_IMAGE3D},
  };
  for (const auto& [known, type] : kTypes)
    if (known == name) return type;
  return 0;
}

void setBuffer(const Setting& setting) {
  Memory* buffer = setting.handle<cl_mem>() ? &setting.object<Memory>(CL_INVALID_MEM_OBJECT) : nullptr;
  setting.check(!buffer || buffer->isBuffer(), CL_INVALID_MEM_OBJECT, "is given an image");
  setting.kernel.setMemory(setting.index, buffer);
}

void setImage(const Setting& setting, const ArgumentInfo& info) {
  Memory& image = setting.object<Memory>(CL_INVALID_MEM_OBJECT);
  // Another toolchain's code object may not name the type.
  const cl_mem_object_type type = imageTypeNamed(info.typeName);
  setting.check(!image.isBuffer() && (type == 0 || type == image.type()), CL_INVALID_MEM_OBJECT,
                "is given another type of memory object");
  const bool reads = info.accessQualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY;
  const bool writes = info.accessQualifier == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  setting.check(!(reads && (image.flags() & CL_MEM_WRITE_ONLY)) && !(writes && (image.flags() & CL_MEM_READ_ONLY)),
                CL_INVALID_ARG_VALUE, "is given an image whose flags forbid the kernel's access");
  setting.kernel.setMemory(setting.index, &image);
}

[[gnu::noinline]] void setArgument(const Setting& setting) {
  const ArgumentInfo& info = describeArgument(setting.kernel, setting.index);
  switch (info.kind) {
    case Kind::Value:
      setting.check(setting.value, CL_INVALID_ARG_VALUE, "is given no value");
      setting.expectSize(info.size);
      return setting.kernel.setValue(setting.index, setting.value);
    case Kind::Local:
      setting.check(!setting.value, CL_INVALID_ARG_VALUE, "is local memory, and takes a size but no value");
      setting.check(setting.size != 0, CL_INVALID_ARG_SIZE, "is local memory, and cannot have size 0");
      return setting.kernel.setLocalBytes(setting.index, setting.size);
    case Kind::Buffer: return setBuffer(setting);
    case Kind::Image: return setImage(setting, info);
    case Kind::Sampler: {
      const uint64_t literal = setting.object<Sampler>(CL_INVALID_SAMPLER).mode().literal();
      return setting.kernel.setValue(setting.index, &literal);
    }
  }
}

void checkHasSharedMemory(const Context& context) {
  require(std::ranges::any_of(context.devices(), &Device::sharedMemoryCapabilities), CL_INVALID_OPERATION,
          "no device of the context has shared virtual memory");
}

void query(const Kernel& kernel, cl_kernel_info name, InfoWriter out) {
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return out.writeText(kernel.signature().name);
    case CL_KERNEL_NUM_ARGS: return out.write<cl_uint>(kernel.arguments().size());
    case CL_KERNEL_REFERENCE_COUNT: return out.write<cl_uint>(kernel.referenceCount());
    case CL_KERNEL_CONTEXT: return out.writeHandle(&kernel.context());
    case CL_KERNEL_PROGRAM: return out.writeHandle(&kernel.program());
    case CL_KERNEL_ATTRIBUTES: return out.writeText(kernel.signature().attributes);
    default: failQuery(name);
  }
}

void query(const ArgumentInfo& argument, cl_kernel_arg_info name, InfoWriter out) {
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return out.write<cl_kernel_arg_address_qualifier>(argument.addressQualifier);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return out.write<cl_kernel_arg_access_qualifier>(argument.accessQualifier);
    case CL_KERNEL_ARG_TYPE_NAME: return out.writeText(argument.typeName);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return out.write<cl_kernel_arg_type_qualifier>(argument.typeQualifier);
    case CL_KERNEL_ARG_NAME:
      require(!argument.name.empty(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the binary does not name its arguments");
      return out.writeText(argument.name);
    default: failQuery(name);
  }
}

void query(const Kernel& kernel, const KernelInfo& info, cl_kernel_work_group_info name, InfoWriter out) {
  const auto [x, y, z] = info.requiredGroupSize;
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return out.write<size_t>(info.maxGroupSize);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return out.writeList<size_t>({x, y, z});
    case CL_KERNEL_LOCAL_MEM_SIZE: return out.write<cl_ulong>(localBytesNeeded(kernel, info));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return out.write<size_t>(info.groupSizeMultiple);
    case CL_KERNEL_PRIVATE_MEM_SIZE: return out.write<cl_ulong>(info.privateBytes);
    default: failQuery(name);
  }
}

// A sub-group is a run of work-items in the order of their linear local ids.
void querySubGroups(const KernelInfo& info, cl_kernel_sub_group_info name, std::span<const size_t> input,
                    size_t capacity, InfoWriter out) {
  const size_t width = info.groupSizeMultiple;
  const auto groupItems = [&] {
    require(!input.empty() && input.size() <= 3, CL_INVALID_VALUE, "a local size has 1 to 3 dimensions");
    return std::accumulate(input.begin(), input.end(), size_t{1}, saturatedProduct);
  };
  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: groupItems(); return out.write<size_t>(width);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return out.write<size_t>(divideUp(groupItems(), width));
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return out.write<size_t>(divideUp<size_t>(info.maxGroupSize, width));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return out.write<size_t>(0);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      require(input.size() == 1, CL_INVALID_VALUE, "the input must be one count");
      const size_t items = saturatedProduct(input[0], width);
      const bool possible = items != 0 && items <= info.maxGroupSize;
      const std::array<size_t, 3> size{possible ? items : 0, possible, possible};
      return out.writeArray<size_t>({size.data(), std::clamp<size_t>(capacity / sizeof(size_t), 1, 3)});
    }
    default: failQuery(name);
  }
}

const Device& deviceOf(const Kernel& kernel, cl_device_id handle) {
  const std::vector<Device*>& devices = kernel.program().devices();
  require(handle || devices.size() == 1, CL_INVALID_DEVICE, "the kernel has several devices, and none is named");
  return handle ? resolve<Device>(handle) : *devices.front();
}

const KernelInfo& infoOn(const Kernel& kernel, const Device& device) {
  return kernel.on(kernel.context().slotOf(device), CL_INVALID_DEVICE)->info();
}

}  // namespace

extern "C" {

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* codeOut) {
  return guardResult(program, codeOut, [&] {
    Program& owner = resolve<Program>(program);
    require(name, CL_INVALID_VALUE, "the kernel's name is null");
    return make<Kernel>(owner, name);
  });
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel* kernelsOut, cl_uint* countOut) {
  return guard(program, [&] {
    Program& owner = resolve<Program>(program);
    const std::vector<std::string> names = owner.kernelNames();
    require(!kernelsOut || capacity >= names.size(), CL_INVALID_VALUE, "the program has ", names.size(),
            " kernels, and there is room for ", capacity);
    if (countOut) *countOut = names.size();
    if (!kernelsOut) return;
    std::vector<Ref<Kernel>> kernels;
    for (const std::string& name : names) kernels.push_back(make<Kernel>(owner, name));
    for (Ref<Kernel>& kernel : kernels) *kernelsOut++ = handOver(std::move(kernel));
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* codeOut) {
  return guardResult(kernel, codeOut, [&] { return make<Kernel>(resolve<Kernel>(kernel)); });
}

cl_int clRetainKernel(cl_kernel kernel) { return retainHandle<Kernel>(kernel); }

cl_int clReleaseKernel(cl_kernel kernel) { return releaseHandle<Kernel>(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  // The most frequent call of all, when it sets a value rightly.
  if (Kernel* found = tryResolve<Kernel>(kernel); found && value && index < found->arguments().size()) {
    const Kernel::Argument& argument = found->arguments()[index];
    if (argument.kind == Kind::Value && argument.valueSize == size) {
      found->setValue(index, value);
      return CL_SUCCESS;
    }
  }
  return guard(kernel, [=] { setArgument({resolve<Kernel>(kernel), index, size, value}); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* pointer) {
  return guard(handle, [&] {
    Kernel& kernel = resolve<Kernel>(handle);
    checkHasSharedMemory(kernel.context());
    const Setting setting{kernel, index};
    setting.check(describeArgument(kernel, index).kind == Kind::Buffer, CL_INVALID_ARG_VALUE,
                  "is not a global pointer");
    const Ref<Memory> memory = kernel.context().sharedMemory().find(pointer);
    setting.check(memory || !pointer, CL_INVALID_ARG_VALUE, "is given a pointer that is not from clSVMAlloc");
    kernel.setMemory(index, memory.get(), memory ? memory->offsetOf(pointer) : 0);
  });
}

// Kernels can reach all shared virtual memory without being told of it.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  return guard(kernel, [&] {
    checkHasSharedMemory(resolve<Kernel>(kernel).context());
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
      return require((value || size == 0) && size % sizeof(void*) == 0, CL_INVALID_VALUE,
                     "that is no list of pointers");
    require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value && size == sizeof(cl_bool), CL_INVALID_VALUE,
            "setting ", Hex{name}, " is unknown, or its value has the wrong size");
    require(!*static_cast<const cl_bool*>(value), CL_INVALID_OPERATION, "no device shares all of the host's memory");
  });
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t capacity, void* value, size_t* sizeOut) {
  return guard(kernel, [&] { query(resolve<Kernel>(kernel), name, {capacity, value, sizeOut}); });
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t capacity, void* value,
                          size_t* sizeOut) {
  return guard(kernel, [&] {
    const Kernel& resolved = resolve<Kernel>(kernel);
    const ArgumentInfo& argument = describeArgument(resolved, index);
    require(!resolved.program().withholdsArgumentInfo(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was built without -cl-kernel-arg-info");
    query(argument, name, {capacity, value, sizeOut});
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                                void* value, size_t* sizeOut) {
  return guard(kernel, [&] {
    const Kernel& resolved = resolve<Kernel>(kernel);
    query(resolved, infoOn(resolved, deviceOf(resolved, device)), name, {capacity, value, sizeOut});
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name, size_t inputSize,
                               const void* input, size_t capacity, void* value, size_t* sizeOut) {
  return guard(kernel, [&] {
    const Kernel& resolved = resolve<Kernel>(kernel);
    const Device& target = deviceOf(resolved, device);
    const KernelInfo& info = infoOn(resolved, target);
    require(target.supports("__opencl_c_subgroups"), CL_INVALID_OPERATION, "the device has no sub-groups");
    const size_t count = input && inputSize % sizeof(size_t) == 0 ? inputSize / sizeof(size_t) : 0;
    querySubGroups(info, name, {static_cast<const size_t*>(input), count}, capacity, {capacity, value, sizeOut});
  });
}

}  // extern "C"
}  // namespace moorea::icd
