#ifndef SOLVENT_TRAINER_EVALUATION_TRUE_COSTS_H_
#define SOLVENT_TRAINER_EVALUATION_TRUE_COSTS_H_

#include <memory>

#include "trainer/evaluation/supervision.h"

namespace solvent {

// With uncertain task entries, the loss of this name takes its gradients from the recourse's duals.
inline constexpr std::string_view kRecourseLoss = "perturbed-optimizer";

// Supervises by the samples' true costs: a decision's score is its regret under them.
std::unique_ptr<const Supervision> TrueCostsOf(const ProblemData& problem);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_TRUE_COSTS_H_
