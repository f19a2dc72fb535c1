// The longer texts of --help, which the manual page has too.

#pragma once

namespace profconv::cli {

inline constexpr const char* kDescription =
    "Converts, merges and compares profiles: perf, pprof, folded stacks, speedscope and more.\n"
    "The input's format comes from its content, and the output's from its name.\n";

inline constexpr const char* kExamples = R"(Other commands, each with its own --help:
  profconv top INPUT...                      the heaviest functions, in the terminal
  profconv diff BEFORE AFTER -o OUTPUT       what has changed; can fail a build
  profconv info INPUT...                     sections, totals and the top functions
  profconv collapse [INPUT...]               stands in for stackcollapse-perf.pl
  profconv formats                           the formats that can be read and written

Examples:
  profconv perf.data -o cpu.svg              a flame graph for the browser
  perf script | profconv -o cpu.pb.gz        then: go tool pprof -http : cpu.pb.gz
  profconv perf.txt -o cpu.json              a timeline for speedscope
  profconv cpu.pb.gz --focus Parse -o p.svg  a flame graph of a part
  profconv cpu.pb.gz | grep malloc           folded stacks go to standard output
  profconv runs/ --out-dir out --to pprof    convert each file
  profconv perf.txt.gz -o perf.pcir.zst      store all of it, to convert later
  profconv fleet/ --label 'host={dir}' --group-by host -o fleet.svg

Exit status: 0 if the output was written, 1 if an input or the output failed, 2 for wrong usage.)";

inline constexpr const char* kTopExamples = R"(Examples:
  profconv top perf.data --short-names       by self weight; or --sort total
  profconv top cpu.pb.gz --peek Parse        who calls it, and what it calls
  profconv top cpu.pb.gz --tree --focus Run  the call tree of a part)";

inline constexpr const char* kDiffExamples = R"(Examples:
  profconv diff old.txt new.txt -o diff.svg
  profconv diff before/ after/ --fail-above 10% -o comment.md

Exit status: 3 if the output was written and a function fails --fail-above; otherwise as usual.)";

}  // namespace profconv::cli
