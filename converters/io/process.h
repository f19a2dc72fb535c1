// Another program, whose output is read as it comes.

#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/io/descriptor.h"
#include "converters/io/source.h"

namespace profconv {

class Process {
 public:
  // Looks for command[0] on PATH. No shell is involved.
  static absl::StatusOr<std::unique_ptr<Process>> Start(std::vector<std::string> command,
                                                        const Descriptor& input);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Kills the program if it still runs.
  ~Process();

  // Its standard output. The source must not outlive the process.
  std::unique_ptr<Source> Output();
  // Whether that has been read to its end.
  bool drained() const { return drained_; }
  // Waits for its end. Anything but success is an error.
  absl::Status Wait();
  // The beginning of what it has written to standard error.
  std::string Messages() const;

 private:
  class OutputSource;

  Process() = default;

  std::string name_;
  pid_t id_ = 0;  // 0 once it has ended.
  Descriptor output_;
  Descriptor messages_;  // A file, so that the program never waits for it to be read.
  bool drained_ = false;
};

}  // namespace profconv
