#include "runtime/image.h"

#include <cstring>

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
    descriptors_[slot] = context().device(slot).backend().allocate(sizeof descriptor, device::Placement::HostVisible);
    std::memcpy(descriptors_[slot]->host, &descriptor, sizeof descriptor);
  }
  return descriptors_[slot]->address;
}

void Image::dispose() noexcept {
  descriptors_.clear();
  Memory::dispose();
}

}  // namespace moorea::runtime
