#include "converters/commands/plan.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/writing/table_writer.h"
#include "converters/model/function_key.h"
#include "converters/model/meaning.h"
#include "converters/model/name_tree.h"
#include "converters/transforms/arrange.h"
#include "converters/transforms/demangle.h"
#include "converters/transforms/drop_frames.h"
#include "converters/transforms/rename.h"
#include "converters/transforms/sampling.h"
#include "converters/transforms/select.h"

namespace profconv {
namespace {

absl::Status CheckStrictly(const Diagnostics& diagnostics) {
  const Diagnostic* damage = diagnostics.FirstDamage();
  if (damage == nullptr) return absl::OkStatus();
  return InputError(damage->line, absl::StrCat(damage->Describe(), " [", NameOf(damage->code),
                                               ", with --strict]"));
}

// `keeps_self` keeps the Self column of a report beside its event.
absl::Status SelectTypes(const TransformOptions& options, bool keeps_self, const Work& work) {
  Profile& profile = work.profile;
  if (options.rate > 0) RETURN_IF_ERROR(ApplyRate(options.rate, profile, work.diagnostics));
  if (!options.sample_type.empty()) {
    ASSIGN_OR_RETURN(const int chosen, FindNamedType(options.sample_type, profile));
    const int self = keeps_self ? profile.self_column_of(chosen) : -1;
    profile.SetDefaultType(chosen);
    profile.KeepTypes(self < 0 ? std::vector{chosen} : std::vector{self, chosen});
  }
  if (options.type_name.empty() && options.type_unit.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(NameType(options.type_name, options.type_unit, profile, work.diagnostics));
  InferMeaning(profile);
  return absl::OkStatus();
}

absl::Status CheckSamplesLeft(const Work& work) {
  if (work.profile.sample_count() > 0) return absl::OkStatus();
  return NoSamplesError(0, "the filters leave no samples; `profconv info` shows what there is");
}

absl::Status GroupByLabels(const std::vector<std::string>& keys, const Work& work) {
  for (const std::string& key : keys) {
    if (CountLabelled(key, work.profile) > 0) continue;
    return InputError(absl::StrCat(
        "cannot group by ", Quoted(key), ": no sample has that label",
        key == kHostLabel ? "; use `perf script --header`, or --label 'host={file}'" : ""));
  }
  return GroupBy(keys, work.profile, work.memory);
}

class Planner {
 public:
  Planner(Plan::Job job, const ConvertOptions& options, const Format* output)
      : job_(job),
        given_(options.transforms),
        output_(output),
        keeps_(output != nullptr ? output->writer->keeps : Keeps::Everything()),
        group_keys_(given_.group_by.value_or(std::vector<std::string>())),
        plan_{options, options.read} {}

  Plan Make(size_t input_count) && {
    const int threads = plan_.read.blocks.ThreadCount();
    plan_.parallel_files = static_cast<int>(std::clamp<size_t>(input_count, 1, threads));
    plan_.read.blocks.threads = threads / plan_.parallel_files;
    ChooseWhatToKeep();
    AddInputSteps();
    AddResultSteps();
    return std::move(plan_);
  }

 private:
  bool is_diff() const { return job_ == Plan::Job::kDiff || job_ == Plan::Job::kGate; }

  // Whether functions are weighed, for a table or for a judgement.
  bool ranks_functions() const {
    return keeps_.functions == Keeps::Functions::kRows || job_ == Plan::Job::kGate ||
           job_ == Plan::Job::kInspect;
  }

  bool uses_label(absl::string_view key) const {
    return absl::c_linear_search(group_keys_, key) ||
           absl::c_any_of(given_.samples.labels,
                          [&](const LabelCondition& test) { return test.key == key; });
  }

  void ChooseWhatToKeep() {
    Detail result = output_ != nullptr ? output_->writer->needs : Detail::All();
    if (job_ == Plan::Job::kInspect) result = {.order = true, .threads = true, .cpus = true};
    if (job_ == Plan::Job::kMerge && output_ == nullptr) result.order = false;
    if (is_diff()) result = {};
    result.binaries |= ranks_functions();
    result.sources |= given_.lines || !plan_.options.write_options.Text(tables::kSource).empty();
    if (output_ != nullptr && output_->writer->needs_inlined_calls)
      plan_.read.format_options.given["inlines"] = "true";
    if (given_.collapse.has_value()) result = result | given_.collapse->needs();
    for (const std::string& key : group_keys_) result = result | Detail::OfLabel(key);

    // A pattern may match a frame's binary or file.
    const Detail for_frames{.binaries = !given_.frames.empty(), .sources = !given_.frames.empty()};
    plan_.merge = {.detail = is_diff() ? result | for_frames : result,
                   .match_functions = !given_.collapse.has_value(),
                   .types_are_chosen = !given_.sample_type.empty()};
    Detail& read = plan_.read.detail =
        result | for_frames | Detail{.order = given_.samples.has_times()};
    for (const LabelCondition& condition : given_.samples.labels)
      read = read | Detail::OfLabel(condition.key);

    read.stated_totals = job_ == Plan::Job::kConvert && ranks_functions() &&
                         given_.samples.empty() && given_.frames.empty() && !given_.reverse &&
                         group_keys_.empty() && !given_.short_names;
    // After a filter, the summary gives the totals that are left of all types.
    const bool uses_default_only = job_ == Plan::Job::kConvert &&
                                   keeps_.types < Keeps::Types::kAll && given_.samples.empty() &&
                                   given_.frames.empty();
    if (given_.rate == 0 && (uses_default_only || !given_.sample_type.empty()))
      plan_.read.only_type = given_.sample_type;
  }

  void AddInputSteps() {
    Steps& steps = plan_.on_input;
    const TransformOptions& given = given_;
    if (plan_.options.strict)
      steps.Add([](const Work& work) { return CheckStrictly(work.diagnostics); });
    // A Self column has no callers, so it cannot follow a change to the stacks.
    const bool reshapes = !given.frames.empty() || given.reverse;
    const bool shows_self = ranks_functions() || (is_diff() && keeps_.types != Keeps::Types::kAll);
    steps.Add([&given, keeps_self = shows_self && !reshapes](const Work& work) {
      return SelectTypes(given, keeps_self, work);
    });
    if (shows_self && reshapes) {
      steps.AddEdit([](Profile& profile) {
        profile.DropTypes(
            [](const ir::SampleType& type) { return type.role() == ir::SampleType::SELF_COLUMN; });
      });
    }
    if (!given.labels.empty()) {
      steps.Add([&given](const Work& work) {
        SetLabels(given.labels, PlaceOf(*work.input), work.profile);
        return absl::OkStatus();
      });
    }
    if (uses_label(kHostLabel) || job_ == Plan::Job::kInspect ||
        (job_ == Plan::Job::kMerge && keeps_.all_labels))
      steps.AddEdit(AddHostLabel);
    if (given.demangle) steps.AddEdit(Demangle);
    // drop_frames is meant for the stacks and the names of one input, as they were recorded.
    if (!keeps_.drop_frames || job_ != Plan::Job::kConvert || reshapes || !group_keys_.empty() ||
        given.short_names || given.lines)
      steps.Add([](const Work& work) { return ApplyDropFrames(work.profile, work.diagnostics); });
    steps.Add([&given](const Work& work) { return FilterSamples(given.samples, work.profile); });
    // A diff needs the totals that its runs have before this.
    (is_diff() ? plan_.on_result : steps).Add([&given](const Work& work) {
      return FilterFrames(given.frames, work.profile);
    });
  }

  void AddResultSteps() {
    Steps& steps = plan_.on_result;
    steps.Add(CheckSamplesLeft);
    if (given_.short_names) steps.AddEdit(ShortenNames);
    AddQualifying();
    if (given_.lines || given_.collapse.has_value() || is_diff() || ranks_functions())
      steps.Add([](const Work& work) { return CheckRoomForNames(work.profile, work.memory); });
    if (given_.lines) steps.Add([](const Work& work) { return NameLines(work.profile); });
    if (given_.reverse)
      steps.Add([](const Work& work) { return Reverse(work.profile, work.memory); });
    steps.Add([keys = group_keys_](const Work& work) { return GroupByLabels(keys, work); });
    if (given_.collapse.has_value())
      steps.Add([options = *given_.collapse](const Work& work) {
        return Collapse(options, work.profile);
      });
  }

  void AddQualifying() {
    // The result of a diff has nothing but names.
    const Keeps::Functions kept = ranks_functions() ? Keeps::Functions::kRows
                                  : is_diff()       ? Keeps::Functions::kNames
                                                    : keeps_.functions;
    if (kept == Keeps::Functions::kAll || given_.collapse.has_value()) return;
    const Granularity granularity{
        .parameters = !given_.short_names,
        .sources = kept != Keeps::Functions::kNamesAndFiles && !given_.lines,
        .binaries = kept == Keeps::Functions::kRows};
    const std::string own_format = output_ != nullptr && !is_diff() ? output_->name : "";
    const bool all_types = keeps_.types >= Keeps::Types::kAll &&
                           (kept != Keeps::Functions::kRows || keeps_.functions == kept);
    plan_.on_result.AddEdit([=](Profile& profile) {
      if (!own_format.empty() && profile.string(profile.metadata().source_format()) == own_format)
        return;
      std::vector<int> types;
      for (int type = 0; type < profile.type_count(); ++type) {
        const int shown = profile.default_type();
        if (all_types || profile.is_comparison() || type == shown ||
            type == profile.self_column_of(shown) || type == profile.total_column_of(shown))
          types.push_back(type);
      }
      QualifyNames(granularity, types, profile);
    });
  }

  const Plan::Job job_;
  const TransformOptions& given_;
  const Format* const output_;
  const Keeps keeps_;
  const std::vector<std::string> group_keys_;
  Plan plan_;
};

}  // namespace

void Steps::AddEdit(std::function<void(Profile&)> edit) {
  Add([edit = std::move(edit)](const Work& work) {
    edit(work.profile);
    return absl::OkStatus();
  });
}

absl::Status Steps::Run(const Work& work) const {
  for (const auto& step : steps_) RETURN_IF_ERROR(step(work));
  return absl::OkStatus();
}

Plan Plan::For(Job job, const ConvertOptions& options, const Format* output, size_t input_count) {
  return Planner(job, options, output).Make(input_count);
}

Observer& Plan::observer() const {
  static Observer* const nobody = new Observer;
  return options.observer != nullptr ? *options.observer : *nobody;
}

absl::Status CheckOptions(const ConvertOptions& options) {
  const ReadOptions& read = options.read;
  if (!read.format.empty()) RETURN_IF_ERROR(read.formats->FindReader(read.format).status());
  const double rate = options.transforms.rate;
  if (rate != 0 && !(rate >= kLowestRate && rate <= kHighestRate))
    return UsageError("the rate must be a number of samples a second, such as 99");
  RETURN_IF_ERROR(read.formats->CheckOptions(read.format_options));
  return read.formats->CheckOptions(options.write_options);
}

}  // namespace profconv
