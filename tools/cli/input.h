#pragma once

#include "device/abi/compiler_protocol.h"
#include "tools/cli/commands.h"

namespace moorea::cli {

/// Reads the input. The request is to build it if it is source, and to inspect it if it is an ELF file.
CompileRequest requestFor(const Input& input);

/// The same, for a command that takes only source.
CompileRequest sourceRequestFor(const Input& input, const std::string& target);

Target targetNamed(const std::string& name);

/// The build option that defines `macro`, whatever characters it holds.
std::string macroOption(std::string_view macro);

/// Prints the build log on standard error, and returns whether the build succeeded.
bool reportBuild(const CompileReply& reply);

}  // namespace moorea::cli
