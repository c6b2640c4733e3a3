#include <CLI/CLI.hpp>

#include "device/abi/error.h"
#include "tools/cli/commands.h"
#include "tools/cli/terminal.h"

namespace moorea::cli {
namespace {

constexpr const char* kTargetHelp = "cpu, or a GPU such as gfx1100, tahiti or sm_90";

void addInput(CLI::App& command, Input& input, const std::string& what) {
  command.add_option("FILE", input.path, what + ", or - for standard input")->required()->type_name("");
  command.add_option("-D", input.macros, "Define a macro")->type_name("NAME[=VALUE]")->allow_extra_args(false);
  command.add_option("-I", input.includeFolders, "Look for headers here")->type_name("FOLDER")->allow_extra_args(false);
  command.add_option("--options", input.options, "Build options, such as --options=-cl-fast-relaxed-math")
      ->multi_option_policy(CLI::MultiOptionPolicy::Join)
      ->type_name("TEXT");
}

void addJson(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print JSON"); }

void describe(CLI::App& command, DevicesCommand& devices) {
  command.description("List the devices, and say why one is missing");
  addJson(command, devices.json);
}

void describe(CLI::App& command, CompileCommand& compile) {
  command.description("Compile OpenCL C for any target, with or without the device");
  addInput(command, compile.input, "OpenCL C source or SPIR-V");
  command.add_option("-t,--target", compile.target, kTargetHelp)->capture_default_str();
  command.add_option("--emit", compile.emit, "A program binary, assembly, or LLVM IR after or before optimisation")
      ->check(CLI::IsMember({"binary", "asm", "llvm", "input"}))
      ->capture_default_str();
  command.add_option("-o,--output", compile.output, "Where to write, if not to standard output")->type_name("FILE");
  command.footer("Example: moorea compile blur.cl --target gfx1030 -D RADIUS=4 -o blur.bin");
}

void describe(CLI::App& command, InspectCommand& inspect) {
  command.description("Show each kernel's registers, spills, memory, occupancy and argument layout");
  addInput(command, inspect.input, "OpenCL C source, SPIR-V, a program binary or an AMD code object");
  command
      .add_option("-t,--target", inspect.targets,
                  concat(kTargetHelp, "; repeat to compare (default: ", kDefaultTarget, ')'))
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("-k,--kernel", inspect.kernel, "Show only this kernel")->type_name("NAME");
  command.add_option("--sweep", inspect.sweep, "Build once for each value of a macro")->type_name("NAME=A,B,...");
  command.add_option("--max-spills", inspect.maxSpills, "Exit with 1 if a kernel spills more registers")
      ->check(CLI::NonNegativeNumber.description(""));
  command
      .add_option("--max-private", inspect.maxPrivate, "Exit with 1 if a work-item has more bytes of private memory")
      ->check(CLI::NonNegativeNumber.description(""));
  addJson(command, inspect.json);
  command.footer("Example: moorea inspect sort.cl --target gfx900 --target gfx1100 --sweep N=16,32,64");
}

void describe(CLI::App& command, HeaderCommand& header) {
  command.description("Write a C header whose structs have the device's layout");
  addInput(command, header.input, "OpenCL C source");
  command.add_option("-t,--target", header.target, kTargetHelp)->capture_default_str();
  command.add_option("-o,--output", header.output, "Where to write, if not to standard output")->type_name("FILE");
}

void addObservation(CLI::App& command, Observation& observation) {
  command.add_option("APPLICATION", observation.application, "The program to run and its arguments, after --")
      ->required()
      ->type_name("");
  command.add_option("-o,--output", observation.output, "Where to write the report, if not to standard error")
      ->type_name("FILE");
  command.add_flag("--json", observation.json, "Report in JSON, on standard output unless -o is given");
  command.positionals_at_end();
}

void describe(CLI::App& command, CheckCommand& check) {
  command.description("Run an application on the software GPU, and report bad accesses, races and divergent barriers");
  addObservation(command, check);
  command.footer("Example: moorea check -- python3 simulate.py --steps 10");
}

void describe(CLI::App& command, ProfileCommand& profile) {
  command.description("Run an application, and count what each line of its kernels does");
  addObservation(command, profile);
  command.add_option("--timeline", profile.timeline, "Write the commands' times, for Perfetto")->type_name("FILE");
  command.add_option("--device", profile.device, "As in MOOREA_DEVICES. Only a software GPU gives counts")
      ->capture_default_str();
  command.footer("Example: moorea profile --timeline trace.json -- ./render scene.obj");
}

void describe(CLI::App& command, CacheCommand& cache) {
  command.description("Show or clear the cache of built programs");
  command.add_flag("--clear", cache.clear, "Remove every entry");
  command.add_subcommand("clear", "The same as --clear")->fallthrough()->callback([&cache] { cache.clear = true; });
  addJson(command, cache.json);
}

template <class Command>
void addCommand(CLI::App& app, const std::string& name, int& status) {
  const auto command = std::make_shared<Command>();
  CLI::App& parser = *app.add_subcommand(name);
  describe(parser, *command);
  parser.callback([command, &status] { status = command->run(); });
}

int run(int count, char** arguments) {
  int status = kSuccess;
  CLI::App app("Tools of the Moorea OpenCL driver", "moorea");
  app.set_version_flag("--version", "moorea " MOOREA_VERSION);
  addCommand<DevicesCommand>(app, "devices", status);
  addCommand<CompileCommand>(app, "compile", status);
  addCommand<InspectCommand>(app, "inspect", status);
  addCommand<HeaderCommand>(app, "header", status);
  addCommand<CheckCommand>(app, "check", status);
  addCommand<ProfileCommand>(app, "profile", status);
  addCommand<CacheCommand>(app, "cache", status);
  app.require_subcommand(0, 1);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kMisuse;
  }
  if (!app.get_subcommands().empty()) return status;
  std::cerr << app.help();
  return kMisuse;
}

}  // namespace
}  // namespace moorea::cli

int main(int count, char** arguments) try {
  return moorea::cli::run(count, arguments);
} catch (const std::exception& error) {
  moorea::cli::complain(error.what());
  return moorea::cli::kMisuse;
}
