// A finished executable has three sections: the PTX, which any later card or driver can start again from, the machine
// code, and the name of what made that code.
#include "device/cuda/cuda_module.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <shared_mutex>

#include "device/abi/binary_format.h"
#include "device/abi/byte_io.h"
#include "device/abi/elf_file.h"
#include "device/abi/elf_writer.h"
#include "device/abi/nvptx_abi.h"

namespace moorea::device::cuda {
namespace {

constexpr std::string_view kCodeSection = ".cubin";
constexpr std::string_view kFinisherSection = ".finisher";

// Empty if there is no such section.
ByteView sectionOf(const Binary& binary, std::string_view name) {
  const ElfFile file(binary.image);
  const std::optional<Elf64_Shdr> section = file.findSection(name);
  return section ? file.contents(*section) : ByteView();
}

Bytes codeOf(const Binary& finished) {
  const ByteView code = sectionOf(finished, kCodeSection);
  require(ElfFile::hasMagic(code), CL_INVALID_BINARY, "the program binary holds no machine code");
  return copyOf(code);
}

/// Keeps the process's exit from destroying the driver's compiler under a thread that is specialising a kernel.
class ExitGuard {
 public:
  ExitGuard() : lock_(mutex()) { require(!exiting, CL_OUT_OF_RESOURCES, "the process is exiting"); }

  /// Handlers run in reverse, so this must come after the driver has loaded its compiler.
  static void arm() {
    static const pid_t process = getpid();
    [[maybe_unused]] static const int armed = std::atexit([] {
      if (getpid() != process) return;
      const std::lock_guard lock(mutex());
      exiting = true;
    });
  }

 private:
  static std::shared_mutex& mutex() {
    static auto* const kept = new std::shared_mutex;
    return *kept;
  }

  static inline bool exiting = false;
  std::shared_lock<std::shared_mutex> lock_;
};

Bytes assemble(const Card& card, ByteView ptx) {
  require(!ptx.empty() && ptx.back() == std::byte{0}, CL_INVALID_BINARY, "the program binary holds no PTX");
  std::array<char, 4096> log{};
  std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  LinkHandle link = nullptr;
  check(driver().cuLinkCreate(options.size(), options.data(), values.data(), &link), "start the driver's compiler");
  const auto owner = card.own(link, driver().cuLinkDestroy);
  ExitGuard::arm();

  void* code = nullptr;
  size_t size = 0;
  Result result = driver().cuLinkAddData(link, kJitInputPtx, ptx.data(), ptx.size(), "program", 0, nullptr, nullptr);
  if (result == Result::Success) result = driver().cuLinkComplete(link, &code, &size);
  if (result != Result::Success)
    fail(CL_INVALID_BINARY, "NVIDIA's driver cannot compile the program: ", describe(result), '\n', log.data());
  return copyOf({static_cast<const std::byte*>(code), size});
}

class CudaModule final : public Module {
 public:
  // Every kernel is loaded now, because loading one waits for those that are running.
  CudaModule(const Card& card, Bytes code, const ProgramInfo& info, uint32_t localLimit)
      : card_(card), code_(std::move(code)), localLimit_(localLimit), entries_(info.kernels.size()) {
    const Card::Scope scope(card);
    ModuleHandle module = nullptr;
    check(driver().cuModuleLoadData(&module, code_.data()), "load the program on the card", CL_INVALID_BINARY);
    module_ = card.own(module, driver().cuModuleUnload);
    for (size_t index = 0; index < entries_.size(); ++index) load(info.kernels[index], entries_[index]);
  }

  const CudaEntry& entry(size_t index) override { return entries_.at(index); }

  // The compiler offers none for a program that has variables.
  std::unique_ptr<Module> loadSpecialized(const Binary& finished) override {
    auto module = std::make_unique<CudaModule>(card_, codeOf(finished), finished.info, localLimit_);
    for (CudaEntry& entry : module->entries_)
      if (const auto general = std::ranges::find(entries_, entry.name, &CudaEntry::name); general != entries_.end())
        entry.general = &*general;
    return module;
  }

 private:
  void load(const KernelInfo& kernel, CudaEntry& entry) const {
    static std::atomic<uint64_t> serials{0};
    if (!kernel.hiddenOffset) fail(CL_INVALID_BINARY, "kernel '", kernel.name, "' has impossible figures");
    entry.hiddenOffset = *kernel.hiddenOffset;
    entry.name = kernel.name;
    entry.serial = ++serials;
    check(driver().cuModuleGetFunction(&entry.function, module_.get(), kernel.symbol.c_str()),
          "load a kernel on the card", CL_INVALID_BINARY);
    check(driver().cuFuncSetAttribute(entry.function, FunctionAttribute::MostDynamicSharedBytes,
                                      static_cast<int>(localLimit_)),
          "give a kernel local memory");
  }

  const Card& card_;
  Bytes code_;  ///< The driver needs it aligned, which a section is not.
  uint32_t localLimit_;
  Card::Owned<ModuleHandle> module_;
  std::vector<CudaEntry> entries_;
};

void noteFigures(FunctionHandle function, KernelInfo& kernel) {
  const auto figure = [&](FunctionAttribute attribute) {
    int value = 0;
    check(driver().cuFuncGetAttribute(&value, attribute, function), "measure a kernel");
    return value;
  };
  kernel.maxGroupSize = figure(FunctionAttribute::MaxThreads);
  kernel.privateBytes = figure(FunctionAttribute::LocalBytes);
  kernel.vectorRegisters = figure(FunctionAttribute::Registers);
}

}  // namespace

Binary finishExecutable(const Card& card, const Capabilities& capabilities, const Binary& executable) {
  if (textOf(sectionOf(executable, kFinisherSection)) == capabilities.finisher) return executable;
  ProgramInfo info = executable.info;
  for (const KernelInfo& kernel : info.kernels)
    require(kernel.localBytes <= capabilities.localBytes, CL_INVALID_BINARY, "kernel '", kernel.name, "' uses ",
            kernel.localBytes, " bytes of local memory, and a work-group may have ", capabilities.localBytes);

  const ExitGuard guard;
  const Card::Scope scope(card);
  const ByteView ptx = sectionOf(executable, kPtxSection);
  const Bytes code = assemble(card, ptx);
  CudaModule module(card, code, info, capabilities.localBytes);
  for (size_t index = 0; index < info.kernels.size(); ++index)
    noteFigures(module.entry(index).function, info.kernels[index]);

  Bytes image = emptyElfFile();
  appendSection(image, kPtxSection, ptx);
  appendSection(image, kCodeSection, code);
  appendSection(image, kFinisherSection, bytesOfText(capabilities.finisher));
  return {attachDescription(std::move(image), info), info};
}

std::unique_ptr<Module> loadExecutable(const Card& card, const Capabilities& capabilities, const Binary& finished) {
  return std::make_unique<CudaModule>(card, codeOf(finished), finished.info, capabilities.localBytes);
}

}  // namespace moorea::device::cuda
