#include "converters/api/options.h"

#include "converters/api/bridge.h"
#include "converters/commands/naming.h"

namespace profconv::v1 {
namespace {

std::optional<profconv::TimeBound> BoundOf(const std::optional<TimeBound>& bound) {
  if (!bound.has_value()) return std::nullopt;
  return profconv::TimeBound{bound->nanoseconds, bound->from_first_sample};
}

TransformOptions TransformsOf(const Options& options) {
  const Transforms& given = options.transforms;
  TransformOptions transforms{.sample_type = options.sample_type,
                              .type_name = given.type_name,
                              .type_unit = given.type_unit,
                              .demangle = given.demangle,
                              .samples = {.start = BoundOf(given.start), .end = BoundOf(given.end)},
                              .frames = {ValueOrThrow(CompilePattern("focus", given.focus)),
                                         ValueOrThrow(CompilePattern("ignore", given.ignore)),
                                         ValueOrThrow(CompilePattern("hide", given.hide))},
                              .reverse = given.reverse,
                              .group_by = given.group_by,
                              .rate = given.rate,
                              .short_names = given.short_names,
                              .lines = given.lines};
  for (const auto& [key, value] : given.new_labels) {
    if (key.empty() || value.empty()) throw Error("a new label needs a key and a value");
    transforms.labels.push_back({key, value});
  }
  for (const LabelFilter& label : given.labels) {
    if (label.key.empty() || label.value.empty())
      throw Error("a label filter needs a key and a value");
    transforms.samples.labels.push_back(
        {label.key, ValueOrThrow(CompilePattern("a label filter", {label.value})), label.keep});
  }
  return transforms;
}

}  // namespace

ConvertOptions CommandOptions(const Options& options, const FormatTable& formats) {
  if (options.section < 0 || options.threads < 0) throw Error("section or threads is negative");
  ConvertOptions result{.read = {.formats = &formats,
                                 .format = options.from,
                                 .section = options.section,
                                 .format_options = {options.format_options},
                                 .blocks = {.threads = options.threads},
                                 .host = options.use_host ? &Host::Local() : &Host::Empty()},
                        .transforms = TransformsOf(options),
                        .write_options = {options.format_options},
                        .strict = options.strict};
  ThrowIfError(OfferSymbols({options.symbols}, result));
  return result;
}

}  // namespace profconv::v1
