// Most builtins do the same to every element of a vector. The archive holds only their scalar overloads, which makes
// it a fraction of the size, and the vector overloads that a program uses are made here:
//
//   float4 fmax(float4 x, float y)          element i is fmax(x[i], y)
//   float4 frexp(float4 x, int4* e)         element i is frexp(x[i], (int*)e + i)
//   int4 convert_int4_sat(float4 x)         element i is convert_int_sat(x[i])
//
// A builtin that means something else on vectors, such as dot() or isnan(), has all its overloads in the archive.
#include "frontend/builtins/elementwise.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include "device/abi/text.h"
#include "frontend/builtins/builtin_archive.h"

namespace moorea {
namespace {

/// Turns "convert_int4_sat(float vector[4])" into "convert_int_sat(float)".
std::string scalarSignature(std::string signature) {
  for (size_t at = 0; (at = signature.find(" vector[", at)) != std::string::npos;)
    signature.erase(at, signature.find(']', at) + 1 - at);
  static const llvm::Regex kConversion("^(convert_[a-z]+)[0-9]+");
  return kConversion.sub("\\1", signature);
}

const BuiltinArchive::Symbol* findOverload(llvm::StringRef signature, const BuiltinArchive& archive) {
  const llvm::StringRef name = signature.split('(').first;
  for (const auto& symbol : archive.startingWith(concat("_Z", name.size(), name)))
    if (llvm::demangle(symbol.name) == signature) return &symbol;
  return nullptr;
}

/// The element type of an output parameter, which is always the last.
llvm::Type* outputType(llvm::StringRef signature, llvm::Type* result) {
  return signature.rsplit(", ").second.starts_with("int") ? llvm::Type::getInt32Ty(result->getContext()) : result;
}

/// Callers widen 8- and 16-bit arguments, and must know how.
void markExtension(llvm::CallInst& call, llvm::StringRef signature) {
  llvm::StringRef rest = signature.split('(').second;
  for (unsigned i = 0; i < call.arg_size(); ++i, rest = rest.split(", ").second) {
    const llvm::Type* type = call.getArgOperand(i)->getType();
    if (type->isIntegerTy(8) || type->isIntegerTy(16))
      call.addParamAttr(i, rest.starts_with("unsigned") ? llvm::Attribute::ZExt : llvm::Attribute::SExt);
  }
}

}  // namespace

bool defineElementwise(llvm::Function& builtin, const BuiltinArchive& archive) {
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(builtin.getReturnType());
  if (!vector) return false;
  const std::string signature = scalarSignature(llvm::demangle(builtin.getName()));
  const BuiltinArchive::Symbol* overload = findOverload(signature, archive);
  if (!overload || overload->name == builtin.getName()) return false;

  llvm::Type* element = vector->getElementType();
  llvm::SmallVector<llvm::Type*> parameters;
  for (const llvm::Argument& argument : builtin.args()) parameters.push_back(argument.getType()->getScalarType());
  const llvm::FunctionCallee scalar =
      builtin.getParent()->getOrInsertFunction(overload->name, llvm::FunctionType::get(element, parameters, false));

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(builtin.getContext(), "", &builtin));
  const auto elementOf = [&](llvm::Value* argument, unsigned index) {
    if (argument->getType()->isVectorTy()) return builder.CreateExtractElement(argument, index);
    if (!argument->getType()->isPointerTy()) return argument;
    return builder.CreateConstInBoundsGEP1_32(outputType(signature, element), argument, index);
  };
  llvm::Value* result = llvm::PoisonValue::get(vector);
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    llvm::SmallVector<llvm::Value*> arguments;
    for (llvm::Argument& argument : builtin.args()) arguments.push_back(elementOf(&argument, index));
    llvm::CallInst* call = builder.CreateCall(scalar, arguments);
    markExtension(*call, signature);
    result = builder.CreateInsertElement(result, call, index);
  }
  builder.CreateRet(result);
  return true;
}

}  // namespace moorea
