#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_COUNT_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_COUNT_H_

#include <cstdint>

#include "trainer/samples/problem_data.h"

namespace solvent {

// How many scenarios say what to expect, where none of them is planned over.
inline constexpr size_t kScenariosToExpect = 64;

// How many scenarios a plan can afford, where the task alone takes this much counted work.
size_t ScenariosToPlan(const ProblemData& problem, std::int64_t work);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_COUNT_H_
