#include "cli/signals.h"

#include <unistd.h>

#include <csignal>
#include <exception>
#include <new>

#include "absl/strings/string_view.h"
#include "converters/base/escape.h"
#include "converters/io/temporary_file.h"

namespace profconv::cli {
namespace {

thread_local std::string work_of_thread;

// Ends the program at once, with status 1 and no partial output. It allocates nothing.
[[noreturn]] void EndWith(absl::string_view cause) {
  RemoveTemporaryFiles();
  const absl::string_view name = work_of_thread;
  const absl::string_view pieces[] = {"profconv: ", name, name.empty() ? "" : ": ", cause, "\n"};
  for (const absl::string_view piece : pieces) {
    if (write(STDERR_FILENO, piece.data(), piece.size()) < 0) break;
  }
  _exit(1);
}

void OnSignal(int number) {
  RemoveTemporaryFiles();
  // Die of the same signal, so that the parent process sees the cause.
  signal(number, SIG_DFL);
  sigset_t pending;
  sigemptyset(&pending);
  sigaddset(&pending, number);
  pthread_sigmask(SIG_UNBLOCK, &pending, nullptr);
  raise(number);
}

// When a C library runs out of memory, its wrapper throws std::bad_alloc, which ends up here.
void OnUncaughtException() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    EndWith("out of memory");
  } catch (...) {
  }
  EndWith("internal error; please report it with the input");
}

}  // namespace

void NameWorkOfThread(absl::string_view file) { work_of_thread = Printable(file); }

void CleanUpOnAbruptEnd() {
  for (const int number :
       {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2, SIGPIPE}) {
    struct sigaction action {};
    // nohup, and a shell that starts a background job, ignore some signals on purpose.
    if (number != SIGPIPE && sigaction(number, nullptr, &action) == 0 &&
        action.sa_handler == SIG_IGN)
      continue;
    action.sa_handler = OnSignal;
    sigfillset(&action.sa_mask);
    sigaction(number, &action, nullptr);
  }
  signal(SIGXFSZ, SIG_IGN);  // The write then fails, and is reported like any failed write.
  // Neither abseil nor protobuf survives an exception, so a failed allocation cannot be unwound.
  std::set_new_handler([] { EndWith("out of memory"); });
  std::set_terminate(OnUncaughtException);
}

}  // namespace profconv::cli
