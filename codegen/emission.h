// The steps that every backend takes through LLVM and LLD. Each throws CL_BUILD_PROGRAM_FAILURE if it fails.
#pragma once

#include <llvm/Support/CodeGen.h>

#include <memory>
#include <string_view>

#include "device/abi/compiler_protocol.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
class raw_ostream;
}  // namespace llvm

namespace moorea {

/// Sends the warnings and errors of everything done in `context` to `log`, which must outlive that work.
/// The context that a backend is given already has this.
void logDiagnostics(llvm::LLVMContext& context, llvm::raw_ostream& log);

/// Throws if an error has been reported in `context`.
void stopOnErrors(llvm::LLVMContext& context);

/// Makes position-independent code. A CPU target has the host's architecture.
std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Target& target,
                                                         llvm::CodeGenOptLevel level = llvm::CodeGenOptLevel::Default);

/// `pipeline` is in the syntax of `opt -passes=`, such as "always-inline,function(sroa,instcombine)".
/// No function is taken for a C library function, and no call to one is made up.
void runPasses(llvm::Module& module, llvm::TargetMachine& machine, std::string_view pipeline);
void runPasses(llvm::Function& function, llvm::TargetMachine& machine, std::string_view pipeline);

/// A relocatable ELF object. Code generation changes `module`. Fills in `listings` unless it is null.
Bytes emitObject(llvm::Module& module, llvm::TargetMachine& machine, Listings* listings = nullptr);

enum class UndefinedSymbols : uint8_t { Refuse, Allow };

/// Links objects into a shared object whose references to itself are already bound.
Bytes linkSharedObject(std::span<const Bytes> objects, UndefinedSymbols undefined, llvm::raw_ostream& log);

}  // namespace moorea
