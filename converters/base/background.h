// Work that a second thread may get done before its result is needed.

#pragma once
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace profconv {

class Background {
 public:
  // Work that is done once, by the first thread to get there. If it throws on the background
  // thread, Finish() tries again.
  class Task {
   public:
    explicit Task(std::function<void()> work) : work_(std::move(work)) {}
    void Finish();
    // Waits for the work if it has started, and otherwise drops it.
    void Cancel();

   private:
    std::mutex mutex_;
    std::function<void()> work_;
  };

  // Unless `threaded`, all work is left to Task::Finish().
  explicit Background(bool threaded) : threaded_(threaded) {}
  // Waits for the task in progress, and drops those that have not started.
  ~Background();

  void Start(std::shared_ptr<Task> task);

 private:
  void Work();

  bool threaded_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Task>> queue_;
  bool closing_ = false;
  std::thread worker_;
};

}  // namespace profconv
