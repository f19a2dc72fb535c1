#include "cli/flags.h"

#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <map>
#include <string_view>

#include "cli/messages.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv::cli {
namespace {

constexpr const char* kDescription =
    "Converts profiles between perf's text, Haiku's profiler output, folded stacks, pprof and\n"
    "speedscope. The input's format comes from its content, and the output's from its name.\n";

constexpr const char* kExamples = R"(Other commands:
  profconv diff BEFORE AFTER -o OUTPUT       what has changed
  profconv info INPUT                        sections, totals and the top functions
  profconv collapse [INPUT...]               stands in for stackcollapse-perf.pl
  profconv formats                           list the formats

Examples:
  perf script | profconv -o cpu.pb.gz        then: go tool pprof -http : cpu.pb.gz
  profconv perf.txt -o cpu.json              a timeline for speedscope
  profconv cpu.pb.gz --focus Parse -o p.svg  a flame graph of a part
  profconv cpu.pb.gz | grep malloc           folded stacks go to standard output
  profconv host*.txt -o all.pb.gz            merge
  profconv runs/ --out-dir out --to pprof    convert each file
  profconv perf.txt.gz -o perf.pcir.zst      store all of it, to convert later

Exit status: 0 if the output was written, 1 if an input or the output failed, 2 for wrong usage.)";

// An option whose value is one of a few words.
template <typename Value, typename Target>
CLI::Option* AddChoice(CLI::App& app, const std::string& name, Target& target,
                       const std::map<std::string, Value>& choices, const std::string& help) {
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
  const auto take = [&target, choices, name, words](const std::string& word) {
    if (!choices.contains(word))
      throw CLI::ValidationError(name + " takes " + words + ", not " + word);
    target = choices.at(word);
  };
  return app.add_option_function<std::string>(name, take, help)->option_text(words);
}

// The flags that the formats declare for one side.
void AddFormatFlags(CLI::App& app, FormatOption::Side side, ReadOptions& read) {
  for (const FormatOption* option : read.formats->Options()) {
    if (option->side != side) continue;
    std::map<std::string, std::string>& given = read.format_options.given;
    const std::string flag = "--" + option->name;
    if (option->kind == FormatOption::Kind::kSwitch) {
      app.add_flag_callback(
          flag, [&given, option] { given[option->name] = "true"; }, option->help);
    } else {
      const auto take = [&given, option](const std::string& text) { given[option->name] = text; };
      app.add_option_function<std::string>(flag, take, option->help)
          ->option_text(option->Placeholder());
    }
  }
}

void AddInputFlags(CLI::App& app, ConvertOptions& options) {
  app.option_defaults()->group("Input");
  app.add_option("--from", options.read.format, "Read this format, whatever the content looks like")
      ->option_text("FORMAT");
  app.add_option("--section", options.read.section,
                 "Read the Nth profile of the input, not the largest")
      ->check(CLI::Range(1, INT32_MAX))
      ->option_text("N");
  AddFormatFlags(app, FormatOption::Side::kReading, options.read);
  app.add_flag("--strict", options.strict,
               "Fail where lines were skipped or structure was guessed");
}

// An option that may be repeated, and takes one word each time so as not to swallow inputs.
CLI::Option* AddRepeated(CLI::App& app, const std::string& name, std::vector<std::string>& target,
                         const std::string& help) {
  return app.add_option(name, target, help)->allow_extra_args(false);
}

void AddTransformFlags(CLI::App& app, Request& request) {
  TransformOptions& options = request.options.transforms;
  FilterFlags& filters = request.filters;
  app.option_defaults()->group("Transforms");
  const auto add = [&](const char* name, std::string& target, const char* kind, const char* help) {
    app.add_option(name, target, help)->option_text(kind);
  };
  add("--sample-type", options.sample_type, "NAME", "Keep only this value, such as an event");
  add("--type-name", options.type_name, "NAME", "Give the default sample type this name");
  add("--type-unit", options.type_unit, "UNIT",
      "The unit of values that have none, as in folded stacks");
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
  app.add_flag("--reverse", options.reverse, "Turn stacks over, so that leaves are roots");
  AddRepeated(app, "--group-by", filters.group_by,
              "Make root frames of labels, such as comm,pid,tid,cpu; or none")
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
  AddFormatFlags(app, FormatOption::Side::kWriting, request.options.read);
}

