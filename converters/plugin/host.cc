#include "converters/plugin/host.h"

#include <algorithm>
#include <cstdlib>

#include "converters/base/path.h"
#include "converters/io/system.h"

namespace profconv {
namespace {

class LocalHost final : public Host {
 public:
  absl::StatusOr<RegularFile> Open(const std::string& path) const override {
    return RegularFile::Open(path);
  }

  absl::StatusOr<std::unique_ptr<Process>> Start(const std::vector<std::string>& command,
                                                 const RegularFile& input) const override {
    return Process::Start(command, input.descriptor());
  }

  FileFacts FactsOf(const std::string& path) const override { return Examine(path); }

  std::optional<int64_t> PerfClockOrigin(std::optional<int> clock_id) const override {
    return OriginOfPerfClock(clock_id);
  }

  std::string Variable(const std::string& name) const override {
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? value : "";
  }
};

absl::Status NoAccessError() {
  return absl::UnavailableError("access to other files and programs is turned off");
}

}  // namespace

const Host& Host::Local() {
  static const Host* const host = new LocalHost;
  return *host;
}

const Host& Host::Empty() {
  static const Host* const host = new Host;
  return *host;
}

absl::StatusOr<RegularFile> Host::Open(const std::string& /*path*/) const {
  return NoAccessError();
}

absl::StatusOr<std::unique_ptr<Process>> Host::Start(const std::vector<std::string>& /*command*/,
                                                     const RegularFile& /*input*/) const {
  return NoAccessError();
}

std::string Host::OfferedFor(absl::string_view path) const {
  std::string best;
  ptrdiff_t most = -1;
  for (const std::string& file : OfferedWithName(BaseName(path))) {
    const std::string whole = "/" + file;
    const auto end = std::mismatch(whole.rbegin(), whole.rend(), path.rbegin(), path.rend()).first;
    const ptrdiff_t shared = std::count(whole.rbegin(), end, '/');
    if (shared >= most) best = shared > most ? file : "";
    most = std::max(most, shared);
  }
  return best;
}

std::string Host::ReadWhole(const std::string& path) const {
  constexpr size_t kMaxBytes = size_t{1} << 30;
  const absl::StatusOr<RegularFile> file = Open(path);
  std::string text;
  if (!file.ok() || file->size() > kMaxBytes) return text;
  for (size_t step = file->size() + 4096; text.size() < kMaxBytes; step = text.size()) {
    const size_t have = text.size();
    text.resize(have + step);
    const size_t count = file->ReadAt(have, &text[have], step).value_or(0);
    text.resize(have + count);
    if (count < step) break;
  }
  return text;
}

FileFacts Host::FactsOf(const std::string& /*path*/) const { return {}; }

std::optional<int64_t> Host::PerfClockOrigin(std::optional<int> /*clock_id*/) const {
  return std::nullopt;
}

std::string Host::Variable(const std::string& /*name*/) const { return ""; }

}  // namespace profconv
