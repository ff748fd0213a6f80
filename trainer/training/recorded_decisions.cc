#include "trainer/training/recorded_decisions.h"

#include <cmath>

#include "trainer/training/training_tasks.h"

namespace solvent {
namespace {

// Allows for numbers written with three or four digits.
constexpr double kTolerance = 1e-3;

std::vector<double> PointOf(const Workload& workload, int sample) {
  const v1::Task& task = FixedTaskOf(workload, sample)->task();
  std::vector<double> point(VariableCount(task.milp()));
  for (int j = 0; j < point.size(); ++j) {
    ForEachEntry(task.cost_map().multipliers(), j,
                 [&](int cost, double) { point[j] = workload.data.Costs(sample)[cost]; });
  }
  return point;
}

bool IsOutside(double lower, double value, double upper, double magnitude) {
  const double slack = kTolerance * (1 + magnitude);
  return value < lower - slack || value > upper + slack;
}

// The first rule of the program that the point breaks.
std::optional<std::string> Violation(const v1::Milp& milp, Doubles point) {
  for (int j = 0; j < point.size(); ++j) {
    if (IsOutside(milp.variable_lower(j), point[j], milp.variable_upper(j), std::abs(point[j])))
      return absl::StrCat(VariableName(milp, j), " is ", point[j], ", outside its bounds");
    if (milp.integer(j) && std::abs(point[j] - std::rint(point[j])) > kTolerance)
      return absl::StrCat(VariableName(milp, j), " is ", point[j], ", but must be whole");
  }
  for (int row = 0; row < RowCount(milp); ++row) {
    double activity = 0;
    double magnitude = 0;
    ForEachEntry(milp.matrix(), row, [&](int column, double value) {
      activity += value * point[column];
      magnitude += std::abs(value * point[column]);
    });
    if (!IsOutside(milp.row_lower(row), activity, milp.row_upper(row), magnitude)) continue;
    return absl::StrCat(
        "constraint ", row < milp.row_names_size() ? milp.row_names(row) : absl::StrCat(row),
        " comes to ", activity, ", outside [", milp.row_lower(row), ", ", milp.row_upper(row), "]");
  }
  return std::nullopt;
}

struct Infeasible {
  size_t count = 0;
  std::string description;
};

Infeasible FindInfeasible(const Workload& workload) {
  const Dataset& data = workload.data;
  size_t count = 0;
  std::string first;
  for (const int sample : data.train) {
    const auto violation =
        Violation(FixedTaskOf(workload, sample)->milp(), PointOf(workload, sample));
    if (violation && ++count == 1) first = absl::StrCat(data.Describe(sample), ", ", *violation);
  }
  return {count, absl::StrCat(count, " of the ", data.train.size(),
                              " training decisions are infeasible (at ", first, ")")};
}

absl::Status CheckEveryVariableIsRecorded(const v1::Task& task) {
  const v1::SparseMatrix& map = task.cost_map().multipliers();
  for (int j = 0; j < VariableCount(task.milp()); ++j) {
    if (map.row_starts(j + 1) - map.row_starts(j) == 1) continue;
    return BadInput("the recorded decisions lack the variable ", VariableName(task.milp(), j));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckRecordedDecisions(const Workload& workload) {
  const TaskFamily& family = workload.family;
  const bool draws_tasks = family.generate != nullptr || (family.own.empty() && family.varies());
  if (workload.samples_tasks() && draws_tasks) {
    return BadInput(
        "a recorded decision belongs to the task that it was made on, but this job draws its "
        "tasks; give each sample its own, or use --method spo for the base task");
  }
  const SharedTask* checked = nullptr;
  for (const int sample : workload.data.train) {
    const SharedTask* task = FixedTaskOf(workload, sample).get();
    if (std::exchange(checked, task) == task) continue;
    SOLVENT_RETURN_IF_ERROR(CheckEveryVariableIsRecorded(task->task()));
  }
  const Infeasible infeasible = FindInfeasible(workload);
  if (2 * infeasible.count <= workload.data.train.size()) return absl::OkStatus();
  return BadInput(infeasible.description, "; were they made on this model?");
}

std::vector<double> RecordedDecision(const Workload& workload, int sample) {
  std::vector<double> point = PointOf(workload, sample);
  if (Violation(FixedTaskOf(workload, sample)->milp(), point)) point.clear();
  return point;
}

std::optional<std::string> InfeasibleDecisionsNote(const Workload& workload) {
  if (!workload.data.holds_decisions) return std::nullopt;
  const Infeasible infeasible = FindInfeasible(workload);
  if (infeasible.count == 0) return std::nullopt;
  return infeasible.description + ", and are left out of training";
}

}  // namespace solvent
