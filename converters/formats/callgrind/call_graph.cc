#include "converters/formats/callgrind/call_graph.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "absl/strings/match.h"
#include "converters/base/status.h"
#include "converters/text/words.h"

namespace profconv::callgrind {
namespace {

// From two names to a mention.
using MentionIndex = absl::flat_hash_map<std::pair<const void*, const void*>, uint32_t>;

std::optional<uint32_t> FindMention(const MentionIndex& index, Name first, Name second) {
  const auto found = index.find({first.data(), second.data()});
  return found != index.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

absl::Status AddUp(absl::Span<const int64_t> costs, std::vector<int64_t>& sums) {
  sums.resize(std::max(sums.size(), costs.size()));
  for (size_t event = 0; event < costs.size(); ++event) {
    if (__builtin_add_overflow(sums[event], costs[event], &sums[event]))
      return InputError("the costs do not fit in 64 bits");
  }
  return absl::OkStatus();
}

Name GraphBuilder::Intern(absl::string_view text) {
  if (text.empty()) return {};
  return *interned_.lazy_emplace(
      text, [&](const auto& construct) { construct(graph_.strings->emplace_back(text)); });
}

uint32_t GraphBuilder::Refer(Name object, Name file, Name name) {
  const auto [it, added] =
      mention_ids_.try_emplace({object.data(), file.data(), name.data()}, mentions_.size());
  if (added) mentions_.push_back({{name, object, file}});
  return it->second;
}

uint32_t GraphBuilder::Define(Name object, Name file, Name name) {
  const uint32_t id = Refer(object, file, name);
  mentions_[id].defined = true;
  return id;
}

absl::Status GraphBuilder::AddSelf(uint32_t function, absl::Span<const int64_t> costs) {
  return AddUp(costs, mentions_[function].function.self);
}

void GraphBuilder::AddCall(uint32_t caller, uint32_t callee, absl::Span<const int64_t> costs) {
  mentions_[callee].called = true;
  const auto [it, added] = call_ids_.try_emplace({caller, callee}, graph_.calls.size());
  if (added) graph_.calls.push_back({caller, callee, std::vector<double>(costs.size())});
  std::vector<double>& sums = graph_.calls[it->second].cost;
  for (size_t event = 0; event < costs.size(); ++event)
    sums[event] += static_cast<double>(std::max<int64_t>(costs[event], 0));
}

// With -call_tree, pprof calls "work [2/3]" a function that it defines as "work".
Name GraphBuilder::WithoutOrdinal(Name name) const {
  if (!absl::EndsWith(name, "]")) return name;
  absl::string_view rest = name;
  absl::string_view ordinal = TakeLastWord(rest);
  if (!TakeShape(ordinal, "[*/*]") || !ordinal.empty()) return name;
  const auto known = interned_.find(TrimRight(rest));
  return known != interned_.end() ? *known : name;
}

// For each mention, the mention that stands for its function.
std::vector<uint32_t> GraphBuilder::FindMeanings(bool calls_name_objects) {
  std::vector<uint32_t> meanings(mentions_.size());
  std::iota(meanings.begin(), meanings.end(), 0);
  // Definitions by their name and one other thing. Those that are called come first.
  MentionIndex by_object, by_file, by_name;
  for (const bool called : {true, false}) {
    for (uint32_t id = 0; id < mentions_.size(); ++id) {
      if (!mentions_[id].defined || mentions_[id].called != called) continue;
      const CallGraph::Function& function = mentions_[id].function;
      by_object.try_emplace({function.object.data(), function.name.data()}, id);
      if (calls_name_objects) continue;
      by_file.try_emplace({function.file.data(), function.name.data()}, id);
      by_name.try_emplace({nullptr, function.name.data()}, id);
    }
  }
  for (uint32_t id = 0; id < mentions_.size(); ++id) {
    if (mentions_[id].defined) continue;
    const CallGraph::Function& callee = mentions_[id].function;
    const Name name = WithoutOrdinal(callee.name);
    std::optional<uint32_t> meant = FindMention(by_file, callee.file, name);
    if (!meant.has_value()) meant = FindMention(by_object, callee.object, name);
    if (!meant.has_value()) meant = FindMention(by_name, {}, name);
    if (!meant.has_value()) by_object.try_emplace({callee.object.data(), name.data()}, id);
    meanings[id] = meant.value_or(id);
    mentions_[meanings[id]].called = true;
  }
  // A definition that no call names is a further piece of its namesake in the same object.
  for (uint32_t id = 0; id < mentions_.size(); ++id) {
    const CallGraph::Function& piece = mentions_[id].function;
    if (mentions_[id].defined && !mentions_[id].called)
      meanings[id] = FindMention(by_object, piece.object, piece.name).value_or(id);
  }
  return meanings;
}

absl::StatusOr<CallGraph> GraphBuilder::Finish(size_t events, bool calls_name_objects) && {
  const std::vector<uint32_t> meanings = FindMeanings(calls_name_objects);
  constexpr uint32_t kNoFunction = UINT32_MAX;
  std::vector<uint32_t> function_of(mentions_.size(), kNoFunction);  // By meaning.
  for (uint32_t id = 0; id < mentions_.size(); ++id) {
    uint32_t& function = function_of[meanings[id]];
    if (function == kNoFunction) {
      function = graph_.functions.size();
      const auto& [meant, defined, called] = mentions_[meanings[id]];
      graph_.functions.push_back(
          {meant.name, meant.object, defined ? meant.file : Name(), std::vector<int64_t>(events)});
    }
    RETURN_IF_ERROR(AddUp(mentions_[id].function.self, graph_.functions[function].self));
  }
  call_ids_.clear();
  for (CallEdges::Edge& call : std::exchange(graph_.calls, {})) {
    call.caller = function_of[meanings[call.caller]];
    call.callee = function_of[meanings[call.callee]];
    const auto [it, added] = call_ids_.try_emplace({call.caller, call.callee}, graph_.calls.size());
    if (added) {
      graph_.calls.push_back(std::move(call));
      continue;
    }
    for (size_t event = 0; event < events; ++event)
      graph_.calls[it->second].cost[event] += call.cost[event];
  }
  return std::move(graph_);
}

}  // namespace profconv::callgrind
