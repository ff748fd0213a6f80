#ifndef SOLVENT_TRAINER_TASKS_SCENARIOS_RECOURSE_BLOCKS_H_
#define SOLVENT_TRAINER_TASKS_SCENARIOS_RECOURSE_BLOCKS_H_

#include <vector>

#include "trainer/tasks/stages.h"

namespace solvent {

// A part of a task's recourse that shares no row, cost or quadratic term with any other. Once the
// commitments are fixed, its best recourse depends on its own costs alone. All the lists rise.
struct RecourseBlock {
  std::vector<int> variables;
  std::vector<int> rows;
  std::vector<int> costs;
  // The quadratic terms that have one of its variables.
  std::vector<int> products;
};

// Whether a row is uncertain or has a recourse variable, so that each scenario has its own.
bool DependsOnOutcome(const v1::Milp& milp, const Stages& stages, int row);

// Each recourse variable, each such row and each cost is in one block. A cost that only prices or
// bounds commitments is a block by itself.
std::vector<RecourseBlock> FindBlocks(const v1::Task& task, const Stages& stages);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_SCENARIOS_RECOURSE_BLOCKS_H_
