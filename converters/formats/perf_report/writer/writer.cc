#include "converters/formats/perf_report/writer/writer.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/writing/percent_limit.h"
#include "converters/formats/perf_report/syntax/tree_line.h"
#include "converters/formats/perf_report/writer/tree_writer.h"
#include "converters/model/meaning.h"
#include "converters/model/name_tree.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

// Escapes what would read back as the end of a cell, a mark of a tree or a scroll bar.
std::string AsCell(absl::string_view text, Diagnostics& diagnostics) {
  std::string cell = absl::StrReplaceAll(ValidUtf8(EscapeForLineEnd(text)), {{"  ", " \\x20"}});
  if (!cell.empty() &&
      (absl::StrContains(" |", cell[0]) || (cell[0] == '-' && !absl::StartsWith(cell, "-[")) ||
       absl::StartsWith(cell, "..") || IsEllipsis(cell) || IsBoundary(cell))) {
    cell = EscapeFirstByte(cell);
  }
  if (absl::EndsWith(cell, " ")) cell.replace(cell.size() - 1, 1, "\\x20");
  bool clipped = false;
  const size_t bar = WithoutScrollBar(cell, clipped).size();
  cell.replace(bar, cell.npos, absl::CHexEscape(cell.substr(bar)));
  if (cell != text)
    diagnostics.Report(Code::kChangedName, "escaped a character in a name", 0, text);
  return cell;
}

struct OutputRow {
  absl::string_view comm, binary, symbol;
  bool kernel = false;
  int64_t samples = 0;
  int64_t weight = 0;
  std::vector<WeighedStack> stacks;
};

class ReportWriter {
 public:
  ReportWriter(const Profile& profile, const WriteContext& context, Output& out)
      : profile_(profile), context_(context), out_(out), tree_(profile, [&](LocationId id) {
          return AsCell(profile.FrameName(id), context.diagnostics);
        }) {
    for (LabelSetId id = 0; id < profile.label_set_count(); ++id)
      comms_.push_back(AsCell(profile.LabelText(id, kCommLabel), context.diagnostics));
    for (MappingId id = 0; id < profile.mapping_count(); ++id)
      binaries_.push_back(
          AsCell(BaseName(profile.string(profile.mapping(id).file())), context.diagnostics));
    if (profile.type_count() == 2 && profile.type_name(0) == "samples" &&
        profile.default_type() == 1 && profile.type(0).decimals() == 0)
      samples_type_ = 0;
  }

  absl::Status Write() {
    // The engine checks the default type, but every type gets a table.
    for (int type = 0; type < profile_.type_count(); ++type) {
      if (profile_.HasNegativeValues(type))
        return InputError(absl::StrCat(Quoted(profile_.type_name(type)),
                                       " has negative weights, which a perf report cannot show; "
                                       "--sample-type picks one type"));
    }
    if (profile_.Total(profile_.default_type()) == 0) return AllZeroError(profile_);
    out_.Write(CaveatLines(profile_, "# "));
    WriteTable(profile_.default_type());
    for (int type = 0; type < profile_.type_count(); ++type) {
      if (type != profile_.default_type() && type != samples_type_ && profile_.Total(type) > 0)
        WriteTable(type);
    }

    return absl::OkStatus();
  }

 private:
  std::vector<OutputRow> RowsOf(int type) const {
    std::map<std::tuple<absl::string_view, absl::string_view, absl::string_view, bool>, OutputRow>
        by_key;
    for (SampleId sample = 0; sample < profile_.sample_count(); ++sample) {
      const int64_t weight = profile_.value(sample, type);
      const int64_t samples = samples_type_ >= 0 ? profile_.value(sample, samples_type_) : 0;
      if (weight == 0 && samples == 0) continue;
      const uint32_t node = tree_.node_of(profile_.stack_of(sample));
      const Location leaf = profile_.location(profile_.leaf(profile_.stack_of(sample)));
      OutputRow key{comms_[profile_.labels_of(sample)], binaries_[leaf.mapping],
                    node == 0 ? kUnknown : tree_.names()[tree_.name(node)],
                    (leaf.marks & ir::KERNEL) != 0};
      OutputRow& row =
          by_key.try_emplace({key.comm, key.binary, key.symbol, key.kernel}, key).first->second;
      row.samples += samples;
      row.weight += weight;
      if (node != 0 && weight > 0) row.stacks.push_back({node, weight});
    }
    std::vector<OutputRow> rows;
    rows.reserve(by_key.size());
    for (auto& entry : by_key) rows.push_back(std::move(entry.second));
    std::stable_sort(rows.begin(), rows.end(),
                     [](const OutputRow& a, const OutputRow& b) { return a.weight > b.weight; });
    return rows;
  }

