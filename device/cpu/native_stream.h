#pragma once

#include "device/host/host_stream.h"

namespace moorea::device {

/// Runs a NativeEntry's work-groups on the host's cores.
class NativeStream final : public HostStream {
 private:
  void run(const Entry& entry, const Grid& launched, ByteView kernarg) override;
};

}  // namespace moorea::device
