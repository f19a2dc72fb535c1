// Tables for a terminal: the heaviest functions, callers and callees, the call tree, or a diff.

#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/writing/table_writer.h"
#include "converters/common/writing/title.h"

namespace profconv::top {
namespace {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  ASSIGN_OR_RETURN(tables::Tables shown, tables::TablesFor(profile, context));
  if (const absl::string_view title = context.options.Text(kTitle); !title.empty())
    shown.front().caption.insert(shown.front().caption.begin(), Printable(title));
  out.Write(
      tables::DrawForTerminal(shown, context.options.Count(tables::kWidth, tables::kDefaultWidth)));
  return absl::OkStatus();
}

}  // namespace
}  // namespace profconv::top

namespace profconv {

Format TopFormat() {
  Format format{.name = "top",
                .description = "a table of functions for the terminal",
                .options = tables::TableOptions(),
                .writer = tables::TableWriter(top::Write)};
  format.options.push_back(tables::WidthOption());
  return format;
}

}  // namespace profconv
