#pragma once

namespace moorea::runtime {

template <class Item>
struct Links {
  Item* previous = nullptr;
  Item* next = nullptr;
};

/// A list threaded through the `links` member of its items. It owns nothing and never allocates.
template <class Item, Links<Item> Item::* links>
class IntrusiveList {
 public:
  bool empty() const { return front_ == nullptr; }
  Item* front() const { return front_; }
  Item* back() const { return back_; }

  void pushBack(Item& item) {
    item.*links = {back_, nullptr};
    (back_ ? (back_->*links).next : front_) = &item;
    back_ = &item;
  }

  void remove(Item& item) {
    const auto [previous, next] = item.*links;
    (previous ? (previous->*links).next : front_) = next;
    (next ? (next->*links).previous : back_) = previous;
  }

 private:
  Item* front_ = nullptr;
  Item* back_ = nullptr;
};

}  // namespace moorea::runtime
