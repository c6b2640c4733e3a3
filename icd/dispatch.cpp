// The table through which the ICD loader calls the driver. No slot is empty, since loaders call them unchecked.
#include <CL/cl_icd.h>

#include <tuple>

#include "icd/platform.h"
#include "runtime/program.h"
#include "runtime/queue.h"

namespace moorea::icd {
namespace {

void checkSubject(cl_context handle) { resolve<Context>(handle); }
void checkSubject(cl_command_queue handle) { resolve<Queue>(handle); }
void checkSubject(cl_program handle) { resolve<Program>(handle); }
void checkSubject(const void* /*other*/) {}

/// The entry point of a feature that no device has, which fails with `code`.
template <cl_int code, class Result, class Subject, class... Rest>
Result refuse(Subject subject, [[maybe_unused]] Rest... rest) {
  const cl_int result = guard(
      subject,
      [&] {
        checkSubject(subject);
        fail(code, "the function belongs to a feature that no device has");
      },
      "an optional function");
  if constexpr (std::is_same_v<Result, cl_int>) {
    return result;
  } else {
    if constexpr (std::is_same_v<std::tuple_element_t<sizeof...(Rest) - 1, std::tuple<Rest...>>, cl_int*>)
      if (cl_int* codeOut = std::get<sizeof...(Rest) - 1>(std::tie(rest...))) *codeOut = result;
    return nullptr;
  }
}

template <cl_int code, class Result, class... Parameters>
void setAbsent(Result(CL_API_CALL*& slot)(Parameters...)) {
  slot = refuse<code, Result, Parameters...>;
}

/// Outside Windows the slots for Direct3D have no type, and no loader offers a way to them.
template <cl_int code>
void setAbsent(void*& slot) {
  slot = reinterpret_cast<void*>(refuse<code, cl_int, const void*>);
}

template <cl_int code, class... Slots>
void setAllAbsent(Slots&... slots) {
  (setAbsent<code>(slots), ...);
}

void addAbsentEntryPoints(cl_icd_dispatch& table) {
  setAllAbsent<CL_INVALID_MEM_OBJECT>(table.clGetPipeInfo);
  setAllAbsent<CL_INVALID_OPERATION>(
      table.clSetCommandQueueProperty, table.clEnqueueNativeKernel, table.clCreateFromGLBuffer,
      table.clCreateFromGLTexture2D, table.clCreateFromGLTexture3D, table.clCreateFromGLRenderbuffer,
      table.clGetGLObjectInfo, table.clGetGLTextureInfo, table.clEnqueueAcquireGLObjects,
      table.clEnqueueReleaseGLObjects, table.clGetGLContextInfoKHR, table.clGetDeviceIDsFromD3D10KHR,
      table.clCreateFromD3D10BufferKHR, table.clCreateFromD3D10Texture2DKHR, table.clCreateFromD3D10Texture3DKHR,
      table.clEnqueueAcquireD3D10ObjectsKHR, table.clEnqueueReleaseD3D10ObjectsKHR, table.clCreateSubDevicesEXT,
      table.clRetainDeviceEXT, table.clReleaseDeviceEXT, table.clCreateEventFromGLsyncKHR, table.clCreateFromGLTexture,
      table.clGetDeviceIDsFromD3D11KHR, table.clCreateFromD3D11BufferKHR, table.clCreateFromD3D11Texture2DKHR,
      table.clCreateFromD3D11Texture3DKHR, table.clCreateFromDX9MediaSurfaceKHR, table.clEnqueueAcquireD3D11ObjectsKHR,
      table.clEnqueueReleaseD3D11ObjectsKHR, table.clGetDeviceIDsFromDX9MediaAdapterKHR,
      table.clEnqueueAcquireDX9MediaSurfacesKHR, table.clEnqueueReleaseDX9MediaSurfacesKHR,
      table.clCreateFromEGLImageKHR, table.clEnqueueAcquireEGLObjectsKHR, table.clEnqueueReleaseEGLObjectsKHR,
      table.clCreateEventFromEGLSyncKHR, table.clCreatePipe, table.clSetDefaultDeviceCommandQueue,
      table.clSetProgramReleaseCallback);
}

cl_icd_dispatch makeTable() {
  cl_icd_dispatch table{
      .clGetPlatformIDs = clGetPlatformIDs,
      .clGetPlatformInfo = clGetPlatformInfo,
      .clGetDeviceIDs = clGetDeviceIDs,
      .clGetDeviceInfo = clGetDeviceInfo,
      .clCreateContext = clCreateContext,
      .clCreateContextFromType = clCreateContextFromType,
      .clRetainContext = clRetainContext,
      .clReleaseContext = clReleaseContext,
      .clGetContextInfo = clGetContextInfo,
      .clCreateCommandQueue = clCreateCommandQueue,
      .clRetainCommandQueue = clRetainCommandQueue,
      .clReleaseCommandQueue = clReleaseCommandQueue,
      .clGetCommandQueueInfo = clGetCommandQueueInfo,
      .clCreateBuffer = clCreateBuffer,
      .clCreateImage2D = clCreateImage2D,
      .clCreateImage3D = clCreateImage3D,
      .clRetainMemObject = clRetainMemObject,
      .clReleaseMemObject = clReleaseMemObject,
      .clGetSupportedImageFormats = clGetSupportedImageFormats,
      .clGetMemObjectInfo = clGetMemObjectInfo,
      .clGetImageInfo = clGetImageInfo,
      .clCreateSampler = clCreateSampler,
      .clRetainSampler = clRetainSampler,
      .clReleaseSampler = clReleaseSampler,
      .clGetSamplerInfo = clGetSamplerInfo,
      .clCreateProgramWithSource = clCreateProgramWithSource,
      .clCreateProgramWithBinary = clCreateProgramWithBinary,
      .clRetainProgram = clRetainProgram,
      .clReleaseProgram = clReleaseProgram,
      .clBuildProgram = clBuildProgram,
      .clUnloadCompiler = clUnloadCompiler,
      .clGetProgramInfo = clGetProgramInfo,
      .clGetProgramBuildInfo = clGetProgramBuildInfo,
      .clCreateKernel = clCreateKernel,
      .clCreateKernelsInProgram = clCreateKernelsInProgram,
      .clRetainKernel = clRetainKernel,
      .clReleaseKernel = clReleaseKernel,
      .clSetKernelArg = clSetKernelArg,
      .clGetKernelInfo = clGetKernelInfo,
      .clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo,
      .clWaitForEvents = clWaitForEvents,
      .clGetEventInfo = clGetEventInfo,
      .clRetainEvent = clRetainEvent,
      .clReleaseEvent = clReleaseEvent,
      .clGetEventProfilingInfo = clGetEventProfilingInfo,
      .clFlush = clFlush,
      .clFinish = clFinish,
      .clEnqueueReadBuffer = clEnqueueReadBuffer,
      .clEnqueueWriteBuffer = clEnqueueWriteBuffer,
      .clEnqueueCopyBuffer = clEnqueueCopyBuffer,
      .clEnqueueReadImage = clEnqueueReadImage,
      .clEnqueueWriteImage = clEnqueueWriteImage,
      .clEnqueueCopyImage = clEnqueueCopyImage,
      .clEnqueueCopyImageToBuffer = clEnqueueCopyImageToBuffer,
      .clEnqueueCopyBufferToImage = clEnqueueCopyBufferToImage,
      .clEnqueueMapBuffer = clEnqueueMapBuffer,
      .clEnqueueMapImage = clEnqueueMapImage,
      .clEnqueueUnmapMemObject = clEnqueueUnmapMemObject,
      .clEnqueueNDRangeKernel = clEnqueueNDRangeKernel,
      .clEnqueueTask = clEnqueueTask,
      .clEnqueueMarker = clEnqueueMarker,
      .clEnqueueWaitForEvents = clEnqueueWaitForEvents,
      .clEnqueueBarrier = clEnqueueBarrier,
      .clGetExtensionFunctionAddress = clGetExtensionFunctionAddress,
      .clSetEventCallback = clSetEventCallback,
      .clCreateSubBuffer = clCreateSubBuffer,
      .clSetMemObjectDestructorCallback = clSetMemObjectDestructorCallback,
      .clCreateUserEvent = clCreateUserEvent,
      .clSetUserEventStatus = clSetUserEventStatus,
      .clEnqueueReadBufferRect = clEnqueueReadBufferRect,
      .clEnqueueWriteBufferRect = clEnqueueWriteBufferRect,
      .clEnqueueCopyBufferRect = clEnqueueCopyBufferRect,
      .clCreateSubDevices = clCreateSubDevices,
      .clRetainDevice = clRetainDevice,
      .clReleaseDevice = clReleaseDevice,
      .clCreateImage = clCreateImage,
      .clCreateProgramWithBuiltInKernels = clCreateProgramWithBuiltInKernels,
      .clCompileProgram = clCompileProgram,
      .clLinkProgram = clLinkProgram,
      .clUnloadPlatformCompiler = clUnloadPlatformCompiler,
      .clGetKernelArgInfo = clGetKernelArgInfo,
      .clEnqueueFillBuffer = clEnqueueFillBuffer,
      .clEnqueueFillImage = clEnqueueFillImage,
      .clEnqueueMigrateMemObjects = clEnqueueMigrateMemObjects,
      .clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList,
      .clEnqueueBarrierWithWaitList = clEnqueueBarrierWithWaitList,
      .clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform,
      .clCreateCommandQueueWithProperties = clCreateCommandQueueWithProperties,
      .clSVMAlloc = clSVMAlloc,
      .clSVMFree = clSVMFree,
      .clEnqueueSVMFree = clEnqueueSVMFree,
      .clEnqueueSVMMemcpy = clEnqueueSVMMemcpy,
      .clEnqueueSVMMemFill = clEnqueueSVMMemFill,
      .clEnqueueSVMMap = clEnqueueSVMMap,
      .clEnqueueSVMUnmap = clEnqueueSVMUnmap,
      .clCreateSamplerWithProperties = clCreateSamplerWithProperties,
      .clSetKernelArgSVMPointer = clSetKernelArgSVMPointer,
      .clSetKernelExecInfo = clSetKernelExecInfo,
      .clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
      .clCloneKernel = clCloneKernel,
      .clCreateProgramWithIL = clCreateProgramWithIL,
      .clEnqueueSVMMigrateMem = clEnqueueSVMMigrateMem,
      .clGetDeviceAndHostTimer = clGetDeviceAndHostTimer,
      .clGetHostTimer = clGetHostTimer,
      .clGetKernelSubGroupInfo = clGetKernelSubGroupInfo,
      .clSetProgramSpecializationConstant = clSetProgramSpecializationConstant,
      .clCreateBufferWithProperties = clCreateBufferWithProperties,
      .clCreateImageWithProperties = clCreateImageWithProperties,
      .clSetContextDestructorCallback = clSetContextDestructorCallback,
  };
  addAbsentEntryPoints(table);
  return table;
}

}  // namespace

const void* dispatchTable() {
  static const cl_icd_dispatch table = makeTable();
  return &table;
}

}  // namespace moorea::icd
