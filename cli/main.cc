#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/signals.h"

int main(int argc, char** argv) {
  profconv::cli::CleanUpOnAbruptEnd();
  const profconv::cli::Request request = profconv::cli::ParseCommandLine(argc, argv);
  return request.exit_status.has_value() ? *request.exit_status : profconv::cli::Run(request);
}
