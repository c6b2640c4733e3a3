#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
}

namespace moorea {

/// Applies the rules in which our OpenCL C differs from Clang's. It must see each declaration before code generation.
std::unique_ptr<clang::ASTConsumer> createLanguageRules();

}  // namespace moorea
