// The translator calls builtins by their mangled SPIR names, which differ from every target's in the numbers of the
// address spaces, and at times in signedness. So each gets a line of OpenCL C, and Clang chooses the overload:
//
//   _Z5fractfPU3AS1f   becomes   float __shim_Z5fractfPU3AS1f(float a0, float global* a1) { return fract(a0, a1); }
#include "frontend/spirv/builtin_shims.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>

#include "frontend/type_names.h"

namespace moorea::spirv {
namespace {

// Such as "image2d_array_ro" or "sampler".
std::string spellOpaque(llvm::StringRef name) {
  for (const auto& [suffix, access] : {std::pair("_ro", "read_only "), {"_wo", "write_only "}, {"_rw", "read_write "}})
    if (name.consume_back(suffix)) return concat(access, name, "_t");
  return concat(name, "_t");
}

// From the demangler's words, such as "unsigned int _Atomic volatile AS4*" and "float vector[4]".
std::string spellParameter(llvm::StringRef demangled) {
  constexpr std::string_view kSpaces[] = {"private", "global", "constant", "local", "generic"};
  const bool isPointer = demangled.consume_back("*");
  std::string element;
  std::string qualifiers;
  unsigned space = 0;
  for (llvm::StringRef word : llvm::split(demangled, ' ')) {
    if (word == "const" || word == "volatile")
      qualifiers += concat(' ', word);
    else if (word == "unsigned")
      element = "u";
    else if (word == "_Atomic")
      element.insert(0, "atomic_");
    else if (word.consume_front("vector["))
      element += word.drop_back();
    else if (word.consume_front("AS"))
      word.getAsInteger(10, space);
    else if (word.consume_front("ocl_"))
      element = spellOpaque(word);
    else if (word != "signed" && word != "restrict")
      element += word;
  }
  return isPointer ? concat(element, qualifiers, ' ', kSpaces[std::min<size_t>(space, std::size(kSpaces) - 1)], '*')
                   : element;
}

// A pointer or an event is returned as its bits.
std::string spellResult(const llvm::Type& type) {
  if (type.isVoidTy()) return "void";
  if (type.isPointerTy()) return "ulong";
  if (type.isIntegerTy(1)) return "bool";
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type);
  return scalarTypeName(type.getScalarSizeInBits() / 8, type.isFPOrFPVectorTy(), true) +
         (vector ? concat(vector->getNumElements()) : "");
}

std::string writeShim(const llvm::Function& builtin) {
  const std::string demangled = llvm::demangle(builtin.getName());
  const auto [name, list] = llvm::StringRef(demangled).rtrim(')').split('(');
  llvm::SmallVector<llvm::StringRef> types;
  list.split(types, ", ", -1, /*KeepEmpty=*/false);
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const llvm::StringRef type : types) {
    arguments.push_back(concat('a', arguments.size()));
    parameters.push_back(concat(spellParameter(type), ' ', arguments.back()));
  }

  const llvm::Type& result = *builtin.getReturnType();
  std::string value = concat(name, '(', llvm::join(arguments, ", "), ')');
  if (result.isVectorTy() || (result.isPointerTy() && name.starts_with("async_")))
    value = concat("__builtin_astype(", value, ", ", spellResult(result), ')');
  else if (result.isPointerTy())
    value.insert(0, "(ulong)");
  return concat(spellResult(result), ' ', shimName(builtin), '(', llvm::join(parameters, ", "), ") { ",
                result.isVoidTy() ? "" : "return ", value, "; }\n");
}

}  // namespace

std::string shimName(const llvm::Function& builtin) { return concat("__shim", builtin.getName()); }

std::string writeShims(const llvm::Module& translated, const std::set<std::string>& imports) {
  std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#line 1 \"<builtins of the SPIR-V>\"\n";
  for (const llvm::Function& function : translated)
    if (function.isDeclaration() && !function.use_empty() && function.getName().starts_with("_Z") &&
        !imports.contains(function.getName().str()))
      source += writeShim(function);
  return source;
}

}  // namespace moorea::spirv
