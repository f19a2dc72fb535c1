#pragma once

#include <cstddef>
#include <functional>

#include "absl/functional/function_ref.h"

namespace profconv {

// The last part of a task. Returning false stops all tasks that have not finished.
using CommitStep = std::function<bool()>;

// Runs tasks 0 to count - 1 on several threads, and their commit steps one at a time and in order,
// so that results and messages do not depend on the threads. At most `window` tasks have started
// and not committed, which bounds memory. An exception stops the run and is thrown again here.
void RunInOrder(size_t count, int threads, size_t window,
                absl::FunctionRef<CommitStep(size_t task)> run);

}  // namespace profconv
