// The options of `perf report -g` that its text does not state. The reader infers them unless the
// user gives them.

#pragma once

#include <vector>

#include "converters/plugin/options.h"

namespace profconv::perf_report {

enum class GraphMode { kAuto, kGraph, kFractal };
enum class GraphOrder { kAuto, kCaller, kCallee };

struct GraphOptions {
  static std::vector<FormatOption> Declare() {
    return {{.name = "graph-mode",
             .help = "What a perf report's branches are shares of: their parent, or the total",
             .kind = FormatOption::Kind::kChoice,
             .choices = {"fractal", "graph"}},
            {.name = "graph-order",
             .help = "Which end a perf report's call chains start with",
             .kind = FormatOption::Kind::kChoice,
             .choices = {"callee", "caller"}}};
  }

  static GraphOptions From(const OptionValues& values) {
    GraphOptions options;
    if (const absl::string_view mode = values.Text("graph-mode"); !mode.empty())
      options.mode = mode == "graph" ? GraphMode::kGraph : GraphMode::kFractal;
    if (const absl::string_view order = values.Text("graph-order"); !order.empty())
      options.order = order == "caller" ? GraphOrder::kCaller : GraphOrder::kCallee;
    return options;
  }

  GraphMode mode = GraphMode::kAuto;
  GraphOrder order = GraphOrder::kAuto;
};

}  // namespace profconv::perf_report
