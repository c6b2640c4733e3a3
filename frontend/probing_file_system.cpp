#include "frontend/probing_file_system.h"

#include <llvm/Support/MemoryBuffer.h>

#include "device/abi/byte_io.h"
#include "device/abi/digest.h"

namespace moorea {
namespace {

class ProbedFile : public llvm::vfs::File {
 public:
  ProbedFile(std::unique_ptr<llvm::vfs::File> file, PathProbe& probe) : file_(std::move(file)), probe_(probe) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return file_->status(); }
  std::error_code close() override { return file_->close(); }

  // Copied and not mapped, so that the digest is of the very bytes compiled even if the file changes meanwhile.
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t size,
                                                               bool nullTerminated, bool /*isVolatile*/) override {
    auto buffer = file_->getBuffer(name, size, nullTerminated, /*IsVolatile=*/true);
    if (buffer) probe_.digest = digestOf(bytesOfText((*buffer)->getBuffer()));
    return buffer;
  }

 private:
  std::unique_ptr<llvm::vfs::File> file_;
  PathProbe& probe_;
};

}  // namespace

llvm::ErrorOr<llvm::vfs::Status> ProbingFileSystem::status(const llvm::Twine& path) {
  using enum PathProbe::Finding;
  llvm::ErrorOr<llvm::vfs::Status> found = ProxyFileSystem::status(path);
  probes_.try_emplace(path.str(), PathProbe{path.str(), !found ? Nothing : found->isDirectory() ? Folder : File});
  return found;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> ProbingFileSystem::openFileForRead(const llvm::Twine& path) {
  const llvm::ErrorOr<llvm::vfs::Status> found = status(path);
  if (!found) return found.getError();
  if (found->isDirectory()) return std::errc::is_a_directory;
  if (!found->isRegularFile()) return std::errc::operation_not_supported;
  if (found->getSize() > kSourceLimit) return std::errc::file_too_large;
  auto file = ProxyFileSystem::openFileForRead(path);
  if (!file) return file;
  return std::make_unique<ProbedFile>(std::move(*file), probes_.at(path.str()));
}

std::vector<PathProbe> ProbingFileSystem::probes() const {
  std::vector<PathProbe> probes;
  for (const auto& [path, probe] : probes_) probes.push_back(probe);
  return probes;
}

}  // namespace moorea
