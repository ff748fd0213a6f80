#include "trainer/report/job_report.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "trainer/report/chart.h"
#include "trainer/report/live_text.h"
#include "trainer/report/outcome_sections.h"
#include "trainer/report/page.h"
#include "trainer/report/period_text.h"

namespace solvent {
namespace {

constexpr int kMostNamedTasks = 24;

std::string Verdict(const v1::JobResult& result, const v1::JobReport& report) {
  std::string html = Element("h2", "Verdict") + List(Verdicts(result)) +
                     Table(RegretTable(result)) + List(Caveats(result));
  if (result.regrets().has_decision_error()) return html;
  html += Aside(absl::StrCat(
      "Regret is how much worse a decision is than the best one in hindsight, in the objective's "
      "units, on samples that training never saw. Total regret is the sum of the regrets as a "
      "share of the sum of the optima's magnitudes.",
      " The noise is half the width of a 95% confidence interval for a gain",
      report.serial_intervals() ? ", which allows for correlated days." : "."));
  if (result.candidates().empty()) return html;
  return html + Element("h2", "Candidates") + Table(CandidateTable(result)) +
         Aside(
             "No test sample had a part in the choices. Validation regrets are on the latest "
             "samples that a candidate had not been fitted to.");
}

// The test samples in order of time, each with its place on a chart: its date, or else its number.
struct Timeline {
  explicit Timeline(const v1::JobReport& report)
      : dated(!report.sample_dates().empty()),
        order(report.predictors(0).by_sample_size()),
        places(order.size()) {
    std::iota(order.begin(), order.end(), 0);
    std::iota(places.begin(), places.end(), 1);
    if (!dated) return;
    std::ranges::stable_sort(order, {}, [&](int i) { return report.sample_dates(i); });
    std::ranges::transform(order, places.begin(), [&](int i) { return report.sample_dates(i); });
  }

  void LayOut(const v1::JobResult& result, Chart& chart) const {
    chart.dated = dated;
    chart.x_title = dated ? "Date" : "Test sample, in order";
    size_t start = 0;
    for (const v1::Fold& fold : result.folds()) {
      if (start > 0) chart.dividers.push_back((places[start - 1] + places[start]) / 2);
      start += fold.test_samples();
    }
  }

