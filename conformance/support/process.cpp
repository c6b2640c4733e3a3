#include "conformance/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "device/abi/text.h"

namespace moorea::test {
namespace {

namespace fs = std::filesystem;

constexpr int kNewFile = O_WRONLY | O_CREAT | O_TRUNC;

fs::path thisProgram() { return fs::read_symlink("/proc/self/exe"); }

std::vector<std::string> environmentWith(const Environment& changes) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable; ++variable) variables.emplace_back(*variable);
  for (const std::string& change : changes) {
    const size_t equals = change.find('=');
    const std::string prefix = change.substr(0, equals) + '=';
    std::erase_if(variables, [&](const std::string& variable) { return variable.starts_with(prefix); });
    if (equals != std::string::npos) variables.push_back(change);
  }
  return variables;
}

std::vector<char*> nullTerminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = const_cast<char*>(strings[i].c_str());
  return pointers;
}

class OutputRedirection {
 public:
  explicit OutputRedirection(const std::string& path) { moveToOutput(open(path.c_str(), kNewFile, 0600)); }
  ~OutputRedirection() { moveToOutput(original_); }

 private:
  static void moveToOutput(int descriptor) {
    std::fflush(stdout);
    dup2(descriptor, STDOUT_FILENO);
    close(descriptor);
  }

  int original_ = dup(STDOUT_FILENO);
};

}  // namespace

// Test programs lie one folder below the top of the build tree.
std::string buildPath(std::string_view relative) { return thisProgram().parent_path().parent_path() / relative; }

std::string llvmTool(std::string_view name) { return concat(LLVM_TOOLS_DIR, '/', name); }

std::string readFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

Scratch::Scratch() : root_(fs::temp_directory_path() / "moorea-test-XXXXXX") {
  if (!mkdtemp(root_.data())) throw std::runtime_error("cannot make " + root_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Scratch::path(std::string_view relative) const {
  return relative.empty() ? root_ : concat(root_, '/', relative);
}

std::string Scratch::write(std::string_view relative, std::string_view contents) const {
  const fs::path file = path(relative);
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << contents << std::flush))
    throw std::runtime_error("cannot write " + file.string());
  return file;
}

std::string captureOutput(const std::function<void()>& action) {
  const Scratch scratch;
  {
    const OutputRedirection redirection(scratch.path("output"));
    action();
  }
  return readFile(scratch.path("output"));
}

Finished runCommand(const std::vector<std::string>& command, const Environment& changes) {
  const Scratch scratch;
  const std::string output = scratch.path("output");
  const std::string errors = scratch.path("errors");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), kNewFile, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors.c_str(), kNewFile, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.at(0).c_str(), &files, nullptr, nullTerminated(command).data(),
                                 nullTerminated(environmentWith(changes)).data());
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  if (error != 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child)
    throw std::runtime_error("cannot run " + command[0]);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), readFile(output), readFile(errors)};
}

std::string outputOf(const std::vector<std::string>& command, const Environment& changes) {
  const Finished finished = runCommand(command, changes);
  if (finished.status != 0)
    throw std::runtime_error(
        concat(command[0], " ended with ", finished.status, '\n', finished.output, finished.errors));
  return finished.output;
}

Finished runTestCase(const std::string& name, const Environment& changes) {
  return runCommand({thisProgram(), "--warn", "NoTests", name}, changes);
}

}  // namespace moorea::test
