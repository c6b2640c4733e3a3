// The subcommands of `moorea`. Each returns the exit status, or throws Error for a fault in what it was given.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace moorea::cli {

enum ExitStatus : uint8_t {
  kSuccess = 0,
  kFailure = 1,  ///< The program does not build, passes a limit that was set, or fails a check.
  kMisuse = 2,   ///< The command line is wrong, or a file cannot be read or written.
};

constexpr const char* kDefaultTarget = "gfx900";

/// A file to build, and how.
struct Input {
  std::string path;
  std::vector<std::string> macros;
  std::vector<std::string> includeFolders;
  std::string options;  ///< As clBuildProgram takes them.
};

struct CompileCommand {
  Input input;
  std::string target = kDefaultTarget;
  std::string emit = "binary";
  std::string output = "-";

  ExitStatus run() const;
};

struct InspectCommand {
  Input input;
  std::vector<std::string> targets;
  std::string kernel;  ///< Empty for all.
  std::string sweep;   ///< Such as "N=64,128".
  std::optional<uint64_t> maxSpills;
  std::optional<uint64_t> maxPrivate;
  bool json = false;

  ExitStatus run() const;
};

struct HeaderCommand {
  Input input;
  std::string target = kDefaultTarget;
  std::string output = "-";

  ExitStatus run() const;
};

/// An application to run, and where its report goes. The exit status is the application's, unless a problem is found.
struct Observation {
  std::vector<std::string> application;
  std::string output;
  bool json = false;
};

struct CheckCommand : Observation {
  int run() const;
};

struct ProfileCommand : Observation {
  std::string device = kDefaultTarget;
  std::string timeline;

  int run() const;
};

struct DevicesCommand {
  bool json = false;

  ExitStatus run() const;
};

struct CacheCommand {
  bool clear = false;
  bool json = false;

  ExitStatus run() const;
};

}  // namespace moorea::cli
