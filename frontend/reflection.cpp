#include "frontend/reflection.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "device/abi/error.h"
#include "frontend/type_names.h"

namespace moorea {
namespace {

uint64_t numberAt(const llvm::MDNode& node, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

llvm::StringRef textAbout(const llvm::Argument& argument, llvm::StringRef subject) {
  const llvm::MDNode* node = argument.getParent()->getMetadata(subject);
  return llvm::cast<llvm::MDString>(node->getOperand(argument.getArgNo()))->getString();
}

cl_kernel_arg_address_qualifier addressQualifierOf(const llvm::Argument& argument) {
  // The numbers are SPIR's on every target.
  switch (numberAt(*argument.getParent()->getMetadata("kernel_arg_addr_space"), argument.getArgNo())) {
    case 1: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case 2: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case 3: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_type_qualifier typeQualifierOf(llvm::StringRef words) {
  return (words.contains("const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (words.contains("restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (words.contains("volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

ArgumentInfo::Kind kindOf(const ArgumentInfo& info, llvm::StringRef baseType) {
  using enum ArgumentInfo::Kind;
  if (info.accessQualifier != CL_KERNEL_ARG_ACCESS_NONE) return Image;
  if (baseType == "sampler_t") return Sampler;
  if (info.addressQualifier == CL_KERNEL_ARG_ADDRESS_PRIVATE) return Value;
  return info.addressQualifier == CL_KERNEL_ARG_ADDRESS_LOCAL ? Local : Buffer;
}

void measure(const llvm::Argument& argument, ArgumentInfo& info) {
  const llvm::DataLayout& layout = argument.getParent()->getDataLayout();
  if (info.kind == ArgumentInfo::Kind::Local) {
    info.size = info.alignment = sizeof(uint32_t);
    // Kernels cast a `local void*` to whatever they keep there.
    info.pointeeAlignment = info.typeName == "void*" ? 16 : argument.getParamAlign().valueOrOne().value();
  } else if (llvm::Type* aggregate = argument.getPointeeInMemoryValueType()) {
    info.size = layout.getTypeAllocSize(aggregate);
    info.alignment = argument.getParamAlign().value_or(layout.getABITypeAlign(aggregate)).value();
  } else {
    info.size = layout.getTypeAllocSize(argument.getType());
    info.alignment = layout.getABITypeAlign(argument.getType()).value();
  }
}

ArgumentInfo reflectArgument(const llvm::Argument& argument) {
  ArgumentInfo info;
  info.name = textAbout(argument, "kernel_arg_name");
  info.typeName = textAbout(argument, "kernel_arg_type");
  info.addressQualifier = addressQualifierOf(argument);
  info.accessQualifier = accessQualifierNamed(textAbout(argument, "kernel_arg_access_qual"));
  info.typeQualifier = typeQualifierOf(textAbout(argument, "kernel_arg_type_qual"));
  require(!textAbout(argument, "kernel_arg_type_qual").contains("pipe"), CL_BUILD_PROGRAM_FAILURE, "argument '",
          info.name, "' is a pipe, and no device supports pipes");
  info.kind = kindOf(info, textAbout(argument, "kernel_arg_base_type"));
  if (info.kind == ArgumentInfo::Kind::Image) info.typeName = textAbout(argument, "kernel_arg_base_type");
  info.neverWritten =
      info.addressQualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT || info.accessQualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY;
  measure(argument, info);
  return info;
}

std::string nameOfHintedType(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  std::string name = scalarTypeName(type->getScalarSizeInBits() / 8, type->isFPOrFPVectorTy(), numberAt(hint, 1));
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) name += concat(vector->getNumElements());
  return name;
}

std::string attributesOf(const llvm::Function& kernel) {
  std::string text;
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"})
    if (const llvm::MDNode* sizes = kernel.getMetadata(name))
      text += concat(name, '(', numberAt(*sizes, 0), ',', numberAt(*sizes, 1), ',', numberAt(*sizes, 2), ") ");
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint"))
    text += concat("vec_type_hint(", nameOfHintedType(*hint), ')');
  return llvm::StringRef(text).rtrim().str();
}

KernelInfo reflectKernel(const llvm::Function& kernel) {
  KernelInfo info;
  info.name = kernel.getName();
  info.attributes = attributesOf(kernel);
  info.needsUniformGroups = kernel.getFnAttribute("uniform-work-group-size").getValueAsBool();
  if (const llvm::MDNode* sizes = kernel.getMetadata("reqd_work_group_size"))
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      info.requiredGroupSize[dimension] = numberAt(*sizes, dimension);

  const llvm::MDNode* declared = kernel.getMetadata("kernel_arg_name");
  require(declared && declared->getNumOperands() == kernel.arg_size(), CL_BUILD_PROGRAM_FAILURE, "kernel '", info.name,
          "' has an argument of a type that cannot be passed");
  for (const llvm::Argument& argument : kernel.args()) info.arguments.push_back(reflectArgument(argument));
  return info;
}

}  // namespace

cl_kernel_arg_access_qualifier accessQualifierNamed(std::string_view word) {
  if (word == "read_only") return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  if (word == "write_only") return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  return word == "read_write" ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_NONE;
}

// The function that constructs a C++ program's objects is an internal kernel.
bool isKernel(const llvm::Function& function) {
  return function.hasKernelCallingConv() && !function.isDeclaration() && !function.hasLocalLinkage();
}

std::vector<KernelInfo> reflectKernels(const llvm::Module& module) {
  std::vector<KernelInfo> kernels;
  for (const llvm::Function& function : module)
    if (isKernel(function)) kernels.push_back(reflectKernel(function));
  return kernels;
}

void noteReadOnlyBuffers(const llvm::Function& kernel, KernelInfo& info) {
  for (const llvm::Argument& argument : kernel.args()) {
    ArgumentInfo& described = info.arguments[argument.getArgNo()];
    if (described.kind == ArgumentInfo::Kind::Buffer && argument.onlyReadsMemory()) described.neverWritten = true;
  }
}

}  // namespace moorea
