#include "converters/api/own_formats.h"

#include <istream>
#include <memory>
#include <sstream>

#include "converters/api/bridge.h"
#include "converters/api/streams.h"
#include "converters/base/status.h"
#include "converters/commands/built_in_formats.h"

namespace profconv::v1 {
namespace {

absl::StatusOr<profconv::Profile> ReadWith(const Format& format, Input& input) {
  SourceBuffer buffer(input);
  std::istream in(&buffer);
  try {
    const Profile profile = format.read(in);
    buffer.Drain();
    RETURN_IF_ERROR(buffer.status());
    return ProfileAccess::Unwrap(profile);
  } catch (...) {
    // What the reader objects to may be only the effect.
    RETURN_IF_ERROR(buffer.status());
    throw;
  }
}

absl::Status WriteWith(const Format& format, const profconv::Profile& profile, Output& out) {
  std::ostringstream bytes;
  format.write(ProfileAccess::Wrap(profile), bytes);
  if (bytes.fail()) return absl::UnavailableError("the format's writer left its stream failed");
  out.Write(View(bytes.view()));
  return absl::OkStatus();
}

}  // namespace

profconv::Format Adapt(Format format) {
  const auto own = std::make_shared<const Format>(std::move(format));
  profconv::Format adapted{.name = own->name};
  if (own->read) {
    DocumentReader& reader = adapted.reader.emplace<DocumentReader>();
    reader.read = [own](Input& input, const ReadContext& /*context*/) {
      return ReadWith(*own, input);
    };
    reader.detect = [own](absl::string_view head) {
      return own->detect && own->detect({head.data(), head.size()}) ? Match::kCertain : Match::kNo;
    };
  }
  if (own->write) {
    // What a user's writer keeps is not known, so nothing is reported as lost.
    adapted.writer = {
        .needs = Detail::All(),
        .keeps = Keeps::Everything(),
        .write = [own](const profconv::Profile& profile, const WriteContext& /*context*/,
                       Output& out) { return WriteWith(*own, profile, out); }};
  }
  return adapted;
}

FormatTable TableWith(const std::vector<profconv::Format>& own) {
  FormatTable table;
  for (const profconv::Format& format : own) ThrowIfError(table.Add(format));
  for (const profconv::Format& format : BuiltInFormats().formats()) table.Add(format).IgnoreError();
  return table;
}

}  // namespace profconv::v1
