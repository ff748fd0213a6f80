#include "trainer/tasks/scenarios/weighted_program.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/quadratic.h"
#include "trainer/tasks/scenarios/recourse_curve.h"

namespace solvent {
namespace {

// An outcome short of the tail would otherwise count for nothing, so that any plan would do on an
// easy day.
constexpr double kLeastMeanWeight = 1e-3;

class Builder {
 public:
  Builder(v1::Task task, const Stages& stages, std::span<const RecourseBlock> blocks)
      : task_(std::move(task)), stages_(stages), blocks_(blocks) {}

  Program Build(const WeightedPlan& plan) && {
    AddCommitments(plan.scenarios);
    if (plan.tail) {
      AddForTail(plan.scenarios, *plan.tail);
    } else {
      AddForMean(plan.scenarios);
    }
    for (const GuardCase& guard : plan.guards) AddGuards(guard);
    v1::Task whole;
    *whole.mutable_milp() = std::move(all_);
    return {Share(std::move(whole)), std::move(objective_)};
  }

 private:
  const v1::Milp& milp() const { return task_.milp(); }

  void AddCommitments(std::span<const WeightedScenario> scenarios) {
    std::vector<double> means(scenarios.front().costs.size());
    for (const auto& [costs, chances] : scenarios) {
      for (size_t k = 0; k < means.size(); ++k) means[k] += chances[k] * costs[k];
    }
    objective_ = SetPredicted(stages_, means, task_);
    all_.set_sense(milp().sense());
    all_.set_objective_constant(milp().objective_constant());
    for (int j = 0; j < VariableCount(milp()); ++j) {
      columns_.push_back(j);
      if (stages_.is_recourse[j]) {
        objective_[AddVariable(0, 0, /*integer=*/false, 0, all_)] = 0;
      } else {
        AddVariable(milp().variable_lower(j), milp().variable_upper(j), milp().integer(j), 0, all_);
      }
    }
    ForEachProduct(milp(), [&](int i, int j, double value) {
      if (!stages_.is_recourse[i] && !stages_.is_recourse[j]) AddProduct(i, j, value, all_);
    });
    for (int row = 0; row < RowCount(milp()); ++row) {
      if (!DependsOnOutcome(milp(), stages_, row)) AddRow(row);
    }
  }

  // Turns the task into one scenario, to whose bounds the commitments must keep.
  void Enter(Doubles costs) {
    own_objective_ = SetPredicted(stages_, costs, task_);
    for (const std::optional<Place>& place : stages_.places) {
      if (!place || place->row >= 0 || stages_.is_recourse[place->variable]) continue;
      const int j = place->variable;
      all_.set_variable_lower(j, std::max(all_.variable_lower(j), milp().variable_lower(j)));
      all_.set_variable_upper(j, std::min(all_.variable_upper(j), milp().variable_upper(j)));
    }
  }

  void AddRow(int row) {
    terms_.clear();
    ForEachEntry(milp().matrix(), row,
                 [&](int j, double value) { terms_.push_back({columns_[j], value}); });
    std::ranges::sort(terms_, {}, &Term::column);
    AddConstraint(milp().row_lower(row), terms_, milp().row_upper(row), all_);
  }

  void AddCopy(const RecourseBlock& block, double weight) {
    for (const int j : block.variables) {
      columns_[j] = AddVariable(milp().variable_lower(j), milp().variable_upper(j),
                                milp().integer(j), 0, all_);
      objective_.push_back(weight * own_objective_[j]);
    }
    for (const int row : block.rows) AddRow(row);
    const v1::QuadraticTerms& terms = milp().quadratic();
    for (const int k : block.products)
      AddProduct(columns_[terms.firsts(k)], columns_[terms.seconds(k)], weight * terms.values(k),
                 all_);
  }