  // Event names must be distinct and not empty, or the table would read back as another report.
  std::string EventOf(int type) {
    std::string event = absl::StrReplaceAll(AsCell(profile_.type_name(type), context_.diagnostics),
                                            {{", ", ","}, {"{ ", "{"}});
    while (event.empty() || !events_.insert(event).second) absl::StrAppend(&event, "_", type + 1);
    return event;
  }

  void WriteHeader(int type) {
    const int64_t total = profile_.Total(type);
    const int64_t samples = samples_type_ >= 0                      ? profile_.Total(samples_type_)
                            : profile_.type_name(type) == "samples" ? total
                                                                    : 0;
    out_.Write("# Samples: ", samples, " of event '", EventOf(type), "'\n",
               "# Event count (approx.): ", total,
               "\n# Event unit: ", AsCell(profile_.type_unit(type), context_.diagnostics), "\n");
    if (profile_.type(type).decimals() > 0)
      out_.Write("# Event decimals: ", profile_.type(type).decimals(), "\n");
    out_.Write("# Call graph: graph,", context_.options.Percent(kPercentLimit),
               ",callee,period\n#\n");
  }

  void WriteTable(int type) {
    const std::vector<OutputRow> rows = RowsOf(type);
    const auto total = static_cast<double>(profile_.Total(type));
    // A column that would be empty throughout is left out.
    size_t comm_width = 0;
    size_t binary_width = 0;
    for (const OutputRow& row : rows) {
      if (!row.comm.empty())
        comm_width = std::clamp<size_t>(std::max(row.comm.size(), comm_width), 7, kWidestColumn);
      if (!row.binary.empty())
        binary_width =
            std::clamp<size_t>(std::max(row.binary.size(), binary_width), 13, kWidestColumn);
    }
    const auto write_line = [&](absl::string_view first, absl::string_view samples,
                                absl::string_view period, absl::string_view comm,
                                absl::string_view binary) {
      out_.Write(absl::StrFormat("%10s  ", first));
      if (samples_type_ >= 0) out_.Write(absl::StrFormat("%12s  ", samples));
      out_.Write(absl::StrFormat("%16s  ", period));
      if (comm_width > 0) out_.Write(absl::StrFormat("%-*s  ", comm_width, comm));
      if (binary_width > 0) out_.Write(absl::StrFormat("%-*s  ", binary_width, binary));
    };
    WriteHeader(type);
    write_line("# Overhead", "Samples", "Period", "Command", "Shared Object");
    out_.Write("Symbol\n");
    write_line("# ........", std::string(12, '.'), std::string(16, '.'),
               std::string(comm_width, '.'), std::string(binary_width, '.'));
    out_.Write("......\n#\n");

    const double least = total * context_.options.Percent(kPercentLimit) / 100;
    for (const OutputRow& row : rows) {
      if (static_cast<double>(row.weight) < least || !out_.ok()) break;
      write_line(absl::StrFormat("%.2f%%", 100 * static_cast<double>(row.weight) / total),
                 absl::StrCat(row.samples), absl::StrCat(row.weight),
                 row.comm.empty() ? "-" : row.comm, row.binary.empty() ? kUnknown : row.binary);
      out_.Write(row.kernel ? "[k] " : "[.] ", row.symbol, "\n");
      WriteCallers(tree_, row.stacks, row.weight, least, out_);
    }
    out_.Write("\n");
  }

  static constexpr size_t kWidestColumn = 40;

  const Profile& profile_;
  const WriteContext& context_;
  Output& out_;
  const NameTree tree_;
  std::vector<std::string> comms_;     // For each label set.
  std::vector<std::string> binaries_;  // For each mapping.
  std::set<std::string> events_;
  int samples_type_ = -1;  // The type that is written as the Samples column, if any.
};

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  return ReportWriter(profile, context, out).Write();
}

}  // namespace profconv::perf_report
