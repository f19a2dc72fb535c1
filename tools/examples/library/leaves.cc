// Usage: leaves FORMAT <profile
// Reads any profile, keeps only the innermost frame of each stack, and writes the result in one of
// profconv's formats, or in "tsv", which is added here.

#include <profconv/converter.h>

#include <iostream>

namespace pc = profconv::v1;

namespace {

pc::Profile Leaves(const pc::Profile& profile) {
  const size_t type = profile.default_type();
  pc::ProfileBuilder builder({profile.sample_types()[type]});
  for (size_t i = 0; i < profile.sample_count(); ++i) {
    const pc::Sample sample = profile.GetSample(i);
    const std::string leaf = sample.frames.empty() ? "[unknown]" : sample.frames.back().name;
    builder.Add({.frames = {{.name = leaf}}, .values = {sample.values[type]}});
  }
  return builder.Finish();
}

void WriteTsv(const pc::Profile& profile, std::ostream& out) {
  for (size_t i = 0; i < profile.sample_count(); ++i) {
    const pc::Sample sample = profile.GetSample(i);
    out << sample.values.back() << '\t' << sample.frames.back().name << '\n';
  }
}

void Print(const pc::Diagnostic& diagnostic) { std::cerr << diagnostic.message << '\n'; }

}  // namespace

int main(int argc, char** argv) {
  try {
    pc::Converter converter;
    converter.Register({.name = "tsv", .write = WriteTsv});
    const pc::Options options{.on_diagnostic = Print};
    const pc::Profile profile = converter.Read(std::cin, options);
    converter.Write(Leaves(profile), std::cout, argc > 1 ? argv[1] : "tsv", options);
  } catch (const pc::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
