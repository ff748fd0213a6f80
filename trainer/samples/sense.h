// Whether a job minimizes or maximizes. Some exporters write a maximization as the minimization of
// its negative, and others leave the sense out. The data's costs then replace the file's
// coefficients as they are, and a job that trusted the file would learn to pick the worst plan.
#ifndef SOLVENT_TRAINER_SAMPLES_SENSE_H_
#define SOLVENT_TRAINER_SAMPLES_SENSE_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "solvent/v1/history.pb.h"
#include "trainer/samples/table_dataset.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {

struct SenseRequest {
  // The sense that the user gave. If unspecified, each file keeps its own unless that is in doubt.
  v1::Sense sense = v1::SENSE_UNSPECIFIED;
  v1::KnownCosts known_costs = v1::KNOWN_COSTS_AUTO;
  // Whether tasks are drawn around the files, so that a file's own optimum says little.
  bool tasks_vary = false;
  // The patterns of the recourse variables.
  std::vector<std::string> recourse;
  // Whether the job has been accepted, so that a doubt about its sense no longer refuses it.
  bool is_accepted = false;
};

// Settles the sense of a new job. It turns round the programs that need it, or refuses them, and
// records the outcome in the samples' schema and notes. The pricing's costs are those of the
// samples, of which there may be none.
absl::Status SettleSense(const SenseRequest& request, const Pricing& pricing,
                         std::span<NamedProgram> programs, TableSamples& samples);

// Does the same for model files that are given to a trained model, whose schema says what its job
// did.
absl::Status FollowTrainedSense(const SenseRequest& request, const v1::TableSchema& trained,
                                const Pricing& pricing, std::span<NamedProgram> programs,
                                Diagnostics& notes);

// Says whether the job minimizes or maximizes. This is a job's first note.
Diagnostics DescribeSense(const std::vector<NamedTask>& tasks);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_SENSE_H_
