#include "converters/commands/provenance.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/io/stamp.h"

namespace profconv {
namespace {

// A stamp is small, so it names only the nearest folders. Any one of them shows a repeat.
constexpr size_t kMaxFolderBytes = 1024;

std::vector<std::string> FoldersOf(absl::Span<const InputFile> inputs, const std::string& output) {
  std::error_code ignored;
  const std::string real_output = output == "-" ? "/dev/stdout" : output;
  const std::filesystem::path base =
      std::filesystem::weakly_canonical(std::filesystem::absolute(real_output, ignored), ignored)
          .parent_path();
  std::set<std::string> spelled;
  std::set<std::pair<size_t, std::string>> by_length;
  for (const InputFile& input : inputs) {
    // What came through a pipe was most likely made from a file beside the output.
    if (input.path == "-" || !input.facts.is_regular) {
      by_length.emplace(1, ".");
    } else if (const std::string folder = FolderOf(input.path) + ".";
               spelled.insert(folder).second) {
      const std::string path =
          std::filesystem::canonical(folder, ignored).lexically_relative(base).string();
      by_length.emplace(path.size(), path);
    }
  }
  std::vector<std::string> folders;
  size_t bytes = 0;
  for (const auto& [size, path] : by_length) {
    if (size > 0 && (bytes += size + 1) <= kMaxFolderBytes) folders.push_back(path);
  }
  return folders;
}

// Decides which of the files that were found in folders repeat another input.
class RepeatFinder {
 public:
  explicit RepeatFinder(const std::vector<InputFile>& inputs) {
    for (const InputFile& input : inputs) {
      if (!input.facts.is_regular || input.path == "-") continue;
      paths_.insert(input.path);
      const InputFile*& chosen = by_identity_[input.facts.identity];
      if (chosen == nullptr || Rank(input) < Rank(*chosen)) chosen = &input;
      if (input.made != nullptr && input.made->generation == 0) continue;
      const int generation = input.made != nullptr ? input.made->generation : 0;
      int& lowest = lowest_generation_.try_emplace(FolderAt(input, "."), generation).first->second;
      lowest = std::min(lowest, generation);
    }
  }

  // Why an input is left out, or the empty text. Inputs are asked about in their order.
  absl::string_view ReasonFor(const InputFile& input) {
    if (!input.found_in_folder || !input.facts.is_regular) return "";
    if (by_identity_[input.facts.identity] != &input) return "left out a link to another input";
    if (IsOldRecording(input)) return "left out the older recording that perf keeps";
    if (input.made == nullptr) return "";
    const bool repeats = input.made->generation == 0 || HasSourcesAmongInputs(input) ||
                         !samples_.insert(input.made->samples).second;
    return repeats ? "left out an earlier output of profconv" : "";
  }

 private:
  // Of several names for one file, the one that the user gave stays, and else the real one.
  static int Rank(const InputFile& input) {
    std::error_code ignored;
    return !input.found_in_folder ? 0 : std::filesystem::is_symlink(input.path, ignored) ? 2 : 1;
  }

  // perf record renames its output to NAME.old if that exists already.
  bool IsOldRecording(const InputFile& input) const {
    // The main file of a folder from `perf record --threads` is NAME/data.
    for (const absl::string_view inner : {"", "/data"}) {
      absl::string_view path = input.path;
      if (absl::ConsumeSuffix(&path, absl::StrCat(".data.old", inner)) &&
          paths_.contains(absl::StrCat(path, ".data", inner)))
        return true;
    }
    return false;
  }

  bool HasSourcesAmongInputs(const InputFile& output) {
    const std::vector<std::string>& folders = output.made->folders;
    return std::any_of(folders.begin(), folders.end(), [&](const std::string& folder) {
      const auto found = lowest_generation_.find(FolderAt(output, folder));
      return found != lowest_generation_.end() && found->second < output.made->generation;
    });
  }

  FileFacts::Identity FolderAt(const InputFile& file, const std::string& relative) {
    const auto [known, added] = folders_.try_emplace(FolderOf(file.path) + relative);
    if (added) known->second = Examine(known->first).identity;
    return known->second;
  }

  std::set<std::string> paths_;
  std::map<FileFacts::Identity, const InputFile*> by_identity_;
  std::map<std::string, FileFacts::Identity> folders_;
  std::map<FileFacts::Identity, int> lowest_generation_;  // Of the inputs in each folder.
  std::set<uint64_t> samples_;                            // Of the outputs that are read.
};

}  // namespace

Provenance Provenance::Of(absl::Span<const InputFile> inputs, const std::string& path,
                          const ConvertOptions& options) {
  Provenance made{.samples = Checksum(options.flags.of_samples), .generation = 1};
  for (const InputFile& input : inputs) {
    const FileFacts& facts = input.facts;
    made.samples = Checksum(absl::StrCat(facts.identity.second, " ", facts.size, " ",
                                         facts.modified, " ", facts.changed, " "),
                            made.samples);
    // A label can hold the names of the file and of its folder.
    if (!options.transforms.labels.empty()) made.samples = Checksum(input.path, made.samples);
    if (input.made != nullptr)
      made.generation = std::max(made.generation, input.made->generation + 1);
  }
  made.recipe = Checksum(options.flags.of_output, made.samples);
  made.folders = FoldersOf(inputs, path);
  return made;
}

std::string Provenance::Note() const {
  std::string note = absl::StrCat(samples, "\n", recipe, "\n", generation);
  for (const std::string& folder : folders) absl::StrAppend(&note, "\n", absl::CEscape(folder));
  return note;
}

std::optional<Provenance> Provenance::Read(const std::string& path) {
  constexpr int kMaxGeneration = 1 << 20;
  const std::vector<std::string> lines = absl::StrSplit(ReadStamp(path).value_or(""), '\n');
  Provenance made;
  if (lines.size() < 3 || !absl::SimpleAtoi(lines[0], &made.samples) ||
      !absl::SimpleAtoi(lines[1], &made.recipe) || !absl::SimpleAtoi(lines[2], &made.generation))
    return std::nullopt;
  made.generation = std::clamp(made.generation, 0, kMaxGeneration);
  for (const std::string& line : absl::MakeSpan(lines).subspan(3))
    absl::CUnescape(line, &made.folders.emplace_back());
  return made;
}

void LeaveOutRepeats(std::vector<InputFile>& inputs, Diagnostics& diagnostics) {
  RepeatFinder finder(inputs);
  std::vector<InputFile> kept;
  for (const InputFile& input : inputs) {
    const absl::string_view reason = finder.ReasonFor(input);
    if (reason.empty()) {
      kept.push_back(input);
    } else {
      diagnostics.Report(Code::kRepeatedInput, reason, 0, input.path);
    }
  }
  inputs = std::move(kept);
}

}  // namespace profconv
