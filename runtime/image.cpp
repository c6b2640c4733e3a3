#include "runtime/image.h"

#include "device/abi/byte_io.h"

namespace moorea::runtime {

ImageDescriptor Image::describe() const {
  const auto slices = static_cast<uint32_t>(shape_.size[2]);
  return {
      .rowPitch = shape_.rowPitch,
      .slicePitch = shape_.slicePitch,
      .width = static_cast<uint32_t>(shape_.size[0]),
      .height = static_cast<uint32_t>(shape_.size[1]),
      .depth = shape_.isArray() ? 1 : slices,
      .layers = shape_.isArray() ? slices : 1,
      .channelOrder = shape_.format.image_channel_order,
      .channelType = shape_.format.image_channel_data_type,
  };
}

Address Image::descriptor(Slot slot) {
  const std::lock_guard lock(mutex_);
  descriptors_.resize(context().devices().size());
  if (!descriptors_[slot]) {
    ImageDescriptor descriptor = describe();
    descriptor.pixels = address(slot);
    Device& device = context().device(slot);
    auto place = device.backend().allocate(sizeof descriptor, device::Placement::Device);
    device.runNow([&](device::Stream& stream) {
      stream.write({place->address}, {bytesOfValue(descriptor).data()}, {sizeof descriptor, 1, 1});
    });
    descriptors_[slot] = std::move(place);
  }
  return descriptors_[slot]->address;
}

void Image::dispose() noexcept {
  descriptors_.clear();
  Memory::dispose();
}

}  // namespace moorea::runtime
