// A source that can be looked into before it is read, so that detection works on pipes too.

#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/base/memory_budget.h"
#include "converters/io/source.h"

namespace profconv {

// Each method gives less than was asked for only at the end of the input, so nothing above this
// class can tell a file from a pipe.
class Input final : public Source {
 public:
  explicit Input(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  // The next `size` bytes, which stay unread. The view lasts until the next call.
  absl::StatusOr<absl::string_view> Peek(size_t size);
  absl::StatusOr<size_t> Read(char* buffer, size_t size) override;
  Fetch Defer(size_t size) override {
    return position_ == held_.size() && !ended_ ? source_->Defer(size) : nullptr;
  }
  Descriptor TakeFile() override { return source_->TakeFile(); }

  // Makes reading fail once `memory` is exceeded. The budget must outlive this object.
  void LimitBy(const MemoryBudget& memory) { memory_ = &memory; }

  // Drops bytes that Peek() has shown.
  void Skip(size_t size) { position_ += size; }
  // Puts bytes back in front.
  void Unread(absl::string_view bytes);
  // All the rest, which is added to `charge`. More than `limit` bytes is an error, in which `what`
  // names the content.
  absl::StatusOr<std::string> ReadAll(size_t limit, absl::string_view what, MemoryCharge& charge);

 private:
  absl::StatusOr<size_t> ReadSource(char* buffer, size_t size);

  std::unique_ptr<Source> source_;
  const MemoryBudget* memory_ = nullptr;
  std::string held_;  // From position_ on, what has been taken from the source and not read.
  size_t position_ = 0;
  bool ended_ = false;
};

}  // namespace profconv
