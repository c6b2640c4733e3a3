#include "conformance/fuzz/parsers.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "device/abi/binary_format.h"
#include "device/abi/byte_io.h"
#include "device/abi/digest.h"
#include "device/host/elf_loader.h"
#include "device/registry.h"
#include "frontend/build_options.h"
#include "runtime/compiler_client.h"
#include "runtime/printf_formatter.h"

namespace moorea::fuzz {
namespace {

using namespace std::string_view_literals;

void hold(bool property, const std::string& otherwise) {
  if (!property) throw std::logic_error(otherwise);
}

/// Whether `parse` succeeds. It may fail only with `refusal`.
bool accepts(cl_int refusal, auto parse) {
  try {
    parse();
    return true;
  } catch (const Error& error) {
    hold(error.code() == refusal && *error.what(), concat("refused with ", error.code(), ": ", error.what()));
    return false;
  }
}

std::vector<Bytes> bytesOfEach(std::initializer_list<std::string_view> texts) {
  std::vector<Bytes> all;
  for (const std::string_view text : texts) all.push_back(copyOf(bytesOfText(text)));
  return all;
}

/// A real executable, with tables, relocations, local memory and printf, and the device that it is for.
struct Specimen {
  std::unique_ptr<device::Device> device;
  Binary binary;
};

const std::vector<Specimen>& specimens() {
  static const std::vector<Specimen> all = [] {
    setenv("MOOREA_DEVICES", "cpu,gfx900", 1);
    std::vector<Specimen> made;
    for (auto& device : device::discoverDevices().devices) {
      CompileReply reply = compile({.target = device->capabilities().target, .source = R"(
        constant int odd[] = {1, 3, 5}, even[] = {2, 4, 6};
        constant int* constant tables[] = {odd, even};
        kernel void pick(global int* out, local int* shared, int2 at) {
          shared[get_local_id(0)] = tables[at.x][at.y];
          barrier(CLK_LOCAL_MEM_FENCE);
          *out = shared[1];
        }
        kernel void say(int n) { printf("%d %s\n", n, "text"); })"});
      hold(reply.status == CL_SUCCESS, reply.log);
      made.push_back({std::move(device), std::move(reply.binary)});
    }
    return made;
  }();
  return all;
}

std::vector<Bytes> executables() {
  std::vector<Bytes> images;
  for (const Specimen& specimen : specimens()) images.push_back(specimen.binary.image);
  return images;
}

std::vector<Bytes> containerSeeds() {
  std::vector<Bytes> seeds = executables();
  for (const Specimen& specimen : specimens()) {
    // With no code, nearly every mutation lands in the description.
    ProgramInfo info = specimen.binary.info;
    info.intermediate.resize(4);
    seeds.push_back(attachDescription({}, info));
  }
  return seeds;
}

bool checkDescription(ByteView image) {
  std::optional<ProgramInfo> info;
  if (!accepts(CL_INVALID_BINARY, [&] { info = describeBinary(image); }) || !info) return false;
  const bool neverRuns = info->target.architecture == Architecture::R600;
  for (const KernelInfo& kernel : info->kernels)
    for (const ArgumentInfo& argument : kernel.arguments)
      hold(neverRuns || fitsWithin(argument.offset, argument.size, kernel.kernargSize),
           "an argument lies outside its segment");
  hold(describeBinary(attachDescription({}, *info)) == info, "a description changed on being written and read");
  return true;
}

bool checkContainer(ByteView input) {
  if (checkDescription(input)) return true;
  if (input.size() < sizeof(uint64_t)) return false;
  // Mending the checksum lets damage reach the decoder behind it.
  Bytes mended = copyOf(input);
  const size_t checked = input.size() - sizeof(uint64_t);
  writeValue(mended, checked, checksumOf(input.first(checked)));
  return checkDescription(mended);
}

void loadOn(const Specimen& specimen, ByteView image) {
  const auto module = specimen.device->load({copyOf(image), specimen.binary.info});
  for (size_t kernel = 0; kernel < specimen.binary.info.kernels.size(); ++kernel) module->entry(kernel);
}

bool checkCodeObject(ByteView input) {
  constexpr size_t kLargestWorthLoading = 1 << 24;
  size_t size = 0;
  if (!accepts(CL_INVALID_BINARY, [&] { size = device::loadedSize(ElfFile(input)); }) || size > kLargestWorthLoading)
    return false;

  // Devices load into mappings, whose ends a sanitizer does not watch.
  Bytes memory(size);
  accepts(CL_INVALID_BINARY, [&] { device::loadSegments(ElfFile(input), memory, [](std::string_view) { return 1; }); });

  bool loaded = false;
  for (const Specimen& specimen : specimens()) loaded |= accepts(CL_INVALID_BINARY, [&] { loadOn(specimen, input); });
  return loaded;
}

std::vector<Bytes> optionSeeds() {
  return bytesOfEach({R"(-D XM2S(x)=#x -DC=DIG(9)DIG(29) -I"a folder" -I other\ folder -U X -D S=\"text\" -w)",
                      "-cl-std=CL3.0 -cl-fast-relaxed-math\t-cl-opt-disable\n-cl-denorms-are-zero -Werror -g",
                      "-create-library -enable-link-options -cl-no-signed-zeros"});
}

bool checkOptions(ByteView input) {
  const std::string_view text = textOf(input);
  BuildOptions built;
  BuildOptions other;
  const bool builds = accepts(CL_INVALID_BUILD_OPTIONS, [&] { built = parseBuildOptions(text, BuildStep::Build); });
  const bool compiles =
      accepts(CL_INVALID_COMPILER_OPTIONS, [&] { other = parseBuildOptions(text, BuildStep::Compile); });
  hold(builds == compiles && built.clangArguments == other.clangArguments, "building and compiling disagree");
  if (builds) {
    other = parseBuildOptions(concat(" \t", text), BuildStep::Build);
    hold(built.clangArguments == other.clangArguments, "leading space changed the meaning");
  }
  return accepts(CL_INVALID_LINKER_OPTIONS, [&] { parseBuildOptions(text, BuildStep::Link); }) || builds;
}

// An input is a format, a byte for each argument's size plus one, and the records, with a null after the first two.
std::vector<Bytes> printfSeeds() {
  return bytesOfEach({"%d|%-8.3s|%%|%c\n\0\5\1\5\0\0\0\0\0\xff\xff\xff\xffword\0\0\0\0A\0\0\0"sv,
                      "%+*.*e %#v2hlx %v3hhd %p\0\5\5\11\11\4\11\0\0\0\0\0\x10\0\0\0\2\0\0\0"
                      "01234567abcdefghxyz\0pointer!"sv,
                      "\0\5\0\1\0\0\0%5.1a\0\0\0\0\0\x80\x3f"sv});
}

bool checkPrintf(ByteView input) {
  std::string_view rest = textOf(input);
  const auto takeField = [&] {
    const std::string_view field = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
    return field;
  };
  PrintfFormat fixed{std::string(takeField())};
  PrintfFormat chosenAtRunTime{std::nullopt, {PrintfFormat::kString}};
  for (const unsigned char size : takeField()) {
    fixed.argumentSizes.push_back(size - 1);
    chosenAtRunTime.argumentSizes.push_back(size - 1);
  }
  const ProgramInfo program{.printfFormats = {fixed, chosenAtRunTime}};
  const ByteView records = bytesOfText(rest);

  const std::string text = formatPrintfRecords(program, records);
  hold(text.starts_with(formatPrintfRecords(program, records.first(records.size() / 2))),
       "a buffer that was cut short printed something else");
  return !text.empty();
}

constexpr Parser kParsers[] = {
    {"container", containerSeeds, checkContainer},
    {"code-object", executables, checkCodeObject},
    {"options", optionSeeds, checkOptions},
    {"printf", printfSeeds, checkPrintf},
};

}  // namespace

std::span<const Parser> parsers() { return kParsers; }

}  // namespace moorea::fuzz
