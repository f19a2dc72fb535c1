// For large tables, whose peak memory would otherwise be twice their size.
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

template <typename Column>
[[gnu::noinline]] void GrowColumn(Column& column, size_t more) {
  constexpr bool kIsVector = requires { column.capacity(); };
  const size_t size = column.size();
  // Pages that are never touched cost nothing, and each growth copies all. So a table of middling
  // size, which is where most would end, grows in large steps.
  const size_t capacity = (size + more) * (size > 4096 && size < (size_t{1} << 20) ? 8 : 2);
  Column larger;
  if constexpr (kIsVector) {
    larger.reserve(capacity);
  } else {
    larger.Reserve(static_cast<int>(std::min<size_t>(capacity, INT32_MAX)));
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

// Makes room for `more` items in a vector or a repeated field. As it grows, the old pages are
// released while they are copied.
template <typename Column>
void MakeRoom(Column& column, size_t more) {
  if constexpr (requires { column.capacity(); }) {
    if (column.size() + more > column.capacity()) GrowColumn(column, more);
  } else {
    if (std::cmp_greater(column.size() + more, column.Capacity())) GrowColumn(column, more);
  }
}

}  // namespace profconv
