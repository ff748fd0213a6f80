#include "trainer/report/job_report.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "trainer/report/chart.h"
#include "trainer/report/page.h"

namespace solvent {
namespace {

constexpr size_t kWorstSamples = 10;
constexpr size_t kMostNamedTasks = 24;

std::string Verdict(const TrainedModel& trained) {
  const v1::JobResult& result = trained.result;
  std::string html = Element("h2", "Verdict") + List(Verdicts(result)) +
                     Table(RegretTable(result)) + List(Caveats(result));
  if (result.regrets().has_decision_error()) return html;
  html += Aside(absl::StrCat(
      "Regret is how much worse a decision is than the best one in hindsight, in the objective's "
      "units, on samples that training never saw. Total regret is the sum of the regrets as a "
      "share "
      "of the sum of the optima's magnitudes.",
      trained.evaluation.design.serial ? " The intervals come from ten runs of consecutive "
                                         "samples, so they allow for correlated days."
                                       : ""));
  if (result.candidates().empty()) return html;
  return html + Element("h2", "Candidates") + Table(CandidateTable(result)) +
         Aside("The choice rests on the validation samples alone.");
}

std::string LearningCurves(const TrainedModel& trained) {
  const char* regret_title = trained.result.strategy().relaxed()
                                 ? "Validation regret of the relaxation"
                                 : "Validation regret";
  const bool by_distance = trained.result.regrets().has_decision_error();
  Chart chart{.x_title = "Epoch",
              .y_title = by_distance ? "Distance from the recorded decisions" : regret_title,
              .percent = by_distance};
  for (const auto& [name, epochs] : trained.curves) {
    Chart::Series series{.name = name, .joined = true};
    for (size_t i = 0; i < epochs.size(); i += StrideFor(epochs.size())) {
      const v1::EpochReport& epoch = epochs[i];
      if (epoch.has_validation_absolute_regret() || epoch.has_validation_decision_error()) {
        series.points.push_back(
            {static_cast<double>(epoch.epoch()),
             by_distance ? epoch.validation_decision_error() : epoch.validation_absolute_regret()});
      }
    }
    if (!series.points.empty()) chart.series.push_back(series);
  }
  return Element("h2", "Learning curves") +
         (chart.series.empty() ? Aside("No epoch's decisions were validated.") : DrawChart(chart));
}

// The regret in the objective's units or, `by_distance`, the distance from the recorded decisions.
// It is infinite where a decision failed.
double FigureOf(const MeanRegret& regret, bool by_distance) {
  if (regret.failures() > 0) return kInfinity;
  return by_distance ? regret.mean().value_or(0) : regret.absolute_mean();
}

// From the model's worst to its best.
std::vector<size_t> WorstFirst(const std::vector<MeanRegret>& regrets, bool by_distance) {
  std::vector<size_t> order(regrets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t i) { return FigureOf(regrets[i], by_distance); });
  return order;
}

std::string RegretByTask(const Evaluation& evaluation) {
  const bool by_distance = evaluation.result.regrets().has_decision_error();
  const bool by_sample = evaluation.task_names.size() < 2;
  const bool named = !by_sample && evaluation.task_names.size() <= kMostNamedTasks;
  const auto regrets_of = by_sample ? &TestScores::by_sample : &TestScores::by_task;
  std::vector<size_t> order = WorstFirst(evaluation.scores.front().*regrets_of, by_distance);
  if (by_sample || named) std::ranges::sort(order);
  Chart chart{.y_title = "Test regret", .percent = by_distance};
  if (named) {
    chart.categories = evaluation.task_names;
  } else {
    chart.x_title =
        by_sample ? "Test sample, in order" : "Test task, from the model's worst to its best";
  }
  for (const TestScores& scores : evaluation.scores) {
    Chart::Series& series = chart.series.emplace_back(scores.name);
    for (size_t i = 0; i < order.size(); i += StrideFor(order.size())) {
      const MeanRegret& regret = (scores.*regrets_of)[order[i]];
      if (regret.decided() > 0 && regret.failures() == 0) {
        series.points.push_back(
            {static_cast<double>(named ? i : i + 1), FigureOf(regret, by_distance)});
      }
    }
  }
  std::string html = Element("h2", "Regret by task");
  if (by_sample)
    html += Aside(evaluation.task_names.empty()
                      ? "Each sample has its own task."
                      : "There is one task, so this shows each sample on it.");
  return html + DrawChart(chart);
}

std::string RegretByDistance(const v1::JobResult& result) {
  Chart chart{.x_title = "Tree Mover's Distance to the nearest sampled training task",
              .y_title = "Test regret",
              .series = {{"like the training tasks"}, {"beyond them"}},
              .percent = !result.regrets().optima_near_zero()};
  for (const v1::TaskDistance& task : result.task_distances()) {
    if (chart.percent ? task.has_regret() : task.has_absolute_regret())
      chart.series[task.beyond_training() ? 1 : 0].points.push_back(
          {task.distance(), chart.percent ? task.regret() : task.absolute_regret()});
  }
  std::erase_if(chart.series, [](const Chart::Series& series) { return series.points.empty(); });
  if (chart.series.empty()) return "";
  std::string text = "Distance says whether a task is familiar. It does not bound regret.";
  if (result.has_distance_regret_correlation())
    absl::StrAppendFormat(&text, " Here their rank correlation is %.2f.",
                          result.distance_regret_correlation());
  return Element("h2", "Regret by distance") + Aside(text) + DrawChart(chart);
}

std::string WorstSamples(const Dataset& data, const Evaluation& evaluation) {
  const std::vector<MeanRegret>& regrets = evaluation.scores.front().by_sample;
  const bool by_distance = evaluation.result.regrets().has_decision_error();
  TextTable table = {{by_distance ? "distance on sample" : "regret on sample"}};
  for (const TestScores& scores : evaluation.scores) table.front().push_back(scores.name);
  for (const size_t place : WorstFirst(regrets, by_distance)) {
    if (table.size() > kWorstSamples) break;
    std::vector<std::string>& row = table.emplace_back(1, data.Describe(data.test[place]));
    for (const TestScores& scores : evaluation.scores) {
      const double figure = FigureOf(scores.by_sample[place], by_distance);
      const std::string cell = by_distance ? Percent(figure) : Amount(figure);
      row.push_back(figure < kInfinity ? cell : "failed");
    }
  }
  return Element("h2", "The worst samples") + Table(table);
}

}  // namespace

std::string JobReport(const std::string& job_id, const Workload& workload,
                      const TrainedModel& trained) {
  return Page(job_id, workload.spec, trained.result, workload.inputs->notes,
              absl::StrCat(Verdict(trained), LearningCurves(trained),
                           RegretByTask(trained.evaluation), RegretByDistance(trained.result),
                           WorstSamples(workload.data, trained.evaluation)));
}

}  // namespace solvent
