#ifndef SOLVENT_TRAINER_EVALUATION_RECORDED_DECISIONS_H_
#define SOLVENT_TRAINER_EVALUATION_RECORDED_DECISIONS_H_

#include <memory>

#include "trainer/evaluation/supervision.h"

namespace solvent {

// Supervises by the decisions that were made, which the data holds in place of costs. A decision's
// score is its distance from the recorded one. A recorded decision that breaks a constraint, by
// more than a table's rounding would, is left out of training.
std::unique_ptr<const Supervision> RecordedDecisionsOf(const ProblemData& problem);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_RECORDED_DECISIONS_H_
