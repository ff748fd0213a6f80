#ifndef SOLVENT_SOLVER_WORKER_ENGINES_CBC_STRATEGY_H_
#define SOLVENT_SOLVER_WORKER_ENGINES_CBC_STRATEGY_H_

#include "CbcModel.hpp"

namespace solvent {

// Equips a model for hard programs, with only those parts of CBC that keep no global state.
void EquipForHardPrograms(CbcModel& model, bool with_cuts);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ENGINES_CBC_STRATEGY_H_
