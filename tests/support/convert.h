// Reading and writing in memory, and views of a profile that a test can compare.

#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/commands/built_in_formats.h"
#include "converters/engine/read.h"

namespace profconv::test {

using Weights = std::map<std::string, int64_t>;

absl::StatusOr<ReadResult> TryRead(absl::string_view bytes, const ReadOptions& options = {});
absl::StatusOr<ReadResult> TryRead(std::unique_ptr<Source> source, ReadOptions options = {});
// Throws, and so fails the test, if reading fails.
ReadResult Read(absl::string_view bytes, const ReadOptions& options = {});
// The message as the program prints it for a file named "in", or "no error".
std::string ErrorOf(absl::string_view bytes, const ReadOptions& options = {});

// Uncompressed, unless the name ends in .gz or .zst.
absl::StatusOr<std::string> TryWrite(const Profile& profile, absl::string_view format,
                                     Diagnostics* diagnostics = nullptr);
std::string Write(const Profile& profile, absl::string_view format,
                  Diagnostics* diagnostics = nullptr);

// "main;work" to its weight, where that is not 0. With no type, the default.
Weights Stacks(const Profile& profile, absl::string_view type = {});
// The value of a label to the weight that has it.
Weights ByLabel(const Profile& profile, absl::string_view key, absl::string_view type = {});
// Each as "name/unit".
std::vector<std::string> Types(const Profile& profile);
// The codes of the diagnostics that are more than notes.
std::vector<std::string> Warnings(const Diagnostics& diagnostics);

std::string FileBytes(const std::string& path);
// A file below corpus/, as it is stored.
std::string CorpusFile(absl::string_view path);
// All files below corpus/ that are profiles. The first folder of each names its format.
std::vector<std::string> CorpusPaths();
// Those of them that a TextReader reads as they are stored.
std::vector<std::string> CorpusTextPaths();
// For a test that has one of those as its parameter.
std::string NameOfCorpusTest(const testing::TestParamInfo<std::string>& path);

}  // namespace profconv::test
