#include "tools/cli/observed_run.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "device/abi/error.h"
#include "device/engine/observe/report.h"
#include "runtime/compiler/compiler_process.h"
#include "tools/cli/terminal.h"

namespace moorea::cli {
namespace {

// Ctrl-C ends the application alone, so that what was seen until then is still reported.
// Unlike an ignored signal, a handled one is the default again in the application.
void outliveInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGQUIT}) sigaction(signal, &action, nullptr);
}

int runToEnd(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  outliveInterrupts();
  std::signal(SIGCHLD, SIG_DFL);
  pid_t process = 0;
  const int error = posix_spawnp(&process, arguments[0], nullptr, nullptr, arguments.data(), environ);
  require(error == 0, CL_INVALID_VALUE, "cannot run ", command[0], ": ", std::generic_category().message(error));
  int status = 0;
  waitpid(process, &status, 0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

ObservedRun::Scratch::Scratch()
    : path(std::filesystem::absolute(std::filesystem::temp_directory_path()) / "moorea-XXXXXX") {
  if (!mkdtemp(path.data())) fail(CL_INVALID_VALUE, "cannot make ", path, ": ", std::generic_category().message(errno));
}

ObservedRun::Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

ObservedRun::ObservedRun(const std::vector<std::string>& command, Observer observer, const std::string& devices) {
  writeOutput(privateFolder() + "/libmoorea.so\n", scratch_.path + "/moorea.icd");
  writeOutput("", reportPath());
  setenv("OCL_ICD_VENDORS", scratch_.path.c_str(), 1);
  unsetenv("OCL_ICD_FILENAMES");
  setenv("MOOREA_DEVICES", devices.c_str(), 1);
  setenv(kObserverVariable, observer == Observer::Check ? "check" : "profile", 1);
  setenv(engine::kReportVariable, reportPath().c_str(), 1);
  status_ = runToEnd(command);
}

}  // namespace moorea::cli
