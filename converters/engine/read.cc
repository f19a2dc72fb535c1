#include "converters/engine/read.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/engine/section_list.h"
#include "converters/engine/sections.h"
#include "converters/engine/unread_formats.h"
#include "converters/io/compression.h"
#include "converters/text/encoding.h"
#include "converters/text/words.h"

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

// The reader for the format's binary layout, or null if it has none.
const BinaryReader* BinaryReaderOf(const Format& format) {
  if (const auto* text = std::get_if<TextReader>(&format.reader))
    return text->binary.has_value() ? &*text->binary : nullptr;
  return std::get_if<BinaryReader>(&format.reader);
}

Match AskBinary(const Format& format, absl::string_view head) {
  const BinaryReader* reader = BinaryReaderOf(format);
  return reader != nullptr ? reader->detect(head) : Match::kNo;
}

// The format that reads the input as binary, if there is one. `named` is the user's choice, or
// null.
const Format* DetectBinary(absl::string_view head, const Format* named, const FormatTable& table) {
  if (named != nullptr) {
    const bool only_binary = std::holds_alternative<BinaryReader>(named->reader);
    return only_binary || AskBinary(*named, head) != Match::kNo ? named : nullptr;
  }
  // Documents are asked too, since a format that a user registers comes before the built-in ones.
  const Format* surest = SurestFormat(table, [&](const Format& candidate) {
    return std::max(AskBinary(candidate, head), Ask<DocumentReader>(candidate, head));
  });
  return surest != nullptr && BinaryReaderOf(*surest) != nullptr ? surest : nullptr;
}

// Null for a text that is to be scanned for sections.
const Format* DetectDocument(absl::string_view head, const json::Outline& outline,
                             const FormatTable& table) {
  return SurestFormat(table, [&](const Format& candidate) {
    return std::max(Ask<DocumentReader>(candidate, head), Ask<JsonReader>(candidate, outline));
  });
}

// The error for a text in which no section is found, if the text is a damaged document, or a
// document with other text before it, such as a code fence. Otherwise OK.
absl::Status ExplainUnreadDocument(absl::string_view head, const json::Outline& outline,
                                   const FormatTable& table) {
  if (outline.shape == json::Outline::Shape::kMalformed && !outline.keys.empty()) {
    return NoSamplesError(
        1 + std::count(outline.text.begin(), outline.text.end(), '\n'),
        absl::StrCat("no profile found: the text starts as JSON, but is malformed at ",
                     Quoted(head.substr(outline.text.size()))));
  }
  constexpr int kLinesSearched = 10;
  absl::string_view rest = head;
  for (int line = 2; line <= kLinesSearched; ++line) {
    TakeLine(rest);
    if (rest.empty() || !absl::StrContains("{[<", rest[0])) continue;
    const Format* format = DetectDocument(rest, json::OutlineOf(rest), table);
    if (format == nullptr) break;
    return NoSamplesError(
        line, absl::StrCat("no profile found: this looks like ", format->name,
                           ", which must be the whole input; remove the text around it"));
  }
  return absl::OkStatus();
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

// Null unless the format has a reader that takes a whole text.
const ReadFunction* WholeTextReader(const Format* format) {
  if (format == nullptr) return nullptr;
  if (const auto* reader = std::get_if<DocumentReader>(&format->reader)) return &reader->read;
  if (const auto* reader = std::get_if<JsonReader>(&format->reader)) return &reader->read;
  return nullptr;
}

absl::StatusOr<absl::string_view> HeadOf(Input& input) {
  ASSIGN_OR_RETURN(const absl::string_view head, input.Peek(kHeadBytes));
  if (head.empty()) return NoSamplesError(0, "the input is empty");
  return head;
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
  input->LimitBy(memory);
  ASSIGN_OR_RETURN(absl::string_view head, HeadOf(*input));
  if (const Format* binary = DetectBinary(head, format, table))
    return WholeInputRun(*binary, options, memory).Run(BinaryReaderOf(*binary)->read, *input);
  const absl::Status known_binary = RefuseKnownBinary(head);

  ASSIGN_OR_RETURN(input, Decoded(std::move(input)));
  input->LimitBy(memory);
  ASSIGN_OR_RETURN(head, HeadOf(*input));
  absl::Status unclaimed_document;
  if (format == nullptr) {
    const json::Outline outline = json::OutlineOf(head);
    format = DetectDocument(head, outline, table);
    if (format == nullptr) {
      RETURN_IF_ERROR(known_binary);
      unclaimed_document = RefuseJson(outline, head.size() < kHeadBytes);
      // JSON on one line may be a record of a text format, as `perf stat -j` prints them.
      if (outline.shape != json::Outline::Shape::kWhole ||
          absl::StrContains(absl::StripAsciiWhitespace(head), '\n'))
        RETURN_IF_ERROR(unclaimed_document);
      unclaimed_document.Update(ExplainUnreadDocument(head, outline, table));
    }
  }
  if (const ReadFunction* read = WholeTextReader(format))
    return WholeInputRun(*format, options, memory).Run(*read, *input);
  absl::StatusOr<ReadResult> result = ReadSections(*input, format, options, memory);
  if (IsNoSamples(result.status())) RETURN_IF_ERROR(unclaimed_document);
  return result;
}

}  // namespace profconv
