#pragma once

#include "device/abi/compiler_protocol.h"

namespace moorea {

/// Answers from the cache, or else from the compiler process. Thread-safe, and concurrent requests run in parallel.
/// Every failure, a crashed compiler included, is a reply with a status and a log.
CompileReply compile(const CompileRequest& request);

/// Answers from the cache only.
std::optional<CompileReply> findCompiled(const CompileRequest& request);

}  // namespace moorea
