#include "converters/io/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/io/system.h"

namespace profconv {
namespace {

constexpr size_t kMessageBytes = size_t{64} << 10;

}  // namespace

class Process::OutputSource final : public Source {
 public:
  explicit OutputSource(Process& process) : process_(process) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    ssize_t count = 0;
    do {
      count = read(process_.output_.number(), buffer, size);
    } while (count < 0 && errno == EINTR);
    if (count < 0) return SystemError("read a program's output", errno);
    process_.drained_ = count == 0;
    return count;
  }

 private:
  Process& process_;
};

absl::StatusOr<std::unique_ptr<Process>> Process::Start(std::vector<std::string> command,
                                                        const Descriptor& input) {
  std::unique_ptr<Process> process(new Process);
  process->name_ = command.front();
  ASSIGN_OR_RETURN(process->messages_, NamelessFile());
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return SystemError("create a pipe", errno);
  process->output_ = Descriptor(ends[0]);
  const Descriptor write_end(ends[1]);
  EnlargePipe(ends[0]);

  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, write_end.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, process->messages_.number(), STDERR_FILENO);
  pid_t id = 0;
  const int error = posix_spawnp(&id, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT)
    return absl::UnavailableError(absl::StrCat("there is no ", process->name_, " on PATH"));
  if (error != 0) return SystemError(absl::StrCat("start ", process->name_), error);
  process->id_ = id;
  return process;
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  Wait().IgnoreError();
}

std::unique_ptr<Source> Process::Output() { return std::make_unique<OutputSource>(*this); }

absl::Status Process::Wait() {
  const pid_t id = std::exchange(id_, 0);
  int status = 0;
  while (waitpid(id, &status, 0) < 0) {
    if (const int error = errno; error != EINTR)
      return SystemError(absl::StrCat("wait for ", name_), error);
  }
  if (WIFSIGNALED(status))
    return absl::UnavailableError(absl::StrCat(name_, " was ended by signal ", WTERMSIG(status)));
  if (WEXITSTATUS(status) == 0) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(name_, " failed with status ", WEXITSTATUS(status)));
}

std::string Process::Messages() const {
  std::string text(kMessageBytes, '\0');
  text.resize(ReadDescriptorAt(messages_.number(), 0, text.data(), text.size()).value_or(0));
  return text;
}

}  // namespace profconv
