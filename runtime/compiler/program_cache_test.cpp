#include "runtime/compiler/program_cache.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

#include "device/abi/byte_io.h"
#include "device/abi/digest.h"
#include "runtime/compiler_client.h"

namespace moorea {
namespace {

namespace fs = std::filesystem;

std::string keyOf(int number) { return digestOf(bytesOfValue(number)); }
Bytes valueOf(int number) { return Bytes(5000, static_cast<std::byte>(number)); }

struct CacheFixture {
  CacheFixture() { cache.store(keyOf(0), valueOf(0)); }
  CacheFixture(const CacheFixture&) = delete;
  CacheFixture& operator=(const CacheFixture&) = delete;
  ~CacheFixture() {
    std::error_code ignored;
    fs::remove_all(root, ignored);
  }

  static std::string makeRoot() {
    std::string pattern = fs::temp_directory_path() / "moorea-XXXXXX";
    return mkdtemp(pattern.data());
  }
  fs::path pathOf(int number) const { return fs::path(cache.folder()) / (keyOf(number) + ".moorea"); }

  std::string root = makeRoot();
  ProgramCache cache{root + "/new/cache", 1 << 20};
};

TEST_CASE_METHOD(CacheFixture, "An entry is found under its key alone, in a private folder") {
  CHECK(cache.find(keyOf(0)) == valueOf(0));
  CHECK(fs::status(cache.folder()).permissions() == fs::perms::owner_all);
  fs::rename(pathOf(0), pathOf(1));
  CHECK(!cache.find(keyOf(0)));
  CHECK(!cache.find(keyOf(1)));
}

TEST_CASE_METHOD(CacheFixture, "A truncated entry is a miss until it is stored again") {
  fs::resize_file(pathOf(0), GENERATE(0, 7, 2500, 5007));
  CHECK(!cache.find(keyOf(0)));
  cache.store(keyOf(0), valueOf(0));
  CHECK(cache.find(keyOf(0)) == valueOf(0));
}

TEST_CASE_METHOD(CacheFixture, "An entry that others could have written is not trusted") {
  fs::permissions(pathOf(0), fs::perms::others_write, fs::perm_options::add);
  CHECK(!cache.find(keyOf(0)));
}

TEST_CASE_METHOD(CacheFixture, "The cache keeps to its size, and drops the least recently used") {
  uint64_t largest = 0;
  const auto longAgo = fs::file_time_type::clock::now() - std::chrono::hours(1);
  fs::last_write_time(pathOf(0), longAgo - std::chrono::hours(1));
  CHECK(cache.find(keyOf(0)));
  for (int number = 1; number <= 300; ++number) {
    cache.store(keyOf(number), valueOf(number));
    fs::last_write_time(pathOf(number), longAgo + std::chrono::seconds(number));
    largest = std::max(largest, cache.usage().bytes);
  }
  CHECK(largest <= cache.capacity());
  CHECK((cache.find(keyOf(0)) && !cache.find(keyOf(1)) && cache.find(keyOf(300))));
}

TEST_CASE_METHOD(CacheFixture, "Clearing leaves other files alone") {
  std::ofstream(cache.folder() + "/notes.moorea") << "mine";
  cache.shrinkTo(0);
  CHECK(cache.usage().entries == 0);
  CHECK(fs::exists(cache.folder() + "/notes.moorea"));
}

TEST_CASE_METHOD(CacheFixture, "A folder that cannot be made, or a limit on file size, costs only the entry") {
  const ProgramCache blocked(pathOf(0) / "below-a-file", 1 << 20);
  blocked.store(keyOf(1), valueOf(1));
  CHECK(!blocked.find(keyOf(1)));

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  cache.store(keyOf(1), valueOf(1));
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK(cache.usage().entries == 1);
}

TEST_CASE_METHOD(CacheFixture, "A note of wanted code is taken once, and only by another process") {
  setenv("MOOREA_CACHE_DIR", cache.folder().c_str(), 1);
  const CompileRequest earlier{.source = "earlier"};
  const CompileRequest own{.source = "own"};
  const pid_t child = fork();
  if (child == 0) {
    noteWanted(earlier);
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  noteWanted(own);
  CHECK(!takeNoteOfWanted(own));
  CHECK(!findCompiled(earlier));
  CHECK(takeNoteOfWanted(earlier));
  CHECK(!takeNoteOfWanted(earlier));
  unsetenv("MOOREA_CACHE_DIR");
}

}  // namespace
}  // namespace moorea
