// The kinds of flag that CLI11 lacks. Only flags.cc includes this, since CLI11 is slow to compile.

#pragma once

#include <CLI/App.hpp>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "converters/plugin/options.h"

namespace profconv::cli {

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

// An option that may be repeated, and takes one word each time so as not to swallow inputs.
inline CLI::Option* AddRepeated(CLI::App& app, const std::string& name,
                                std::vector<std::string>& target, const std::string& help) {
  return app.add_option(name, target, help)->allow_extra_args(false);
}

// An option whose value is a number from `lowest` to `highest`, which `suffix` may follow.
template <typename Target>
CLI::Option* AddNumber(CLI::App& app, const std::string& name, Target& target, double lowest,
                       double highest, const std::string& suffix, const std::string& help) {
  const auto take = [=, &target](const std::string& text) {
    double number = 0;
    if (!absl::SimpleAtod(absl::StripSuffix(text, suffix), &number) || !(number >= lowest) ||
        number > highest) {
      throw CLI::ValidationError(name + " takes a number, such as 10" + suffix + ", not " + text);
    }
    target = number;
  };
  return app.add_option_function<std::string>(name, take, help);
}

// The flag for an option that a format declares. `option` must outlive `app`.
inline void AddFormatFlag(CLI::App& app, const FormatOption& option, OptionValues& values) {
  std::map<std::string, std::string>& given = values.given;
  const std::string flag = "--" + option.name;
  if (option.kind == FormatOption::Kind::kSwitch) {
    app.add_flag_callback(
        flag, [&given, &option] { given[option.name] = "true"; }, option.help);
    return;
  }
  const auto take = [&given, &option](const std::string& text) {
    const bool percent = option.kind == FormatOption::Kind::kPercent;
    given[option.name] = std::string(percent ? absl::StripSuffix(text, "%") : text);
  };
  app.add_option_function<std::string>(flag, take, option.help)->option_text(option.Placeholder());
}

}  // namespace profconv::cli
