// Whether a job minimizes or maximizes. Some exporters write a maximization as the minimization of
// its negative, and others leave the sense out. The data's costs then replace the file's
// coefficients as they are, and a job that trusted the file would learn to pick the worst plan.
#ifndef SOLVENT_TRAINER_DATA_SENSE_H_
#define SOLVENT_TRAINER_DATA_SENSE_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "solvent/v1/history.pb.h"
#include "trainer/data/table_dataset.h"
#include "trainer/data/user_tasks.h"

namespace solvent {

struct SenseRequest {
  // What the user says. Unspecified: each file's own, unless there is cause to doubt it.
  v1::Sense sense = v1::SENSE_UNSPECIFIED;
  v1::KnownCosts known_costs = v1::KNOWN_COSTS_AUTO;
  // Whether tasks are drawn around the files, so that a file's own optimum says little.
  bool tasks_vary = false;
};

// For a job. Turns round the programs that need it, or refuses them, and records the outcome in the
// samples' schema and notes. The pricing's costs are those of the samples, of which there may be
// none.
absl::Status SettleSense(const SenseRequest& request, const Pricing& pricing,
                         std::span<NamedProgram> programs, TableSamples& samples);

// For model files that are given to a trained model, whose schema says what its job did.
absl::Status FollowTrainedSense(const SenseRequest& request, const v1::TableSchema& trained,
                                const Pricing& pricing, std::span<NamedProgram> programs,
                                std::vector<std::string>& notes);

// A job's first note.
std::string DescribeSense(const TaskFamily& family);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_SENSE_H_