void AddGeneralFlags(CLI::App& app, Request& request) {
  app.option_defaults()->group("Options");
  app.add_option("-j,--jobs", request.options.read.blocks.threads,
                 "Use N threads, not one for each core")
      ->check(CLI::Range(1, 4096))
      ->option_text("N");
  app.add_flag("-q,--quiet", request.quiet, "Print errors only");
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
               "With --out-dir, pass over inputs no newer than their output")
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
  AddInputFlags(app, request.options);
  AddTransformFlags(app, request);
  AddOutputFlags(app, request);
  AddManyFilesFlags(app, request);
}

void DescribeDiff(CLI::App& app, Request& request) {
  app.description(
      "Compares two profiles, matching frames by name. pprof gets AFTER minus BEFORE, folded\n"
      "stacks two counts, speedscope both profiles, and a flame graph red and blue frames.\n");
  app.add_option("BEFORE", request.before, "The baseline")->required()->option_text(" ");
  app.add_option("AFTER", request.after, "What to compare with it")->required()->option_text(" ");
  AddGeneralFlags(app, request);
  app.add_flag("--normalize", request.diff.normalize, "Scale AFTER to the total of BEFORE");
  AddInputFlags(app, request.options);
  AddTransformFlags(app, request);
  AddOutputFlags(app, request);
}

void DescribeInfo(CLI::App& app, Request& request) {
  app.description(
      "Shows an input's sections, sample types and totals, top functions and diagnostics.\n");
  app.add_option("INPUT", request.input, "The file to read; - or none is standard input")
      ->option_text(" ");
  AddGeneralFlags(app, request);
  app.add_flag("--json", request.json, "Print JSON");
  app.add_option("--top", request.top, "List N functions, not 10")
      ->check(CLI::Range(0, INT32_MAX))
      ->option_text("N");
  AddInputFlags(app, request.options);
  AddTransformFlags(app, request);
}

// A flag of the script that has no place here. It is not listed, and says what to do instead.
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
  app.add_flag("--strict", request.options.strict,
               "Fail where lines were skipped or structure was guessed");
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
                 "Fold this event, not the first")
      ->option_text("EVENT");
  AddRefused(app, "--inline", "use `perf script --inline`, whose inlined frames are kept");
  AddRefused(app, "--context", "use `perf script -F +srcline` and --srcline");
}

void DescribeFormats(CLI::App& app, Request& /*request*/) {
  app.description("Lists the formats that can be read and written.");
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
                                      {"diff", Command::kDiff, DescribeDiff},
                                      {"info", Command::kInfo, DescribeInfo},
                                      {"collapse", Command::kCollapse, DescribeCollapse},
                                      {"formats", Command::kFormats, DescribeFormats}};

}  // namespace

std::vector<std::unique_ptr<CLI::App>> DescribeCommands(Request& request) {
  std::vector<std::unique_ptr<CLI::App>> apps;
  for (const CommandEntry& entry : kCommands) apps.push_back(entry.Describe(request));
  return apps;
}

Request ParseCommandLine(int argc, char** argv) {
  // These are not CLI11's subcommands, so that a start pays for the flags of one command only.
  const CommandEntry* chosen = kCommands;
  for (const CommandEntry& entry : kCommands) {
    if (argc > 1 && argv[1] == entry.word) chosen = &entry;
  }
  const int words = chosen->word.empty() ? 0 : 1;
  Request request{.command = chosen->command};
  const std::unique_ptr<CLI::App> app = chosen->Describe(request);
  if (argc == 1 && isatty(STDIN_FILENO) != 0) {
    std::fputs(app->help().c_str(), stderr);
    request.exit_status = kExitUsage;
    return request;
  }
  try {
    app->parse(argc - words, argv + words);
  } catch (const CLI::Success& success) {
    request.exit_status = app->exit(success);
  } catch (const CLI::ParseError& error) {
    request.exit_status =
        Fail(UsageError(Printable(error.what()) + "; see " + app->get_name() + " --help"));
  }
  return request;
}

}  // namespace profconv::cli
