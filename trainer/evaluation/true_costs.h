#ifndef SOLVENT_TRAINER_EVALUATION_TRUE_COSTS_H_
#define SOLVENT_TRAINER_EVALUATION_TRUE_COSTS_H_

#include <memory>

#include "trainer/evaluation/supervision.h"

namespace solvent {

// The loss that needs only the regrets of its draws, and so can learn uncertain task entries.
inline constexpr std::string_view kScoreFunctionLoss = "perturbed-optimizer";

// Supervises by the samples' true costs: a decision's score is its regret under them.
std::unique_ptr<const Supervision> TrueCostsOf(const ProblemData& problem);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_TRUE_COSTS_H_
