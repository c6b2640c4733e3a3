#include "frontend/builtin_library.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include "device/abi/error.h"
#include "frontend/builtins/builtin_archive.h"
#include "frontend/builtins/elementwise.h"

namespace moorea {
namespace {

void check(llvm::Error error) {
  if (error) fail(CL_BUILD_PROGRAM_FAILURE, "the builtin library is damaged: ", llvm::toString(std::move(error)));
}

/// The first member that defines something the program lacks. Vector overloads are defined along the way.
const llvm::MemoryBufferRef* nextMember(llvm::Module& program, const BuiltinArchive& archive) {
  const llvm::MemoryBufferRef* first = nullptr;
  for (llvm::Function& function : program) {
    if (!function.isDeclaration() || function.isIntrinsic()) continue;
    const BuiltinArchive::Symbol* symbol = archive.find(function.getName());
    if (!symbol)
      defineElementwise(function, archive);  // Appends the scalar overload, which this loop then reaches.
    else if (!first || symbol->member.getBufferStart() < first->getBufferStart())
      first = &symbol->member;
  }
  return first;
}

void linkMember(llvm::Linker& linker, llvm::Module& program, llvm::MemoryBufferRef bitcode) {
  auto loaded = llvm::getLazyBitcodeModule(bitcode, program.getContext());
  check(loaded.takeError());
  llvm::Module& member = **loaded;
  // The language version, the code object version and the like are the program's to state.
  while (!member.named_metadata_empty()) member.eraseNamedMetadata(&*member.named_metadata_begin());
  member.setTargetTriple(program.getTargetTriple());
  member.setDataLayout(program.getDataLayout());
  require(!linker.linkInModule(std::move(*loaded), llvm::Linker::LinkOnlyNeeded), CL_BUILD_PROGRAM_FAILURE,
          "cannot link the builtin library");
}

/// Whether the target has an operation that x86-64 gains at `level` and that GPUs always have.
bool hasInstructions(const Target& target, std::string_view level) {
  return target.architecture != Architecture::Cpu || target.processor >= level;
}

/// Gives a value to one of the switches in primitives.h.
void setSwitch(llvm::Module& program, llvm::StringRef name, bool value) {
  if (llvm::GlobalVariable* variable = program.getNamedGlobal(name))
    variable->setInitializer(llvm::ConstantInt::get(variable->getValueType(), value));
}

void exposeConstantTests(llvm::Module& program) {
  llvm::Function* test = program.getFunction("__moorea_is_constant");
  if (!test) return;
  llvm::Type* type = test->getArg(0)->getType();
  test->replaceAllUsesWith(llvm::Intrinsic::getOrInsertDeclaration(&program, llvm::Intrinsic::is_constant, {type}));
  test->eraseFromParent();
}

/// Every call asks for the same constant number of words, and gets the same memory.
void allocateGroupScratch(llvm::Module& program) {
  llvm::Function* getter = program.getFunction("__moorea_group_scratch");
  if (!getter) return;
  llvm::GlobalVariable* scratch = nullptr;
  for (llvm::User* user : llvm::make_early_inc_range(getter->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    if (!scratch) {
      const uint64_t words = llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue();
      llvm::Type* type = llvm::ArrayType::get(llvm::Type::getInt64Ty(program.getContext()), words);
      scratch = new llvm::GlobalVariable(program, type, false, llvm::GlobalValue::InternalLinkage,
                                         llvm::UndefValue::get(type), "work_group_functions", nullptr,
                                         llvm::GlobalValue::NotThreadLocal, call->getType()->getPointerAddressSpace());
      scratch->setAlignment(llvm::Align(8));
    }
    call->replaceAllUsesWith(scratch);
    call->eraseFromParent();
  }
  getter->eraseFromParent();
}

/// String attributes describe a processor and a floating-point mode, which are the program's to choose.
void dropStringAttributes(llvm::Function& builtin) {
  for (const llvm::Attribute attribute : builtin.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute()) builtin.removeFnAttr(attribute.getKindAsString());
}

/// LLVM's AMDGPU target would rewrite these calls by their names, into others that may not be linked. The attribute
/// must not go on the definition: the callee and its callers would then disagree on which registers it saves.
void protectCalls(llvm::Function& builtin) {
  for (llvm::User* user : builtin.users())
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) call->addFnAttr(llvm::Attribute::NoBuiltin);
}

void dropErrorAllowances(llvm::Function& builtin) {
  for (llvm::BasicBlock& block : builtin)
    for (llvm::Instruction& instruction : block) instruction.setMetadata(llvm::LLVMContext::MD_fpmath, nullptr);
}

}  // namespace

void linkBuiltins(llvm::Module& program, const Target& target, const BuildOptions& options) {
  llvm::DenseSet<const llvm::GlobalValue*> own;
  for (const llvm::GlobalValue& value : program.global_values())
    if (!value.isDeclaration()) own.insert(&value);

  const BuiltinArchive& archive = BuiltinArchive::of(target.architecture);
  llvm::Linker linker(program);
  while (const llvm::MemoryBufferRef* member = nextMember(program, archive)) linkMember(linker, program, *member);
  setSwitch(program, "__moorea_fast_fma", hasInstructions(target, "x86-64-v3"));
  setSwitch(program, "__moorea_fast_ldexp",
            target.architecture != Architecture::Nvptx && hasInstructions(target, "x86-64-v4"));
  setSwitch(program, "__moorea_fast_half", hasInstructions(target, "x86-64-v3"));
  setSwitch(program, "__moorea_on_cpu", target.architecture == Architecture::Cpu);
  setSwitch(program, "__moorea_has_avx512",
            target.architecture == Architecture::Cpu && hasInstructions(target, "x86-64-v4"));
  setSwitch(program, "__moorea_atomics_flush", target.architecture == Architecture::Nvptx);
  setSwitch(program, "__moorea_relaxed_math", options.relaxedMath);
  exposeConstantTests(program);
  allocateGroupScratch(program);

  for (llvm::GlobalValue& value : program.global_values()) {
    if (value.isDeclaration() || own.contains(&value)) continue;
    value.setLinkage(llvm::GlobalValue::InternalLinkage);
    if (auto* function = llvm::dyn_cast<llvm::Function>(&value)) {
      dropStringAttributes(*function);
      protectCalls(*function);
      if (options.correctlyRounded) dropErrorAllowances(*function);
    }
  }
}

}  // namespace moorea
