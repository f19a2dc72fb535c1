#include "converters/symbols/debuginfod.h"

#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "converters/base/status.h"

namespace profconv::symbols {
namespace {

constexpr uint32_t kDefaultPatienceSeconds = 15;

}  // namespace

// The functions of elfutils/debuginfod.h.
struct Debuginfod::Library {
  using Progress = int (*)(void* client, long done, long total);
  using Find = int (*)(void* client, const char* id, int id_length, char** path);

  // Null if it cannot be loaded.
  static const Library* Load() {
    void* handle = dlopen("libdebuginfod.so.1", RTLD_NOW);
    if (handle == nullptr) return nullptr;
    auto library = std::make_unique<Library>();
    const auto bind = [&]<typename Function>(Function& function, const char* name) {
      return (function = reinterpret_cast<Function>(dlsym(handle, name))) != nullptr;
    };
    const bool complete = bind(library->begin, "debuginfod_begin") &&
                          bind(library->end, "debuginfod_end") &&
                          bind(library->set_progress, "debuginfod_set_progressfn") &&
                          bind(library->set_data, "debuginfod_set_user_data") &&
                          bind(library->data, "debuginfod_get_user_data") &&
                          bind(library->find_binary, "debuginfod_find_executable") &&
                          bind(library->find_debug_file, "debuginfod_find_debuginfo");
    return complete ? library.release() : nullptr;
  }
  static const Library* Get() {
    static const Library* const library = Load();
    return library;
  }

  void* (*begin)();
  void (*end)(void* client);
  void (*set_progress)(void* client, Progress progress);
  void (*set_data)(void* client, void* data);
  void* (*data)(void* client);
  Find find_binary;
  Find find_debug_file;
};

absl::StatusOr<std::unique_ptr<Debuginfod>> Debuginfod::Connect(const Host& host,
                                                                DownloadProgress progress) {
  if (absl::StripAsciiWhitespace(host.Variable("DEBUGINFOD_URLS")).empty())
    return UsageError("--debuginfod needs the servers' addresses in the variable DEBUGINFOD_URLS");
  std::unique_ptr<Debuginfod> servers(new Debuginfod);
  servers->library_ = Library::Get();
  if (servers->library_ == nullptr)
    return UsageError("--debuginfod needs elfutils' libdebuginfod.so.1, which is not installed");
  servers->progress_ = std::move(progress);
  uint32_t seconds = 0;
  const bool is_set =
      absl::SimpleAtoi(host.Variable("DEBUGINFOD_TIMEOUT"), &seconds) && seconds > 0;
  servers->patience_ = std::chrono::seconds(is_set ? seconds : kDefaultPatienceSeconds);
  return servers;
}

bool Debuginfod::NoteProgress(int64_t done, int64_t total) {
  if (std::exchange(done_, done) != done) deadline_ = Clock::now() + patience_;
  progress_(name_, done, total);
  return Clock::now() < deadline_;
}

std::string Debuginfod::Fetch(Host::Artifact artifact, const std::string& build_id,
                              absl::string_view name) {
  // The id comes from an input, and becomes part of a URL and of a path.
  if (build_id.empty() || !absl::c_all_of(build_id, absl::ascii_isxdigit)) return "";
  const std::lock_guard lock(mutex_);
  const std::unique_ptr<void, void (*)(void*)> client(timed_out_ ? nullptr : library_->begin(),
                                                      library_->end);
  if (client == nullptr) return "";
  name_ = name;
  done_ = 0;
  deadline_ = Clock::now() + patience_;
  library_->set_data(client.get(), this);
  library_->set_progress(client.get(), [](void* self, long done, long total) {
    return static_cast<Debuginfod*>(Library::Get()->data(self))->NoteProgress(done, total) ? 0 : 1;
  });
  char* path = nullptr;
  const Library::Find find =
      artifact == Host::Artifact::kBinary ? library_->find_binary : library_->find_debug_file;
  const int result = find(client.get(), build_id.c_str(), 0, &path);
  const Descriptor file(std::max(result, -1));
  const std::unique_ptr<char, void (*)(void*)> owner(path, std::free);
  if (file.number() >= 0) return path;
  timed_out_ = result == -ETIME || Clock::now() >= deadline_;
  return "";
}

}  // namespace profconv::symbols
