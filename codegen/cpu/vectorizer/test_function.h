#pragma once

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <catch2/catch.hpp>

#include "codegen/cpu/vectorizer/shape_analysis.h"

namespace moorea::cpu {

/// A one-item function `f(ptr %p, ptr %q, i32 %n, i32 %x, i32 %y)` in which only the ids %x and %y vary.
class TestFunction {
 public:
  explicit TestFunction(const std::string& body) {
    llvm::SMDiagnostic error;
    module_ = llvm::parseAssemblyString(
        "declare void @__moorea_barrier() convergent\n declare i64 @moorea.offset(i32) speculatable memory(none)\n"
        "declare i32 @opaque(i32) memory(none)\n"
        "define void @f(ptr noalias %p, ptr noalias %q, i32 %n, i32 %x, i32 %y) {\n" +
            body + "\n}",
        error, context_);
    INFO(error.getMessage().str());
    REQUIRE(module_);
    simplifyLoops(function());
  }

  llvm::Function& function() const { return *module_->getFunction("f"); }
  llvm::Value* operator[](const char* name) const { return function().getValueSymbolTable()->lookup(name); }

  ShapeAnalysis analyze(const Gang& gang = {16, 16, 1, 1}) const {
    return {function(), gang, {{}, {}, {}, Shape::linear(gang, 1, 0, 4), Shape::linear(gang, 0, 1)}};
  }

  /// Of a function that must be valid.
  static std::string textOf(const llvm::Function& function) {
    std::string text;
    llvm::raw_string_ostream out(text);
    out << function;
    const bool broken = llvm::verifyFunction(function, &out);
    INFO(text);
    REQUIRE(!broken);
    return text;
  }

 private:
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
};

}  // namespace moorea::cpu
