// What a job cannot do with an oracle, or with quadratic terms.
#ifndef SOLVENT_TRAINER_KINDS_COST_TASK_FIT_H_
#define SOLVENT_TRAINER_KINDS_COST_TASK_FIT_H_

#include <span>

#include "absl/status/status.h"
#include "solvent/v1/job_spec.pb.h"
#include "trainer/kinds/cost/loading_stages.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// Refuses, with the reason, whatever needs a matrix if a program is an oracle.
absl::Status CheckSuitsOracle(const v1::CostPrediction& job,
                              std::span<const NamedProgram> programs);

// Refuses an oracle beside other programs, and a table that would set more of one than its data.
absl::Status CheckOracleTasks(const UserTasks& tasks, const TableSamples& samples);

// Refuses a tail whose rows would be quadratic.
absl::Status CheckTailIsLinear(const ProblemData& problem);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_TASK_FIT_H_
