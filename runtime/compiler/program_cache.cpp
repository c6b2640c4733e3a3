// An entry is a file named KEY.moorea that holds the value and then its checksum. It is written under another name
// and renamed, so that readers see all of it or none. Its modification time says when it was last used.
#include "runtime/compiler/program_cache.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "device/abi/build_limits.h"
#include "device/abi/byte_io.h"
#include "device/abi/digest.h"
#include "device/abi/file.h"
#include "device/abi/text.h"

namespace moorea {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".moorea";
constexpr size_t kKeyDigits = 32;
constexpr uint64_t kDiskBlock = 4096;

struct Entry {
  fs::path path;
  uint64_t bytes;
  std::pair<time_t, long> lastUse;
};

// True also of the half-written files that killed processes leave.
bool namesEntry(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == kKeyDigits && name.substr(kKeyDigits).starts_with(kSuffix);
}

std::vector<Entry> entriesIn(const std::string& folder) {
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder, error); !error && file != fs::directory_iterator(); file.increment(error)) {
    struct stat status{};
    if (namesEntry(file->path().filename().native()) && lstat(file->path().c_str(), &status) == 0)
      entries.push_back({file->path(),
                         alignUp<uint64_t>(status.st_size, kDiskBlock),
                         {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
  }
  return entries;
}

// The key is part of it, so that an entry under the wrong name is a damaged one.
uint64_t checksumOfEntry(const std::string& key, ByteView value) {
  return checksumOf(value, checksumOf(bytesOfText(key)));
}

// Entries become code in this process, so nobody else may have had a hand in them.
bool isPrivateFile(const struct stat& status) {
  return S_ISREG(status.st_mode) && status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void makePrivateFolder(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_parent_path()) return;
  makePrivateFolder(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

// Writing past this limit would raise SIGXFSZ in the application.
bool mayWriteFileOf(uint64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

std::string standardFolder() {
  if (const auto chosen = setting("MOOREA_CACHE_DIR"); !chosen.empty()) return std::string(chosen);
  if (const auto caches = setting("XDG_CACHE_HOME"); caches.starts_with('/')) return concat(caches, "/moorea");
  const std::string home(setting("HOME"));
  return home.starts_with('/') && access(home.c_str(), F_OK) == 0 ? home + "/.cache/moorea" : "";
}

}  // namespace

ProgramCache ProgramCache::standard() { return {standardFolder(), kCacheMegabytes.value() << 20}; }

std::string ProgramCache::pathOf(const std::string& key) const { return concat(folder_, '/', key, kSuffix); }

std::optional<Bytes> ProgramCache::find(const std::string& key) const {
  if (!enabled()) return std::nullopt;
  const Descriptor file(open(pathOf(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.number(), &status) != 0 || !isPrivateFile(status)) return std::nullopt;
  const uint64_t size = status.st_size;
  if (size < sizeof(uint64_t) || size > capacity_) return std::nullopt;

  std::optional<Bytes> value = readExactly(file, size);
  if (!value) return std::nullopt;
  const auto checksum = readValue<uint64_t>(ByteView(*value).last(sizeof(uint64_t)));
  value->resize(size - sizeof checksum);
  if (checksum != checksumOfEntry(key, *value)) return std::nullopt;

  constexpr time_t kWorthRecording = 60;
  if (std::time(nullptr) - status.st_mtim.tv_sec > kWorthRecording) futimens(file.number(), nullptr);
  return value;
}

void ProgramCache::store(const std::string& key, ByteView value) const {
  const uint64_t checksum = checksumOfEntry(key, value);
  const uint64_t bytes = alignUp(value.size() + sizeof checksum, kDiskBlock);
  if (!enabled() || bytes > capacity_ / 2 || !mayWriteFileOf(bytes)) return;

  makePrivateFolder(folder_);
  const std::string path = pathOf(key);
  std::string draft = path + "-XXXXXX";
  Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return;
  const bool written = writeAll(file, value) && writeAll(file, bytesOfValue(checksum));
  file = Descriptor();
  if (!written || rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());

  // Listing the folder is slow and no process knows what the others have added, so the checksum draws lots: on
  // average the folder is listed 16 times while the quarter that shrinking frees fills up again.
  if (checksum % (capacity_ / 64) < bytes) shrinkTo(capacity_ / 4 * 3);
}

ProgramCache::Usage ProgramCache::usage() const {
  Usage usage;
  for (const Entry& entry : entriesIn(folder_)) {
    usage.entries += 1;
    usage.bytes += entry.bytes;
  }
  return usage;
}

void ProgramCache::shrinkTo(uint64_t bytes) const {
  std::vector<Entry> entries = entriesIn(folder_);
  std::ranges::sort(entries, std::greater(), &Entry::lastUse);
  uint64_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > bytes || bytes == 0) unlink(entry.path.c_str());
  }
}

}  // namespace moorea
