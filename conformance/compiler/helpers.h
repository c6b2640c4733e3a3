#pragma once

#include "conformance/support/process.h"
#include "conformance/support/session.h"

namespace moorea::test {

/// What kernel `k` of `program`, run by one work-item, stores through its only argument.
inline int resultOf(Session& cl, const Program& program) {
  const Memory out = cl.zeros<int>(1);
  cl.run(cl.kernel(program), {1}, {}, out);
  return cl.download<int>(out)[0];
}

/// A program whose kernel `k` stores the value of `expression`.
inline std::string storing(const std::string& expression, const std::string& before = "") {
  return before + "\nkernel void k(global int* out) { *out = " + expression + "; }\n";
}

inline void expectResult(Session& cl, const std::string& source, const std::string& options, int expected,
                         Where where = Where::current()) {
  expectSame<int>({resultOf(cl, cl.build(source, options))}, {expected}, where);
}

inline void expectFailure(const Session& cl, const std::string& source, const std::string& options,
                          std::string_view words, Where where = Where::current()) {
  const Build build = cl.tryBuild(source, options);
  expectStatus(build.status, CL_BUILD_PROGRAM_FAILURE, where);
  expectContains(build.log, words, where);
}

inline Finished runMoorea(std::vector<std::string> arguments, const Environment& changes = {}) {
  arguments.insert(arguments.begin(), buildPath("bin/moorea"));
  return runCommand(arguments, changes);
}

inline void expectExit(const Finished& finished, int status, std::string_view complaint = "",
                       Where where = Where::current()) {
  expect(finished.status == status, "the exit status is " + std::to_string(finished.status) + ": " + finished.errors,
         where);
  expectContains(finished.errors, complaint, where);
}

}  // namespace moorea::test
