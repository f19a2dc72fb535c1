#include "cli/flags.h"

#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/flag_kinds.h"
#include "cli/help_texts.h"
#include "cli/messages.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv::cli {
namespace {

// The flags that the formats declare for one side, under a heading of their own.
void AddFormatFlags(CLI::App& app, FormatOption::Side side, ConvertOptions& options) {
  app.option_defaults()->group(side == FormatOption::Side::kReading ? "Input, for some formats"
                                                                    : "Output, for some formats");
  for (const FormatOption* option : options.read.formats->Options()) {
    if (option->side == side)
      AddFormatFlag(app, *option,
                    side == FormatOption::Side::kReading ? options.read.format_options
                                                         : options.write_options);
  }
}

void AddStrict(CLI::App& app, Request& request) {
  app.add_flag("--strict", request.options.strict,
               "Fail where lines were skipped or structure was guessed");
}

void AddInputFlags(CLI::App& app, Request& request) {
  ReadOptions& read = request.options.read;
  app.option_defaults()->group("Input");
  app.add_option("--from", read.format, "Read this format; `profconv formats` lists them")
      ->option_text("FORMAT");
  const auto take_section = [&read](const std::string& text) {
    if (text == "all") {
      read.section = ReadOptions::kEverySection;
    } else if (!absl::SimpleAtoi(text, &read.section) || read.section < 1) {
      throw CLI::ValidationError("--section takes a number from 1, or all, not " + text);
    }
  };
  app.add_option_function<std::string>(
         "--section", take_section,
         "Read the Nth profile in the input, or all; the default is the largest")
      ->option_text("N");
  AddRepeated(app, "--include", request.inputs.include,
              "In folders, read only files with such names")
      ->option_text("GLOB");
  AddRepeated(app, "--exclude", request.inputs.exclude, "In folders, pass over such names")
      ->option_text("GLOB");
  AddRepeated(app, "--symbols", request.offers.paths,
              "Take names from this binary, debug file or source map, or from those in this folder")
      ->option_text("PATH");
  app.add_flag("--debuginfod", request.offers.debuginfod,
               "Ask the servers of DEBUGINFOD_URLS for binaries and debug files");
  AddStrict(app, request);
  AddFormatFlags(app, FormatOption::Side::kReading, request.options);
}

void AddTransformFlags(CLI::App& app, Request& request) {
  TransformOptions& options = request.options.transforms;
  FilterFlags& filters = request.filters;
  app.option_defaults()->group("Transforms");
  const auto add = [&](const char* name, std::string& target, const char* kind, const char* help) {
    app.add_option(name, target, help)->option_text(kind);
  };
  AddNumber(app, "--rate", options.rate, kLowestRate, kHighestRate, "Hz",
            "Turn counts of samples, taken at this rate, into CPU time")
      ->option_text("HZ");
  add("--sample-type", options.sample_type, "NAME", "Keep only this value, such as an event");
  add("--type-name", options.type_name, "NAME", "Give the default sample type this name");
  add("--type-unit", options.type_unit, "UNIT",
      "The unit of values that have none, as in folded stacks");
  AddRepeated(app, "--label", filters.labels,
              "Label each input's samples; may hold {file} and {dir}")
      ->option_text("KEY=VALUE");
  app.add_flag("--demangle", options.demangle, "Demangle C++ and Rust symbols");
  AddRepeated(app, "--focus-label", filters.focus_labels,
              "Keep only samples with such a label, as in comm=nginx")
      ->option_text("KEY=REGEX");
  AddRepeated(app, "--ignore-label", filters.ignore_labels, "Drop samples with such a label")
      ->option_text("KEY=REGEX");
  add("--time", filters.time, "START,END",
      "Keep only these seconds; +1.5 counts from the first sample");
  AddRepeated(app, "--focus", filters.focus, "Keep only samples with a matching frame")
      ->option_text("REGEX");
  AddRepeated(app, "--ignore", filters.ignore, "Drop samples with a matching frame")
      ->option_text("REGEX");
  AddRepeated(app, "--hide", filters.hide, "Drop matching frames")->option_text("REGEX");
  app.add_flag("--short-names", options.short_names, "Drop template arguments and parameters");
  app.add_flag("--lines", options.lines, "Tell the source lines of a function apart");
  app.add_flag("--reverse", options.reverse, "Turn stacks over, so that leaves are roots");
  AddRepeated(app, "--group-by", filters.group_by,
              "Make root frames of labels, such as host,comm,tid; or none")
      ->delimiter(',')
      ->option_text("LABELS");
}

void AddOutputFile(CLI::App& app, Request& request) {
  app.add_option("-o,--output", request.output, "The file to write; - or none is standard output")
      ->option_text("FILE");
}

void AddOutputFlags(CLI::App& app, Request& request) {
  app.option_defaults()->group("Output");
  AddOutputFile(app, request);
  app.add_option("--to", request.options.to, "Write this format, whatever the file is called")
      ->option_text("FORMAT");
  AddChoice<Compression>(
      app, "--compress", request.options.compression,
      {{"none", Compression::kNone}, {"gzip", Compression::kGzip}, {"zstd", Compression::kZstd}},
      "Compress this way, whatever the file is called");
  AddFormatFlags(app, FormatOption::Side::kWriting, request.options);
}

void AddGeneralFlags(CLI::App& app, Request& request) {
  app.option_defaults()->group("Options");
  app.add_option("-j,--jobs", request.options.read.blocks.threads,
                 "Use N threads; the default is one for each core")
      ->check(CLI::Range(1, 4096))
      ->option_text("N");
  app.add_flag("-q,--quiet", request.quiet, "Print errors only");
  app.add_flag("-v,--verbose", request.verbose, "Print each note in full, on a line of its own");
  app.set_version_flag("--version", "profconv " PROFCONV_VERSION, "Print the version and exit");
}

void AddManyFilesFlags(CLI::App& app, Request& request) {
  app.option_defaults()->group("Many files");
  const auto named = [](const std::string& path) {
    return path.empty() ? "the name is empty" : "";
  };
  app.add_option("--files-from", request.inputs.files_from,
                 "Read the inputs that this lists, on lines or NUL-separated")
      ->check(named)
      ->option_text("FILE");
  app.add_flag("--keep-going", request.options.keep_going,
               "Leave inputs that cannot be read out of a merge");
  CLI::Option* folder =
      app.add_option("--out-dir", request.batch.folder,
                     "Do not merge: convert each input to a file here; needs --to")
          ->check(named)
          ->excludes("--output")
          ->option_text("DIR");
  app.add_option("--report", request.batch.report, "With --out-dir, write a line of JSON for each")
      ->needs(folder)
      ->option_text("FILE");
  app.add_flag("--update", request.batch.update,
               "With --out-dir, pass over inputs whose output is up to date")
      ->needs(folder)
      ->option_text(" ");
}

void AddInputs(CLI::App& app, Request& request) {
  app.add_option("INPUT", request.inputs.paths,
                 "Files and folders; - or none is standard input. Several are merged")
      ->option_text(" ");
}

void DescribeConvert(CLI::App& app, Request& request) {
  app.description(kDescription)->footer(kExamples);
  AddInputs(app, request);
  AddGeneralFlags(app, request);
  AddInputFlags(app, request);
  AddTransformFlags(app, request);
  AddOutputFlags(app, request);
  AddManyFilesFlags(app, request);
}

void DescribeTop(CLI::App& app, Request& request) {
  DescribeConvert(app, request);
  app.description("Shows the heaviest functions of a profile. It is the same as --to top.\n");
  app.footer(kTopExamples);
}

void DescribeDiff(CLI::App& app, Request& request) {
  app.description(
      "Compares two profiles, or two folders of runs, function by function. A table has each\n"
      "function's change and its noise, and a flame graph is red and blue where a change exceeds\n"
      "the noise. pprof gets AFTER minus BEFORE, and folded stacks and speedscope get both "
      "sides.\n");
  app.footer(kDiffExamples);
  app.add_option("BEFORE", request.before,
                 "The baseline: a file, or a folder with a file for each run")
      ->required()
      ->option_text(" ");
  app.add_option("AFTER", request.after, "What to compare with it")->required()->option_text(" ");
  AddGeneralFlags(app, request);
  app.option_defaults()->group("Comparison");
  Gate& gate = request.diff.gate;
  AddNumber(app, "--fail-above", gate.fail_above, 0, 1e9, "%",
            "Exit with 3 if the program or a function grew by more than this and its noise")
      ->option_text("PERCENT");
  AddNumber(app, "--min-share", gate.min_share, 0, 100, "%",
            "Judge only functions with this share of the total; the default is 1%")
      ->option_text("PERCENT");
  app.add_flag("--normalize", request.diff.normalize, "Scale AFTER to the total of BEFORE");
  AddInputFlags(app, request);
  AddTransformFlags(app, request);
  AddOutputFlags(app, request);
}

void DescribeInfo(CLI::App& app, Request& request) {
  app.description(
      "Shows an input's sections, sample types and totals, top functions and diagnostics.\n");
  app.add_option("INPUT", request.inputs.paths, "Files and folders; - or none is standard input")
      ->option_text(" ");
  AddGeneralFlags(app, request);
  app.add_flag("--json", request.json, "Print JSON; for several inputs, a line for each");
  app.add_option("--top", request.top, "List N functions; the default is 10")
      ->check(CLI::Range(0, INT32_MAX))
      ->option_text("N");
  AddInputFlags(app, request);
  AddTransformFlags(app, request);
}

// A flag of stackcollapse-perf.pl that profconv lacks. It is hidden, and its error says what to do.
void AddRefused(CLI::App& app, const std::string& name, const std::string& instead) {
  const auto refuse = [=] { throw CLI::ValidationError(name + " is not supported: " + instead); };
  app.add_flag_callback(name, refuse)->group("");
}

void DescribeCollapse(CLI::App& app, Request& request) {
  app.description(
      "Folds the text of `perf script` as stackcollapse-perf.pl does, with its flags and names.\n");
  AddInputs(app, request);
  AddGeneralFlags(app, request);
  AddOutputFile(app, request);
  AddStrict(app, request);
  app.option_defaults()->group("Flags of stackcollapse-perf.pl");
  CollapseOptions& options = request.collapse;
  app.add_flag("--pid", options.pid, "Add the process id to the command");
  app.add_flag("--tid", options.tid, "Add the process and thread ids to the command");
  app.add_flag("--kernel", options.kernel, "Mark kernel functions with _[k]");
  app.add_flag("--jit", options.jit, "Mark just-in-time compiled functions with _[j]");
  app.add_flag_callback(
      "--all", [&options] { options.kernel = options.jit = true; }, "Both --kernel and --jit");
  app.add_flag("--addrs", options.addrs, "Show the address of a frame that has no symbol");
  app.add_flag("--srcline", options.srcline, "Add the file and line of `perf script -F +srcline`");
  app.add_option("--event-filter,--sample-type", request.options.transforms.sample_type,
                 "Fold this event; the default is the first")
      ->option_text("EVENT");
  AddRefused(app, "--inline", "use `perf script --inline`, whose inlined frames are kept");
  AddRefused(app, "--context", "use `perf script -F +srcline` and --srcline");
}

void DescribeFormats(CLI::App& app, Request& /*request*/) {
  app.description("Lists the formats that can be read and written.");
}

// Flags are told apart by their headings in the help, so that a new flag needs no line here.
GivenFlags FlagsGiven(const CLI::App& app) {
  GivenFlags flags{.of_samples = app.get_name(), .of_output = PROFCONV_VERSION};
  for (const CLI::Option* option : app.get_options()) {
    const std::string& group = option->get_group();
    if (option->count() == 0 || group == "Options" || group == "Many files") continue;
    if (option->check_lname("include") || option->check_lname("exclude")) continue;
    std::string& text = group.starts_with("Output") ? flags.of_output : flags.of_samples;
    for (const std::string& value : option->results())
      absl::StrAppend(&text, " ", option->get_name(), "=", JsonString(value));
  }
  return flags;
}

struct CommandEntry {
  std::unique_ptr<CLI::App> Describe(Request& request) const {
    auto app =
        std::make_unique<CLI::App>("", word.empty() ? "profconv" : "profconv " + std::string(word));
    describe(*app, request);
    return app;
  }

