// Reading, writing, merging and comparing profiles, in the formats of `profconv formats` and in
// your own.
//
//   profconv::v1::Converter converter;
//   std::string pprof = converter.Convert("main;work 12\n", "pprof.gz");

#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "profconv/error.h"
#include "profconv/profile.h"
#include "profconv/transforms.h"

namespace profconv::v1 {

// Something that was hidden, guessed, skipped or dropped.
struct Diagnostic {
  std::string code;  // Stable, such as "damaged-record".
  std::string message;
  bool warning = false;  // Otherwise it is a note, and the result is right.
  int64_t count = 0;
  int64_t line = 0;  // Of the first, or 0.
};

struct Options {
  std::string from;         // The input's format. With none, its content decides.
  int section = 0;          // Which profile of the input, from 1. With 0, the largest.
  std::string sample_type;  // The only one to keep. With none, all are kept.
  bool strict = false;      // Fail where lines were skipped or structure was guessed.
  int threads = 0;          // 0 is one for each core.
  // Called on the caller's thread, before the function that was given these options returns.
  std::function<void(const Diagnostic&)> on_diagnostic;
  // Whether a reader may open other files, such as the binaries that a perf.data names, and start
  // programs, such as perf. Turn it on only for inputs that you trust: a stranger's could be made
  // to list the symbols of this machine's programs.
  bool use_host = false;
  // The options of formats, named as the program's flags: {{"percent-limit", "0.5"}}.
  std::map<std::string, std::string> format_options = {};
  Transforms transforms = {};
  // Binaries, debug files, source maps and folders of them, as for --symbols. They are read
  // whatever use_host says.
  std::vector<std::string> symbols = {};
};

struct DiffOptions {
  bool normalize = false;  // Scale the second profile to the totals of the first.
  // Give the default sample type twice, as `before` and `after`, which the writers of folded
  // stacks, speedscope and flame graphs show side by side. Otherwise each type is after minus
  // before.
  bool both_sides = false;
};

// A format of your own. It needs `read`, `write` or both, which run on the caller's thread; what
// they throw reaches the caller. Compression is handled around them.
struct Format {
  std::string name;
  // Whether an input that starts with `head`, its first 64 KiB, is surely in this format. Without
  // this function, the format is read only when Options::from names it.
  std::function<bool(std::string_view head)> detect;
  std::function<Profile(std::istream& in)> read;
  std::function<void(const Profile& profile, std::ostream& out)> write;
};

// Any number of threads may call the const methods at once.
//
// `to` is the name of a format. The output is compressed if, and only if, ".gz" or ".zst" is added
// to the name. After a failure, a stream may have been given part of the output.
class Converter {
 public:
  Converter();
  Converter(const Converter&) = default;
  Converter& operator=(const Converter&) = default;

  // For this converter, and copies made of it later. The format comes before the built-in ones,
  // and replaces one of the same name. To register a name twice is an Error.
  void Register(Format format);

  Profile Read(std::istream& in, const Options& options = {}) const;
  Profile Read(std::string_view bytes, const Options& options = {}) const;

  // Of the options, these use only on_diagnostic and format_options.
  void Write(const Profile& profile, std::ostream& out, std::string_view to,
             const Options& options = {}) const;
  std::string Write(const Profile& profile, std::string_view to, const Options& options = {}) const;

  // As Read() and Write(), but quicker and in less memory, since only what `to` needs is kept.
  void Convert(std::istream& in, std::ostream& out, std::string_view to,
               const Options& options = {}) const;
  std::string Convert(std::string_view bytes, std::string_view to,
                      const Options& options = {}) const;

  // These three use sample_type, transforms, threads and on_diagnostic.
  Profile Transform(const Profile& profile, const Options& options = {}) const;
  // The sum of the profiles, which must measure the same things. Times of samples are lost.
  Profile Merge(const std::vector<Profile>& profiles, const Options& options = {}) const;
  // What has changed. Functions are matched by what stays the same from build to build.
  Profile Diff(const Profile& before, const Profile& after, const DiffOptions& diff = {},
               const Options& options = {}) const;

 private:
  struct Formats;

  std::shared_ptr<const Formats> formats_;
};

}  // namespace profconv::v1
