// For tables with a row for each sample, whose peak memory would otherwise be twice their size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace profconv {

// Gives the whole pages between two addresses back to the system. Their content is lost.
void ReleasePages(const void* begin, const void* end);

inline constexpr size_t kItemsBetweenReleases = size_t{1} << 15;

// For a loop that reads `items` for the last time. Call it with each index, before that item is
// read.
template <typename Item>
void ReleaseItemsBefore(const Item* items, size_t index) {
  if (index % kItemsBetweenReleases == 0 && index > 0)
    ReleasePages(items + index - kItemsBetweenReleases, items + index);
}

// Makes room for `more` items in a vector or a repeated field. As it grows, the old pages are
// released while they are copied.
template <typename Column>
void MakeRoom(Column& column, size_t more) {
  constexpr bool kIsVector = requires { column.capacity(); };
  const size_t size = column.size();
  Column larger;
  if constexpr (kIsVector) {
    if (size + more <= column.capacity()) return;
    larger.reserve(2 * (size + more));
  } else {
    if (std::cmp_less_equal(size + more, column.Capacity())) return;
    larger.Reserve(static_cast<int>(std::min<size_t>(2 * (size + more), INT32_MAX)));
  }
  for (size_t at = 0; at < size; at += kItemsBetweenReleases) {
    const auto* first = column.data() + at;
    const auto* end = column.data() + std::min(size, at + kItemsBetweenReleases);
    if constexpr (kIsVector) {
      larger.insert(larger.end(), first, end);
    } else {
      larger.Add(first, end);
    }
    if (size > kItemsBetweenReleases) ReleasePages(first, end);
  }
  column = std::move(larger);
}

}  // namespace profconv
