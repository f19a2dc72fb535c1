#include "converters/transforms/stack_importer.h"

#include "absl/hash/hash.h"

namespace profconv {
namespace {

constexpr uint32_t kAhead = 12;  // For prefetching.

uint64_t FoldedProduct(uint64_t a, uint64_t b) {
  const auto product = static_cast<__uint128_t>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// Replaces each 1 in `stacks` with the id in `to`, and does the same for the callers.
void PushMarked(const Profile& from, absl::Span<const LocationId> locations, ProfileBuilder& to,
                std::vector<StackId>& stacks) {
  const StackId* parents = from.data().stacks().parent().data();
  const LocationId* leaves = from.data().stacks().location().data();
  std::vector<StackId> marked;
  for (StackId stack = stacks.size() - 1; stack > 0; --stack) {
    if (stacks[stack] == 0) continue;
    stacks[parents[stack]] = 1;
    marked.push_back(stack);
  }
  stacks[0] = 0;
  for (size_t i = marked.size(); i-- > 0;) {
    if (i >= kAhead)
      to.PrefetchPush(stacks[parents[marked[i - kAhead]]], locations[leaves[marked[i - kAhead]]]);
    stacks[marked[i]] = to.Push(stacks[parents[marked[i]]], locations[leaves[marked[i]]]);
  }
}

}  // namespace

void StackImporter::HashStacks(const Profile& from, absl::Span<const LocationId> locations) {
  const StackId* parents = from.data().stacks().parent().data();
  const LocationId* leaves = from.data().stacks().location().data();
  hashes_.resize(from.stack_count());
  hashes_[0] = {absl::Hash<int>()(1), absl::Hash<int>()(2)};
  for (StackId stack = 1; stack < hashes_.size(); ++stack) {
    const auto [first, second] = hashes_[parents[stack]];
    const uint64_t frame = locations[leaves[stack]];
    hashes_[stack] = {FoldedProduct(first ^ frame, 0x9e3779b97f4a7c15U),
                      FoldedProduct(second + frame, 0xd6e8feb86659fd93U)};
  }
}

uint32_t StackImporter::EntryOf(const Hash& hash) {
  const uint32_t entry = index_.FindOrInsert(hash.first, known_.size(),
                                             [&](uint32_t id) { return known_[id].first == hash; });
  if (entry == known_.size()) known_.emplace_back(hash, 0);
  return entry;
}

std::vector<StackId> StackImporter::Import(const Profile& from,
                                           absl::Span<const LocationId> locations,
                                           ProfileBuilder& to) {
  HashStacks(from, locations);
  const absl::Span<const StackId> sampled = from.data().samples().stack();
  std::vector<StackId> stacks(from.stack_count());
  std::vector<uint32_t> entries(sampled.size());
  for (size_t i = 0; i < sampled.size(); ++i) {
    if (i + kAhead < sampled.size()) index_.Prefetch(hashes_[sampled[i + kAhead]].first);
    entries[i] = EntryOf(hashes_[sampled[i]]);
    if (known_[entries[i]].second == 0) stacks[sampled[i]] = 1;
  }
  PushMarked(from, locations, to, stacks);
  for (size_t i = 0; i < sampled.size(); ++i) {
    StackId& known = known_[entries[i]].second;
    stacks[sampled[i]] = known = known != 0 ? known : stacks[sampled[i]];
  }
  return stacks;
}

}  // namespace profconv