  void AddForMean(std::span<const WeightedScenario> scenarios) {
    std::vector<RecourseCurve> curves(blocks_.size());
    for (const WeightedScenario& scenario : scenarios) {
      Enter(scenario.costs);
      for (size_t b = 0; b < blocks_.size(); ++b) {
        const RecourseBlock& block = blocks_[b];
        // A block with no costs is the same in every scenario.
        if (block.costs.empty() && &scenario != &scenarios.front()) continue;
        const double chance = block.costs.empty() ? 1 : scenario.chances[block.costs.front()];
        if (!curves[b].Add(milp(), own_objective_, stages_, block, chance)) AddCopy(block, chance);
      }
    }
    for (RecourseCurve& curve : curves) std::move(curve).AddTo(all_, objective_);
  }

  // Each scenario has a variable for how far its loss passes the threshold. Quadratic terms are the
  // same in all of them, and count in full beside that.
  void AddForTail(std::span<const WeightedScenario> scenarios, const TailAim& tail) {
    const double mean_weight = std::max(1 - tail.weight, kLeastMeanWeight);
    const double sign = MinimizingSign(milp());
    for (double& coefficient : objective_) coefficient *= mean_weight;
    for (const WeightedScenario& scenario : scenarios) {
      Enter(scenario.costs);
      const double chance = scenario.chances.front();
      for (const RecourseBlock& block : blocks_) AddCopy(block, mean_weight * chance);
      // The loss is in units of its largest coefficient, so that the row suits a solver's
      // tolerance.
      double unit = 0;
      for (const double coefficient : own_objective_) unit = std::max(unit, std::abs(coefficient));
      if (unit == 0) continue;
      terms_.clear();
      for (int j = 0; j < VariableCount(milp()); ++j) {
        if (std::abs(own_objective_[j]) > 1e-9 * unit)
          terms_.push_back({columns_[j], sign * own_objective_[j] / unit});
      }
      terms_.push_back({AddVariable(0, kInfinity, /*integer=*/false, 0, all_), -1});
      objective_.push_back(sign * unit * chance * tail.weight / tail.share);
      std::ranges::sort(terms_, {}, &Term::column);
      AddConstraint(-kInfinity, terms_,
                    (tail.threshold - sign * milp().objective_constant()) / unit, all_);
    }
  }

  // A guard is soft, so that a day on which it cannot be met still has a plan. Its price is far
  // above that of any commitment which could take the variable's place.
  double GuardPrice(const RecourseBlock& block, int variable) const {
    constexpr double kMargin = 20;
    double dearest = 0;
    for (const double coefficient : own_objective_)
      dearest = std::max(dearest, std::abs(coefficient));
    double leverage = 1;
    for (const int row : block.rows) {
      double own = 0;
      double least = kInfinity;
      ForEachEntry(milp().matrix(), row, [&](int j, double value) {
        if (j == variable) own = std::abs(value);
        if (value != 0) least = std::min(least, std::abs(value));
      });
      leverage = std::max(leverage, own / least);
    }
    return kMargin * (dearest > 0 ? dearest : 1) * leverage;
  }

  void AddGuards(const GuardCase& guard) {
    Enter(guard.costs);
    for (const RecourseBlock& block : blocks_) {
      const auto guarded = std::ranges::find_first_of(block.variables, guard.variables);
      if (guarded == block.variables.end()) continue;
      AddCopy(block, 0);
      objective_[columns_[*guarded]] = MinimizingSign(milp()) * GuardPrice(block, *guarded);
    }
  }

  v1::Task task_;
  const Stages& stages_;
  const std::span<const RecourseBlock> blocks_;
  // The objective of the scenario that the task is in.
  std::vector<double> own_objective_;
  v1::Milp all_;
  std::vector<double> objective_;
  // Where each of the task's variables has its latest copy.
  std::vector<int> columns_;
  std::vector<Term> terms_;
};

}  // namespace

Program WeightedProgram(v1::Task task, const Stages& stages, std::span<const RecourseBlock> blocks,
                        const WeightedPlan& plan) {
  return Builder(std::move(task), stages, blocks).Build(plan);
}

}  // namespace solvent
