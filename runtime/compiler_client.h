#pragma once

#include "device/abi/compiler_protocol.h"

namespace moorea {

/// Answers from the cache, or else from the compiler process. Thread-safe, and concurrent requests run in parallel.
/// Every failure, a crashed compiler included, is a reply with a status and a log.
CompileReply compile(const CompileRequest& request);

/// Answers from the cache only.
std::optional<CompileReply> findCompiled(const CompileRequest& request);

/// Leaves a note in the cache for later processes, in case this one ends before it has the reply.
void noteWanted(const CompileRequest& request);
/// Whether another process has left such a note, and no reply has replaced it. True only once.
bool takeNoteOfWanted(const CompileRequest& request);

}  // namespace moorea
