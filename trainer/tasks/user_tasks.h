// Tasks from a user's model files, which are matched by the names of their variables.
#ifndef SOLVENT_TRAINER_TASKS_USER_TASKS_H_
#define SOLVENT_TRAINER_TASKS_USER_TASKS_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/milp.h"
#include "common/status_macros.h"
#include "solvent/v1/history.pb.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// The variables of all the files, and the costs that stand behind each.
struct Pricing {
  struct Variable {
    // Its name in the first file that has it.
    std::string name;
    // Its name as the user writes it. This is empty until a table has named it.
    std::string spelling;
    // Its multipliers of `costs`, by rising index. With none, it keeps its file's coefficient.
    std::vector<Term> terms;
  };

  std::vector<std::string> VariableNames() const;
  // Makes a cost of each variable that has none, in order of name, so that no file's order affects
  // the weights' order.
  void AddOwnCosts();
  // Keeps the costs at some rising indices, under the names that the user gave them.
  void KeepCosts(std::span<const int> kept, std::vector<std::string> names);
  void Store(v1::TableSchema& schema) const;

  std::vector<Variable> variables;
  std::vector<std::string> costs;
  // Without a cost map, each cost is named after its variable.
  bool has_cost_map = false;
  std::optional<double> floor;
};

// The program of one model file.
struct NamedProgram {
  std::string name;
  v1::Milp milp;
  // For each of its variables, the index in the pricing's.
  std::vector<int> variables;
  // Whether the objective is the known part already, as in a stored task.
  bool keeps_objective = false;
  // Whether the file comes from an exporter that never writes whether to maximize.
  bool sense_is_lost = false;
};

// Sets the programs' `variables`, and adds those that the pricing lacks.
absl::Status MatchVariables(std::span<NamedProgram> programs, Pricing& pricing);

// For each of the pricing's costs, whether it is in a program's objective.
std::vector<bool> CostsUsedBy(const NamedProgram& program, const Pricing& pricing);

// Gives each program its cost map, and names its variables as the user spells them.
std::vector<NamedTask> TasksOfPrograms(std::vector<NamedProgram> programs, const Pricing& pricing);

// Returns a copy without names, which is quick to copy again.
v1::Task WithoutNames(v1::Task task);

// Returns a program without some variables, as if they were zero, and without some rows.
v1::Milp Restrict(const v1::Milp& milp, const std::vector<bool>& keeps_variable,
                  const std::vector<bool>& keeps_row);

// Pyomo writes constants as multiples of a variable that is fixed at 1, which no user declared.
v1::Milp WithoutPyomoConstant(v1::Milp milp);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_USER_TASKS_H_
