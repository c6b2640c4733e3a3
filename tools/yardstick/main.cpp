// The command line.
#include "tools/yardstick/commands.h"

#include <iostream>
#include <stdexcept>

namespace {

const char usage[] = R"(usage: yardstick run [OPTIONS] FILE.cl...
       yardstick api|commands [--device DEVICE] [--time MS] [--only TEXT]

  --device DEVICE  cpu, gpu, or part of a device or platform name (default: the first device)
  --time MS        time spent sampling each measurement (default 400; 0 takes one sample)
  --scale SCALE    tiny, small, large or huge (default small)
  --seed N         seed for the inputs (default 1)
  --save DIR       write the outputs to DIR as the reference
  --check DIR      compare the outputs with the reference in DIR
  --only TEXT      take only the workloads or probes whose names contain TEXT
  --spirv DIR      build DIR/NAME.spv in place of each source
  --nonce          make each source unique, so that its build is cold
)";

uint64_t parseWhole(const std::string& text) {
  if (text.empty() || text.size() > 19 || text.find_first_not_of("0123456789") != std::string::npos)
    throw std::runtime_error("'" + text + "' is not a whole number");
  return std::stoull(text);
}

Options parseOptions(char** next, char** end) {
  Options options;
  while (next != end) {
    const std::string word = *next++;
    const auto value = [&]() -> std::string {
      if (next == end) throw std::runtime_error(word + " needs a value");
      return *next++;
    };
    if (word == "--device")
      options.device = value();
    else if (word == "--time")
      options.budgetMs = static_cast<double>(parseWhole(value()));
    else if (word == "--scale")
      options.scale = parseScale(value());
    else if (word == "--seed")
      options.seed = parseWhole(value());
    else if (word == "--save")
      options.saveDirectory = value();
    else if (word == "--check")
      options.checkDirectory = value();
    else if (word == "--only")
      options.only = value();
    else if (word == "--spirv")
      options.spirvDirectory = value();
    else if (word == "--nonce")
      options.nonce = true;
    else if (word[0] == '-')
      throw std::runtime_error("unknown option " + word);
    else
      options.files.push_back(word);
  }
  if (!options.saveDirectory.empty() && !options.checkDirectory.empty())
    throw std::runtime_error("--save and --check exclude each other");
  return options;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string command = argc > 1 ? argv[1] : "";
  try {
    if (command == "run" || command == "api" || command == "commands") {
      const Options options = parseOptions(argv + 2, argv + argc);
      if (command == "run" && !options.files.empty()) return runWorkloads(options) ? 0 : 1;
      if (command == "api" && options.files.empty()) return runApiProbes(options) ? 0 : 1;
      if (command == "commands" && options.files.empty()) return runCommandProbes(options) ? 0 : 1;
    }
    std::cerr << usage;
  } catch (const std::exception& error) {
    std::cerr << "yardstick: " << error.what() << '\n';
  }
  return 2;
}
