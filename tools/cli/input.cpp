#include "tools/cli/input.h"

#include <cstdio>
#include <memory>
#include <system_error>

#include "device/abi/byte_io.h"
#include "device/abi/elf_file.h"
#include "device/abi/error.h"
#include "device/cpu/host_target.h"

namespace moorea::cli {
namespace {

// The file may be a pipe, whose size is not known beforehand.
std::string readInput(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), std::fclose);
  std::string content;
  char block[1 << 16];
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    content.append(block, std::fread(block, 1, sizeof block, file.get()));
    require(content.size() <= kSourceLimit, CL_INVALID_VALUE, path, " has more than ", kSourceLimit, " bytes");
  }
  if (!file || std::ferror(file.get()))
    fail(CL_INVALID_VALUE, "cannot read ", path, ": ", std::generic_category().message(errno));
  return content;
}

// It ends with a line break, which a backslash at the end of `value` does not protect as it would a space.
std::string option(std::string_view name, std::string_view value) {
  std::string text = concat(name, ' ');
  for (const char character : value) {
    if (character == '"' || character == ' ') text += '\\';
    text += character == '\t' ? "\"\t\"" : concat(character);
  }
  return text + '\n';
}

}  // namespace

std::string macroOption(std::string_view macro) { return option("-D", macro); }

CompileRequest requestFor(const Input& input) {
  CompileRequest request;
  std::string content = readInput(input.path);
  if (ElfFile::hasMagic(bytesOfText(content))) {
    request.action = CompileRequest::Action::Inspect;
    request.binaries.push_back(copyOf(bytesOfText(content)));
    return request;
  }
  request.sourceIsSpirv = content.starts_with("\x03\x02\x23\x07") || content.starts_with("\x07\x23\x02\x03");
  request.source = std::move(content);
  if (input.path != "-") request.sourcePath = input.path.starts_with('-') ? "./" + input.path : input.path;
  request.options = input.options + '\n';
  for (const std::string& macro : input.macros) request.options += macroOption(macro);
  for (const std::string& folder : input.includeFolders) request.options += option("-I", folder);
  return request;
}

CompileRequest sourceRequestFor(const Input& input, const std::string& target) {
  CompileRequest request = requestFor(input);
  require(request.binaries.empty(), CL_INVALID_VALUE, input.path, " is a binary, and this command takes source");
  request.target = targetNamed(target);
  return request;
}

Target targetNamed(const std::string& name) {
  require(!name.empty(), CL_INVALID_VALUE, "the target's name is empty");
  if (name == "cpu") return device::hostTarget();
  Target target;
  for (const unsigned char letter : name) target.processor += static_cast<char>(std::tolower(letter));
  return target;
}

bool reportBuild(const CompileReply& reply) {
  std::fputs(reply.log.c_str(), stderr);
  return reply.status == CL_SUCCESS;
}

}  // namespace moorea::cli
