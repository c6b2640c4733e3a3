// Clang's own header is the list of builtins, so that one which the library forgot cannot go unnoticed.
#include <CL/cl.h>

#include <map>
#include <regex>
#include <sstream>

#include "conformance/support/process.h"
#include "conformance/support/session.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

std::string preprocessedHeader(const Session& cl, const std::string& standard) {
  auto features = infoList<cl_name_version>(clGetDeviceInfo, cl.device, CL_DEVICE_EXTENSIONS_WITH_VERSION);
  if (standard == "CL3.0")
    for (const auto& feature : infoList<cl_name_version>(clGetDeviceInfo, cl.device, CL_DEVICE_OPENCL_C_FEATURES))
      features.push_back(feature);
  const auto needsVersion2 = [](const cl_name_version& feature) {
    return feature.name == std::string_view("cl_khr_subgroups") ||
           feature.name == std::string_view("cl_ext_float_atomics");
  };
  if (standard == "CL1.2") std::erase_if(features, needsVersion2);
  std::vector<std::string> command{llvmTool("clang"),
                                   "-x",
                                   "cl",
                                   "-cl-std=" + standard,
                                   "--target=nvptx64--",
                                   "-nogpulib",
                                   "-cl-no-stdinc",
                                   "-include",
                                   "opencl-c.h",
                                   "-E",
                                   "-P",
                                   "/dev/null",
                                   "-Xclang",
                                   "-cl-ext=-all"};
  for (const cl_name_version& feature : features)
    command.insert(command.end(), {"-Xclang", concat("-cl-ext=+", feature.name), concat("-D", feature.name)});
  return outputOf(command);
}

/// Builds a kernel that calls each declared function, with a variable of each parameter's type.
class Caller {
 public:
  void addCallOf(const std::string& declaration) {
    const size_t open = declaration.rfind('('), nameStart = declaration.find_last_of(" )*\n", open - 2) + 1;
    std::istringstream parameters(declaration.substr(open + 1, declaration.rfind(')') - open - 1));
    std::string arguments;
    for (std::string parameter; std::getline(parameters, parameter, ',');)
      if (parameter != "void") arguments += (arguments.empty() ? "" : ", ") + variableLike(parameter);
    calls_ += concat(declaration.substr(nameStart, open - nameStart), '(', arguments, ");\n");
    ++count;
  }

  /// The calls are linked, and then optimised away.
  std::string source() const {
    return concat("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", "kernel void k(int unused", opaque_, ") {\n",
                  variables_, "int never = 0;\nif (never) {\n", calls_, "}}");
  }

  size_t count = 0;

 private:
  const std::string& variableLike(const std::string& parameter) {
    auto [entry, isNew] = names_.try_emplace(parameter, concat('v', names_.size()));
    if (!isNew) return entry->second;
    static const std::regex kWithName(
        R"(\s*(.*(\*|_t\b|_flags\b|_order\b|_scope\b|\b(u?(char|short|int|long)|float|double|half)\d*\b))\s*\w*\s*)");
    const std::string type = std::regex_replace(parameter, kWithName, "$1");
    if (type.find("image") != std::string::npos || type.ends_with("sampler_t"))
      opaque_ += concat(", ", type, ' ', entry->second);
    else
      variables_ += concat(type, ' ', entry->second, ";\n");
    return entry->second;
  }

  std::map<std::string, std::string> names_;
  std::string opaque_, variables_, calls_;
};

TEST_CASE("every declared builtin links") {
  const Session cl;
  for (const std::string standard : {"CL1.2", "CL3.0"}) {
    Caller caller;
    std::istringstream header(preprocessedHeader(cl, standard));
    for (std::string declaration; std::getline(header, declaration, ';');) {
      // The header takes depth images for granted. The compiler does not.
      if (declaration.find("_depth_t") != std::string::npos && !cl.hasExtension("cl_khr_depth_images")) continue;
      if (declaration.find("overloadable") != std::string::npos) caller.addCallOf(declaration);
    }
    expect(caller.count > 9000, concat("only ", caller.count, " declarations"));
    const Build build = cl.tryBuild(caller.source(), "-w -cl-std=" + standard);
    expect(build.status == CL_SUCCESS, build.log.substr(0, 4000));
  }
}

}  // namespace
}  // namespace moorea::test
