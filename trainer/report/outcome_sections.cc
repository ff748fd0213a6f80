#include "trainer/report/outcome_sections.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "trainer/report/chart.h"
#include "trainer/report/page.h"

namespace solvent {
namespace {

Chart::Series QuantilesOf(std::string name, std::vector<double> values) {
  Chart::Series series{.name = std::move(name), .joined = true};
  std::ranges::sort(values);
  const size_t count = values.size();
  for (size_t i = 0; i < count; ++i) {
    if (i % StrideFor(count) == 0 || i + 1 == count)
      series.points.push_back(
          {100 * (static_cast<double>(i) + 0.5) / static_cast<double>(count), values[i]});
  }
  return series;
}

std::vector<double> MeansOf(const v1::PredictorFigures& predictor,
                            double (v1::RegretSums::*sum)() const) {
  std::vector<double> means;
  for (const v1::RegretSums& sums : predictor.sample_sums()) {
    if (sums.decided() > 0) means.push_back((sums.*sum)() / static_cast<double>(sums.decided()));
  }
  return means;
}

std::string SpreadOfOutcomes(const v1::JobResult& result, const v1::JobReport& report) {
  if (!result.regrets().has_mean_objective()) return "";
  Chart chart{.x_title = "Percentile of the test samples",
              .y_title = "Objective",
              .percent = false,
              .signed_values = true};
  for (const v1::PredictorFigures& predictor : report.predictors()) {
    if (chart.series.empty() || predictor.name() == result.verdict().reference())
      chart.series.push_back(
          QuantilesOf(predictor.name(), MeansOf(predictor, &v1::RegretSums::objective)));
  }
  chart.series.push_back(
      QuantilesOf("best in hindsight", MeansOf(report.predictors(0), &v1::RegretSums::optimum)));
  return Element("h2", "The spread of outcomes") +
         Aside("The objective of each test sample, from the lowest to the highest.") +
         DrawChart(chart);
}

std::string CalibrationOf(const v1::JobResult& result, const v1::JobReport& report) {
  if (!result.has_calibration()) return "";
  Chart chart{
      .x_title = "Percentile of the model's own scenarios",
      .y_title = "Share of the samples below it",
      .series = {{.name = "the model", .joined = true},
                 {.name = "perfect calibration", .points = {{0, 0}, {100, 1}}, .joined = true}},
      .signed_values = true};
  for (int percentile = 0; percentile <= 100; percentile += 5) {
    const auto below = std::ranges::count_if(report.tested(), [&](const v1::TestedSample& sample) {
      return sample.has_rank() && 100 * sample.rank() <= percentile;
    });
    chart.series[0].points.push_back({static_cast<double>(percentile),
                                      static_cast<double>(below) / result.calibration().samples()});
  }
  return Element("h2", "Calibration") +
         Aside(
             "Where each sample's objective fell among those that the model foresaw for its "
             "decision. Below the diagonal, objectives were higher than foreseen. A line that is "
             "flatter than the diagonal means that the intervals were too narrow.") +
         DrawChart(chart);
}

}  // namespace

std::string OutcomeSections(const v1::JobResult& result, const v1::JobReport& report) {
  return SpreadOfOutcomes(result, report) + CalibrationOf(result, report);
}

}  // namespace solvent
