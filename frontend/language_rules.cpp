#include "frontend/language_rules.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ExternalSemaSource.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/SemaConsumer.h>

namespace moorea {
namespace {

// Clang's time grows with the square of the depth. An `if` or a loop opens two scopes.
constexpr unsigned kScopeLimit = 10000;

/// Supplies cl_amd_popcnt's function only where the name is otherwise unknown, since many programs have their own.
class Popcnt : public clang::ExternalSemaSource {
 public:
  bool LookupUnqualified(clang::LookupResult& result, clang::Scope* scope) override {
    const clang::IdentifierInfo* name = result.getLookupName().getAsIdentifierInfo();
    const bool isUse = result.getLookupKind() == clang::Sema::LookupOrdinaryName && !result.isForRedeclaration();
    if (!isUse || !name || !name->isStr("popcnt")) return false;
    clang::Sema& sema = result.getSema();
    clang::LookupResult builtin(sema, sema.PP.getIdentifierInfo("__builtin_elementwise_popcount"), result.getNameLoc(),
                                clang::Sema::LookupOrdinaryName);
    if (!sema.LookupName(builtin, scope, /*AllowBuiltinCreation=*/true)) return false;
    result.addAllDecls(builtin);
    return true;
  }
};

class LanguageRules : public clang::SemaConsumer {
 public:
  void InitializeSema(clang::Sema& sema) override {
    sema.addExternalSource(llvm::makeIntrusiveRefCnt<Popcnt>());
    sema.PP.setTokenWatcher([&sema](const clang::Token&) {
      if (sema.getCurScope() && sema.getCurScope()->getDepth() > kScopeLimit)
        llvm::reportFatalUsageError("the source is nested too deeply: more than " + llvm::Twine(kScopeLimit) +
                                    " scopes");
    });
  }

  // In C, a plain `inline` function needs an external definition elsewhere, which kernel authors never write.
  // A weak one is its own.
  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl* declaration : declarations) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function && function->isInlined() && function->isExternallyVisible())
        function->addAttr(clang::WeakAttr::CreateImplicit(function->getASTContext()));
    }
    return true;
  }
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> createLanguageRules() { return std::make_unique<LanguageRules>(); }

}  // namespace moorea
