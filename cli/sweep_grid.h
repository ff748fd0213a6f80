#ifndef SOLVENT_CLI_SWEEP_GRID_H_
#define SOLVENT_CLI_SWEEP_GRID_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "solvent/v1/job_spec.pb.h"

namespace solvent {

// The jobs that a sweep file and its flags stand for.
struct SweepGrid {
  struct Run {
    std::string setting;
    std::string method;
    v1::JobSpec spec;
  };

  std::string title;
  // The runs are ordered by setting, then by method, then by seed.
  std::vector<Run> runs;
};

absl::StatusOr<SweepGrid> ReadSweep(const SweepFlags& flags);

}  // namespace solvent

#endif  // SOLVENT_CLI_SWEEP_GRID_H_
