#ifndef SOLVENT_TRAINER_EVALUATION_CARRY_TEST_RUNS_H_
#define SOLVENT_TRAINER_EVALUATION_CARRY_TEST_RUNS_H_

#include "trainer/evaluation/evaluation.h"

namespace solvent {

// What Evaluate does for a model that carries state. The model and each of its rivals go through
// the test samples in order, each with a state of its own.
absl::StatusOr<Evaluation> EvaluateRuns(const ProblemData& problem, const ScoringSolves& options,
                                        const v1::StoredModel& model, Device device,
                                        JobSolves& solves);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_CARRY_TEST_RUNS_H_
