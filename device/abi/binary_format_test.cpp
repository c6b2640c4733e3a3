#include "device/abi/binary_format.h"

#include <catch2/catch.hpp>

#include "device/abi/byte_io.h"
#include "device/abi/elf_writer.h"
#include "device/abi/error.h"
#include "device/abi/serialization.h"

namespace moorea {
namespace {

// No field has its default, so that one missing from a field list shows.
ProgramInfo sampleProgram() {
  const ArgumentInfo argument{.kind = ArgumentInfo::Kind::Local,
                              .offset = 8,
                              .size = 4,
                              .alignment = 4,
                              .pointeeAlignment = 32,
                              .neverWritten = true,
                              .name = "tile",
                              .typeName = "float8*",
                              .addressQualifier = CL_KERNEL_ARG_ADDRESS_LOCAL,
                              .accessQualifier = CL_KERNEL_ARG_ACCESS_READ_ONLY,
                              .typeQualifier = CL_KERNEL_ARG_TYPE_CONST};
  const KernelInfo kernel{.name = "k",
                          .symbol = "k.kd",
                          .attributes = "vec_type_hint(int)",
                          .arguments = {argument},
                          .hiddenOffset = 16,
                          .kernargSize = 272,
                          .kernargAlignment = 64,
                          .requiredGroupSize = {8, 4, 2},
                          .maxGroupSize = 64,
                          .groupSizeMultiple = 32,
                          .needsUniformGroups = false,
                          .localBytes = 100,
                          .privateBytes = uint64_t{5} << 32,
                          .vectorRegisters = 11,
                          .scalarRegisters = 12,
                          .vectorSpills = 13,
                          .scalarSpills = 14,
                          .usesPrintf = true};
  return {.type = CL_PROGRAM_BINARY_TYPE_LIBRARY,
          .target = {Architecture::Cpu, "x86-64", {"+avx2"}},
          .kernels = {kernel},
          .printfFormats = {{"\xff%d", {4}}, {std::nullopt, {PrintfFormat::kString}}},
          .intermediate = copyOf(bytesOfText("bitcode"))};
}

bool isRefused(auto action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code() == CL_INVALID_BINARY;
  }
  return false;
}

Bytes withSize(std::string_view messagePack) {
  Bytes bytes = copyOf(bytesOfValue(static_cast<uint32_t>(messagePack.size())));
  append(bytes, bytesOfText(messagePack));
  return bytes;
}

TEST_CASE("A description survives a round trip") {
  CHECK(describeBinary(attachDescription({}, sampleProgram())) == sampleProgram());
}

TEST_CASE("An ELF file without a description is another toolchain's") { CHECK(!describeBinary(emptyElfFile())); }

TEST_CASE("Bytes after a binary do not matter") {
  Bytes image = attachDescription({}, sampleProgram());
  image.resize(image.size() + 3);
  CHECK(describeBinary(image) == sampleProgram());
}

TEST_CASE("Every change of a byte and every truncation is refused") {
  const Bytes image = attachDescription({}, sampleProgram());
  size_t accepted = 0;
  for (size_t i = 0; i < image.size(); ++i) {
    Bytes damaged = image;
    damaged[i] ^= std::byte{1} << i % 8;
    accepted += !isRefused([&] { describeBinary(damaged); });
    accepted += !isRefused([&] { describeBinary(ByteView(image).first(i)); });
  }
  CHECK(accepted == 0);
}

TEST_CASE("An argument outside the kernarg segment is refused") {
  ProgramInfo info = sampleProgram();
  info.kernels[0].arguments[0].offset = 270;
  CHECK(isRefused([&] { describeBinary(attachDescription({}, info)); }));
}

TEST_CASE("Fields from a later release are ignored, and those it lacks have defaults") {
  const ProgramInfo info = decodeProgramInfo(withSize("\x82\xa5later\x91\x01\xa7kernels\x91\x81\xa4name\xa1k"));
  CHECK(info == ProgramInfo{.kernels = {{.name = "k"}}});
}

TEST_CASE("Deep nesting and false lengths are refused") {
  CHECK(isRefused([] { decodeProgramInfo(withSize(std::string(1 << 20, '\x91'))); }));
  CHECK(isRefused([] { decodeProgramInfo(withSize("\xdd\x7f\xff\xff\xff")); }));
}

TEST_CASE("A binary stored in format 1 opens") {
  constexpr std::string_view kStored =
      "7f454c46020101000000000000000000010000000100000000000000000000000000000000000000d00000000000000000000000400000"
      "00000040000300010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
      "00000000000000000000000000000000000000000000030000000000000000000000000000000000000009000000000000000100000000"
      "000000000000000000000000000000000000000000000000000000002e6d6f6f7265610000000000000000000000000000000000000000"
      "00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
      "000300000000000000000000000000000000000000c0000000000000000900000000000000000000000000000000000000000000000000"
      "00000000000001000000010000000000000000000000000000000000000090010000000000005802000000000000000000000000000001"
      "0000000000000000000000000000003d02000084a76b65726e656c7391de0012a9617267756d656e7473918baf6163636573735175616c"
      "6966696572cd11a0b0616464726573735175616c6966696572cd119ca9616c69676e6d656e7404a46b696e6402a46e616d65a474696c65"
      "ac6e657665725772697474656ec3a66f666673657408b0706f696e746565416c69676e6d656e7420a473697a6504a8747970654e616d65"
      "a7666c6f6174382aad747970655175616c696669657201aa61747472696275746573b27665635f747970655f68696e7428696e7429b167"
      "726f757053697a654d756c7469706c6520ac68696464656e4f666673657410b06b65726e617267416c69676e6d656e7440ab6b65726e61"
      "726753697a65cd0110aa6c6f63616c427974657364ac6d617847726f757053697a6540a46e616d65a16bb26e65656473556e69666f726d"
      "47726f757073c2ac707269766174654279746573cf0000000500000000b1726571756972656447726f757053697a6593080402af736361"
      "6c61725265676973746572730cac7363616c61725370696c6c730ea673796d626f6ca46b2e6b64aa757365735072696e7466c3af766563"
      "746f725265676973746572730bac766563746f725370696c6c730dad7072696e7466466f726d6174739282ad617267756d656e7453697a"
      "65739104a474657874a3ff256482ad617267756d656e7453697a65739100a474657874c0a674617267657483ac61726368697465637475"
      "726501a8666561747572657391a52b61767832a970726f636573736f72a67838362d3634a47479706502626974636f64654d4f4f524541"
      "0100228704a81726d5b4";
  Bytes image;
  for (size_t i = 0; i < kStored.size(); i += 2)
    image.push_back(static_cast<std::byte>(std::stoi(std::string(kStored.substr(i, 2)), nullptr, 16)));
  CHECK(describeBinary(image) == sampleProgram());
}

TEST_CASE("A request survives a round trip") {
  const CompileRequest request{.action = CompileRequest::Action::Specialize,
                               .options = "-w",
                               .source = std::string("a\0b", 3),
                               .headers = {{"h", "text"}},
                               .binaries = {Bytes(3), Bytes()},
                               .specialization = {"k", {1, 2, 3}, {Bytes(4), Bytes()}, true, true, true}};
  const CompileRequest copy = decodeRequest(encode(request));
  CHECK(copy.action == request.action);
  CHECK(copy.options + copy.source + copy.headers.at(0).name + copy.headers.at(0).text ==
        std::string("-wa\0bhtext", 10));
  CHECK(copy.binaries == request.binaries);
  CHECK(copy.specialization == request.specialization);
}

}  // namespace
}  // namespace moorea
