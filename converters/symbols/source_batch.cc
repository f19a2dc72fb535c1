#include "converters/symbols/source_batch.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "converters/base/in_order.h"

namespace profconv::symbols {
namespace {

// Each task opens the file anew, which takes a step for every unit of it.
constexpr uint64_t kLeastBytes = uint64_t{16} << 20;
constexpr size_t kLeastAddressesInTask = 64;
constexpr size_t kTasksPerThread = 8;

struct Query {
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 of a generated comparison for a pointer.
  auto operator<=>(const Query&) const = default;

  uint64_t unit, address;
};

// The queries of a unit stay together.
std::vector<absl::Span<const Query>> SplitIntoTasks(absl::Span<const Query> queries, int threads) {
  const size_t length =
      std::max(queries.size() / (kTasksPerThread * threads), kLeastAddressesInTask);
  std::vector<absl::Span<const Query>> tasks;
  while (!queries.empty()) {
    size_t count = std::min(length, queries.size());
    while (count < queries.size() && queries[count].unit == queries[count - 1].unit) ++count;
    tasks.push_back(queries.first(count));
    queries.remove_prefix(count);
  }
  return tasks;
}

}  // namespace

void SourceBatch::LookUp(SourceIndex& index, absl::Span<const uint64_t> addresses, int threads) {
  if (index.size() < kLeastBytes || addresses.size() <= kLeastAddressesInTask) return;
  std::vector<Query> queries;
  for (const uint64_t address : addresses) queries.push_back({index.GuessUnit(address), address});
  std::sort(queries.begin(), queries.end());
  const std::vector<absl::Span<const Query>> tasks = SplitIntoTasks(queries, threads);
  const size_t first_texts = texts_.size();
  texts_.resize(first_texts + tasks.size());
  RunInOrder(tasks.size(), threads, tasks.size(), [&](size_t task) -> CommitStep {
    // The index ends with the task, so that the next one can use its memory.
    const std::unique_ptr<SourceIndex> own = index.Sibling();
    std::vector<std::pair<uint64_t, std::vector<SourceFrame>>> found;
    for (const auto [unit, address] : tasks[task]) {
      std::vector<SourceFrame> frames;
      if (own == nullptr || !own->DescribeIn(unit, address, frames)) continue;
      for (SourceFrame& frame : frames) {
        for (absl::string_view* text :
             {&frame.function, &frame.file, &frame.symbol, &frame.own_file})
          *text = *texts_[first_texts + task].emplace(*text).first;
      }
      found.emplace_back(address, std::move(frames));
    }
    return [this, all = std::move(found)] {
      frames_.insert(all.begin(), all.end());
      return true;
    };
  });
}

const std::vector<SourceFrame>* SourceBatch::Find(uint64_t address) const {
  const auto found = frames_.find(address);
  return found != frames_.end() ? &found->second : nullptr;
}

}  // namespace profconv::symbols
