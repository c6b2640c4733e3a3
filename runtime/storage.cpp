#include "runtime/storage.h"

#include <algorithm>
#include <bit>

namespace moorea::runtime {
namespace {

constexpr Residency::Copies only(Slot copy) { return Residency::Copies{1} << copy; }

// A CPU can use any host memory, so the copy is best allocated by a device that is more particular.
Slot hostCopyOwner(const Context& context, bool shared) {
  const auto fitness = [&](const Device* device) {
    const device::Capabilities& capabilities = device->capabilities();
    return capabilities.hostMemory || shared ? 1 + (capabilities.type != CL_DEVICE_TYPE_CPU) : 0;
  };
  return std::ranges::max_element(context.devices(), {}, fitness) - context.devices().begin();
}

}  // namespace

std::byte* Storage::host() {
  if (unified()) return host_;
  const std::lock_guard lock(mutex_);
  prepareHost();
  return host_;
}

Address Storage::allocateFor(Slot slot) {
  const std::lock_guard lock(mutex_);
  const Device& device = context_.device(slot);
  prepareViews();
  if (device.capabilities().hostMemory) prepareHost();
  View& view = views_[slot];
  if (!view.usesHostCopy && !view.allocation) {
    view.allocation = device.backend().allocate(size_, device::Placement::Device);
    view.address = view.allocation->address;
  }
  return view.address;
}

void Storage::prepareViews() {
  if (views_.empty()) views_.resize(context_.devices().size());
}

void Storage::prepareHost() {
  if (hostPrepared_) return;
  prepareViews();
  const Slot owner = hostCopyOwner(context_, shared_);
  if (!host_) {
    hostAllocation_ = context_.device(owner).backend().allocate(
        size_, shared_ ? device::Placement::HostVisible : device::Placement::Host);
    host_ = hostAllocation_->host;
  }
  for (Slot slot = 0; slot < views_.size(); ++slot) {
    const Device& device = context_.device(slot);
    if (!device.capabilities().hostMemory && !shared_) continue;
    if (hostAllocation_ && slot == owner) {
      views_[slot] = {hostAllocation_->address, true};
    } else if (std::unique_ptr<device::Allocation> imported = device.backend().import(host_, size_)) {
      const Address address = imported->address;
      views_[slot] = {address, true, std::move(imported)};
    }
  }
  hostPrepared_ = true;
  unified_.store(std::ranges::all_of(views_, &View::usesHostCopy), std::memory_order_release);
}

void Storage::acquireCopy(Slot slot, ByteRange range, Access access) {
  const std::lock_guard lock(mutex_);
  const Slot copy = slot == kHost || views_[slot].usesHostCopy ? kHost : slot;
  residency_.update(range, [&](ByteRange stretch, Residency::Copies current) {
    if (current == 0 && startsOnHost_) current = only(kHost);
    if (current != 0 && !(current & only(copy)) && access != Access::Overwrite) {
      if (!(current & only(kHost))) download(std::countr_zero(current), stretch);
      if (copy != kHost) upload(copy, stretch);
      current |= only(kHost);
    }
    return access == Access::Read ? current | only(copy) : only(copy);
  });
}

void Storage::download(Slot from, ByteRange range) {
  prepareHost();
  context_.device(from).runNow([&](device::Stream& stream) {
    stream.read({host_ + range.offset}, {views_[from].address + range.offset}, {range.size, 1, 1});
  });
}

void Storage::upload(Slot to, ByteRange range) {
  context_.device(to).runNow([&](device::Stream& stream) {
    stream.write({views_[to].address + range.offset}, {host_ + range.offset}, {range.size, 1, 1});
  });
}

}  // namespace moorea::runtime
