#include "codegen/amdgpu/processors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/TargetParser.h>

#include "device/abi/error.h"

namespace moorea {

Target resolveAmdTarget(Target target) {
  namespace amd = llvm::AMDGPU;
  if (const amd::GPUKind kind = amd::parseArchAMDGCN(target.processor); kind != amd::GK_NONE)
    return {Architecture::Amdgcn, amd::getArchNameAMDGCN(kind).str(), std::move(target.features)};
  if (const amd::GPUKind kind = amd::parseArchR600(target.processor); kind != amd::GK_NONE)
    return {Architecture::R600, amd::getArchNameR600(kind).str(), std::move(target.features)};
  llvm::SmallVector<llvm::StringRef> names;
  amd::fillValidArchListAMDGCN(names);
  amd::fillValidArchListR600(names);
  fail(CL_INVALID_DEVICE, "unknown target '", target.processor, "'. The targets are cpu, sm_70 to sm_90, ",
       llvm::join(names, ", "));
}

}  // namespace moorea
