#include "converters/engine/read.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/engine/sections.h"
#include "converters/io/compression.h"
#include "converters/model/validator.h"
#include "converters/pipeline/read_with_tool.h"
#include "converters/text/encoding.h"

namespace profconv {
namespace {

constexpr size_t kHeadBytes = size_t{64} << 10;

// `kind` is the member of Format that holds the readers to ask.
template <typename Reader>
absl::StatusOr<const Format*> DetectWholeFile(Input& input, const FormatTable& table,
                                              Reader Format::*kind) {
  ASSIGN_OR_RETURN(const absl::string_view head, input.Peek(kHeadBytes));
  const Format* best = nullptr;
  Match best_match = Match::kPossible;
  for (const Format& format : table.formats()) {
    const Match match = (format.*kind).detect ? (format.*kind).detect(head) : Match::kNo;
    if (match <= best_match) continue;
    best = &format;
    best_match = match;
  }
  return best;
}

absl::StatusOr<ReadResult> ReadWholeFile(Input& input, const Format& format,
                                         const ReadOptions& options) {
  if (options.section > 1) return NoSuchSection(options.section, 1);
  ReadResult reading{.sections = {{.format = &format}}};
  const ReadContext context{options.detail, !options.format.empty(), options.graph,
                            reading.diagnostics};
  ASSIGN_OR_RETURN(reading.profile, format.file_reader.read(input, context));
  RETURN_IF_ERROR(Accept(reading.sections[0], reading.profile));
  return reading;
}

}  // namespace

absl::StatusOr<ReadResult> ReadProfile(std::unique_ptr<Source> source, const ReadOptions& options) {
  const Format* format = nullptr;
  if (!options.format.empty()) {
    ASSIGN_OR_RETURN(format, options.formats->FindReader(options.format));
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Input> input, Decompressed(std::move(source)));
  // A tool gets the bytes as they are, so this comes before they are decoded as text.
  if (format == nullptr) {
    ASSIGN_OR_RETURN(format, DetectWholeFile(*input, *options.formats, &Format::tool_reader));
  }
  if (format != nullptr && format->tool_reader.command) {
    ASSIGN_OR_RETURN(const absl::string_view head, input->Peek(kHeadBytes));
    return ReadWithTool(*input, std::string(head), *format, options);
  }
  ASSIGN_OR_RETURN(input, Decoded(std::move(input)));
  ASSIGN_OR_RETURN(const absl::string_view first_byte, input->Peek(1));
  if (first_byte.empty()) return NoSamplesError(0, "the input is empty");
  if (format == nullptr) {
    ASSIGN_OR_RETURN(format, DetectWholeFile(*input, *options.formats, &Format::file_reader));
  }
  if (format != nullptr && format->file_reader.read) return ReadWholeFile(*input, *format, options);
  return ReadSections(*input, format, options);
}

absl::Status Accept(const Section& section, Profile& profile) {
  if (profile.sample_count() == 0) {
    return NoSamplesError(section.first_line,
                          absl::StrCat("the ", section.format->name, " profile has no samples"));
  }
  RETURN_IF_ERROR(Validate(profile.data()));
  if (profile.metadata().source_format() == 0) {
    profile.mutable_data().mutable_metadata()->set_source_format(profile.string_count());
    profile.mutable_data().add_strings(section.format->name);
  }
  return absl::OkStatus();
}

}  // namespace profconv
