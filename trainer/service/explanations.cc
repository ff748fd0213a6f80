#include "trainer/service/explanations.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "trainer/evaluation/scoring.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/policies/policy.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

// The solver's own tolerance, as a share of the numbers' size.
constexpr double kTolerance = 1e-6;

struct BaselineOutlook {
  std::string name;
  Outlook outlook;
};

std::optional<BaselineOutlook> BaselineFor(const ModelAndSamples& loaded,
                                           const ForeseenCases& foreseen) {
  const v1::StoredBaselines& stored = loaded.model->stored.baselines();
  const Dataset& data = loaded.problem.data;
  if (loaded.model->stored.has_carrying())
    return BaselineOutlook{std::string(AllCarryRules().front().name), foreseen.outlook};
  if (!foreseen.outlook.is_certain())
    return BaselineOutlook{"the point forecast", *foreseen.forecast};
  if (!data.forecasts.empty())
    return BaselineOutlook{"your forecast", GivenForecast().Foresee(data, foreseen.cases)};
  if (!stored.has_ridge()) return std::nullopt;
  return BaselineOutlook{"ridge", MakeForecaster(stored.ridge())->Foresee(data, foreseen.cases)};
}

// One case's task, of which only the commitments are explained. The values of recourse variables
// are only expected, so no row that holds one can be said to bind.
class TaskExplainer {
 public:
  TaskExplainer(const ProblemData& problem, const Case& where)
      : named_(problem.tasks->OriginOf(where.sample).task->milp()),
        stages_(problem.uncertainty != nullptr ? &StagesOf(problem, where) : nullptr) {}

  void AddBindingRows(const v1::Milp& milp, Doubles values, v1::Explanation& explanation) const {
    for (int row = 0; row < RowCount(milp); ++row) {
      double activity = 0;
      double size = 1;
      bool has_recourse = false;
      ForEachEntry(milp.matrix(), row, [&](int j, double coefficient) {
        activity += coefficient * values[j];
        size = std::max(size, std::abs(coefficient * values[j]));
        has_recourse |= IsRecourse(j);
      });
      const double slack = std::min(activity - milp.row_lower(row), milp.row_upper(row) - activity);
      if (has_recourse || milp.row_lower(row) == milp.row_upper(row) || slack > kTolerance * size)
        continue;
      explanation.add_binding_constraints(row < named_.row_names_size()
                                              ? std::string(PlainRowName(named_.row_names(row)))
                                              : absl::StrCat("row ", row + 1));
    }
  }

  void AddDifferences(Doubles values, Doubles baseline, v1::Explanation& explanation) const {
    for (int j = 0; j < values.size(); ++j) {
      if (IsRecourse(j) ||
          std::abs(values[j] - baseline[j]) <= kTolerance * std::max(1.0, std::abs(values[j])))
        continue;
      v1::Difference& difference = *explanation.add_differences();
      difference.set_variable(VariableName(named_, j));
      difference.set_value(values[j]);
      difference.set_baseline_value(baseline[j]);
    }
    std::ranges::stable_sort(
        *explanation.mutable_differences(), std::greater(),
        [](const v1::Difference& one) { return std::abs(one.value() - one.baseline_value()); });
  }

 private:
  bool IsRecourse(int variable) const {
    return stages_ != nullptr && stages_->is_recourse[variable];
  }

  const v1::Milp& named_;
  const Stages* const stages_;
};

// Looking ahead has no curves of its own, so the learned ones speak for it.
void AddUnitWorths(const v1::Carrying& carrying, const Futures& futures, const Case& where,
                   v1::Decision& decision) {
  const bool looks_ahead = carrying.rule() == v1::CARRY_RULE_LOOKAHEAD;
  if (looks_ahead && carrying.amounts().empty()) return;
  const std::unique_ptr<Future> future =
      futures.Of(looks_ahead ? v1::CARRY_RULE_LEARNED_VALUE : carrying.rule());
  const std::vector<ValueCurve> curves =
      future ? future->CurvesFor(where) : std::vector<ValueCurve>();
  for (int i = 0; i < decision.handed_on_size(); ++i) {
    v1::HandedOn& handed_on = *decision.mutable_handed_on(i);
    handed_on.set_unit_worth(curves.empty() ? 0 : curves[i].WorthAt(handed_on.amount()));
  }
}

}  // namespace

absl::Status Explain(const ModelAndSamples& loaded, const ForeseenCases& foreseen,
                     const Futures* futures, const v1::SolveOptions& options, PoolLane& lane,
                     Abandoned abandoned, std::span<v1::Decision> decisions) {
  const ProblemData& problem = loaded.problem;
  const auto& [cases, outlook, forecast, distribution] = foreseen;
  const std::optional<BaselineOutlook> baseline = BaselineFor(loaded, foreseen);
  std::optional<Plans> plans;
  if (baseline) {
    SOLVENT_RETURN_IF_ERROR(CheckFinite(baseline->outlook));
    plans.emplace(problem, cases, std::span(&baseline->outlook, 1), options, lane);
    SOLVENT_RETURN_IF_ERROR(
        plans->Await(lane, [&](Ticket& ticket) { return AwaitAnswers(lane, ticket, abandoned); }));
  }
  const bool may_have_margin =
      HasUncertainEntries(problem) && PartsOf(loaded.model->stored).network != nullptr;
  // The baseline's plans, where they can be compared.
  std::vector<std::vector<double>> rivals(cases.size());
  for (size_t i = 0; i < cases.size(); ++i) {
    v1::Decision& decision = decisions[i];
    const Doubles values = View(decision.result().values());
    if (values.empty()) continue;
    v1::Explanation& explanation = *decision.mutable_explanation();
    if (futures != nullptr)
      AddUnitWorths(loaded.model->stored.carrying(), *futures, cases[i], decision);
    const TaskExplainer task(problem, cases[i]);
    const Doubles decided = (outlook.is_certain() ? outlook : *forecast).scenarios[0][i];
    task.AddBindingRows(ProgramToDecide(problem, cases[i], decided).task->milp(), values,
                        explanation);

    std::vector<double> theirs = plans ? plans->ValuesOf(i) : std::vector<double>();
    if (theirs.empty()) continue;
    explanation.set_baseline(baseline->name);
    task.AddDifferences(values, theirs, explanation);
    // A margin for uncertain entries would look like a loss under a forecast that is taken as
    // certain, and so would what is carried within one sample.
    if (decision.has_expected_objective() && futures == nullptr &&
        (!may_have_margin || std::ranges::equal(decided, forecast->scenarios[0][i])))
      rivals[i] = std::move(theirs);
  }
  if (!forecast) return absl::OkStatus();
  SOLVENT_ASSIGN_OR_RETURN(
      const std::vector<Expectation> expectations,
      Expect(problem, {cases, rivals}, foreseen.expected(), options, lane, abandoned));
  for (size_t i = 0; i < cases.size(); ++i) {
    if (expectations[i].objectives.empty()) continue;
    v1::Explanation& explanation = *decisions[i].mutable_explanation();
    const double gain = MinimizingSign(cases[i].task->milp()) *
                        (expectations[i].Mean() - decisions[i].expected_objective());
    explanation.set_expected_gain(explanation.differences().empty() ? 0 : gain);
  }
  return absl::OkStatus();
}

}  // namespace solvent
