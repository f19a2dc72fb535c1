#include "converters/transforms/collapse.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/path.h"
#include "converters/base/status.h"
#include "converters/model/copier.h"
#include "converters/model/validator.h"

namespace profconv {
namespace {

std::string CollapsedRoot(const CollapseOptions& options, const Profile& profile,
                          LabelSetId labels) {
  std::string root = profile.LabelText(labels, kCommLabel);
  std::string pid = profile.LabelText(labels, kPidLabel);
  std::string tid = profile.LabelText(labels, kTidLabel);
  // stackcollapse-perf.pl takes a lone number for the tid, and the idle task's "0/0" for one too.
  if (!pid.empty() && (tid.empty() || tid == "0")) tid = std::exchange(pid, "");
  if (options.pid || options.tid) absl::StrAppend(&root, "-", pid.empty() ? "?" : pid);
  if (options.tid) absl::StrAppend(&root, "/", tid.empty() ? "?" : tid);
  std::replace(root.begin(), root.end(), ' ', '_');
  return root;
}

// "net/http.(*Client).Do"
bool IsGoMethod(absl::string_view name) {
  const size_t open = name.find(".(");
  return open != name.npos && name.find(").", open + 2) != name.npos;
}

std::string TidyName(absl::string_view name, bool java) {
  if (!IsGoMethod(name)) {
    size_t open = name.find('(');
    while (open != name.npos && absl::StartsWith(name.substr(open), "(anonymous namespace)"))
      open = name.find('(', open + 1);
    name = name.substr(0, open);
  }
  std::string tidy(name);
  std::replace(tidy.begin(), tidy.end(), ';', ':');
  std::erase_if(tidy, [](char c) { return c == '"' || c == '\''; });
  if (java && absl::StartsWith(tidy, "L") && absl::StrContains(tidy, '/')) tidy.erase(0, 1);
  return tidy;
}

bool IsJitMap(absl::string_view binary) {
  constexpr absl::string_view kPrefix = "/tmp/perf-";
  const size_t start = binary.rfind(kPrefix);
  if (start == binary.npos) return false;
  binary.remove_prefix(start + kPrefix.size());
  const size_t digits = binary.find_first_not_of("0123456789");
  return digits > 0 && digits != binary.npos && absl::StartsWith(binary.substr(digits), ".map");
}

bool HasSymbols(const Profile& profile) {
  const auto& marks = profile.data().locations().marks();
  return std::any_of(marks.begin() + 1, marks.end(),
                     [](uint32_t bits) { return (bits & ir::UNRESOLVED) == 0; });
}

// Names the frames that one frame of perf becomes, caller first.
class FrameNamer {
 public:
  FrameNamer(const CollapseOptions& options, const Profile& profile, bool has_symbols,
             LocationId id)
      : options_(options),
        has_symbols_(has_symbols),
        location_(profile.location(id)),
        symbol_(profile.FrameName(id)),
        binary_(profile.BinaryOf(id)),
        file_(profile.string(profile.function(location_.function).file)) {}

  std::vector<std::string> Names(bool java) const {
    if (absl::StartsWith(symbol_, "(")) return {};
    std::vector<std::string> names = absl::StrSplit(RawName(), "->");
    while (!names.empty() && names.back().empty()) names.pop_back();
    for (std::string& name : names) {
      name = TidyName(name, java);
      const absl::string_view tag = &name == names.data() ? Tag() : "_[i]";
      if (tag == "_[k]" || !absl::StrContains(name, tag)) absl::StrAppend(&name, tag);
      if (options_.srcline) name += Source();
    }
    return names;
  }

 private:
  std::string RawName() const {
    if ((location_.marks & ir::UNRESOLVED) == 0) return symbol_;
    // The script turns a symbol with an empty name into a blank. A text with no symbols at all
    // keeps its addresses.
    if (symbol_[0] != '[') return has_symbols_ && !binary_.empty() ? " " : symbol_;
    const absl::string_view file = BaseName(absl::StripSuffix(binary_, " (deleted)"));
    return absl::StrCat("[", binary_.empty() ? "unknown" : file,
                        options_.addrs ? absl::StrCat(" <", absl::Hex(location_.address), ">") : "",
                        "]");
  }

  absl::string_view Tag() const {
    const bool kernel = (absl::StartsWith(binary_, "[") || absl::EndsWith(binary_, "vmlinux")) &&
                        !absl::StrContains(binary_, "unknown");
    if (options_.kernel && kernel) return "_[k]";
    return options_.jit && IsJitMap(binary_) ? "_[j]" : "";
  }

  // Where perf knows no source, it prints the binary's name in its place.
  std::string Source() const {
    if (!file_.empty()) return absl::StrCat(":", file_, ":", location_.line);
    if (binary_.empty() || binary_[0] == '[') return "";
    return absl::StrCat(":", BaseName(binary_));
  }

  const CollapseOptions& options_;
  bool has_symbols_;
  Location location_;
  std::string symbol_;
  absl::string_view binary_;
  absl::string_view file_;
};

// Collapses stacks, each once. Java's names are tidied further, so the stacks of Java commands
// need an object of their own.
class CollapsedStacks {
 public:
  CollapsedStacks(const CollapseOptions& options, bool java, Rebuild& result)
      : options_(options),
        java_(java),
        has_symbols_(HasSymbols(result.old)),
        result_(result),
        stacks_(result.old),
        starts_(result.old.location_count()) {}

  StackId Of(StackId original) {
    return stacks_.Get(original, [&](StackId caller, StackId stack) {
      for (uint32_t at = StartOf(result_.old.leaf(stack)); frames_[at] != 0; ++at)
        caller = result_.builder.Push(caller, frames_[at]);
      return caller;
    });
  }

 private:
  uint32_t StartOf(LocationId id) {
    if (starts_[id] != 0) return starts_[id];
    starts_[id] = frames_.size();
    for (const std::string& name : FrameNamer(options_, result_.old, has_symbols_, id).Names(java_))
      frames_.push_back(result_.builder.InternFrame({.name = name}));
    frames_.push_back(0);
    return starts_[id];
  }

  const CollapseOptions& options_;
  bool java_;
  bool has_symbols_;
  Rebuild& result_;
  StackMap stacks_;
  std::vector<uint32_t> starts_;       // For each old location, a place in frames_.
  std::vector<LocationId> frames_{0};  // Runs of new locations, each ended by a 0.
};

}  // namespace

absl::Status Collapse(const CollapseOptions& options, Profile& profile) {
  Rebuild result(profile);
  std::optional<CollapsedStacks> stacks[2];
  std::vector<std::pair<LabelSetId, CollapsedStacks*>> roots;
  for (LabelSetId labels = 0; labels < profile.label_set_count(); ++labels) {
    const std::string root = CollapsedRoot(options, profile, labels);
    const bool java = absl::StartsWith(root, "java");
    std::optional<CollapsedStacks>& kind = stacks[java ? 1 : 0];
    if (!kind.has_value()) kind.emplace(options, java, result);
    roots.emplace_back(result.builder.InternTextLabels({{kCommLabel, root}}), &*kind);
  }
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const auto& [labels, kind] = roots[profile.labels_of(sample)];
    result.copy.CopySample(sample, kind->Of(profile.stack_of(sample)), labels);
  }
  RETURN_IF_ERROR(result.Into(profile));
  return Validate(profile.data());  // Stacks may have grown.
}

}  // namespace profconv
