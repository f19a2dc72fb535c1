#include "converters/base/memory_budget.h"

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"

namespace profconv {

absl::Status MemoryBudget::Check(uint64_t more) const {
  if (charged_ + more <= kBudgetBytes + kBudgetPerStoredByte * stored_bytes_)
    return absl::OkStatus();
  return InputError(absl::StrCat("the input expands past its memory limit of ", kBudgetBytes >> 30,
                                 " GiB plus ", kBudgetPerStoredByte,
                                 " times its size; to read a valid file, decompress it first"));
}

void* MemoryBudget::do_allocate(size_t bytes, size_t alignment) {
  void* block = std::pmr::new_delete_resource()->allocate(bytes, alignment);
  charged_ += bytes;
  return block;
}

void MemoryBudget::do_deallocate(void* block, size_t bytes, size_t alignment) {
  charged_ -= bytes;
  std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
}

absl::Status MemoryCharge::Set(uint64_t bytes) {
  if (budget_ == nullptr || bytes == bytes_) return absl::OkStatus();
  budget_->charged_ += bytes - std::exchange(bytes_, bytes);  // A smaller charge wraps around.
  return bytes == 0 ? absl::OkStatus() : budget_->Check();
}

}  // namespace profconv
