// From a stance to the program that is solved for it.
#ifndef SOLVENT_TRAINER_MODELS_DISTRIBUTION_PLANNING_H_
#define SOLVENT_TRAINER_MODELS_DISTRIBUTION_PLANNING_H_

#include <span>

#include "trainer/models/distribution/distribution.h"
#include "trainer/samples/problem_data.h"
#include "trainer/tasks/scenarios/weighted_program.h"

namespace solvent {

inline int ScenarioCount(const v1::Planning& planning) {
  return planning.errors_size() / planning.blocks_size();
}

// Returns one of the weighted scenarios of the case at an index.
WeightedScenario ScenarioOf(const Stance& stance, const Dataset& data, int sample, size_t index,
                            size_t scenario);

// Returns nothing if plans are for the mean.
std::optional<TailAim> TailAimOf(const Aims& aims, const v1::Planning& planning);

// Returns the program that decides the case at an index of an outlook, which may have a stance.
Program ProgramToDecide(const ProblemData& problem, const Case& where, const Outlook& outlook,
                        size_t index);

// Applies the outputs of a network with a second head, as ScenarioPolicy says.
void Tune(const Predictions& outputs, Stance& stance);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_DISTRIBUTION_PLANNING_H_
