// Files, standard output and child processes.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace moorea::test {

/// A file of the build tree, such as "bin/moorea".
std::string buildPath(std::string_view relative);
/// One of LLVM's programs, such as "llvm-readelf".
std::string llvmTool(std::string_view name);

std::string readFile(const std::string& path);

/// A new folder that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(std::string_view relative = "") const;
  /// Makes any folders on the way, and returns the file's path.
  std::string write(std::string_view relative, std::string_view contents) const;

 private:
  std::string root_;
};

/// What the process writes to standard output during `action`, which must make no assertion.
std::string captureOutput(const std::function<void()>& action);

struct Finished {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  std::string output;
  std::string errors;
};

/// Changes to this process's environment: "NAME=value" sets a variable, and "NAME" unsets it.
using Environment = std::vector<std::string>;

Finished runCommand(const std::vector<std::string>& command, const Environment& changes = {});
/// The standard output of a command that must succeed.
std::string outputOf(const std::vector<std::string>& command, const Environment& changes = {});
/// Runs one test case of this program in a new process. Tag it [.] so that it runs in no other way.
Finished runTestCase(const std::string& name, const Environment& changes = {});

}  // namespace moorea::test
