#include "device/engine/kernel.h"

#include <atomic>

namespace moorea::engine {
namespace {

/// What 13 bits of kilobytes per wave allow.
constexpr u32 kMostPrivateBytesPerWave = 8191 * 1024;
constexpr u32 kDynamicStackBytes = 16384;

u64 nextSerial() {
  static std::atomic<u64> count{0};
  return ++count;
}

}  // namespace

Kernel::Kernel(const Code& code, u64 offset, const ProgramInfo& programInfo, const KernelInfo& info)
    : programInfo(programInfo), info(info), serial(nextSerial()), descriptorAddress(code.addressOf(offset)) {
  const std::string& name = info.name;
  require(fitsWithin(offset, sizeof descriptor, code.image.size()), CL_INVALID_BINARY, "the descriptor of kernel ",
          name, " is outside its code object");
  descriptor = loadAs<KernelDescriptor>(&code.image[offset]);
  const i64 entry = offset + descriptor.entryOffset;
  require(code.isText(entry), CL_INVALID_BINARY, "kernel ", name, " starts outside its code");
  waveWidth = descriptor.waveWidth(code.generation);
  rows = &hostRows(waveWidth);
  const u32 mostPrivateBytes = kMostPrivateBytesPerWave / waveWidth;
  require(descriptor.privateBytes <= mostPrivateBytes, CL_INVALID_BINARY, "kernel ", name, " needs ",
          descriptor.privateBytes, " bytes of private memory, and a work-item can have ", mostPrivateBytes);
  privateBytes = alignUp(descriptor.privateBytes + (descriptor.hasDynamicStack() ? kDynamicStackBytes : 0), 16);
  program = translate(*rows, code,
                      {static_cast<CodeOffset>(entry), descriptor.mode(), descriptor.vectorRegisters(waveWidth),
                       descriptor.idDimensions(), observer});
}

}  // namespace moorea::engine
