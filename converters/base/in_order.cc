#include "converters/base/in_order.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace profconv {
namespace {

class OrderedRun {
 public:
  OrderedRun(size_t count, size_t window, absl::FunctionRef<CommitStep(size_t)> run)
      : count_(count), run_(run), waiting_(window) {}

  void Work() {
    try {
      while (Step()) {
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      thrown_ = std::current_exception();
      stopped_ = true;
      room_.notify_all();
    }
  }

  const std::exception_ptr& thrown() const { return thrown_; }

 private:
  bool Step() {
    std::unique_lock lock(mutex_);
    room_.wait(lock, [&] { return stopped_ || started_ - committed_ < waiting_.size(); });
    if (stopped_ || started_ == count_) return false;
    const size_t task = started_++;
    lock.unlock();
    CommitStep commit = run_(task);
    lock.lock();
    waiting_[task % waiting_.size()] = std::move(commit);
    // While one commit runs its slot is empty, so no other thread starts on the next.
    while (!stopped_ && (commit = std::exchange(waiting_[committed_ % waiting_.size()], {}))) {
      lock.unlock();
      const bool go_on = std::exchange(commit, {})();
      lock.lock();
      stopped_ |= !go_on;
      ++committed_;
      room_.notify_all();
    }
    return true;
  }

  const size_t count_;
  const absl::FunctionRef<CommitStep(size_t)> run_;
  std::mutex mutex_;
  std::condition_variable room_;
  std::vector<CommitStep> waiting_;
  size_t started_ = 0;
  size_t committed_ = 0;
  bool stopped_ = false;
  std::exception_ptr thrown_;
};

}  // namespace

void RunInOrder(size_t count, int threads, size_t window,
                absl::FunctionRef<CommitStep(size_t task)> run) {
  OrderedRun ordered(count, window, run);
  {
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < std::min<size_t>(threads, count))
        helpers.emplace_back([&] { ordered.Work(); });
    } catch (const std::system_error&) {
      // Fewer threads give the same result.
    }
    ordered.Work();
  }
  if (ordered.thrown() != nullptr) std::rethrow_exception(ordered.thrown());
}

}  // namespace profconv
