// The call `printf("%d %s", n, s)`, as the program's call number 5, becomes:
//
//   size = strlen(s) + 1;
//   record = __moorea_printf_reserve(4 + 4 + alignUp(size, 4));
//   if (record) { record[0] = 5; record[1] = n; memcpy(record + 2, s, size); }
//   result = record ? 0 : -1;
//
// The host does the formatting. Strings are copied, since the host may not be able to read the device's memory.
#include "codegen/printf_lowering.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "device/abi/error.h"
#include "device/abi/printf_syntax.h"
#include "frontend/address_spaces.h"

namespace moorea {
namespace {

constexpr uint32_t kWord = sizeof(uint32_t);

struct Field {
  llvm::Value* value;
  llvm::Value* size;
  bool isString;
};

// Lets a format that was put in a variable be seen as the literal that it is.
void promoteVariables(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock())
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction); variable && llvm::isAllocaPromotable(variable))
      variables.push_back(variable);
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(variables, dominators);
}

std::optional<std::string> literalOf(const llvm::Value* pointer) {
  llvm::StringRef text;
  return llvm::getConstantStringInfo(pointer, text) ? std::optional(text.str()) : std::nullopt;
}

// For each argument of the call, the format included, whether it goes to a %s.
std::vector<bool> findStrings(const llvm::CallInst& call, const std::optional<std::string>& format) {
  std::vector<bool> strings{!format};
  for (const PrintfPiece& piece : parsePrintfFormat(format ? std::string_view(*format) : "")) {
    if (piece.width == PrintfPiece::kFromArgument) strings.push_back(false);
    if (piece.precision == PrintfPiece::kFromArgument) strings.push_back(false);
    if (piece.specifier) strings.push_back(piece.specifier == 's');
  }
  strings.resize(call.arg_size());
  for (const llvm::Use& argument : call.args()) {
    const auto* pointer = llvm::dyn_cast<llvm::PointerType>(argument->getType());
    const unsigned index = argument.getOperandNo();
    if (!pointer || llvm::isa<llvm::ConstantPointerNull>(argument))
      strings[index] = false;
    else if (!format)
      strings[index] = pointer->getAddressSpace() == space::kConstant;  // Where every string literal is.
  }
  return strings;
}

// A function that returns the size of a string, with its null.
llvm::Function& measurerFor(llvm::Module& module, llvm::Type* pointer) {
  const std::string name = concat("__moorea_string_size_", pointer->getPointerAddressSpace());
  if (llvm::Function* known = module.getFunction(name)) return *known;
  llvm::IRBuilder<> builder(module.getContext());
  auto* measurer = llvm::Function::Create(llvm::FunctionType::get(builder.getInt32Ty(), {pointer}, false),
                                          llvm::GlobalValue::InternalLinkage, name, module);
  measurer->setDoesNotThrow();
  const auto addBlock = [&] { return llvm::BasicBlock::Create(module.getContext(), "", measurer); };
  llvm::BasicBlock* entry = addBlock();
  llvm::BasicBlock* loop = addBlock();
  llvm::BasicBlock* end = addBlock();
  builder.SetInsertPoint(entry);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  llvm::PHINode* index = builder.CreatePHI(builder.getInt32Ty(), 2);
  llvm::Value* character = builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(measurer->getArg(0), index));
  llvm::Value* size = builder.CreateAdd(index, builder.getInt32(1));
  builder.CreateCondBr(builder.CreateIsNull(character), end, loop);
  index->addIncoming(builder.getInt32(0), entry);
  index->addIncoming(size, loop);
  builder.SetInsertPoint(end);
  builder.CreateRet(size);
  return *measurer;
}

Field stringField(llvm::IRBuilder<>& builder, llvm::Module& module, llvm::Value* pointer) {
  if (const std::optional<std::string> text = literalOf(pointer))
    return {pointer, builder.getInt32(text->size() + 1), true};
  return {pointer, builder.CreateCall(&measurerFor(module, pointer->getType()), pointer), true};
}

