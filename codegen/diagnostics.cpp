#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/LLVMContext.h>

#include "codegen/emission.h"
#include "codegen/whole_program.h"
#include "device/abi/error.h"

namespace moorea {
namespace {

class LoggingHandler : public llvm::DiagnosticHandler {
 public:
  explicit LoggingHandler(llvm::raw_ostream& log) : log_(log) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    // A hint such as `#pragma unroll` that could not be followed is no fault of the program.
    if (diagnostic.getSeverity() == llvm::DS_Remark || diagnostic.getKind() == llvm::DK_OptimizationFailure)
      return true;
    log_ << llvm::LLVMContext::getDiagnosticMessagePrefix(diagnostic.getSeverity()) << ": ";
    const auto* excess = llvm::dyn_cast<llvm::DiagnosticInfoResourceLimit>(&diagnostic);
    if (excess && llvm::StringRef(excess->getResourceName()) == "local memory") {
      // LLVM would name the compute unit's size, which is more than a group may have.
      log_ << describeLocalExcess(excess->getFunction().getName(), excess->getResourceSize());
    } else if (excess && excess->getKind() == llvm::DK_StackSize) {
      log_ << "function '" << excess->getFunction().getName() << "' uses " << excess->getResourceSize()
           << " bytes of private memory, and a work-item may have " << excess->getResourceLimit();
    } else {
      llvm::DiagnosticPrinterRawOStream printer(log_);
      diagnostic.print(printer);
    }
    log_ << '\n';
    return true;
  }

 private:
  llvm::raw_ostream& log_;
};

}  // namespace

void logDiagnostics(llvm::LLVMContext& context, llvm::raw_ostream& log) {
  context.setDiagnosticHandler(std::make_unique<LoggingHandler>(log));
}

void stopOnErrors(llvm::LLVMContext& context) {
  require(!context.getDiagHandlerPtr()->HasErrors, CL_BUILD_PROGRAM_FAILURE, "no machine code could be generated");
}

}  // namespace moorea
