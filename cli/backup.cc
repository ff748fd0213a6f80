#include "trainer/jobs/backup.h"

#include <iostream>

#include "cli/commands.h"
#include "cli/output.h"
#include "common/process.h"
#include "common/status_macros.h"

namespace solvent {

absl::Status BackupCommand(const CommonOptions& options, const std::string& destination) {
  if (options.hosted.state.empty())
    return BadInput("give the trainer's state folder with --state; a backup reads it directly");
  SOLVENT_ASSIGN_OR_RETURN(const int jobs, BackUpState(options.hosted.state, destination));
  std::cout << (options.json ? JsonText({{"directory", destination}, {"jobs", jobs}})
                             : absl::StrCat("copied ", jobs, jobs == 1 ? " job" : " jobs", " to ",
                                            Printable(destination), "\n"));
  return absl::OkStatus();
}

}  // namespace solvent