  bool dated;
  std::vector<int> order;
  std::vector<double> places;
};

std::string Periods(const v1::JobResult& result) {
  if (result.folds().empty()) return "";
  const TextTable choices = ChoiceTable(result);
  return Element("h2", "Periods") + Table(PeriodTable(result)) +
         (choices.size() > 1 ? Table(choices) : "") +
         Aside(absl::StrCat("Each period was decided by a model of the samples before it. ",
                            kWhichModelIsKept));
}

std::string CumulativeGain(const v1::JobResult& result, const v1::JobReport& report) {
  const Timeline timeline(report);
  if (result.comparisons().empty() ||
      (!timeline.dated && result.folds().empty() && result.carrying().empty()))
    return "";
  Chart chart{.y_title = "Cumulative gain", .percent = false, .signed_values = true};
  timeline.LayOut(result, chart);
  const auto& of_model = report.predictors(0).by_sample();
  const size_t count = timeline.order.size();
  for (const v1::PredictorFigures& baseline : report.predictors()) {
    if (std::ranges::count(result.comparisons(), baseline.name(), &v1::Comparison::reference) == 0)
      continue;
    Chart::Series series{.name = "over " + baseline.name(), .joined = true};
    double sum = 0;
    for (size_t i = 0; i < count; ++i) {
      const double gain = baseline.by_sample(timeline.order[i]) - of_model[timeline.order[i]];
      if (std::isfinite(gain)) sum += gain;
      if (i % StrideFor(count) == 0 || i + 1 == count)
        series.points.push_back({timeline.places[i], sum});
    }
    chart.series.push_back(std::move(series));
  }
  return Element("h2", "Gain over each baseline") +
         Aside(
             "A line rises where the model's decisions were better than that baseline's, and ends "
             "at their total gain, in the objective's units.") +
         DrawChart(chart);
}

// Beyond a few amounts the lines would hide each other, so their sum is drawn.
std::string CarriedState(const v1::JobResult& result, const v1::JobReport& report) {
  constexpr int kMostLines = 6;
  const int amounts = report.state_names_size();
  const Timeline timeline(report);
  if (amounts == 0 || report.tested_size() != timeline.places.size()) return "";
  Chart chart{.y_title = "State received", .percent = false, .signed_values = true};
  timeline.LayOut(result, chart);
  const bool is_sum = amounts > kMostLines;
  for (int line = 0; line < (is_sum ? 1 : amounts); ++line) {
    Chart::Series& series = chart.series.emplace_back(
        is_sum ? absl::StrCat("the sum of all ", amounts) : report.state_names(line));
    series.joined = true;
    for (size_t i = 0; i < timeline.places.size(); i += StrideFor(timeline.places.size())) {
      const auto& state = report.tested(static_cast<int>(i)).state();
      series.points.push_back(
          {timeline.places[i],
           is_sum ? std::accumulate(state.begin(), state.end(), 0.0) : state[line]});
    }
  }
  return Element("h2", "Carried state") +
         Aside("What each test sample received from the model's decision on the one before.") +
         DrawChart(chart);
}

std::string FeatureImportances(const v1::JobResult& result) {
  if (result.feature_importances().empty()) return "";
  std::vector<Bar> bars;
  bars.reserve(result.feature_importances_size());
  for (const v1::FeatureImportance& one : result.feature_importances())
    bars.push_back({one.feature(), one.regret_increase(), Amount(one.regret_increase(), 3)});
  return Element("h2", "What the decisions depend on") +
         Aside(
             "How much the mean regret rises when a column is shuffled among the test samples. It "
             "is an estimate, and columns that stand in for each other both look small.") +
         DrawBars("Rise in mean regret", bars);
}

std::string LearningCurves(const v1::JobResult& result, const v1::JobReport& report) {
  const char* regret_title =
      result.strategy().relaxed() ? "Validation regret of the relaxation" : "Validation regret";
  const bool by_distance = result.regrets().has_decision_error();
  Chart chart{.x_title = "Epoch",
              .y_title = by_distance ? "Distance from the recorded decisions" : regret_title,
              .percent = by_distance};
  for (const v1::LearningCurve& curve : report.curves()) {
    const auto& epochs = curve.epochs();
    Chart::Series series{.name = curve.name(), .joined = true};
    for (size_t i = 0; i < epochs.size(); i += StrideFor(epochs.size())) {
      const v1::EpochReport& epoch = epochs[static_cast<int>(i)];
      if (epoch.has_validation_absolute_regret() || epoch.has_validation_decision_error()) {
        series.points.push_back(
            {static_cast<double>(epoch.epoch()),
             by_distance ? epoch.validation_decision_error() : epoch.validation_absolute_regret()});
      }
    }
    if (!series.points.empty()) chart.series.push_back(series);
  }
  return Element("h2", result.folds().empty() ? "Learning curves"
                                              : "Learning curves of the last period") +
         (chart.series.empty() ? Aside("No epoch's decisions were validated.") : DrawChart(chart));
}

std::string RegretByTask(const v1::JobResult& result, const v1::JobReport& report,
                         bool by_distance) {
  const bool by_sample = report.task_names_size() < 2;
  const bool named = !by_sample && report.task_names_size() <= kMostNamedTasks;
  const auto figures_of = [&](const v1::PredictorFigures& predictor) -> const auto& {
    return by_sample ? predictor.by_sample() : predictor.by_task();
  };
  const auto& of_model = figures_of(report.predictors(0));
  Chart chart{.y_title = "Test regret", .percent = by_distance};
  Timeline line(report);
  std::vector<int>& order = line.order;
  if (by_sample) {
    line.LayOut(result, chart);
  } else {
    order.resize(of_model.size());
    line.places.resize(of_model.size());
    std::iota(order.begin(), order.end(), 0);
    std::iota(line.places.begin(), line.places.end(), named ? 0 : 1);
  }
  if (named) {
    chart.categories.assign(report.task_names().begin(), report.task_names().end());
  } else if (!by_sample) {
    std::ranges::stable_sort(order, std::greater(), [&](int i) { return of_model[i]; });
    chart.x_title = "Test task, from the model's worst to its best";
  }
  for (const v1::PredictorFigures& predictor : report.predictors()) {
    Chart::Series& series = chart.series.emplace_back(predictor.name());
    for (size_t i = 0; i < order.size(); i += StrideFor(order.size())) {
      const double figure = figures_of(predictor)[order[i]];
      if (std::isfinite(figure)) series.points.push_back({line.places[i], figure});
    }
  }
  std::string html = Element("h2", "Regret by task");
  if (by_sample)
    html +=
        Aside(report.task_names().empty() ? "Each sample has its own task."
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

std::string WorstSamples(const v1::JobReport& report, bool by_distance) {
  TextTable table = {{by_distance ? "distance on sample" : "regret on sample"}};
  for (const v1::PredictorFigures& predictor : report.predictors())
    table.front().push_back(predictor.name());
  for (const v1::WorstSample& sample : report.worst_samples()) {
    std::vector<std::string>& row = table.emplace_back(1, sample.name());
    for (const v1::PredictorFigures& predictor : report.predictors()) {
      const double figure = predictor.by_sample(sample.index());
      const std::string cell = by_distance ? Percent(figure) : Amount(figure);
      row.push_back(std::isfinite(figure) ? cell : "failed");
    }
  }
  return Element("h2", "The worst samples") + Table(table);
}

std::string Staleness(const v1::JobResult& result) {
  if (result.staleness().measures().empty()) return "";
  return Element("h2", result.has_retraining() ? "The model that was live"
                                               : "The test against the held-out samples") +
         List(StalenessSentences(result.staleness())) + Table(StalenessTable(result.staleness()));
}

std::string CostSections(const v1::JobResult& result, const v1::JobReport& report) {
  // Where the data holds decisions, the distance from them takes the place of the regret.
  const bool by_distance = result.regrets().has_decision_error();
  return absl::StrCat(Verdict(result, report), Periods(result), CumulativeGain(result, report),
                      OutcomeSections(result, report), CarriedState(result, report),
                      Staleness(result), FeatureImportances(result), LearningCurves(result, report),
                      RegretByTask(result, report, by_distance), RegretByDistance(result),
                      WorstSamples(report, by_distance));
}

std::string UntestedSections(const v1::JobResult& result, const v1::JobReport& report) {
  std::string html =
      Element("h2", "Verdict") +
      Element("p", result.has_retraining() ? result.retraining().summary() : kNothingWasTested) +
      List(Caveats(result)) + Staleness(result);
  if (!result.candidates().empty())
    html += Element("h2", "Candidates") + Table(CandidateTable(result));
  return html + LearningCurves(result, report);
}

std::string GraphSections(const v1::JobResult& result, const v1::LearningCurve& curve) {
  const bool finds_sets = result.graph_scores().has_set_ratio();
  Chart chart{
      .x_title = "Epoch",
      .y_title = finds_sets ? "Validation sets, against the greedy rule's" : "Validation error",
      .series = {{.name = curve.name(), .joined = true}}};
  for (size_t i = 0; i < curve.epochs_size(); i += StrideFor(curve.epochs_size())) {
    const v1::EpochReport& epoch = curve.epochs(static_cast<int>(i));
    chart.series[0].points.push_back(
        {static_cast<double>(epoch.epoch()),
         finds_sets ? epoch.validation_share_of_greedy() : epoch.validation_value_error()});
  }
  return Element("h2", "Verdict") + Table(RegretTable(result)) + List(Caveats(result)) +
         Element("h2", "Learning curve") + DrawChart(chart);
}

}  // namespace

std::string ReportPage(const std::string& job_id, const v1::JobSpec& spec,
                       const v1::JobResult& result, const v1::JobReport& report) {
  const std::vector<std::string> notes(report.notes().begin(), report.notes().end());
  if (spec.cost_prediction().table_options().no_test())
    return Page(job_id, spec, result, notes, UntestedSections(result, report));
  return Page(job_id, spec, result, notes,
              result.has_graph_scores() ? GraphSections(result, report.curves(0))
                                        : CostSections(result, report));
}

}  // namespace solvent
