#ifndef SOLVENT_TRAINER_LOSSES_IMLE_H_
#define SOLVENT_TRAINER_LOSSES_IMLE_H_

#include "trainer/losses/loss.h"

namespace solvent {

// Implicit maximum likelihood estimation (Niepert et al., 2021), under regret. The gradient is how
// each perturbed decision changes when its objective moves `step` along the true one.
LossRun RunImle(LossInput input, const v1::LossOptions& options, double step);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_LOSSES_IMLE_H_
