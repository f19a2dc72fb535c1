// A tree of stacks that all threads search and add to at once.
//
// Its nodes have ids that depend on the threads. A node becomes a row of the builder when Number()
// first meets it. That is called in the order of the input, and needs no hashing, so the profile is
// the same for any number of threads and little of the work is serial.
//
// The new frames of a stack are stored one after the other, as a chain. A callee is found in the
// next row, and only the start of a chain needs the hash table:
//
//   {0, caller} {main, 7} {work, 8} {0, caller of the next chain} ...
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "converters/base/prefetch.h"
#include "converters/model/builder.h"
#include "converters/model/intern/sharded.h"
#include "converters/model/intern/shared_rows.h"

namespace profconv {

class SharedStacks {
 private:
  struct Row {
    uint32_t frame;  // 0 before a chain.
    // Before a chain, the node that calls it. Otherwise the builder's stack, or 0 before Number().
    uint32_t link;
  };

 public:
  // The empty stack is 0.
  using Node = uint32_t;
  // Any ids but 0, outermost first. Equal frames must have equal ids.
  using Frames = absl::Span<const uint32_t>;

  // All stacks of the builder must come from this object.
  explicit SharedStacks(ProfileBuilder& builder) : builder_(builder) {}

  uint32_t frame(Node node) const { return rows_[node].frame; }
  Node parent(Node node) const {
    const Row& before = (&rows_[node])[-1];
    return before.frame != 0 ? node - 1 : before.link;
  }
  void Prefetch(Node node) const { PrefetchMemory(&rows_[node]); }

  // One thread's access.
  class Lane {
   public:
    explicit Lane(SharedStacks& shared)
        : shared_(shared), forks_(shared.forks_), cursor_(shared.rows_) {}

    // The node in which `node` calls `frames`.
    Node Push(Node node, Frames frames) {
      while (!frames.empty()) node = Step(node, frames);
      return node;
    }

    // Takes at least one frame from `frames`, and as many as one cache miss allows.
    Node Step(Node node, Frames& frames) {
      const Row* next = &shared_.rows_[node] + 1;
      size_t count = 0;
      while (count < frames.size() && next[count].frame == frames[count]) ++count;
      if (count > 0) {
        node += count;
      } else {
        count = 1;
        node = forks_.FindOrInsert(node, frames[0], [&] { return AddChain(node, frames); });
      }
      frames.remove_prefix(count);
      return node;
    }
    void PrefetchStep(Node node, uint32_t frame) const {
      PrefetchMemory(&shared_.rows_[node] + 1);
      forks_.Prefetch(node, frame);
    }

   private:
    // Returns the node of the first frame. The chain may hold only some of the frames.
    Node AddChain(Node caller, Frames frames);

    SharedStacks& shared_;
    SharedPairs forks_;
    SharedRows<Row>::Cursor cursor_;
  };

  // The builder's stack for a node. The rows that it adds have frames in place of locations, until
  // Locate() is called. Both are for one thread at a time.
  StackId Number(Node node) {
    return rows_[node].link != 0 || node == 0 ? rows_[node].link : AddRows(node);
  }

  // `locate(frame)` gives the location of a frame. In a loop of its own, its cache misses overlap.
  template <typename Function>
  void Locate(const Function& locate) {
    auto& column = *builder_.stack_table_->mutable_location();
    for (uint32_t& frame : absl::MakeSpan(column.mutable_data(), column.size())
                               .subspan(std::exchange(located_, column.size())))
      frame = locate(frame);
  }

 private:
  StackId AddRows(Node node);

  SharedRows<Row> rows_;
  Sharded<PairIndex> forks_;  // From a caller and a frame to the start of a chain.
  ProfileBuilder& builder_;
  size_t located_ = 1;                       // How many stacks of the builder have their location.
  std::vector<absl::Span<Row>> unnumbered_;  // Parts of chains, innermost first.
};

}  // namespace profconv
