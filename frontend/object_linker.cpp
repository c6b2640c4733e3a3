#include "frontend/object_linker.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include "device/abi/binary_format.h"
#include "device/abi/byte_io.h"
#include "device/abi/error.h"

namespace moorea {
namespace {

struct RecordedOption {
  const char* flag;
  bool BuildOptions::* setting;
  bool standard;
  llvm::Module::ModFlagBehavior merge;
};

constexpr RecordedOption kRecordedOptions[] = {
    {"moorea.optimize", &BuildOptions::optimize, true, llvm::Module::Min},
    {"moorea.flush-denormals", &BuildOptions::flushDenormals, false, llvm::Module::Min},
    {"moorea.relaxed-math", &BuildOptions::relaxedMath, false, llvm::Module::Min},
    {"moorea.correctly-rounded", &BuildOptions::correctlyRounded, false, llvm::Module::Max},
    {"moorea.remarks", &BuildOptions::remarks, false, llvm::Module::Max},
};

// Bitcode for the CPU is the same whatever the processor.
bool suits(const Target& made, const Target& wanted) {
  return made.architecture == Architecture::Cpu ? wanted.architecture == Architecture::Cpu : made == wanted;
}

std::unique_ptr<llvm::Module> readObject(llvm::LLVMContext& context, ByteView binary, const Target& target) {
  const std::optional<ProgramInfo> info = describeBinary(binary);
  require(info && info->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_LINK_PROGRAM_FAILURE,
          "only compiled objects and libraries can be linked");
  require(suits(info->target, target), CL_LINK_PROGRAM_FAILURE, "an object for ", info->target.processor,
          " cannot be linked for ", target.processor);
  auto module = llvm::parseBitcodeFile({textOf(info->intermediate), "object"}, context);
  if (!module) fail(CL_LINK_PROGRAM_FAILURE, "an object cannot be read: ", llvm::toString(module.takeError()));
  return std::move(*module);
}

}  // namespace

void recordOptions(llvm::Module& module, const BuildOptions& options) {
  for (const RecordedOption& option : kRecordedOptions)
    module.addModuleFlag(option.merge, option.flag, static_cast<uint32_t>(options.*option.setting));
}

void recallOptions(const llvm::Module& module, BuildOptions& options) {
  for (const RecordedOption& option : kRecordedOptions) {
    const auto* recorded = llvm::mdconst::extract_or_null<llvm::ConstantInt>(module.getModuleFlag(option.flag));
    if (recorded && recorded->isOne() != option.standard) options.*option.setting = !option.standard;
  }
}

Bytes bitcodeOf(const llvm::Module& module) {
  llvm::SmallVector<char, 0> bitcode;
  llvm::BitcodeWriter writer(bitcode);
  writer.writeModule(module);
  writer.writeStrtab();
  return copyOf(std::as_bytes(std::span(bitcode)));
}

std::unique_ptr<llvm::Module> linkObjects(llvm::LLVMContext& context, const std::vector<Bytes>& binaries,
                                          const Target& target) {
  require(!binaries.empty(), CL_LINK_PROGRAM_FAILURE, "there is nothing to link");
  std::unique_ptr<llvm::Module> program = readObject(context, binaries.front(), target);
  llvm::Linker linker(*program);
  for (const Bytes& binary : std::span(binaries).subspan(1))
    require(!linker.linkInModule(readObject(context, binary, target)), CL_LINK_PROGRAM_FAILURE,
            "the objects cannot be linked");
  return program;
}

}  // namespace moorea
