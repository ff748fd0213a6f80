#include "trainer/kinds/cost/pooled_periods.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include "trainer/evaluation/evaluation.h"
#include "trainer/evaluation/promises.h"
#include "trainer/evaluation/verdicts.h"
#include "trainer/kinds/cost/report_figures.h"
#include "trainer/models/policies/scenarios.h"

namespace solvent {
namespace {

using Periods = std::span<const FinishedPeriod>;

constexpr std::string_view kPointForecast = "the point forecast";

struct BaselineField {
  std::string_view name;
  v1::Regrets* (v1::Baselines::*field)();
};

// In the order of a test's comparisons.
constexpr auto kForecasters = std::to_array<BaselineField>({
    {"your forecast", &v1::Baselines::mutable_forecast},
    {"least squares", &v1::Baselines::mutable_least_squares},
    {"log least squares", &v1::Baselines::mutable_log_least_squares},
    {kPointForecast, &v1::Baselines::mutable_point_forecast},
    {kRivalName, &v1::Baselines::mutable_with_scenarios},
    {"ridge", &v1::Baselines::mutable_ridge},
    {"boosted trees", &v1::Baselines::mutable_boosted_trees},
    {"the historical mean", &v1::Baselines::mutable_mean},
});

std::vector<BaselineField> AllBaselines() {
  std::vector<BaselineField> all(kForecasters.begin(), kForecasters.end());
  for (const CarryRuleKind& kind : AllCarryRules()) all.push_back({kind.name, kind.field});
  return all;
}

// Returns null if the period was not compared with that baseline.
const v1::PredictorFigures* FindBaseline(const FinishedPeriod& period, std::string_view name) {
  // The baselines come last, after any candidate of the same name.
  const auto baselines = period.report.predictors() | std::views::reverse |
                         std::views::take(period.fold.result().comparisons_size());
  const auto found = std::ranges::find(baselines, name, &v1::PredictorFigures::name);
  return found == baselines.end() ? nullptr : &*found;
}

void Append(const v1::PredictorFigures& figures, TestScores& scores) {
  scores.base.Add(figures.base_sums());
  scores.general.Add(figures.general_sums());
  for (const v1::RegretSums& sums : figures.sample_sums())
    scores.by_sample.emplace_back().Add(sums);
  scores.by_task.resize(figures.task_sums_size());
  for (int task = 0; task < figures.task_sums_size(); ++task)
    scores.by_task[task].Add(figures.task_sums(task));
}

// A model is no rival of the point forecast if it decides by that, nor of the rule that it follows.
// Its job has learned the rules in their order, so its own is the first that is not a rival.
bool ModelDecidesAs(const FinishedPeriod& period, std::string_view name) {
  if (period.fold.result().carrying().empty()) return name == kPointForecast;
  const auto own = std::ranges::find_if(AllCarryRules(), [&](const CarryRuleKind& kind) {
    return FindBaseline(period, kind.name) == nullptr;
  });
  return own != AllCarryRules().end() && own->name == name;
}

// Returns nothing if some period lacks the baseline, or if it is the model itself in all of them.
std::optional<TestScores> PooledBaseline(Periods periods, std::string_view name) {
  TestScores scores{.name = std::string(name)};
  bool is_rival = false;
  for (const FinishedPeriod& period : periods) {
    const v1::PredictorFigures* figures = FindBaseline(period, name);
    if (figures == nullptr && !ModelDecidesAs(period, name)) return std::nullopt;
    is_rival |= figures != nullptr;
    Append(figures != nullptr ? *figures : period.report.predictors(0), scores);
  }
  if (!is_rival) return std::nullopt;
  return scores;
}

// Pools the periods that tested their model and then the best candidate of the other kind.
void PoolRefinement(Periods periods, const TestDesign& whole, v1::JobResult& result) {
  TestDesign design{.drawn_tasks = whole.drawn_tasks, .measure = whole.measure};
  int before = 0;
  std::optional<Refinement> refinement;
  TestScores with;
  TestScores without;
  for (const FinishedPeriod& period : periods) {
    const v1::JobResult& own = period.fold.result();
    const int first = std::exchange(before, before + period.fold.test_samples());
    if (!own.has_decision_focus()) continue;
    for (int i = first; i < before && i < whole.blocks.size(); ++i)
      design.blocks.push_back(whole.blocks[i]);
    const bool is_uncertain = own.decision_focus().reference() == kPointForecast;
    refinement = is_uncertain ? Refinement::kUncertainty : Refinement::kDecisionFocus;
    const bool model_has_it =
        is_uncertain ? FindBaseline(period, kPointForecast) != nullptr
                     : std::ranges::any_of(own.candidates(), [](const v1::Candidate& one) {
                         return one.chosen() && one.decision_focused();
                       });
    Append(period.report.predictors(model_has_it ? 0 : 1), with);
    Append(period.report.predictors(model_has_it ? 1 : 0), without);
  }
  if (refinement)
    *result.mutable_decision_focus() = JudgeRefinement(*refinement, with, without, design);
}

void PoolImportances(Periods periods, v1::JobResult& result) {
  double samples = 0;
  std::map<std::string, double> sums;
  for (const FinishedPeriod& period : periods) {
    if (period.fold.result().feature_importances().empty()) continue;
    samples += period.fold.test_samples();
    for (const v1::FeatureImportance& one : period.fold.result().feature_importances())
      sums[one.feature()] += period.fold.test_samples() * one.regret_increase();
  }
  for (const auto& [feature, sum] : sums) {
    v1::FeatureImportance& pooled = *result.add_feature_importances();
    pooled.set_feature(feature);
    pooled.set_regret_increase(sum / samples);
  }
  std::ranges::stable_sort(*result.mutable_feature_importances(), std::greater(),
                           &v1::FeatureImportance::regret_increase);
}

// The last period says how the job's model decides. What else any period says holds for the whole.
void PoolCarrying(Periods periods, v1::JobResult& result) {
  *result.mutable_carrying() = periods.back().fold.result().carrying();
  for (const FinishedPeriod& period : periods) {
    for (const std::string& sentence : period.fold.result().carrying() | std::views::drop(1)) {
      if (std::ranges::count(result.carrying(), sentence) == 0) result.add_carrying(sentence);
    }
  }
}

void PoolSamples(Periods periods, v1::JobReport& report) {
  int before = 0;
  std::vector<v1::WorstSample> worst;
  for (const FinishedPeriod& period : periods) {
    report.mutable_sample_dates()->MergeFrom(period.report.sample_dates());
    for (const v1::WorstSample& sample : period.report.worst_samples())
      worst.emplace_back(sample).set_index(before + sample.index());
    before += period.fold.test_samples();
    report.mutable_tested()->MergeFrom(period.report.tested());
  }
  *report.mutable_id_names() = periods.back().report.id_names();
  *report.mutable_state_names() = periods.back().report.state_names();
  std::ranges::stable_sort(worst, std::greater(), [&](const v1::WorstSample& sample) {
    return report.predictors(0).by_sample(sample.index());
  });
  worst.resize(std::min(worst.size(), kWorstSamples));
  report.mutable_worst_samples()->Assign(worst.begin(), worst.end());
}

}  // namespace

void PoolPeriods(const ProblemData& problem, std::span<const FinishedPeriod> periods,
                 v1::JobResult& result, v1::JobReport& report) {
  const FinishedPeriod& last = periods.back();
  const TaskSource& tasks = *problem.tasks;
  // The periods follow each other from the first one's test samples to the end of the table.
  std::vector<int> tested(problem.data.sample_count() - problem.data.test.front());
  std::iota(tested.begin(), tested.end(), problem.data.test.front());
  const TestDesign design{.blocks = problem.data.timeline.Blocks(problem.data.Scorable(tested)),
                          .drawn_tasks = tasks.common_tasks().empty() && tasks.own_tasks().empty(),
                          .measure = TailMeasure::Of(problem)};
  TestScores model{.name = last.report.predictors(0).name()};
  for (const FinishedPeriod& period : periods) Append(period.report.predictors(0), model);
  *result.mutable_regrets() = RegretsOf(problem, model);
  *report.add_predictors() = FiguresOf(problem, model);
  for (const auto& [name, field] : AllBaselines()) {
    const std::optional<TestScores> baseline = PooledBaseline(periods, name);
    if (!baseline) continue;
    *(result.mutable_baselines()->*field)() = RegretsOf(problem, *baseline);
    *report.add_predictors() = FiguresOf(problem, *baseline);
    *result.add_comparisons() = Compare(model, *baseline, design);
  }
  PoolSamples(periods, report);
  CheckPromises(problem.aims, report.tested(), design.blocks, result);
  SetVerdict(result);
  PoolRefinement(periods, design, result);

  for (const FinishedPeriod& period : periods) {
    const v1::JobResult& own = period.fold.result();
    *result.add_folds() = period.fold;
    result.set_zero_optima(result.zero_optima() + own.zero_optima());
    result.set_out_of_time(result.out_of_time() || own.out_of_time());
    AddCounts(own.solves(), *result.mutable_solves());
  }
  PoolImportances(periods, result);
  result.set_weights_sha256(last.fold.result().weights_sha256());
  result.set_device(last.fold.result().device());
  result.set_uncertainty(last.fold.result().uncertainty());
  PoolCarrying(periods, result);
  if (last.fold.result().has_strategy()) *result.mutable_strategy() = last.fold.result().strategy();

  *report.mutable_notes() = last.report.notes();
  *report.mutable_curves() = last.report.curves();
  *report.mutable_task_names() = last.report.task_names();
  report.set_serial_intervals(true);
}

}  // namespace solvent
