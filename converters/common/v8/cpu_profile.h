// One CPU profile of V8, collected piece by piece: a cpuprofile file has the pieces in any order,
// and a trace of DevTools spreads them over many events.

#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "converters/base/memory_budget.h"
#include "converters/common/json/document.h"
#include "converters/common/stacks/call_nodes.h"
#include "converters/model/builder.h"

namespace profconv::v8 {

class CpuProfile {
 public:
  CpuProfile(ProfileBuilder& builder, MemoryBudget& memory) : builder_(builder), memory_(memory) {}

  // Each takes one item of its array. Errors are worded for json::Value::ForEach().
  absl::Status AddNode(const json::Value& node);
  absl::Status AddSample(const json::Value& id);
  absl::Status AddTimeDelta(const json::Value& microseconds);
  absl::Status AddTimestamp(const json::Value& microseconds);
  // The older form of the nodes: a tree whose `children` are nodes, not ids.
  absl::Status AddTree(const json::Value& head);

  // The samples and time deltas that follow were written at this time. A trace may list its
  // pieces out of order, though each delta counts from the sample before.
  void StartPiece(int64_t written_at) { pieces_.push_back({written_at, times_.size()}); }

  // In nanoseconds. The time deltas count from `start`, and the last sample lasts until `end`.
  void set_start(int64_t start) { start_ = start; }
  void set_end(int64_t end) { end_ = end; }

  bool has_samples() const { return !samples_.empty(); }
  bool has_time_deltas() const { return !times_.empty() && !absolute_times_; }
  std::optional<int64_t> first_timestamp() const;
  // From the start to the last sample, for a profile with time deltas.
  std::pair<int64_t, int64_t> span() const {
    return {start_, start_ + (times_.empty() ? 0 : times_.back())};
  }

  // For a trace that may have lost events. Each node that is called for but missing becomes
  // [not shown]. Returns their number.
  int64_t StandInForMissingNodes();

  // Adds the samples to the builder, as samples/count and, if they have times, time/nanoseconds.
  // The nodes' hit counts are used only where there is no list of samples.
  absl::Status Finish(LabelSetId labels) &&;

 private:
  struct Tick {
    StackId stack = 0;
    int64_t time = 0;
  };

  struct Piece {
    int64_t written_at = 0;
    size_t first = 0;  // Indexes into times_.
    size_t end = 0;
  };

  struct Lines {
    // The ticks up to and on a line, and that line.
    std::pmr::vector<std::pair<int64_t, int64_t>> ends;
    int64_t dealt = 0;
  };

  StackId OnNextLine(int64_t node, StackId stack);
  absl::Status PutPiecesInOrder();
  absl::Status AddFrameAndHits(int64_t id, const json::Value& node);
  absl::Status AddTime(std::optional<int64_t> time);

  absl::StatusOr<std::vector<Tick>> Ticks();
  void AddTimedTicks(std::vector<Tick> ticks, LabelSetId labels);
  int TypeNamed(absl::string_view name, absl::string_view unit);

  ProfileBuilder& builder_;
  MemoryBudget& memory_;
  CallNodes nodes_{memory_};
  std::pmr::vector<std::pair<int64_t, int64_t>> hits_{&memory_};  // A node's id, and its count.
  std::pmr::vector<int64_t> samples_{&memory_};                   // The ids of nodes.
  std::pmr::vector<int64_t> times_{&memory_};  // Since start_, unless they are absolute.
  std::pmr::vector<Piece> pieces_{&memory_};
  ChargedMap<int64_t, Lines> lines_{&memory_};  // By node.
  bool absolute_times_ = false;
  int64_t start_ = 0;
  std::optional<int64_t> end_;
};

}  // namespace profconv::v8
