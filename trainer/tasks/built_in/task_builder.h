// Helpers with which the built-in families check their specs and build their tasks.
#ifndef SOLVENT_TRAINER_TASKS_BUILT_IN_TASK_BUILDER_H_
#define SOLVENT_TRAINER_TASKS_BUILT_IN_TASK_BUILDER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "common/milp.h"
#include "solvent/v1/problems.pb.h"
#include "trainer/files/resource_limits.h"
#include "trainer/tasks/built_in/task_family.h"

namespace solvent {

v1::Normal MakeNormal(double mean, double stddev);
absl::Status CheckNormal(std::string_view field, const v1::Normal& normal);
// Checks that the range lies within [0, most].
absl::Status CheckUniform(std::string_view field, const v1::Uniform& uniform, double most);

inline double Draw(const v1::Uniform& uniform, KeyedRandom& random) {
  return random.Uniform(uniform.low(), uniform.high());
}

// Returns the names stem0, stem1 and so on.
std::vector<std::string> NumberedNames(std::string_view stem, int count);

// An empty task with room for its parts, since one is built for every sample.
v1::Task NewTask(int costs, int variables, int nonzeros);
// Adds a variable in [0, upper] whose objective coefficient is cost.value * costs[cost.column].
int AddPricedVariable(double upper, bool integer, Term cost, v1::Task& task);
// Adds a variable in [0, upper] whose objective coefficient is known.
int AddKnownVariable(double upper, bool integer, double objective, v1::Task& task);

// Names the base task's variables. Drawn tasks go without names, which would only cost time.
TaskFamily FamilyOf(v1::Task base, const std::vector<std::string>& variable_names,
                    std::vector<std::string> cost_names);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_BUILT_IN_TASK_BUILDER_H_
