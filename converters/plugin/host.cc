#include "converters/plugin/host.h"

#include <cstdlib>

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

FileFacts Host::FactsOf(const std::string& /*path*/) const { return {}; }

std::optional<int64_t> Host::PerfClockOrigin(std::optional<int> /*clock_id*/) const {
  return std::nullopt;
}

std::string Host::Variable(const std::string& /*name*/) const { return ""; }

}  // namespace profconv
