#include "converters/engine/read.h"

#include <utility>

#include "converters/base/status.h"
#include "converters/engine/section_list.h"
#include "converters/engine/sections.h"
#include "converters/engine/unread_formats.h"
#include "converters/io/compression.h"
#include "converters/text/encoding.h"

namespace profconv {
namespace {

constexpr size_t kHeadBytes = size_t{64} << 10;

// The format that is surest of an input, if any is more than possible. `ask` gives a format's
// match.
const Format* SurestFormat(const FormatTable& table, absl::FunctionRef<Match(const Format&)> ask) {
  const Format* surest = nullptr;
  Match best = Match::kPossible;
  for (const Format& format : table.formats()) {
    const Match match = ask(format);
    if (match <= best) continue;
    surest = &format;
    best = match;
  }
  return surest;
}

// kNo if the format has another kind of reader.
template <typename Reader, typename Evidence>
Match Ask(const Format& format, const Evidence& evidence) {
  const auto* reader = std::get_if<Reader>(&format.reader);
  return reader != nullptr && reader->detect ? reader->detect(evidence) : Match::kNo;
}

// Documents are asked too, since a format that a user registers comes before the built-in ones.
const Format* DetectBinary(absl::string_view head, const FormatTable& table) {
  const Format* format = SurestFormat(table, [&](const Format& candidate) {
    return std::max(Ask<BinaryReader>(candidate, head), Ask<DocumentReader>(candidate, head));
  });
  return format != nullptr && std::holds_alternative<BinaryReader>(format->reader) ? format
                                                                                   : nullptr;
}

// Null for a text that is to be scanned for sections.
absl::StatusOr<const Format*> DetectDocument(absl::string_view head, const FormatTable& table) {
  const json::Outline outline = json::OutlineOf(head);
  const Format* format = SurestFormat(table, [&](const Format& candidate) {
    return std::max(Ask<DocumentReader>(candidate, head), Ask<JsonReader>(candidate, outline));
  });
  if (format == nullptr) RETURN_IF_ERROR(RefuseJson(outline));
  return format;
}

// Runs a reader that takes a whole input, and serves its calls.
class WholeInputRun final : public ReadEngine {
 public:
  WholeInputRun(const Format& format, const ReadOptions& options, MemoryBudget& memory)
      : options_(options),
        open_(format, !options.format.empty(), options, memory),
        sections_(options, memory) {
    open_.context.engine = this;
  }

  absl::StatusOr<ReadResult> Run(const ReadFunction& read, Input& input) && {
    ASSIGN_OR_RETURN(Profile last, read(input, open_.context));
    EndSection(std::move(last));
    return std::move(sections_).Finish();
  }

  void EndSection(Profile profile) override {
    open_.size = profile.sample_count();
    sections_.Add(open_, std::move(profile));
  }

  absl::StatusOr<Profile> ReadAs(absl::string_view name, Input& text,
                                 Diagnostics& diagnostics) override {
    ASSIGN_OR_RETURN(const Format* format, options_.formats->FindReader(name));
    ReadOptions options = options_;
    options.section = 0;
    ASSIGN_OR_RETURN(ReadResult result, ReadSections(text, format, options, open_.context.memory));
    diagnostics.Append(result.diagnostics);
    return std::move(result.profile);
  }

 private:
  const ReadOptions& options_;
  OpenSection open_;
  SectionList sections_;
};

// Null unless the format has a reader that takes a whole input.
const ReadFunction* WholeInputReader(const Format* format) {
  if (format == nullptr) return nullptr;
  if (const auto* reader = std::get_if<BinaryReader>(&format->reader)) return &reader->read;
  if (const auto* reader = std::get_if<DocumentReader>(&format->reader)) return &reader->read;
  if (const auto* reader = std::get_if<JsonReader>(&format->reader)) return &reader->read;
  return nullptr;
}

}  // namespace

absl::StatusOr<ReadResult> ReadProfile(std::unique_ptr<Source> source, const ReadOptions& options,
                                       MemoryBudget& memory) {
  const FormatTable& table = *options.formats;
  const Format* format = nullptr;
  if (!options.format.empty()) {
    ASSIGN_OR_RETURN(format, table.FindReader(options.format));
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Input> input, Decompressed(std::move(source)));
  ASSIGN_OR_RETURN(absl::string_view head, input->Peek(kHeadBytes));
  if (format == nullptr) format = DetectBinary(head, table);
  const absl::Status refusal = format == nullptr ? RefuseKnownBinary(head) : absl::OkStatus();
  if (format == nullptr || !std::holds_alternative<BinaryReader>(format->reader)) {
    ASSIGN_OR_RETURN(input, Decoded(std::move(input)));
    ASSIGN_OR_RETURN(head, input->Peek(kHeadBytes));
  }
  if (head.empty()) return NoSamplesError(0, "the input is empty");
  if (format == nullptr) {
    ASSIGN_OR_RETURN(format, DetectDocument(head, table));
  }
  if (format == nullptr) RETURN_IF_ERROR(refusal);
  const ReadFunction* read = WholeInputReader(format);
  if (read == nullptr) return ReadSections(*input, format, options, memory);
  return WholeInputRun(*format, options, memory).Run(*read, *input);
}

}  // namespace profconv
