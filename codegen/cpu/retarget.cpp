#include "codegen/cpu/retarget.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "codegen/cpu/vectorizer/avx512_primitives.h"
#include "codegen/cpu/vectorizer/division.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/emission.h"
#include "device/abi/cpu_abi.h"
#include "device/abi/error.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

void adapt(Instruction& instruction) {
  if (auto* call = dyn_cast<CallInst>(&instruction)) {
    const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
    require(!assembly || assembly->getAsmString().empty(), CL_BUILD_PROGRAM_FAILURE,
            "the CPU device does not take inline assembly");
    require(assembly || isa<Function>(call->getCalledOperand()), CL_BUILD_PROGRAM_FAILURE,
            "OpenCL C does not allow calls through pointers");
    call->setCallingConv(CallingConv::C);
    if (isAvx512Primitive(call->getCalledOperand())) call->setNotConvergent();
  } else if (isRiskyDivision(instruction)) {
    // Before any optimisation, which would take a division by zero for unreachable code.
    IRBuilder<> ir(&instruction);
    instruction.replaceAllUsesWith(
        createSafeDivision(ir, instruction.getOpcode(), instruction.getOperand(0), instruction.getOperand(1)));
    instruction.eraseFromParent();
  }
}

bool isProgramVariable(const GlobalVariable& variable) {
  return variable.getAddressSpace() == kGlobalSpace && !variable.isConstant();
}

}  // namespace

void retarget(Module& module, TargetMachine& machine) {
  StripDebugInfo(module);
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (Function& function : module) {
    function.setCallingConv(CallingConv::C);
    if (!isAvx512Primitive(&function)) continue;
    function.setSpeculatable();
    function.setNotConvergent();
  }
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isConstant() && module.getDataLayout().getTypeAllocSize(variable.getValueType()) > kCpuLargestTable)
      variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(kCpuLargestTable)));
    if (!isProgramVariable(variable)) continue;
    variable.setName(kCpuVariablePrefix + variable.getName().str());
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setVisibility(GlobalValue::DefaultVisibility);
    variable.setDSOLocal(false);
  }
  runPasses(module, machine, "function(lower-expect,sroa,instsimplify,simplifycfg)");
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) adapt(instruction);
}

void borrowVariables(Module& module) {
  for (GlobalVariable& variable : module.globals())
    if (isProgramVariable(variable)) variable.setInitializer(nullptr);
}

}  // namespace moorea::cpu
