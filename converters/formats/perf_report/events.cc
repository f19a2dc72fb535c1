#include "converters/formats/perf_report/events.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/base/status.h"
#include "converters/common/perf/event_order.h"
#include "converters/common/perf/names.h"
#include "converters/formats/perf_report/claims.h"
#include "converters/formats/perf_report/infer/flat_chains.h"
#include "converters/formats/perf_report/infer/names.h"
#include "converters/formats/perf_report/infer/rounded_rows.h"
#include "converters/formats/perf_report/options.h"
#include "converters/formats/perf_report/stacks/stacks.h"
#include "converters/model/units.h"

namespace profconv::perf_report {
namespace {

// Undoing the rounding of small rows is worth a warning once it moves this share of the total.
constexpr double kNotableShare = 0.01;

// Adds each row as a stack of one frame.
void AddRows(const WeightedTable& table, int type, int samples_type, StackSink& sink) {
  for (const WeightedEntry& entry : table.entries) {
    if (entry.samples == 0 && entry.self == 0) continue;
    const StackId stack = sink.PushRow(0, entry);
    const LabelSetId labels = sink.LabelsOf(entry);
    sink.Add(stack, labels, type, entry.self);
    sink.Add(stack, labels, samples_type, entry.samples);
  }
}

// Makes a type up to 100%, so that its percentages are those of the text. Returns what it lacked.
double MakeUp(const PrintedTable& table, const Scale& scale, int type, StackSink& sink) {
  if (type < 0) return 0;
  const double lacking = scale.total - sink.Sum(type);
  const double rows = std::min(static_cast<double>(table.entries.size()), kMostRoundedRows);
  const bool exact = scale.basis == Scale::kPeriods && !table.has_children();
  if (lacking <= (exact ? 0 : scale.rounding * rows)) return std::min(lacking, 0.0);
  sink.Add(sink.PushHidden(0), 0, type, lacking);
  return lacking;
}

// The samples of the rows that the text leaves out. They are estimated at the rate of the other
// rows, within what the header allows.
double SamplesLacking(const PrintedTable& table, const Scale& scale, double lacking,
                      double listed) {
  const Header& header = table.header;
  if (lacking <= 0) return 0;
  const double estimate = lacking < scale.total ? listed * lacking / (scale.total - lacking) : 0;
  if (!header.samples.has_value() || header.member_count() > 1 || header.live) return estimate;
  const double fewest = static_cast<double>(*header.samples) - listed;
  return std::clamp(estimate, fewest, fewest + static_cast<double>(header.samples_unit - 1));
}

// Whether some samples are in the Children of more than one row.
bool RowsOverlap(const WeightedTable& table) {
  const auto has_callees = [&](const WeightedEntry& entry) {
    return entry.children > entry.self + table.tolerance.of_two_rows();
  };
  return std::any_of(table.entries.begin(), table.entries.end(), has_callees);
}

// Whether a row's symbol has branches below it in one of its own chains.
bool HasRecursion(const WeightedTable& table) {
  return std::any_of(table.entries.begin(), table.entries.end(), [](const WeightedEntry& entry) {
    const auto is_below_symbol = [&](const Node& node) {
      const Node& parent = entry.tree[node.parent];
      return node.kind != Node::kRun && parent.parent != 0 && parent.name == entry.symbol;
    };
    return entry.self > 0 && std::any_of(entry.tree.begin(), entry.tree.end(), is_below_symbol);
  });
}

void AddTrees(const SolverInput& input, int samples_type, Diagnostics& diagnostics) {
  const WeightedTable& table = input.table;
  const bool overlap = table.has_children && RowsOverlap(table);
  if (table.uneven_counts) {
    diagnostics.Report(
        Code::kEstimated,
        "the trees count samples, which differ in period; a branch was given its share by count",
        table.line);
  }
  if (table.style.fractal && table.style.caller_first && HasRecursion(table)) {
    diagnostics.Report(Code::kEstimated,
                       "a fractal tree does not show the self time of each level of a recursion; "
                       "all of it went to the innermost call",
                       table.line);
  }
  if (!overlap) return AddOwnStacks(input, table.has_children ? -1 : samples_type);
  if (!table.has_trees || !table.has_symbols) {
    diagnostics.Report(
        Code::kNotExpressed,
        "took the Self column: Children can be placed only with symbols and their call graphs",
        table.line);
    return AddRows(table, input.type, -1, input.sink);
  }
  if ((table.style.caller_first ? AddCallerFirstStacks : AddCalleeFirstStacks)(input)) {
    diagnostics.Report(Code::kEstimated,
                       "some self times in the call tree are estimated; --sample-type self has the "
                       "exact Self column",
                       table.line);
  }
}

void ReportHidden(const Profile& profile, bool has_self, Diagnostics& diagnostics) {
  std::vector<bool> is_hidden(profile.location_count());
  for (LocationId id = 1; id < is_hidden.size(); ++id)
    is_hidden[id] = profile.FrameName(id) == kNotShown;
  std::vector<bool> has_hidden(profile.stack_count());
  for (StackId id = 1; id < has_hidden.size(); ++id)
    has_hidden[id] = has_hidden[profile.parent(id)] || is_hidden[profile.leaf(id)];
  const int type = profile.default_type();
  const int self = has_self ? profile.FindType("self") : -1;
  int64_t hidden = 0;
  int64_t unnamed = 0;  // The weight that has a function in the Self column, but none in the tree.
  for (SampleId id = 0; id < profile.sample_count(); ++id) {
    const StackId stack = profile.stack_of(id);
    hidden += has_hidden[stack] ? profile.value(id, type) : 0;
    if (self >= 0 && is_hidden[profile.leaf(stack)])
      unnamed += profile.value(id, type) - profile.value(id, self);
  }
  if (hidden == 0) return;
  const double percent = 100.0 / static_cast<double>(profile.Total(type));
  std::string message = absl::StrFormat(
      "the text omits frames of %.2f%% of the weight; they are drawn as [not shown]",
      static_cast<double>(hidden) * percent);
  if (static_cast<double>(unnamed) * percent > kMostRoundedRows * kRounding) {
    absl::StrAppendFormat(&message,
                          ". The tree lacks %.2f%% of self time, which --sample-type self has",
                          static_cast<double>(unnamed) * percent);
  }
  diagnostics.Report(Code::kHiddenWeight, message);
}

}  // namespace

bool Events::Has(absl::string_view name) const {
  return std::any_of(events_.begin(), events_.end(),
                     [&](const Event& event) { return event.name == name; });
}

Events::Event Events::AddTypes(const PrintedTable& table, const Scale& scale, size_t member) {
  const Header& header = table.header;
  Event event{.name = header.events.empty() ? "" : header.events[member]};
  absl::string_view name = event.name;
  absl::string_view unit = header.unit.empty() ? perf::UnitOfEvent(name) : header.unit;
  if (scale.basis == Scale::kPercentAlone) unit = kShareUnit;
  if (scale.basis == Scale::kSamplesAlone) unit = "count";
  if (name.empty())
    name = scale.basis == Scale::kPercentAlone   ? "share"
           : scale.basis == Scale::kSamplesAlone ? "samples"
                                                 : "period";
  const bool exact = scale.basis == Scale::kPeriods || scale.basis == Scale::kSamplesAlone ||
                     scale.equal_samples > 0;
  const auto accuracy = [](bool is_exact) {
    return is_exact ? ir::SampleType::EXACT : ir::SampleType::ESTIMATED;
  };
  const bool flat = table.layout == Layout::kNone || member > 0;

  if (header.Has(Role::kSamples) && scale.basis != Scale::kSamplesAlone && events_.empty()) {
    event.samples = builder_.AddSampleType(
        "samples", "count", accuracy(flat || table.has_children() || scale.equal_samples > 0));
  }
  if (table.has_children()) {
    event.self = builder_.AddSampleType(events_.empty() ? "self" : absl::StrCat("self:", name),
                                        unit, accuracy(exact));
  }
  const bool whole_numbers =
      header.written_by_profconv || (scale.equal_samples > 0 && !table.has_children());
  event.weight = builder_.AddSampleType(name, unit, accuracy(exact && (flat || whole_numbers)));
  builder_.sample_type(event.weight).set_decimals(header.decimals);
  return events_.emplace_back(event);
}

absl::Status Events::Add(PrintedTable table) {
  Diagnostics& diagnostics = context_.diagnostics;
  if (table.header.lost > 0 && events_.empty()) {
    builder_.Declare("lost", table.header.lost);
    diagnostics.Report(Code::kLostSamples,
                       absl::StrCat("perf lost ", table.header.lost, " samples while recording"),
                       table.line);
  }
  if (table.entries.empty()) return absl::OkStatus();
  table = WithSeparateChains(WithUnifiedNames(std::move(table), diagnostics));
  const Style style = InferStyle(table, GraphOptions::From(context_.options), diagnostics);
  // The row that stands in for a missing one has figures for one event only.
  for (size_t member = 0; member < table.entries[0].figures.size(); ++member)
    RETURN_IF_ERROR(AddEvent(table, style, member));
  return builder_.status().ok() ? absl::OkStatus()
                                : InputError(table.line, builder_.status().message());
}

absl::Status Events::AddEvent(const PrintedTable& table, const Style& style, size_t member) {
  Diagnostics& diagnostics = context_.diagnostics;
  const Scale scale = ScaleOf(table, style, member);
  const Event event = AddTypes(table, scale, member);
  if (scale.total > 0x1p53)
    diagnostics.Report(Code::kRounded, "weights above 2^53 keep 15 digits", table.line);
  ASSIGN_OR_RETURN(const WeightedTable weighted, Weigh(table, style, scale, member, diagnostics));
  if (weighted.unrounded > scale.total * kNotableShare) {
    diagnostics.Report(Code::kRounded,
                       "many rows are too light for two decimals, so their weights are estimates; "
                       "perf report --show-total-period prints exact ones",
                       table.line);
  }
  StackSink sink(table.names, builder_);
  if (member == 0) {  // The trees are the first event's.
    AddTrees({weighted, sink, event.weight}, event.samples, diagnostics);
  } else {
    AddRows(weighted, event.weight, -1, sink);
  }
  if (event.self >= 0) AddRows(weighted, event.self, event.samples, sink);
  has_weight_ |= sink.Sum(event.weight) > 0;
  // An event of a group may have no samples at all. Rows with Children show that an event has some.
  const auto has_children = [](const WeightedEntry& entry) { return entry.children > 0; };
  if (sink.Sum(event.weight) == 0 &&
      std::none_of(weighted.entries.begin(), weighted.entries.end(), has_children))
    return absl::OkStatus();
  if (!Balance(table, scale, event, sink)) return absl::OkStatus();

  ClaimTotals(table, scale, NameOf(event.weight), NameOf(event.samples), context_.claims);
  if (member == 0) ClaimFunctions(table, weighted, NameOf(event.weight), context_.claims);
  return absl::OkStatus();
}

bool Events::Balance(const PrintedTable& table, const Scale& scale, const Event& event,
                     StackSink& sink) {
  const double lacking = MakeUp(table, scale, event.weight, sink);
  const double lacking_rows = event.self >= 0 ? MakeUp(table, scale, event.self, sink) : lacking;
  if (event.samples >= 0)
    sink.Add(sink.PushHidden(0), 0, event.samples,
             SamplesLacking(table, scale, lacking_rows, sink.Sum(event.samples)));
  if (-lacking <= scale.total * kRounding / 100 * static_cast<double>(table.entries.size() + 1))
    return true;
  context_.diagnostics.Report(
      Code::kOverlap,
      absl::StrFormat(
          "the rows add up to %.2f%%, so they are not of one recording; their values were kept",
          100 - 100 * lacking / scale.total),
      table.line);
  return false;
}

std::string Events::NameOf(int type) const {
  return type < 0 ? "" : std::string(builder_.profile().type_name(type));
}

absl::StatusOr<Profile> Events::Finish() {
  if (!has_weight_) return Profile();
  // With one event and percentages alone, the name of the event would promise more than is known.
  ir::SampleType& first = builder_.sample_type(events_[0].weight);
  if (events_.size() == 1 && builder_.profile().string(first.unit()) == kShareUnit) {
    for (Claim& claim : context_.claims) {
      if (claim.type == NameOf(events_[0].weight)) claim.type = "share";
    }
    first.set_name(builder_.InternString("share"));
  }
  std::vector<perf::EventTypes> types;
  for (const Event& event : events_)
    types.push_back(event.self >= 0 ? perf::EventTypes{event.self, event.weight}
                                    : perf::EventTypes{event.weight});
  ASSIGN_OR_RETURN(Profile profile, std::move(builder_).Finish());
  perf::OrderEvents(events_.size() == 1 ? events_[0].samples : -1, types, profile);
  ReportHidden(profile, events_[0].self >= 0, context_.diagnostics);
  return profile;
}

}  // namespace profconv::perf_report
