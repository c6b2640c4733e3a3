#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>

#include "device/abi/compiler_protocol.h"

namespace moorea {

/// The real file system, with a record of every path looked at. Misses count too: a header that appears later in an
/// earlier folder changes the program. Only regular files within the source limit can be read.
class ProbingFileSystem : public llvm::vfs::ProxyFileSystem {
 public:
  ProbingFileSystem() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  bool exists(const llvm::Twine& path) override { return static_cast<bool>(status(path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;

  std::vector<PathProbe> probes() const;

 private:
  std::map<std::string, PathProbe> probes_;
};

}  // namespace moorea
