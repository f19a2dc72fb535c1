#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace profconv {

// A queue whose items stay where they are, and are used again once they have been popped.
template <typename Item>
class Ring {
 public:
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Item& operator[](size_t index) { return *items_[(first_ + index) & mask_]; }
  Item& front() { return (*this)[0]; }

  // The new last item, which holds whatever it held before.
  Item& Push() {
    if (size_ == items_.size()) Grow();
    return (*this)[size_++];
  }
  void Pop() {
    first_ = (first_ + 1) & mask_;
    --size_;
  }

 private:
  [[gnu::noinline]] void Grow() {
    std::rotate(items_.begin(), items_.begin() + std::exchange(first_, 0), items_.end());
    mask_ = 2 * mask_ + 1;
    while (items_.size() <= mask_) items_.push_back(std::make_unique<Item>());
  }

  std::vector<std::unique_ptr<Item>> items_;
  size_t mask_ = 0;
  ptrdiff_t first_ = 0;
  size_t size_ = 0;
};

}  // namespace profconv
