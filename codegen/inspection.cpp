#include "codegen/inspection.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "codegen/address_spaces.h"
#include "device/abi/elf_file.h"

namespace moorea {
namespace {

// Everything that the kernel's code refers to, through the functions that it calls too.
llvm::SetVector<const llvm::Value*> reachedFrom(const llvm::Function& kernel) {
  llvm::SetVector<const llvm::Value*> reached;
  reached.insert(&kernel);
  for (size_t i = 0; i < reached.size(); ++i) {
    if (const auto* function = llvm::dyn_cast<llvm::Function>(reached[i]))
      for (const llvm::Instruction& instruction : llvm::instructions(*function)) reached.insert(&instruction);
    else if (const auto* user = llvm::dyn_cast<llvm::User>(reached[i]))
      reached.insert(user->value_op_begin(), user->value_op_end());
  }
  return reached;
}

// The pieces of a variable that has been split, and its inlined copies, add up under its name.
void add(std::vector<Variable>& variables, llvm::StringRef name, uint64_t bytes) {
  const std::string plain = name.empty() ? "(temporary)" : name.split('.').first.str();
  const auto known = std::ranges::find(variables, plain, &Variable::name);
  if (known == variables.end())
    variables.push_back({plain, bytes});
  else
    known->bytes += bytes;
}

template <class Visit>
void visitKernels(const CodegenJob& job, Visit visit) {
  if (!job.inspection) return;
  for (const KernelInfo& kernel : job.info.kernels)
    for (const llvm::Value* value : reachedFrom(*job.module.getFunction(kernel.name)))
      visit(job.inspection->kernels[kernel.name], *value);
}

}  // namespace

void noteLocalVariables(const CodegenJob& job) {
  visitKernels(job, [&](KernelInspection& kernel, const llvm::Value& value) {
    // Clang names them KERNEL.VARIABLE.
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
    if (variable && variable->getAddressSpace() == space::kLocal)
      add(kernel.localVariables, variable->getName().split('.').second,
          job.module.getDataLayout().getTypeAllocSize(variable->getValueType()));
  });
}

void notePrivateVariables(const CodegenJob& job) {
  visitKernels(job, [&](KernelInspection& kernel, const llvm::Value& value) {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&value);
    if (variable && variable->isStaticAlloca() && !variable->use_empty())
      add(kernel.privateVariables, variable->getName(), *variable->getAllocationSize(job.module.getDataLayout()));
  });
}

void noteCodeSizes(const Binary& binary, Inspection& inspection) {
  const ElfFile file(binary.image);
  for (const KernelInfo& kernel : binary.info.kernels) {
    llvm::StringRef function = kernel.symbol;
    function.consume_back(".kd");
    if (const auto symbol = file.findDynamicSymbol(function))
      inspection.kernels[kernel.name].codeBytes = symbol->st_size;
  }
}

}  // namespace moorea
