#include "cli/flags.h"

#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <map>

#include "cli/messages.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv::cli {
namespace {

constexpr const char* kDescription =
    "Converts profiles between perf's text, Haiku's profiler output, folded stacks, pprof and\n"
    "speedscope. The input's format comes from its content, and the output's from its name.\n";

constexpr const char* kExamples = R"(Other commands:
  profconv formats                           list the formats

Examples:
  perf script | profconv -o cpu.pb.gz        then: go tool pprof -http : cpu.pb.gz
  profconv perf.txt -o cpu.json              a timeline for speedscope
  profconv cpu.pb.gz | flamegraph.pl         folded stacks go to standard output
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

void AddInputFlags(CLI::App& app, ConvertOptions& options) {
  app.option_defaults()->group("Input");
  app.add_option("--from", options.read.format, "Read this format, whatever the content looks like")
      ->option_text("FORMAT");
  app.add_option("--section", options.read.section,
                 "Read the Nth profile of the input, not the largest")
      ->check(CLI::Range(1, INT32_MAX))
      ->option_text("N");
  app.add_option("--sample-type", options.sample_type, "Keep only this value, such as an event")
      ->option_text("NAME");
  AddChoice<GraphMode>(app, "--graph-mode", options.read.graph.mode,
                       {{"graph", GraphMode::kGraph}, {"fractal", GraphMode::kFractal}},
                       "What a perf report's branches are shares of: the total, or their parent");
  AddChoice<GraphOrder>(app, "--graph-order", options.read.graph.order,
                        {{"caller", GraphOrder::kCaller}, {"callee", GraphOrder::kCallee}},
                        "Which end a perf report's call chains start with");
  app.add_flag("--strict", options.strict,
               "Fail where lines were skipped or structure was guessed");
}

void AddOutputFlags(CLI::App& app, Request& request) {
  app.option_defaults()->group("Output");
  app.add_option("-o,--output", request.output, "The file to write; - or none is standard output")
      ->option_text("FILE");
  app.add_option("--to", request.options.to, "Write this format, whatever the file is called")
      ->option_text("FORMAT");
  AddChoice<Compression>(
      app, "--compress", request.options.compression,
      {{"none", Compression::kNone}, {"gzip", Compression::kGzip}, {"zstd", Compression::kZstd}},
      "Compress this way, whatever the file is called");
  app.add_option("--percent-limit", request.options.percent_limit,
                 "In a perf report, leave out what is below this share")
      ->check(CLI::Range(0.0, 100.0))
      ->option_text("PERCENT");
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

std::unique_ptr<CLI::App> DescribeConvert(Request& request) {
  auto app = std::make_unique<CLI::App>(kDescription, "profconv");
  app->footer(kExamples);
  app->add_option("INPUT", request.input, "The file to read; - or none is standard input")
      ->option_text(" ");
  AddGeneralFlags(*app, request);
  AddInputFlags(*app, request.options);
  AddOutputFlags(*app, request);
  return app;
}

std::unique_ptr<CLI::App> DescribeFormats() {
  return std::make_unique<CLI::App>("Lists the formats that can be read and written.",
                                    "profconv formats");
}

}  // namespace

std::vector<std::unique_ptr<CLI::App>> DescribeCommands(Request& request) {
  std::vector<std::unique_ptr<CLI::App>> apps;
  apps.push_back(DescribeConvert(request));
  apps.push_back(DescribeFormats());
  return apps;
}

Request ParseCommandLine(int argc, char** argv) {
  Request request;
  if (argc > 1 && argv[1] == std::string("formats")) request.command = Command::kFormats;
  const bool formats = request.command == Command::kFormats;
  const std::unique_ptr<CLI::App> owner = formats ? DescribeFormats() : DescribeConvert(request);
  CLI::App& app = *owner;
  if (formats) {
    --argc;
    ++argv;
  } else if (argc == 1 && isatty(STDIN_FILENO) != 0) {
    std::fputs(app.help().c_str(), stderr);
    request.exit_status = kExitUsage;
    return request;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& success) {
    request.exit_status = app.exit(success);
  } catch (const CLI::ParseError& error) {
    request.exit_status = Fail(UsageError(Printable(error.what()) + "; see profconv --help"));
  }
  return request;
}

}  // namespace profconv::cli
