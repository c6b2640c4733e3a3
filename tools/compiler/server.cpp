// Each request is answered on a thread with a deep stack.
// The main thread meanwhile watches the memory in use, and whether the application is still there.
#include "tools/compiler/server.h"

#include <fcntl.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/thread.h>
#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "device/abi/build_limits.h"
#include "device/abi/byte_io.h"
#include "device/abi/channel.h"
#include "device/abi/serialization.h"
#include "device/abi/text.h"
#include "tools/compiler/actions.h"

namespace moorea {
namespace {

using namespace std::chrono_literals;

constexpr auto kIdleTime = 10s;
constexpr auto kWatchInterval = 50ms;
// A process that has grown past this ends after its reply, so that no leak adds up and no idle process is large.
constexpr uint64_t kRetirementMegabytes = 512;

[[noreturn]] void giveUp(std::string_view words) {
  sendMessage(kCompilerSocket, Message::Kind::LastWords, bytesOfText(words));
  _exit(EXIT_FAILURE);
}

// The stack of the thread that is compiling.
const char* volatile stackTop = nullptr;

void onCrash(int signal, siginfo_t* details, void*) {
  const auto depth = reinterpret_cast<uintptr_t>(stackTop) - reinterpret_cast<uintptr_t>(details->si_addr);
  if (signal == SIGSEGV && details->si_code > 0 && depth < kCompilerStackBytes + (1 << 20))
    giveUp("the source is nested too deeply: the compiler ran out of stack");
  giveUp(signal == SIGABRT ? "the compiler crashed (aborted)" : "the compiler crashed (a bad access or instruction)");
}

void explainFailures() {
  struct sigaction action{};
  action.sa_sigaction = onCrash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) sigaction(signal, &action, nullptr);
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { giveUp(reason); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { giveUp("the compiler ran out of memory"); });
  llvm::install_out_of_memory_new_handler();
}

// The application's limit on the size of files would also apply to the linker's file in memory.
void liftFileSizeLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_FSIZE, &limit);
}

// Memory that one build frees serves the next, without page faults.
void keepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  mallopt(M_TOP_PAD, 4 << 20);
}

uint64_t peakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

// Staying in the application's folder while idle would keep its file system from being unmounted.
void enterFolder(const std::string& path) {
  if (chdir(path.c_str()) != 0 && chdir("/") != 0) giveUp("the compiler has no folder to work in");
}

void compileAndReply(ByteView request) {
  static char signalStack[1 << 16];
  const stack_t alternate{.ss_sp = signalStack, .ss_size = sizeof signalStack};
  stack_t previous{};
  sigaltstack(&alternate, &previous);
  stackTop = static_cast<const char*>(__builtin_frame_address(0));
  try {
    llvm::LLVMContext context;
    const Bytes reply = encode(answer(decodeRequest(request), context));
    enterFolder("/");
    if (!sendMessage(kCompilerSocket, Message::Kind::Reply, reply)) _exit(EXIT_SUCCESS);
  } catch (const std::exception& error) {
    giveUp(concat("the compiler failed: ", error.what()));
  }
  sigaltstack(&previous, nullptr);
}

void watchOver(const std::future<void>& work) {
  while (work.wait_for(kWatchInterval) != std::future_status::ready) {
    pollfd socket{kCompilerSocket, POLLRDHUP, 0};
    if (poll(&socket, 1, 0) > 0) _exit(EXIT_SUCCESS);
    if (peakMegabytes() > kBuildMegabytes.value())
      giveUp(concat("the compiler was stopped at its limit of ", kBuildMegabytes.value(), " MiB of memory; ",
                    kBuildMegabytes.variable, " sets another"));
  }
}

bool serveOneRequest() {
  const std::optional<Message> folder = receiveMessage(kCompilerSocket, Deadline::clock::now() + kIdleTime);
  const std::optional<Message> request = folder ? receiveMessage(kCompilerSocket) : std::nullopt;
  if (!request || !sendMessage(kCompilerSocket, Message::Kind::Started, {})) return false;
  enterFolder(std::string(textOf(folder->body)));

  std::packaged_task<void()> task([&] { compileAndReply(request->body); });
  const std::future<void> work = task.get_future();
  llvm::thread worker(std::optional(kCompilerStackBytes), [&task] { task(); });
  watchOver(work);
  worker.join();
  return peakMegabytes() < std::min(kRetirementMegabytes, kBuildMegabytes.value());
}

}  // namespace

void serve() {
  // The driver collects the process that it started, and this one is then no child of the application.
  if (fork() != 0) _exit(EXIT_SUCCESS);
  fcntl(kCompilerSocket, F_SETFD, FD_CLOEXEC);
  keepFreedMemory();
  liftFileSizeLimit();
  explainFailures();
  while (serveOneRequest()) {
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace moorea
