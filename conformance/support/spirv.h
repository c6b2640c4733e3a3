#pragma once

#include "conformance/support/process.h"
#include "conformance/support/session.h"

namespace moorea::test {

/// The SPIR-V module that Clang makes of `source`.
inline std::string spirvOf(const std::string& source, std::vector<std::string> options = {"-O2"}) {
  const Scratch scratch;
  options.insert(options.begin(), {llvmTool("clang"), "--target=spirv64", "-c", scratch.write("k.cl", source), "-o",
                                   scratch.path("k.spv")});
  outputOf(options);
  return readFile(scratch.path("k.spv"));
}

inline Program loadSpirv(const Session& cl, const std::string& module) {
  return Program(create(clCreateProgramWithIL, cl.context, module.data(), module.size()));
}

inline Program built(const Session& cl, Program program) {
  const cl_int status = clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  expect(status == CL_SUCCESS, cl.buildLog(program));
  return program;
}

}  // namespace moorea::test
