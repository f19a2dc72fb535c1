#include "tests/support/convert.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "converters/base/status.h"
#include "converters/commands/convert.h"

namespace profconv::test {
namespace {

template <typename T>
T ValueOrThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(std::string(InFile("in", result.status()).message()));
  return *std::move(result);
}

template <typename KeyOf>
Weights Sum(const Profile& profile, absl::string_view type, const KeyOf& key_of) {
  const int index = type.empty() ? profile.default_type() : profile.FindType(type);
  if (index < 0) throw std::runtime_error(absl::StrCat("no sample type ", type));
  Weights weights;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
    weights[key_of(sample)] += profile.value(sample, index);
  std::erase_if(weights, [](const auto& entry) { return entry.second == 0; });
  return weights;
}

}  // namespace

absl::StatusOr<ReadResult> TryRead(absl::string_view bytes, const ReadOptions& options) {
  return TryRead(MemorySource(bytes), options);
}

absl::StatusOr<ReadResult> TryRead(std::unique_ptr<Source> source, ReadOptions options) {
  if (options.formats == nullptr) options.formats = &BuiltInFormats();
  MemoryBudget memory;
  return ReadProfile(std::move(source), options, memory);
}

ReadResult Read(absl::string_view bytes, const ReadOptions& options) {
  return ValueOrThrow(TryRead(bytes, options));
}

std::string ErrorOf(absl::string_view bytes, const ReadOptions& options) {
  const absl::Status status = TryRead(bytes, options).status();
  return status.ok() ? "no error" : std::string(InFile("in", status).message());
}

absl::StatusOr<std::string> TryWrite(const Profile& profile, absl::string_view format,
                                     Diagnostics* diagnostics) {
  ConvertOptions options{.read = {.formats = &BuiltInFormats()}, .to = std::string(format)};
  if (!absl::StrContains(format, '.')) options.compression = Compression::kNone;
  std::string bytes;
  ASSIGN_OR_RETURN(const Conversion conversion, Convert({{.path = "in", .profile = &profile}},
                                                        {"out", StringSink(bytes)}, options));
  if (diagnostics != nullptr) diagnostics->Append(conversion.diagnostics);
  return bytes;
}

std::string Write(const Profile& profile, absl::string_view format, Diagnostics* diagnostics) {
  return ValueOrThrow(TryWrite(profile, format, diagnostics));
}

Weights Stacks(const Profile& profile, absl::string_view type) {
  std::vector<LocationId> frames;
  return Sum(profile, type, [&](SampleId sample) {
    profile.Unwind(profile.stack_of(sample), frames);
    std::string text;
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
      absl::StrAppend(&text, frame == frames.rbegin() ? "" : ";", profile.FrameName(*frame));
    }
    return text;
  });
}

Weights ByLabel(const Profile& profile, absl::string_view key, absl::string_view type) {
  return Sum(profile, type,
             [&](SampleId sample) { return profile.LabelText(profile.labels_of(sample), key); });
}

std::vector<std::string> Types(const Profile& profile) {
  std::vector<std::string> types(profile.type_count());
  for (int type = 0; type < profile.type_count(); ++type)
    types[type] = absl::StrCat(profile.type_name(type), "/", profile.type_unit(type));
  return types;
}

std::vector<std::string> Warnings(const Diagnostics& diagnostics) {
  std::vector<std::string> codes;
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    if (SeverityOf(diagnostic.code) != Severity::kNote) codes.emplace_back(NameOf(diagnostic.code));
  }
  return codes;
}

std::string FileBytes(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("no file " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string CorpusFile(absl::string_view path) {
  return FileBytes(absl::StrCat(PROFCONV_SOURCE "/corpus/", path));
}

std::string NameOfCorpusTest(const testing::TestParamInfo<std::string>& path) {
  return absl::StrReplaceAll(path.param, {{"/", "_"}, {".", "_"}, {"-", "_"}});
}

std::vector<std::string> CorpusPaths() {
  std::vector<std::string> paths;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(PROFCONV_SOURCE "/corpus")) {
    const std::string path = entry.path().lexically_relative(PROFCONV_SOURCE "/corpus");
    if (entry.is_regular_file() && absl::StrContains(path, '/') &&
        !absl::StartsWith(path, "programs/"))
      paths.push_back(path);
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::vector<std::string> CorpusTextPaths() {
  std::vector<std::string> paths = CorpusPaths();
  std::erase_if(paths, [](const std::string& path) {
    const Format* format = *BuiltInFormats().FindReader(path.substr(0, path.find('/')));
    return !std::holds_alternative<TextReader>(format->reader) ||
           absl::StrContains(CorpusFile(path), '\0');
  });
  return paths;
}

}  // namespace profconv::test
