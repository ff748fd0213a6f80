// Tasks in two stages. Commitments are made before the truth is known, and the recourse variables
// are decided afterwards.
#ifndef SOLVENT_TRAINER_TASKS_STAGES_H_
#define SOLVENT_TRAINER_TASKS_STAGES_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/milp.h"
#include "common/shared_task.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {

// A recourse variable that a service level wants to be zero.
struct Served {
  int variable = 0;
  // The place of that level among the job's.
  int level = 0;
  std::string name;
};

// Whether such a variable's value is zero, to within a solver's tolerance.
inline bool IsServed(double value) { return value <= 1e-6; }

// What is uncertain in one task, and what is decided when.
struct Stages {
  // Where each uncertain entry is, unless the task lacks it. The entries are the last of its costs.
  std::vector<std::optional<Place>> places;
  // For each row, whether one of those entries is in it.
  std::vector<bool> is_uncertain_row;
  // The recourse variables, rising, and whether each variable is one of them.
  std::vector<int> recourse;
  std::vector<bool> is_recourse;
  std::vector<Served> served;
};

// Those of a task that has only commitments, and no uncertain entries.
Stages OneStage(const v1::Milp& milp);

// Looks up the entries of those names, and the variables that fit any of the patterns.
absl::StatusOr<Stages> FindStages(const v1::Milp& milp, std::span<const std::string> entries,
                                  std::span<const std::string> recourse_patterns);

// A task with no uncertainty left, and the objective to solve it for.
struct Program {
  TaskPtr task;
  std::vector<double> objective;
};

// Returns the task as it turned out. `costs` has the true costs, and then the true entries.
Program TrueProgram(v1::Task task, const Stages& stages, Doubles costs);

// Returns the task as it is predicted. An entry that no point within the variables' bounds could
// meet, such as a negative limit on sales, is moved to the nearest value that some point could.
Program PredictedProgram(v1::Task task, const Stages& stages, Doubles predicted);
// The same in place, for one prediction after another. It returns the objective.
std::vector<double> SetPredicted(const Stages& stages, Doubles predicted, v1::Task& task);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_STAGES_H_
