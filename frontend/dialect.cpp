#include "frontend/dialect.h"

#include "device/abi/features.h"
#include "device/abi/text.h"

namespace moorea {
namespace {

constexpr char kBaseHeader[] =
#include "opencl_base_header.inc"
    ;

using Arguments = std::vector<std::string>;

void add(Arguments& arguments, std::initializer_list<std::string> more) { arguments.insert(arguments.end(), more); }

void addTarget(Arguments& arguments, const Target& target) {
  if (target.architecture == Architecture::Cpu || target.architecture == Architecture::Nvptx) {
    // Unlike x86's, this triple keeps address spaces and passes vectors as they are. The backend retargets the result.
    add(arguments, {"-triple", "nvptx64-unknown-unknown", "-U__NVPTX__", "-U__PTX__"});
    return;
  }
  if (target.architecture == Architecture::R600) {
    add(arguments, {"-triple", "r600-unknown-unknown", "-target-cpu", target.processor});
    return;
  }
  add(arguments, {"-triple", "amdgcn-amd-amdhsa", "-target-cpu", target.processor});
  // Version 5 is the newest that every ROCr loads, but has no way to name a whole family of processors.
  add(arguments, {concat("-mcode-object-version=", target.processor.ends_with("-generic") ? 6 : 5)});
  add(arguments,
      {"-mrelocation-model", "pic", "-pic-level", "2", "-fvisibility=hidden", "-fapply-global-visibility-to-externs"});
  for (const std::string& feature : target.features) add(arguments, {"-target-feature", feature});
}

void addFeatures(Arguments& arguments, const Target& target, unsigned languageVersion) {
  std::string enabled = "-cl-ext=-all";
  for (const Feature& feature : featuresOf(target)) {
    if (feature.kind == Feature::Kind::ApiExtension) continue;
    enabled += concat(",+", feature.name);
    if (languageVersion >= feature.firstLanguage) arguments.push_back(concat("-D", feature.name));
  }
  add(arguments, {enabled, "-D__OPENCL_VERSION__=300"});
  if (supports(target, "__opencl_c_images")) add(arguments, {"-D__IMAGE_SUPPORT__"});
}

}  // namespace

std::vector<std::string> clangArgumentsFor(const Target& target, const BuildOptions& options) {
  const unsigned version = options.languageVersion;
  Arguments arguments{"-x", "cl", concat("-cl-std=CL", version / 100, '.', version / 10 % 10)};
  if (options.cxx)
    arguments = {"-x",
                 "clcpp",
                 version < 300 ? "-cl-std=CLC++1.0" : "-cl-std=CLC++2021",
                 "-fno-rtti",
                 "-fno-threadsafe-statics",
                 "-fc++-static-destructors=none"};
  addTarget(arguments, target);
  addFeatures(arguments, target, version);
  add(arguments, {"-fdeclare-opencl-builtins", "-cl-kernel-arg-info", "-nostdsysteminc", "-nobuiltininc"});
  // Backends run the passes, and want the alias information and lifetimes that Clang gives only when optimising.
  add(arguments, {"-O2", "-disable-llvm-passes", "-fno-ident", "-dwarf-version=5"});
  add(arguments, {options.relaxedMath ? "-ffp-contract=fast" : "-ffp-contract=on"});
  if (options.relaxedMath) add(arguments, {"-cl-unsafe-math-optimizations"});
  // Passing a variable that was never set, and is never used, must not make the whole call undefined.
  add(arguments, {"-no-enable-noundef-analysis", "-ferror-limit", "20"});
  // Kernels in use were written when these were warnings.
  add(arguments, {"-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=implicit-int",
                  "-Wno-error=return-mismatch"});
  add(arguments, {"-Wno-format-zero-length", "-Wno-format-security", "-Wno-null-character"});
  arguments.insert(arguments.end(), options.clangArguments.begin(), options.clangArguments.end());
  return arguments;
}

std::string preludeFor(const Target& target) {
  std::string prelude = concat("#pragma clang system_header\n", kBaseHeader);
  // This is how Clang learns that a pragma may name an extension.
  for (const Feature& feature : featuresOf(target))
    if (feature.kind == Feature::Kind::LanguageExtension)
      prelude += concat("#pragma OPENCL EXTENSION ", feature.name, " : begin\n");
  prelude += R"(
#if defined(cl_amd_printf) && !defined(__OPENCL_CPP_VERSION__) && __OPENCL_C_VERSION__ < CL_VERSION_1_2
int __printf(__constant const char*, ...) __asm("printf") __attribute__((format(printf, 1, 2)));
#define printf __printf
#endif
)";
  return prelude;
}

}  // namespace moorea
