#include "device/cpu/native_module.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <sys/mman.h>

#include <cstring>

#include "device/host/elf_loader.h"

namespace moorea::device {
namespace {

constexpr size_t kPage = 4096;

// LLVM calls the system's libraries for what a target has no instruction: memcpy, and on baseline x86-64 also
// fma, rounding and half conversions.
std::optional<Address> findSupportFunction(std::string_view name) {
  static void* const libraries[] = {dlopen(LIBM_SO, RTLD_LAZY), dlopen(LIBGCC_S_SO, RTLD_LAZY)};
  for (void* library : libraries)
    if (void* function = library ? dlsym(library, std::string(name).c_str()) : nullptr)
      return reinterpret_cast<Address>(function);
  return std::nullopt;
}

void makeCodeExecutable(const ElfFile& file, std::byte* image) {
  for (const Elf64_Phdr& segment : file.segments()) {
    if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X)) continue;
    const size_t start = segment.p_vaddr / kPage * kPage;
    require(mprotect(image + start, segment.p_vaddr + segment.p_memsz - start, PROT_READ | PROT_EXEC) == 0,
            CL_OUT_OF_RESOURCES, "the system does not let this process run generated code");
  }
}

}  // namespace

void NativeModule::Unmap::operator()(std::byte* start) const { munmap(start, bytes); }

NativeModule::NativeModule(const Binary& executable, const Variables& borrowed) : image_(nullptr, Unmap{0}) {
  const ElfFile file(executable.image);
  require(file.header().e_machine == EM_X86_64, CL_INVALID_BINARY, "the binary does not hold x86-64 code");
  const size_t bytes = loadedSize(file);
  void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapping != MAP_FAILED, CL_OUT_OF_HOST_MEMORY, "cannot map ", bytes, " bytes of code");
  image_ = {static_cast<std::byte*>(mapping), Unmap{bytes}};
  loadSegments(file, {image_.get(), bytes}, [&](std::string_view name) {
    const auto variable = borrowed.find(name);
    return variable == borrowed.end() ? findSupportFunction(name) : variable->second;
  });
  for (const auto& [name, symbol] : file.dynamicSymbols())
    if (name.starts_with(kCpuVariablePrefix) && symbol.st_shndx != SHN_UNDEF)
      variables_.emplace(name, reinterpret_cast<Address>(image_.get()) + symbol.st_value);
  makeCodeExecutable(file, image_.get());

  for (const KernelInfo& kernel : executable.info.kernels) {
    const std::optional<Elf64_Sym> symbol = file.findDynamicSymbol(kernel.symbol);
    require(symbol && symbol->st_size >= sizeof(CpuKernelDescriptor) &&
                fitsWithin(symbol->st_value, symbol->st_size, bytes),
            CL_INVALID_BINARY, "the binary has no code for kernel ", kernel.name);
    std::vector<CpuKernelDescriptor> variants(symbol->st_size / sizeof(CpuKernelDescriptor));
    std::memcpy(variants.data(), image_.get() + symbol->st_value, std::span(variants).size_bytes());
    entries_.emplace_back(std::move(variants));
  }
}

}  // namespace moorea::device
