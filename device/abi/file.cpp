#include "device/abi/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>

#include "device/abi/error.h"

namespace moorea {

std::optional<Bytes> readExactly(const Descriptor& file, size_t size) {
  Bytes bytes(size);
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.number(), bytes.data() + done, size - done));
    if (count <= 0) return std::nullopt;
    done += count;
  }
  return bytes;
}

bool writeAll(const Descriptor& file, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(file.number(), bytes.data(), bytes.size()));
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

std::optional<Bytes> readRegularFile(const std::string& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.number(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  if (std::cmp_greater(status.st_size, limit)) return std::nullopt;
  return readExactly(file, status.st_size);
}

MemoryFile::MemoryFile(ByteView content)
    : file_(memfd_create("moorea", 0)), path_(concat("/proc/self/fd/", file_.number())) {
  require(file_ && writeAll(file_, content), CL_OUT_OF_HOST_MEMORY, "there is no memory for a temporary file");
}

Bytes MemoryFile::content() const { return readRegularFile(path_, SIZE_MAX).value_or(Bytes()); }

}  // namespace moorea