  std::string_view word;
  Command command;
  void (*describe)(CLI::App&, Request&);
};

constexpr CommandEntry kCommands[] = {{"", Command::kConvert, DescribeConvert},
                                      {"top", Command::kTop, DescribeTop},
                                      {"diff", Command::kDiff, DescribeDiff},
                                      {"info", Command::kInfo, DescribeInfo},
                                      {"collapse", Command::kCollapse, DescribeCollapse},
                                      {"formats", Command::kFormats, DescribeFormats}};

// Removes the command's word, which is the first that is neither a flag nor a flag's value. Flags
// may stand on both sides of it, which CLI11's subcommands would not allow.
const CommandEntry* TakeCommand(std::vector<std::string>& words) {
  for (const CommandEntry& entry : absl::MakeSpan(kCommands).subspan(1)) {
    const auto word = absl::c_find(words, entry.word);
    if (word == words.end()) continue;
    if (word != words.begin()) {
      Request unused;
      const std::unique_ptr<CLI::App> app = entry.Describe(unused);
      auto next = words.begin();
      while (next < word && next->starts_with("-") && *next != "--" && *next != "-") {
        const CLI::Option* flag = app->get_option_no_throw(*next);
        next += flag != nullptr && flag->get_items_expected_min() > 0 ? 2 : 1;
      }
      if (next != word) continue;
    }
    words.erase(word);
    return &entry;
  }
  return kCommands;
}

}  // namespace

std::vector<std::unique_ptr<CLI::App>> DescribeCommands(Request& request) {
  std::vector<std::unique_ptr<CLI::App>> apps;
  for (const CommandEntry& entry : kCommands) apps.push_back(entry.Describe(request));
  return apps;
}

Request ParseCommandLine(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  const CommandEntry* chosen = TakeCommand(words);
  absl::c_reverse(words);  // As CLI11 takes them.
  Request request{.command = chosen->command};
  const std::unique_ptr<CLI::App> app = chosen->Describe(request);
  if (argc == 1 && isatty(STDIN_FILENO) != 0) {
    std::fputs(app->help().c_str(), stderr);
    request.exit_status = kExitUsage;
    return request;
  }
  try {
    app->parse(words);
    request.options.flags = FlagsGiven(*app);
  } catch (const CLI::Success& success) {
    request.exit_status = app->exit(success);
  } catch (const CLI::ParseError& error) {
    request.exit_status =
        Fail(UsageError(Printable(error.what()) + "; see " + app->get_name() + " --help"));
  }
  return request;
}

}  // namespace profconv::cli
