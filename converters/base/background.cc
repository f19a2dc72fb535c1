#include "converters/base/background.h"

#include <memory>
#include <system_error>
#include <utility>

namespace profconv {

void Background::Task::Finish() {
  const std::lock_guard lock(mutex_);
  if (work_) work_();
  work_ = nullptr;
}

void Background::Task::Cancel() {
  const std::lock_guard lock(mutex_);
  work_ = nullptr;
}

Background::~Background() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  if (worker_.joinable()) worker_.join();
}

void Background::Start(std::shared_ptr<Task> task) {
  if (!threaded_) return;
  try {
    if (!worker_.joinable()) worker_ = std::thread([this] { Work(); });
  } catch (const std::system_error&) {
    threaded_ = false;  // Fewer threads give the same result.
    return;
  }
  const std::lock_guard lock(mutex_);
  queue_.push_back(std::move(task));
  changed_.notify_one();
}

void Background::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (closing_) return;
    const std::shared_ptr<Task> task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    try {
      task->Finish();
    } catch (const std::bad_alloc&) {
      continue;
    }
  }
}

}  // namespace profconv
