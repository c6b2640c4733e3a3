#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <vector>

#include "device/abi/target.h"

namespace moorea {

/// An archive of bitcode modules, one for each family of builtins, with an index of what each defines.
class BuiltinArchive {
 public:
  struct Symbol {
    llvm::StringRef name;
    llvm::MemoryBufferRef member;
  };

  /// Opened once in a process, from the folder of its executable.
  static const BuiltinArchive& of(Architecture architecture);

  /// Null if no member defines `name`.
  const Symbol* find(llvm::StringRef name) const;
  llvm::ArrayRef<Symbol> startingWith(llvm::StringRef prefix) const;

 private:
  explicit BuiltinArchive(llvm::StringRef fileName);

  std::unique_ptr<llvm::MemoryBuffer> file_;
  std::vector<Symbol> symbols_;  ///< Sorted by name, then by the member's place.
};

}  // namespace moorea
