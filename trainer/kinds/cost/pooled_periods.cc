#include "trainer/kinds/cost/pooled_periods.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "trainer/evaluation/evaluation.h"
#include "trainer/kinds/cost/report_figures.h"

namespace solvent {
namespace {

using Periods = std::span<const FinishedPeriod>;

const v1::PredictorFigures* FindPredictor(const FinishedPeriod& period, const std::string& name) {
  const auto& predictors = period.report.predictors();
  const auto found = std::ranges::find(predictors, name, &v1::PredictorFigures::name);
  return found == predictors.end() ? nullptr : &*found;
}

// Returns nothing if some period lacks the predictor.
std::optional<TestScores> PooledScores(Periods periods, const std::string& name) {
  TestScores scores{.name = name};
  for (const FinishedPeriod& period : periods) {
    const v1::PredictorFigures* figures = FindPredictor(period, name);
    if (figures == nullptr) return std::nullopt;
    scores.base.Add(figures->base_sums());
    scores.general.Add(figures->general_sums());
    for (const v1::RegretSums& sums : figures->sample_sums())
      scores.by_sample.emplace_back().Add(sums);
    scores.by_task.resize(figures->task_sums_size());
    for (int task = 0; task < figures->task_sums_size(); ++task)
      scores.by_task[task].Add(figures->task_sums(task));
  }
  return scores;
}

// A baseline's field is the one that holds its regrets in every period.
void SetBaseline(const ProblemData& problem, Periods periods, const TestScores& scores,
                 v1::Baselines& baselines) {
  const google::protobuf::Reflection& reflection = *v1::Baselines::GetReflection();
  for (int i = 0; i < v1::Baselines::descriptor()->field_count(); ++i) {
    const auto* field = v1::Baselines::descriptor()->field(i);
    const auto holds_it = [&](const FinishedPeriod& period) {
      return reflection.GetMessage(period.fold.result().baselines(), field).SerializeAsString() ==
             RegretsOf(problem, *PooledScores({&period, 1}, scores.name)).SerializeAsString();
    };
    if (std::ranges::all_of(periods, holds_it))
      reflection.MutableMessage(&baselines, field)->CopyFrom(RegretsOf(problem, scores));
  }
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

void PoolSamples(Periods periods, v1::JobReport& report) {
  int before = 0;
  std::vector<v1::WorstSample> worst;
  for (const FinishedPeriod& period : periods) {
    report.mutable_sample_dates()->MergeFrom(period.report.sample_dates());
    for (const v1::WorstSample& sample : period.report.worst_samples())
      worst.emplace_back(sample).set_index(before + sample.index());
    before += period.fold.test_samples();
  }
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
  const TestDesign design{.blocks = problem.data.timeline.Blocks(tested),
                          .drawn_tasks = tasks.common_tasks().empty() && tasks.own_tasks().empty()};
  const TestScores model = *PooledScores(periods, last.report.predictors(0).name());
  *result.mutable_regrets() = RegretsOf(problem, model);
  *report.add_predictors() = FiguresOf(problem, model);
  for (const v1::Comparison& comparison : last.fold.result().comparisons()) {
    const std::optional<TestScores> baseline = PooledScores(periods, comparison.reference());
    if (!baseline) continue;
    SetBaseline(problem, periods, *baseline, *result.mutable_baselines());
    *report.add_predictors() = FiguresOf(problem, *baseline);
    *result.add_comparisons() = Compare(model, *baseline, design);
  }
  SetVerdict(result);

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
  if (last.fold.result().has_strategy()) *result.mutable_strategy() = last.fold.result().strategy();

  *report.mutable_notes() = last.report.notes();
  *report.mutable_curves() = last.report.curves();
  *report.mutable_task_names() = last.report.task_names();
  report.set_serial_intervals(true);
  PoolSamples(periods, report);
}

}  // namespace solvent
