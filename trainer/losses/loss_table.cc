#include "trainer/losses/loss.h"

// Each line names the function in one loss's file.
#define SOLVENT_LOSSES(LOSS)    \
  LOSS(Mse)                     \
  LOSS(SpoPlus)                 \
  LOSS(PerturbationGradient)    \
  LOSS(PerturbedFenchelYoung)   \
  LOSS(PerturbedOptimizer)      \
  LOSS(Imle)                    \
  LOSS(AdaptiveImle)            \
  LOSS(Blackbox)                \
  LOSS(NegativeIdentity)        \
  LOSS(RegularizedFenchelYoung) \
  LOSS(RegularizedFrankWolfe)   \
  LOSS(Nce)                     \
  LOSS(ContrastiveMap)          \
  LOSS(RankPointwise)           \
  LOSS(RankPairwise)            \
  LOSS(RankListwise)            \
  LOSS(ExactRegret)

#define SOLVENT_DECLARE(name) LossDefinition name##Loss();
#define SOLVENT_CALL(name) name##Loss(),

namespace solvent {

SOLVENT_LOSSES(SOLVENT_DECLARE)

std::vector<LossDefinition> AllLosses() { return {SOLVENT_LOSSES(SOLVENT_CALL)}; }

}  // namespace solvent
