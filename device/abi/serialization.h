// Turns the types that cross between processes, or are stored, into bytes and back.
// A decoder ignores fields that it does not know, gives absent ones their defaults, and throws CL_INVALID_BINARY if
// the bytes are malformed.
#pragma once

#include "device/abi/compiler_protocol.h"

namespace moorea {

Bytes encode(const ProgramInfo& info);
ProgramInfo decodeProgramInfo(ByteView bytes);

Bytes encode(const CompileRequest& request);
CompileRequest decodeRequest(ByteView bytes);

/// The binary's info is not written: it is read back from the image.
Bytes encode(const CompileReply& reply);
CompileReply decodeReply(ByteView bytes);

}  // namespace moorea
