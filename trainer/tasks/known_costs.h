// What becomes of a model file's own objective coefficients on variables with predicted costs.
#ifndef SOLVENT_TRAINER_TASKS_KNOWN_COSTS_H_
#define SOLVENT_TRAINER_TASKS_KNOWN_COSTS_H_

#include <span>

#include "absl/status/status.h"
#include "solvent/v1/history.pb.h"
#include "trainer/files/diagnostics.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {

// Marks the programs whose coefficients are kept, and says in `notes` what a cost map replaces.
// Coefficients that some prices would give are taken for an example of the costs. Others may hold a
// fee, so KNOWN_COSTS_AUTO refuses them. The pricing's variables must have their spellings.
absl::Status ApplyKnownCosts(v1::KnownCosts choice, const Pricing& pricing,
                             std::span<NamedProgram> programs, Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_KNOWN_COSTS_H_
