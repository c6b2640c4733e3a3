// libFuzzer's entry points. usage: fuzzer --parser=NAME CORPUS_FOLDER [libFuzzer's options]
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "conformance/fuzz/parsers.h"
#include "device/abi/byte_io.h"
#include "device/abi/text.h"

namespace moorea::fuzz {
namespace {

const Parser* chosen = nullptr;

void choose(std::span<char*> arguments) {
  std::string names;
  for (const Parser& parser : parsers()) {
    names += concat(names.empty() ? "" : "|", parser.name);
    if (arguments.size() > 2 && arguments[1] == concat("--parser=", parser.name)) chosen = &parser;
  }
  if (chosen) return;
  std::fprintf(stderr, "usage: fuzzer --parser=%s CORPUS_FOLDER|INPUT_FILE [-OPTION=VALUE...]\n", names.c_str());
  std::exit(EXIT_FAILURE);
}

void sow(const std::filesystem::path& corpus) {
  if (is_regular_file(corpus)) return;
  create_directories(corpus);
  size_t number = 0;
  for (const Bytes& seed : chosen->seeds())
    std::ofstream(corpus / concat("seed-", ++number), std::ios::binary) << textOf(seed);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  choose({*arguments, static_cast<size_t>(*count)});
  sow((*arguments)[2]);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->check(std::as_bytes(std::span(data, size)));
  return 0;
}

}  // namespace moorea::fuzz
