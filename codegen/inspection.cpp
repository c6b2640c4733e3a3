#include "codegen/inspection.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "device/abi/elf_file.h"
#include "frontend/address_spaces.h"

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
void add(std::vector<Variable>& variables, const std::string& name, uint64_t bytes) {
  const auto known = std::ranges::find(variables, name, &Variable::name);
  if (known == variables.end())
    variables.push_back({name, bytes});
  else
    known->bytes += bytes;
}

void noteVariables(const CodegenJob& job, unsigned space, std::vector<Variable> KernelInspection::* list) {
  if (!job.inspection) return;
  for (const KernelInfo& kernel : job.info.kernels)
    for (const llvm::Value* value : reachedFrom(*job.module.getFunction(kernel.name))) {
      const std::optional<uint64_t> bytes = sizeOfVariable(*value, job.module.getDataLayout());
      if (bytes && !value->use_empty() && value->getType()->getPointerAddressSpace() == space)
        add(job.inspection->kernels[kernel.name].*list, nameOfVariable(*value), *bytes);
    }
}

}  // namespace

std::optional<uint64_t> sizeOfVariable(const llvm::Value& value, const llvm::DataLayout& layout) {
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&value); variable && variable->isStaticAlloca())
    return *variable->getAllocationSize(layout);
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value); variable && !variable->isDeclaration())
    return layout.getTypeAllocSize(variable->getValueType());
  return std::nullopt;
}

std::string nameOfVariable(const llvm::Value& variable) {
  // Passes add suffixes such as .sroa.1, and Clang names a kernel's local and constant variables KERNEL.VARIABLE.
  const auto [first, rest] = variable.getName().split('.');
  const bool hasPrefix = llvm::isa<llvm::GlobalVariable>(variable) && !rest.empty();
  const llvm::StringRef name = hasPrefix ? rest.split('.').first : first;
  return name.empty() ? "(temporary)" : name.str();
}

void noteLocalVariables(const CodegenJob& job) { noteVariables(job, space::kLocal, &KernelInspection::localVariables); }

void notePrivateVariables(const CodegenJob& job) {
  noteVariables(job, job.module.getDataLayout().getAllocaAddrSpace(), &KernelInspection::privateVariables);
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
