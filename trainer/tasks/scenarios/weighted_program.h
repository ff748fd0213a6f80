// Programs that make one set of commitments for scenarios of unequal chance. Their first variables
// are the task's own, among which only the commitments mean anything.
#ifndef SOLVENT_TRAINER_TASKS_SCENARIOS_WEIGHTED_PROGRAM_H_
#define SOLVENT_TRAINER_TASKS_SCENARIOS_WEIGHTED_PROGRAM_H_

#include <optional>
#include <span>
#include <vector>

#include "trainer/tasks/scenarios/recourse_blocks.h"

namespace solvent {

struct WeightedScenario {
  // The task's costs, and the chance of each. The costs of one block have the same chance.
  std::vector<double> costs;
  std::vector<double> chances;
};

// An aim at the mean of the worst outcomes (Rockafellar and Uryasev 2000).
struct TailAim {
  // The tail's share of all outcomes, and the weight of its mean beside that of all.
  double share = 0;
  double weight = 0;
  // The loss at which it begins. A loss is an objective to minimize, without its quadratic terms,
  // none of which may have a recourse variable.
  double threshold = 0;
};

// A bad case in which some recourse variables, each of another block, are to be zero.
struct GuardCase {
  std::vector<double> costs;
  std::vector<int> variables;
};

struct WeightedPlan {
  // At least one.
  std::vector<WeightedScenario> scenarios;
  // With this, all the costs of a scenario have the same chance.
  std::optional<TailAim> tail;
  std::vector<GuardCase> guards;
};

// `blocks` are the task's. For the mean, each block takes its own chances.
Program WeightedProgram(v1::Task task, const Stages& stages, std::span<const RecourseBlock> blocks,
                        const WeightedPlan& plan);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_SCENARIOS_WEIGHTED_PROGRAM_H_