llvm::Value* padded(llvm::IRBuilder<>& builder, llvm::Value* size) {
  return builder.CreateAnd(builder.CreateAdd(size, builder.getInt32(kWord - 1)), ~(kWord - 1));
}

// Three elements are stored one by one, since a backend may store them as four.
void store(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Value* to) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  if (!vector || vector->getNumElements() != 3) {
    builder.CreateAlignedStore(value, to, llvm::Align(kWord));
    return;
  }
  for (unsigned i = 0; i < 3; ++i)
    builder.CreateAlignedStore(builder.CreateExtractElement(value, i),
                               builder.CreateConstGEP1_32(vector->getElementType(), to, i), llvm::Align(1));
}

// Returns printf's result.
llvm::Value* writeRecord(llvm::CallInst& call, const std::vector<Field>& fields) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* size = builder.getInt32(0);
  for (const Field& field : fields) size = builder.CreateAdd(size, padded(builder, field.size));
  const llvm::FunctionCallee reserve = call.getModule()->getOrInsertFunction(
      "__moorea_printf_reserve", builder.getPtrTy(space::kGlobal), builder.getInt32Ty());
  llvm::Value* next = builder.CreateCall(reserve, size);
  llvm::Value* reserved = builder.CreateIsNotNull(next);
  llvm::Value* result = builder.CreateSelect(reserved, builder.getInt32(0), builder.getInt32(~0U));

  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(reserved, call.getIterator(), /*Unreachable=*/false));
  for (const Field& field : fields) {
    if (field.isString)
      builder.CreateMemCpy(next, llvm::Align(kWord), field.value, llvm::Align(1), field.size);
    else
      store(builder, field.value, next);
    next = builder.CreatePtrAdd(next, padded(builder, field.size));
  }
  return result;
}

void lowerCall(llvm::CallInst& call, std::vector<PrintfFormat>& formats) {
  require(call.arg_size() > 0 && call.getArgOperand(0)->getType()->isPointerTy() && call.getType()->isIntegerTy(32),
          CL_BUILD_PROGRAM_FAILURE, "printf is declared with the wrong type");
  llvm::Module& module = *call.getModule();
  llvm::IRBuilder<> builder(&call);
  PrintfFormat format{literalOf(call.getArgOperand(0)), {}};
  const std::vector<bool> strings = findStrings(call, format.text);

  std::vector<Field> fields{{builder.getInt32(formats.size()), builder.getInt32(kWord), false}};
  for (unsigned index = format.text ? 1 : 0; index < call.arg_size(); ++index) {
    llvm::Value* value = call.getArgOperand(index);
    const uint32_t size = module.getDataLayout().getTypeStoreSize(value->getType());
    if (size == 0) continue;
    fields.push_back(strings[index] ? stringField(builder, module, value)
                                    : Field{value, builder.getInt32(size), false});
    format.argumentSizes.push_back(strings[index] ? PrintfFormat::kString : size);
  }
  call.replaceAllUsesWith(writeRecord(call, fields));
  call.eraseFromParent();
  formats.push_back(std::move(format));
}

std::vector<llvm::CallInst*> callsTo(llvm::Function& callee) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::User* user : callee.users())
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) calls.push_back(call);
  return calls;
}

}  // namespace

void lowerPrintf(llvm::Module& module, ProgramInfo& info) {
  llvm::Function* printf = module.getFunction("printf");
  if (!printf || !printf->isDeclaration()) return;

  const std::vector<llvm::CallInst*> calls = callsTo(*printf);
  llvm::SetVector<llvm::Function*> printing;
  for (llvm::CallInst* call : calls)
    if (printing.insert(call->getFunction())) promoteVariables(*call->getFunction());
  for (llvm::CallInst* call : calls) lowerCall(*call, info.printfFormats);
  if (printf->use_empty()) printf->eraseFromParent();

  for (size_t i = 0; i < printing.size(); ++i)
    for (llvm::CallInst* call : callsTo(*printing[i])) printing.insert(call->getFunction());
  for (KernelInfo& kernel : info.kernels) kernel.usesPrintf = printing.contains(module.getFunction(kernel.name));
}

}  // namespace moorea
