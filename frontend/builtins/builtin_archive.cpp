#include "frontend/builtins/builtin_archive.h"

#include <llvm/Object/Archive.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "device/abi/error.h"

namespace moorea {
namespace {

template <class T>
T valueOf(llvm::Expected<T> result, const std::string& path) {
  if (!result)
    fail(CL_BUILD_PROGRAM_FAILURE, "cannot read the builtin library ", path, ": ", llvm::toString(result.takeError()));
  return std::move(*result);
}

}  // namespace

const BuiltinArchive& BuiltinArchive::of(Architecture architecture) {
  if (architecture == Architecture::Amdgcn) {
    static const BuiltinArchive amdgcn("builtins-amdgcn.a");
    return amdgcn;
  }
  if (architecture == Architecture::R600) {
    static const BuiltinArchive r600("builtins-r600.a");
    return r600;
  }
  static const BuiltinArchive portable("builtins-portable.a");
  return portable;
}

BuiltinArchive::BuiltinArchive(llvm::StringRef fileName) {
  const std::string executable = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  const std::string path = (llvm::sys::path::parent_path(executable) + "/" + fileName).str();
  file_ = valueOf(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path, false, false)), path);
  const auto archive = valueOf(llvm::object::Archive::create(*file_), path);
  for (const auto& symbol : archive->symbols()) {
    const llvm::StringRef bitcode = valueOf(valueOf(symbol.getMember(), path).getBuffer(), path);
    symbols_.push_back({symbol.getName(), {bitcode, "builtins"}});
  }
  std::ranges::sort(symbols_, std::less{},
                    [](const Symbol& s) { return std::pair(s.name, s.member.getBufferStart()); });
}

const BuiltinArchive::Symbol* BuiltinArchive::find(llvm::StringRef name) const {
  const auto found = std::ranges::lower_bound(symbols_, name, std::less{}, &Symbol::name);
  return found != symbols_.end() && found->name == name ? &*found : nullptr;
}

llvm::ArrayRef<BuiltinArchive::Symbol> BuiltinArchive::startingWith(llvm::StringRef prefix) const {
  const auto opening = [&](const Symbol& symbol) { return symbol.name.take_front(prefix.size()); };
  const auto found = std::ranges::equal_range(symbols_, prefix, std::less{}, opening);
  return {std::to_address(found.begin()), found.size()};
}

}  // namespace moorea
