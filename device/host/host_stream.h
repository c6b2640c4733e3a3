#pragma once

#include "device/device.h"

namespace moorea::device {

/// Copies a block of host memory, on all cores if it is large.
void copyBlock(Strided<std::byte*> to, Strided<const std::byte*> from, Extent extent);

/// The stream of a device whose addresses are host pointers: all but running a kernel.
class HostStream : public Stream {
 public:
  void launch(const Entry& entry, const Grid& grid, ByteView kernarg) final;
  void copy(Strided<Address> to, Strided<Address> from, Extent extent) final;
  void write(Strided<Address> to, Strided<const std::byte*> from, Extent extent) final;
  void read(Strided<std::byte*> to, Strided<Address> from, Extent extent) final;
  void fill(Strided<Address> to, ByteView pattern, Extent extent) final;
  void startTiming() final;
  void notify(std::function<void(const Outcome&)> onEarlierWorkDone) final;

 protected:
  /// Runs the kernel to its end. An Error that it throws becomes the Outcome.
  virtual void run(const Entry& entry, const Grid& grid, ByteView kernarg) = 0;

 private:
  Outcome outcome_;
};

}  // namespace moorea::device
