#include "trainer/kinds/cost/report_figures.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

namespace solvent {

v1::PredictorFigures FiguresOf(const ProblemData& problem, const TestScores& scores) {
  const std::unique_ptr<const Supervision> supervision = SupervisionOf(problem);
  const auto figure_of = [&](const MeanRegret& regret) {
    return regret.failures() > 0 ? kInfinity : supervision->FigureOf(regret);
  };
  v1::PredictorFigures figures;
  figures.set_name(scores.name);
  *figures.mutable_base_sums() = scores.base.Sums();
  *figures.mutable_general_sums() = scores.general.Sums();
  for (const MeanRegret& regret : scores.by_sample) {
    figures.add_by_sample(figure_of(regret));
    *figures.add_sample_sums() = regret.Sums();
  }
  for (const MeanRegret& regret : scores.by_task) {
    figures.add_by_task(figure_of(regret));
    *figures.add_task_sums() = regret.Sums();
  }
  return figures;
}

v1::JobReport ReportFigures(const ProblemData& problem, const Selection& selection,
                            const Evaluation& evaluation) {
  v1::JobReport report;
  for (const std::string& note : problem.notes.AsNotes()) report.add_notes(note);
  for (const TrainedCandidate& candidate : selection.candidates) {
    v1::LearningCurve& curve = *report.add_curves();
    curve.set_name(candidate.summary.name());
    curve.mutable_epochs()->Assign(candidate.outcome.epochs.begin(),
                                   candidate.outcome.epochs.end());
  }
  report.mutable_task_names()->Assign(evaluation.task_names.begin(), evaluation.task_names.end());
  report.set_serial_intervals(!evaluation.design.blocks.empty());

  for (const TestScores& scores : evaluation.scores)
    *report.add_predictors() = FiguresOf(problem, scores);
  if (const Doubles dates = problem.data.timeline.dates(); !dates.empty()) {
    for (const int sample : problem.data.test) report.add_sample_dates(dates[sample]);
  }

  std::vector<int> order(problem.data.test.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](int i) { return report.predictors(0).by_sample(i); });
  order.resize(std::min(order.size(), kWorstSamples));
  for (const int index : order) {
    v1::WorstSample& sample = *report.add_worst_samples();
    sample.set_name(problem.data.Describe(problem.data.test[index]));
    sample.set_index(index);
  }
  return report;
}

}  // namespace solvent
