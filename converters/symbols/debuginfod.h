// Fetches binaries and debug files through elfutils' client. That library brings curl and TLS with
// it, so it is loaded only when it is asked for.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "converters/plugin/host.h"

namespace profconv::symbols {

// Told what is being fetched, and how many of its bytes have come. `total` is 0 until it is known.
using DownloadProgress = std::function<void(absl::string_view name, int64_t done, int64_t total)>;

// Any thread may call the methods.
class Debuginfod {
 public:
  // A usage error if the library is missing, or the environment names no server.
  static absl::StatusOr<std::unique_ptr<Debuginfod>> Connect(const Host& host,
                                                             DownloadProgress progress);

  // As Host::Download().
  std::string Fetch(Host::Artifact artifact, const std::string& build_id, absl::string_view name);
  // Whether the servers have been silent for too long. They are then asked nothing more.
  bool timed_out() const { return timed_out_; }

 private:
  using Clock = std::chrono::steady_clock;
  struct Library;

  Debuginfod() = default;
  // False once nothing has come for too long.
  bool NoteProgress(int64_t done, int64_t total);

  const Library* library_ = nullptr;
  DownloadProgress progress_;
  std::chrono::seconds patience_{};
  std::atomic<bool> timed_out_ = false;

  std::mutex mutex_;  // For one download at a time, which the rest describes.
  absl::string_view name_;
  int64_t done_ = 0;
  Clock::time_point deadline_;
};

}  // namespace profconv::symbols
