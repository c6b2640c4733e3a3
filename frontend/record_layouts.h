#pragma once

#include "device/abi/inspection.h"

namespace clang {
class ASTContext;
}

namespace moorea {

/// Lists the structs and unions that the source defines at file scope, and which of them each kernel takes.
void describeRecords(const clang::ASTContext& source, Inspection& inspection);

}  // namespace moorea
