#include "trainer/kinds/cost/report_figures.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

namespace solvent {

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
  report.set_serial_intervals(evaluation.design.serial);

  const std::unique_ptr<const Supervision> supervision = SupervisionOf(problem);
  const auto figure_of = [&](const MeanRegret& regret) {
    return regret.failures() > 0 ? kInfinity : supervision->FigureOf(regret);
  };
  for (const TestScores& scores : evaluation.scores) {
    v1::PredictorFigures& figures = *report.add_predictors();
    figures.set_name(scores.name);
    for (const MeanRegret& regret : scores.by_sample) figures.add_by_sample(figure_of(regret));
    for (const MeanRegret& regret : scores.by_task) figures.add_by_task(figure_of(regret));
  }

  constexpr size_t kWorstSamples = 10;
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
