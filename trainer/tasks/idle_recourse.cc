#include "trainer/tasks/idle_recourse.h"

#include <utility>

#include "common/quadratic.h"
#include "trainer/tasks/stages.h"

namespace solvent {

RecourseLimits::RecourseLimits(const v1::Milp& milp, std::span<const std::string> entries,
                               std::span<const std::string> patterns)
    : milp_(milp), is_held_down_(VariableCount(milp)), is_held_up_(VariableCount(milp)) {
  using Field = Place::Field;
  if (patterns.empty() || HasQuadratic(milp)) return;
  // Names that do not fit the program are refused once the tasks are made.
  absl::StatusOr<Stages> stages = FindStages(milp, entries, patterns);
  if (!stages.ok()) return;
  recourse_ = std::move(stages->recourse);
  const auto hold = [&](int row, bool has_lower, bool has_upper) {
    ForEachEntry(milp.matrix(), row, [&](int j, double value) {
      if (value > 0 ? has_upper : has_lower) is_held_down_[j] = true;
      if (value > 0 ? has_lower : has_upper) is_held_up_[j] = true;
    });
  };
  for (int row = 0; row < RowCount(milp); ++row)
    hold(row, milp.row_lower(row) > -kInfiniteBound, milp.row_upper(row) < kInfiniteBound);
  for (const std::optional<Place>& place : stages->places) {
    if (!place) continue;
    const Field field = place->field;
    if (place->variable < 0) hold(place->row, field != Field::kRowUpper, field != Field::kRowLower);
    if (field == Field::kCoefficient || field == Field::kVariableUpper)
      is_held_down_[place->variable] = true;
    if (field == Field::kCoefficient || field == Field::kVariableLower)
      is_held_up_[place->variable] = true;
  }
}

bool RecourseLimits::IsIdle(absl::FunctionRef<double(int variable)> coefficient) const {
  bool has_cost = false;
  for (const int j : recourse_) {
    const double cost = MinimizingSign(milp_) * coefficient(j);
    if ((cost < 0 && is_held_down_[j]) || (cost > 0 && is_held_up_[j])) return false;
    has_cost = has_cost || cost != 0;
  }
  return has_cost;
}

}  // namespace solvent
