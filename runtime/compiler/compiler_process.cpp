// Starting a compiler costs about as much as a small build, so a process that has answered is kept for the next
// request. It ends by itself when it has been idle for a while, or when its socket closes.
#include "runtime/compiler/compiler_process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <memory>

#include "device/abi/build_limits.h"
#include "device/abi/byte_io.h"
#include "device/abi/channel.h"
#include "device/abi/error.h"
#include "device/abi/file.h"

namespace moorea {
namespace {

namespace fs = std::filesystem;

std::string findPrivateFolder() {
  Dl_info symbol{};
  link_map* module = nullptr;
  dladdr1(reinterpret_cast<void*>(&findPrivateFolder), &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  std::error_code ignored;
  const bool inLibrary = module && *module->l_name;
  const fs::path folder = fs::canonical(inLibrary ? module->l_name : "/proc/self/exe", ignored).parent_path();
  return inLibrary ? folder : folder.parent_path() / MOOREA_PRIVATE_DIR;
}

// Found at load time, since the library's path may be relative. Never freed, since exit handlers may build programs.
const std::string* const foundFolder = new std::string(findPrivateFolder());

// The application's environment stays out: its preloads and library path may hold another LLVM.
std::vector<std::string> compilerEnvironment() {
  std::vector<std::string> environment;
  for (const char* name : {kBuildMegabytes.variable, "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"})
    if (!setting(name).empty()) environment.push_back(concat(name, '=', setting(name)));
  return environment;
}

// Gives the process default signals, a group of its own that Ctrl-C does not reach, and no descriptor but `socket`.
pid_t spawnCompiler(const Descriptor& socket) {
  std::string path = compilerPath();
  std::vector<std::string> environment = compilerEnvironment();
  std::vector<char*> variables;
  for (std::string& variable : environment) variables.push_back(variable.data());
  variables.push_back(nullptr);
  char* const arguments[] = {path.data(), const_cast<char*>("--serve"), nullptr};

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket.number(), kCompilerSocket);
  posix_spawn_file_actions_addclosefrom_np(&files, kCompilerSocket + 1);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, standard, "/dev/null", O_RDWR, 0);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  pid_t process = 0;
  const int error = posix_spawn(&process, path.c_str(), &files, &attributes, arguments, variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  require(error == 0, CL_OUT_OF_RESOURCES, "cannot start ", path, ": ", std::generic_category().message(error));
  return process;
}

ino_t inodeOf(const Descriptor& file) {
  struct stat status{};
  return fstat(file.number(), &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

// An application that has closed a standard stream must not find our socket in its place.
Descriptor awayFromStandardStreams(Descriptor file) {
  if (file.number() > STDERR_FILENO) return file;
  return Descriptor(fcntl(file.number(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

class CompilerProcess {
 public:
  CompilerProcess() {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      fail(CL_OUT_OF_RESOURCES, "cannot reach the compiler: ", std::generic_category().message(errno));
    const Descriptor theirs(ends[1]);
    socket_ = awayFromStandardStreams(Descriptor(ends[0]));
    inode_ = inodeOf(socket_);
    group_ = spawnCompiler(theirs);
  }
  CompilerProcess(const CompilerProcess&) = delete;
  CompilerProcess& operator=(const CompilerProcess&) = delete;
  ~CompilerProcess() {
    if (inodeOf(socket_) != inode_) socket_.release();
    if (!collected_ || (adopted_ && owner_ == getpid() && hasChildInGroup())) stop();
  }

  /// False in a forked copy of the application, and after the application has closed descriptors that it never opened.
  bool isStillOurs() const { return owner_ == getpid() && inodeOf(socket_) == inode_; }

  /// Returns false if the process did not take the request.
  bool start(ByteView request, Deadline deadline) {
    std::error_code ignored;
    const std::string folder = fs::current_path(ignored);
    return sendMessage(socket_.number(), Message::Kind::Folder, bytesOfText(folder), deadline) &&
           sendMessage(socket_.number(), Message::Kind::Request, request, deadline) &&
           receiveMessage(socket_.number(), deadline);
  }

  std::optional<Message> finish(Deadline deadline) {
    std::optional<Message> answer = receiveMessage(socket_.number(), deadline);
    if (answer) collect();
    return answer;
  }

  void stop() {
    kill(-group_, SIGKILL);
    while (TEMP_FAILURE_RETRY(waitpid(-group_, nullptr, 0)) > 0) {
    }
    collected_ = true;
  }

 private:
  // The process that we started forks the real compiler and exits, so that the application's wait() never waits for
  // ours. Its status says nothing: the application may ignore SIGCHLD or collect it first.
  void collect() {
    if (std::exchange(collected_, true)) return;
    TEMP_FAILURE_RETRY(waitpid(group_, nullptr, 0));
    adopted_ = hasChildInGroup();
  }

  bool hasChildInGroup() const {
    siginfo_t child{};
    return waitid(P_PGID, group_, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
  }

  Descriptor socket_;
  ino_t inode_ = 0;
  pid_t owner_ = getpid();
  pid_t group_ = 0;
  bool collected_ = false;
  bool adopted_ = false;  ///< Orphans come to the first process of a container, which must then collect them.
};

// Atomic slots, because a lock might be held at the moment of a fork.
constinit std::array<std::atomic<CompilerProcess*>, 8> idleProcesses{};

void keepForLater(std::unique_ptr<CompilerProcess> process) {
  for (std::atomic<CompilerProcess*>& slot : idleProcesses) {
    if (!process) return;
    process.reset(slot.exchange(process.release()));
  }
}

std::unique_ptr<CompilerProcess> startOnIdleProcess(ByteView request, Deadline deadline) {
  for (std::atomic<CompilerProcess*>& slot : idleProcesses) {
    std::unique_ptr<CompilerProcess> process(slot.exchange(nullptr));
    if (!process || !process->isStillOurs()) continue;
    // An idle process answers at once, unless it has been stopped.
    const Deadline soon = std::min(deadline, Deadline::clock::now() + std::chrono::seconds(5));
    if (process->start(request, soon)) return process;
    if (Deadline::clock::now() >= soon) process->stop();
  }
  return nullptr;
}

}  // namespace

const std::string& privateFolder() { return *foundFolder; }

std::string compilerPath() {
  const std::string_view chosen = setting("MOOREA_COMPILER");
  return chosen.empty() ? privateFolder() + "/moorea-compiler" : std::string(chosen);
}

Bytes askCompiler(ByteView request) {
  const uint64_t seconds = kBuildSeconds.value();
  const Deadline deadline = Deadline::clock::now() + std::chrono::seconds(seconds);

  std::unique_ptr<CompilerProcess> process = startOnIdleProcess(request, deadline);
  bool started = process != nullptr;
  if (!started) {
    process = std::make_unique<CompilerProcess>();
    started = process->start(request, deadline);
  }
  std::optional<Message> answer = started ? process->finish(deadline) : std::nullopt;
  if (!answer && Deadline::clock::now() >= deadline) {
    process->stop();
    fail(CL_OUT_OF_RESOURCES, "the compiler was stopped at its limit of ", seconds, " seconds; ",
         kBuildSeconds.variable, " sets another");
  }
  require(started, CL_OUT_OF_RESOURCES, compilerPath(), " ended before it took the request");
  require(answer.has_value(), CL_OUT_OF_RESOURCES, "the compiler process was killed before it could reply");
  require(answer->kind == Message::Kind::Reply, CL_OUT_OF_RESOURCES, textOf(answer->body));
  keepForLater(std::move(process));
  return std::move(answer->body);
}

}  // namespace moorea
