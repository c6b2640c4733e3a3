// Changes made to a SPIR-V module before it is translated.
#pragma once

#include "device/abi/compiler_protocol.h"
#include "frontend/spirv/spirv_module.h"

namespace moorea::spirv {

/// Mends what the validator refuses in Clang 22's output: scalar zeros written as OpConstantNull, and a pointer to an
/// array where a builtin takes one to an element. Unlike the rest, this takes a module that has not been validated.
void mendClangOutput(Module& module);

/// Each with its default value.
std::vector<SpecializationConstant> listConstants(const Module& module);
void setConstants(Module& module, const std::vector<SpecializationConstant>& values);

/// Replaces what the translator lacks or gets wrong by simpler instructions that mean the same.
void simplifyForTranslator(Module& module);

}  // namespace moorea::spirv
