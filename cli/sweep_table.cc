#include "cli/sweep_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/escape.h"
#include "common/milp.h"
#include "trainer/report/chart.h"

namespace solvent {
namespace {

int IndexOf(const std::string& name, std::vector<std::string>& names) {
  const auto index = std::ranges::find(names, name) - names.begin();
  if (index == names.size()) names.push_back(name);
  return static_cast<int>(index);
}

std::optional<double> Mean(Doubles values) {
  if (values.empty()) return std::nullopt;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::optional<double> StandardError(Doubles values) {
  if (values.size() < 2) return std::nullopt;
  const double mean = Mean(values).value_or(0);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() * (values.size() - 1)));
}

std::string Percent(Doubles values) {
  const std::optional<double> mean = Mean(values);
  if (!mean) return "-";
  const int digits = *mean < 0.001 ? 3 : (*mean < 0.1 ? 2 : 1);
  std::string text = absl::StrFormat("%.*f", digits, 100 * *mean);
  if (const auto error = StandardError(values))
    absl::StrAppendFormat(&text, " ± %.*f", digits, 100 * *error);
  return text;
}

Json OrNull(std::optional<double> value) { return value ? Json(*value) : Json(); }

}  // namespace

SweepTable::Cell& SweepTable::AddRegrets(const std::string& setting, const std::string& method,
                                         const v1::Regrets& regrets) {
  const int row = IndexOf(setting, settings_);
  const int column = IndexOf(method, methods_);
  auto cell = std::ranges::find_if(
      cells_, [&](const Cell& c) { return c.setting == row && c.method == column; });
  if (cell == cells_.end()) cell = cells_.insert(cell, {row, column});
  if (regrets.has_base_regret()) cell->base.push_back(regrets.base_regret());
  if (regrets.has_generalization_regret()) cell->general.push_back(regrets.generalization_regret());
  if (regrets.has_total_regret()) cell->total.push_back(regrets.total_regret());
  return *cell;
}

void SweepTable::Add(const std::string& setting, const std::string& method, const v1::Job& job) {
  Cell& cell = AddRegrets(setting, method, job.result().regrets());
  // Built-in problems keep the measure in which their results are published.
  ratios_mislead_ |=
      job.spec().cost_prediction().has_table() && job.result().regrets().optima_near_zero();
  cell.seconds.push_back(job.result().timing().total_seconds());
  cell.job_ids.push_back(job.id());
}

void SweepTable::AddBaselines(const std::string& setting, const v1::Job& job) {
  const v1::Baselines& baselines = job.result().baselines();
  if (baselines.has_least_squares())
    AddRegrets(setting, "least squares", baselines.least_squares()).job_ids.push_back(job.id());
  if (baselines.has_log_least_squares())
    AddRegrets(setting, "log least squares", baselines.log_least_squares())
        .job_ids.push_back(job.id());
}

std::string SweepTable::Markdown() const {
  std::string text = absl::StrCat("# ", MarkdownText(title_), "\n");
  for (const auto& [heading, regrets] : {std::pair("Total test regret", &Cell::total),
                                         std::pair("Test regret on changing tasks", &Cell::general),
                                         std::pair("Test regret on the base task", &Cell::base)}) {
    if (ratios_mislead_ != (regrets == &Cell::total) ||
        std::ranges::all_of(cells_, &std::vector<double>::empty, regrets)) {
      continue;
    }
    absl::StrAppend(&text, "\n", heading,
                    ", in %, ± one standard error over seeds:\n\n| Setting |");
    for (const std::string& method : methods_)
      absl::StrAppend(&text, " ", MarkdownText(method), " |");
    text += "\n|---|";
    for (size_t i = 0; i < methods_.size(); ++i) text += "---|";
    for (int row = 0; row < settings_.size(); ++row) {
      std::vector<std::string> columns(methods_.size(), "-");
      for (const Cell& cell : cells_) {
        if (cell.setting == row) columns[cell.method] = Percent(cell.*regrets);
      }
      absl::StrAppend(&text, "\n| ", MarkdownText(settings_[row]), " |");
      for (const std::string& column : columns) absl::StrAppend(&text, " ", column, " |");
    }
    text += "\n";
  }
  return text;
}

std::string SweepTable::Csv() const {
  std::string text =
      "setting,method,seeds,base_regret,base_regret_error,generalization_regret,"
      "generalization_regret_error,seconds,total_regret,total_regret_error\n";
  for (const Cell& cell : cells_) {
    absl::StrAppend(&text, CsvText(settings_[cell.setting]), ",", CsvText(methods_[cell.method]),
                    ",", cell.job_ids.size());
    for (const std::optional<double> value :
         {Mean(cell.base), StandardError(cell.base), Mean(cell.general),
          StandardError(cell.general), Mean(cell.seconds), Mean(cell.total),
          StandardError(cell.total)}) {
      absl::StrAppend(&text, ",", value ? absl::StrCat(*value) : "");
    }
    text += "\n";
  }
  return text;
}

std::string SweepTable::Plot() const {
  Chart chart{
      .x_title = title_,
      .y_title = ratios_mislead_ ? "Total test regret" : "Test regret, on changing tasks if any",
      .categories = settings_};
  for (const std::string& method : methods_) chart.series.push_back({method});
  for (const Cell& cell : cells_) {
    const Doubles relative = cell.general.empty() ? cell.base : cell.general;
    const Doubles regrets = ratios_mislead_ ? cell.total : relative;
    if (const std::optional<double> mean = Mean(regrets)) {
      chart.series[cell.method].points.push_back(
          {static_cast<double>(cell.setting), *mean, StandardError(regrets).value_or(0)});
    }
  }
  return DrawChart(chart);
}

Json SweepTable::AsJson() const {
  Json cells = Json::array();
  for (const Cell& cell : cells_) {
    cells.push_back({{"setting", settings_[cell.setting]},
                     {"method", methods_[cell.method]},
                     {"job_ids", cell.job_ids},
                     {"base_regret", OrNull(Mean(cell.base))},
                     {"base_regret_error", OrNull(StandardError(cell.base))},
                     {"generalization_regret", OrNull(Mean(cell.general))},
                     {"generalization_regret_error", OrNull(StandardError(cell.general))},
                     {"total_regret", OrNull(Mean(cell.total))},
                     {"total_regret_error", OrNull(StandardError(cell.total))},
                     {"seconds", OrNull(Mean(cell.seconds))}});
  }
  return {{"name", title_}, {"cells", cells}};
}

}  // namespace solvent
