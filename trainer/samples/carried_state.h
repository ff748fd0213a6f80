// What a problem needs for its samples to hand state on.
#ifndef SOLVENT_TRAINER_SAMPLES_CARRIED_STATE_H_
#define SOLVENT_TRAINER_SAMPLES_CARRIED_STATE_H_

#include "absl/status/status.h"
#include "trainer/samples/problem_data.h"
#include "trainer/samples/raw_samples.h"
#include "trainer/tasks/stages.h"

namespace solvent {

// Gives a problem its carried amounts, if the job has any. It comes after FindUncertainty.
absl::Status FindCarriedState(const v1::ModelFiles& models, ProblemData& problem);

// Refuses samples that cannot follow each other in one run.
absl::Status CheckSamplesFollow(const Dataset& data);

// Refuses samples that do not each give the whole state.
absl::Status CheckStateColumns(Carried carried, const v1::Milp& milp, TableSamples& samples);

// A sample on the task that its table gives it, or else on the model file's.
Case GivenCase(const ProblemData& problem, int sample);
// The same with another state.
Case CaseInState(const ProblemData& problem, int sample, Doubles state);

// Returns null if the problem has no stages.
const Stages* StagesIfAny(const ProblemData& problem);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_CARRIED_STATE_H_
