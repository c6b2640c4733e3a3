#pragma once

#include "frontend/clang_frontend.h"

namespace moorea {

/// The specialisation constants of a module. Throws, with the validator's reason, if the module is not valid.
std::vector<SpecializationConstant> examineSpirv(std::string_view bytes);

/// Does for a request whose source is SPIR-V what compileSource() does for OpenCL C.
std::unique_ptr<llvm::Module> compileSpirv(llvm::LLVMContext& context, const CompileRequest& request,
                                           const BuildOptions& options, CompileReply& reply);

}  // namespace moorea
