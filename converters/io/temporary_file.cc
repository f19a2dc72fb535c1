#include "converters/io/temporary_file.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

// The list of live files. A signal handler cannot take a mutex, so the lock spins; a thread holds
// it only with signals blocked and without allocating, so that no handler waits for its own thread.
TemporaryFile* live_files = nullptr;
std::atomic_flag list_locked;

void LockList(sigset_t* previous_mask) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, previous_mask);
  while (list_locked.test_and_set(std::memory_order_acquire)) sched_yield();
}

class ListLock {
 public:
  ListLock() { LockList(&previous_mask_); }
  ~ListLock() {
    list_locked.clear(std::memory_order_release);
    pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
  }

 private:
  sigset_t previous_mask_{};
};

}  // namespace

absl::StatusOr<std::unique_ptr<TemporaryFile>> TemporaryFile::Create(const std::string& folder,
                                                                     unsigned permissions) {
  static std::atomic<unsigned> serial = 0;
  std::unique_ptr<TemporaryFile> file(new TemporaryFile);
  {
    const ListLock lock;
    file->next_ = std::exchange(live_files, file.get());
  }
  int error = EEXIST;
  while (error == EEXIST) {
    std::string path = absl::StrCat(folder, ".profconv-", getpid(), "-", serial++, ".tmp");
    const ListLock lock;
    file->descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    error = file->descriptor_ < 0 ? errno : 0;
    if (error == 0) file->path_.swap(path);
  }
  if (error != 0) return SystemError("create", error);
  return file;
}

TemporaryFile::~TemporaryFile() {
  const ListLock lock;
  if (!path_.empty()) unlink(path_.c_str());
  TemporaryFile** link = &live_files;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

absl::Status TemporaryFile::RenameTo(const std::string& target) {
  if (rename(path_.c_str(), target.c_str()) != 0) return SystemError("write", errno);
  const ListLock lock;
  path_.clear();
  return absl::OkStatus();
}

void RemoveTemporaryFiles() {
  LockList(nullptr);
  for (const TemporaryFile* file = live_files; file != nullptr; file = file->next_) {
    if (!file->path_.empty()) unlink(file->path_.c_str());
  }
}

}  // namespace profconv
