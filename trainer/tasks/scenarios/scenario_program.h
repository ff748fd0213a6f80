#ifndef SOLVENT_TRAINER_TASKS_SCENARIOS_SCENARIO_PROGRAM_H_
#define SOLVENT_TRAINER_TASKS_SCENARIOS_SCENARIO_PROGRAM_H_

#include <cstdint>
#include <span>
#include <vector>

#include "trainer/tasks/stages.h"

namespace solvent {

// Returns the program that makes one set of commitments for several equally likely scenarios, and
// optimizes the mean of their objectives. `scenarios` has a row of the task's costs for each.
//
// Its first variables are the task's own, with the first scenario's recourse. The recourse
// variables of each further scenario follow. A row is copied for each scenario if it is uncertain
// or has a recourse variable, so a commitment has to suit every scenario that its recourse cannot
// repair.
Program ScenarioProgram(const v1::Task& task, const Stages& stages,
                        std::span<const Doubles> scenarios);

// Turns a point of that program into one of the task, with each recourse variable at its mean.
std::vector<double> MeanOverScenarios(const Stages& stages, Doubles point);

// What each further scenario adds to that program.
struct ScenarioSize {
  // Its variables, rows and nonzeros together.
  std::int64_t numbers = 0;
  std::int64_t integers = 0;
};
ScenarioSize SizeOfScenario(const v1::Milp& milp, const Stages& stages);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_SCENARIOS_SCENARIO_PROGRAM_H_
