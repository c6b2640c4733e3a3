#include "runtime/compiler_client.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "device/abi/byte_io.h"
#include "device/abi/digest.h"
#include "device/abi/environment.h"
#include "device/abi/error.h"
#include "device/abi/file.h"
#include "device/abi/serialization.h"
#include "runtime/compiler/compiler_process.h"
#include "runtime/compiler/program_cache.h"

namespace moorea {
namespace {

// Stands for the compiler and the builtin libraries beside it, so that a new build of either misses the cache.
uint64_t identifyCompiler() {
  namespace fs = std::filesystem;
  uint64_t identity = 0;
  std::error_code error;
  fs::directory_iterator file(fs::path(compilerPath()).parent_path(), error);
  for (; !error && file != fs::directory_iterator(); file.increment(error)) {
    struct stat status{};
    if (stat(file->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    identity += checksumOf(bytesOfText(concat(file->path().filename().native(), ' ', status.st_size, ' ',
                                              status.st_mtim.tv_sec, ' ', status.st_mtim.tv_nsec)));
  }
  return identity;
}

std::string keyOf(ByteView encodedRequest) {
  static const uint64_t compiler = identifyCompiler();
  return digestOf(encodedRequest, compiler);
}

// Tells this process from earlier ones, which in a container may all have had its id.
int64_t signature() {
  static const int64_t start = std::chrono::system_clock::now().time_since_epoch().count();
  return start;
}

bool stillHolds(const PathProbe& probe) {
  using enum PathProbe::Finding;
  if (!probe.digest.empty()) {
    const std::optional<Bytes> content = readRegularFile(probe.path, kSourceLimit);
    return content && digestOf(*content) == probe.digest;
  }
  struct stat status{};
  if (stat(probe.path.c_str(), &status) != 0) return probe.finding == Nothing;
  return probe.finding == (S_ISDIR(status.st_mode) ? Folder : File);
}

std::optional<CompileReply> findIn(const ProgramCache& cache, const std::string& key) {
  const std::optional<Bytes> entry = cache.find(key);
  if (!entry) return std::nullopt;
  try {
    CompileReply reply = decodeReply(*entry);
    if (std::ranges::all_of(reply.probes, stillHolds)) return reply;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

CompileReply compileOrThrow(const CompileRequest& request) {
  size_t sourceBytes = request.source.size() + request.options.size();
  for (const NamedSource& header : request.headers) sourceBytes += header.text.size();
  require(sourceBytes <= kSourceLimit, request.failureStatus(), "the source has ", sourceBytes,
          " bytes, and the limit is ", kSourceLimit);

  const Bytes encodedRequest = encode(request);
  const std::string key = keyOf(encodedRequest);
  const ProgramCache cache = ProgramCache::standard();
  if (std::optional<CompileReply> cached = findIn(cache, key)) return std::move(*cached);

  const Bytes encodedReply = askCompiler(encodedRequest);
  CompileReply reply = decodeReply(encodedReply);
  if (reply.status == CL_SUCCESS && reply.repeatable && !request.wantsListings) cache.store(key, encodedReply);
  return reply;
}

CompileReply compileOrExplain(const CompileRequest& request) {
  try {
    return compileOrThrow(request);
  } catch (const Error& error) {
    return {.status = request.failureStatus(), .log = concat("error: ", error.what(), '\n')};
  }
}

// Leaves each step of a build in `folder`, for those who want to see what an application's kernels become.
CompileReply compileAndDump(CompileRequest request, std::string_view folder) {
  const Bytes encoded = encode(request);
  const std::string stem = concat(folder, '/', digestOf(encoded).substr(0, 8));
  const auto dump = [&](const char* suffix, ByteView content) {
    if (content.empty()) return;
    writeAll(Descriptor(open((stem + suffix).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)), content);
  };
  mkdir(std::string(folder).c_str(), S_IRWXU);
  dump(".request", encoded);
  dump(".cl", bytesOfText(request.source));
  request.wantsListings = true;
  CompileReply reply = compileOrExplain(request);
  dump(".log", bytesOfText(reply.log));
  dump(".input.ll", bytesOfText(reply.listings.unoptimized));
  dump(".ll", bytesOfText(reply.listings.optimized));
  dump(".s", bytesOfText(reply.listings.assembly));
  dump(".bin", reply.binary.image);
  return reply;
}

}  // namespace

CompileReply compile(const CompileRequest& request) {
  const std::string_view dumpFolder = setting("MOOREA_DUMP_DIR");
  return dumpFolder.empty() ? compileOrExplain(request) : compileAndDump(request, dumpFolder);
}

std::optional<CompileReply> findCompiled(const CompileRequest& request) {
  return findIn(ProgramCache::standard(), keyOf(encode(request)));
}

// The note stands in the place that the reply will take. Taking it leaves that empty, and no further note is made.
void noteWanted(const CompileRequest& request) {
  const ProgramCache cache = ProgramCache::standard();
  if (const std::string key = keyOf(encode(request)); !cache.find(key)) cache.store(key, bytesOfValue(signature()));
}

bool takeNoteOfWanted(const CompileRequest& request) {
  const ProgramCache cache = ProgramCache::standard();
  const std::string key = keyOf(encode(request));
  const std::optional<Bytes> entry = cache.find(key);
  if (!entry || entry->size() != sizeof signature() || readValue<int64_t>(*entry) == signature()) return false;
  cache.store(key, {});
  return true;
}

}  // namespace moorea
