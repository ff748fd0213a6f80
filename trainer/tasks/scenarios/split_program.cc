#include "trainer/tasks/scenarios/split_program.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "common/disjoint_sets.h"
#include "common/quadratic.h"

namespace solvent {
namespace {

// Each part adds a row to the master in every round, so small ones are put together.
constexpr size_t kMostParts = 32;

// Columns rise within a row, so its last is past the commitments if any is. Returns -1 if none is.
int LastOwnColumn(const v1::SparseMatrix& matrix, int row, int commitments) {
  const int end = matrix.row_starts(row + 1);
  const int last = end > matrix.row_starts(row) ? matrix.columns(end - 1) : -1;
  return last >= commitments ? last : -1;
}

// Returns the variables of each part.
std::vector<std::vector<int>> ShareOutVariables(const v1::Milp& milp, int commitments) {
  DisjointSets sets(VariableCount(milp));
  for (int row = 0; row < RowCount(milp); ++row) {
    const int last = LastOwnColumn(milp.matrix(), row, commitments);
    ForEachEntry(milp.matrix(), row, [&](int j, double /*value*/) {
      if (j >= commitments) sets.Join(last, j);
    });
  }
  std::map<int, std::vector<int>> components;
  for (int j = commitments; j < VariableCount(milp); ++j) components[sets.Find(j)].push_back(j);
  std::vector<std::vector<int>> parts(std::min(components.size(), kMostParts));
  for (const auto& [root, variables] : components) {
    std::vector<int>& smallest = *std::ranges::min_element(parts, {}, &std::vector<int>::size);
    smallest.insert(smallest.end(), variables.begin(), variables.end());
  }
  for (std::vector<int>& variables : parts) std::ranges::sort(variables);
  return parts;
}

Program UnderOwnObjective(v1::Milp milp) {
  std::vector<double> objective(milp.objective().begin(), milp.objective().end());
  v1::Task task;
  *task.mutable_milp() = std::move(milp);
  return {Share(std::move(task)), std::move(objective)};
}

}  // namespace

std::optional<SplitProgram> SplitProgram::Of(Program whole, int commitments, bool relax) {
  const auto& integer = whole.task->milp().integer();
  if (HasQuadratic(whole.task->milp()) ||
      (!relax && std::count(integer.begin() + commitments, integer.end(), true) > 0))
    return std::nullopt;
  SplitProgram split(std::move(whole), commitments);
  if (split.part_count() < 2) return std::nullopt;
  return split;
}

SplitProgram::SplitProgram(Program whole, int commitments)
    : whole_(std::move(whole)), commitments_(commitments) {
  const v1::Milp& milp = whole_.task->milp();
  master_.set_sense(milp.sense());
  master_.set_objective_constant(milp.objective_constant());
  const auto copy_variable = [&](int j, bool integer, v1::Milp& to) {
    return AddVariable(milp.variable_lower(j), milp.variable_upper(j), integer, whole_.objective[j],
                       to);
  };
  // Each variable's part, and its column there or in the master.
  std::vector<size_t> homes(VariableCount(milp));
  std::vector<int> columns(VariableCount(milp));
  for (int j = 0; j < commitments; ++j) columns[j] = copy_variable(j, milp.integer(j), master_);
  for (std::vector<int>& variables : ShareOutVariables(milp, commitments)) {
    Part& part = parts_.emplace_back(std::move(variables));
    part.milp.set_sense(milp.sense());
    for (const int j : part.variables) {
      homes[j] = parts_.size() - 1;
      columns[j] = copy_variable(j, /*integer=*/false, part.milp);
    }
    AddVariable(-kInfinity, kInfinity, /*integer=*/false, 1, master_);
  }
  std::vector<Term> terms;
  for (int row = 0; row < RowCount(milp); ++row) {
    const int last = LastOwnColumn(milp.matrix(), row, commitments);
    terms.clear();
    ForEachEntry(milp.matrix(), row, [&](int j, double value) {
      if (last < 0 || j >= commitments) terms.push_back({columns[j], value});
    });
    AddConstraint(milp.row_lower(row), terms, milp.row_upper(row),
                  last < 0 ? master_ : parts_[homes[last]].milp);
    if (last >= 0) parts_[homes[last]].rows.push_back(row);
  }
}

Program SplitProgram::PartAt(size_t part, Doubles commitments) const {
  const std::vector<int>& rows = parts_[part].rows;
  v1::Milp milp = parts_[part].milp;
  for (int i = 0; i < rows.size(); ++i) {
    double committed = 0;
    ForEachEntry(whole_.task->milp().matrix(), rows[i], [&](int j, double value) {
      if (j < commitments_) committed += value * commitments[j];
    });
    if (milp.row_lower(i) > -kInfiniteBound) milp.set_row_lower(i, milp.row_lower(i) - committed);
    if (milp.row_upper(i) < kInfiniteBound) milp.set_row_upper(i, milp.row_upper(i) - committed);
  }
  return UnderOwnObjective(std::move(milp));
}

// A commitment moves the sides of the part's rows against its entries, and the duals price that.
void SplitProgram::Learn(size_t part, const v1::SolveResult& optimum, std::span<double> point) {
  const Part& own = parts_[part];
  for (int i = 0; i < own.variables.size(); ++i) point[own.variables[i]] = optimum.values(i);
  std::vector<double> falls(commitments_);
  std::vector<double> magnitudes(commitments_);
  for (int i = 0; i < own.rows.size(); ++i) {
    ForEachEntry(whole_.task->milp().matrix(), own.rows[i], [&](int j, double value) {
      if (j >= commitments_) return;
      falls[j] += optimum.duals(i) * value;
      magnitudes[j] += std::abs(optimum.duals(i) * value);
    });
  }
  const double rounding = 1e-12 * std::ranges::max(magnitudes);
  std::vector<Term> terms;
  double side = optimum.objective();
  for (int j = 0; j < commitments_; ++j) {
    if (std::abs(falls[j]) <= rounding) continue;
    terms.push_back({j, falls[j]});
    side += falls[j] * point[j];
  }
  terms.push_back({commitments_ + static_cast<int>(part), 1});
  if (MinimizingSign(master_) > 0) {
    AddConstraint(side, terms, kInfinity, master_);
  } else {
    AddConstraint(-kInfinity, terms, side, master_);
  }
}

Program SplitProgram::Master() const { return UnderOwnObjective(master_); }

Program SplitProgram::MasterNear(Doubles centre, Doubles reaches) const {
  v1::Milp near = master_;
  for (int j = 0; j < commitments_; ++j) {
    const double reach = near.integer(j) ? std::ceil(reaches[j]) : reaches[j];
    near.set_variable_lower(j, std::max(near.variable_lower(j), centre[j] - reach));
    near.set_variable_upper(j, std::min(near.variable_upper(j), centre[j] + reach));
  }
  return UnderOwnObjective(std::move(near));
}

}  // namespace solvent
