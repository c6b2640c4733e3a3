#pragma once

#include "device/abi/compiler_protocol.h"

namespace llvm {
class LLVMContext;
}

namespace moorea {

/// Does what `request` asks. A program that does not build is a reply with a status and a log.
/// `context` must be new, and is of no use afterwards.
CompileReply answer(CompileRequest request, llvm::LLVMContext& context);

}  // namespace moorea
