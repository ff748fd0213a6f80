#include "trainer/report/result_text.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace solvent {
namespace {

constexpr std::string_view kNoFigure = "-";

using NamedRegrets = std::vector<std::pair<std::string, const v1::Regrets*>>;

std::string Share(double fraction) { return absl::StrFormat("%.1f%%", 100 * fraction); }

struct ScoreColumn {
  std::string title;
  // Empty where a predictor has no such figure.
  std::function<std::string(const v1::Regrets&)> cell;
};

std::string RelativeCell(bool present, double regret, bool inexact, const v1::Interval& interval) {
  if (!present) return "";
  return inexact ? absl::StrCat(Percent(interval.low()), " to ", Percent(interval.high()))
                 : Percent(regret);
}

std::vector<ScoreColumn> ScoreColumns(const NamedRegrets& rows) {
  using Regrets = const v1::Regrets&;
  std::vector<ScoreColumn> columns = {
      {"mean objective",
       [](Regrets r) { return r.has_mean_objective() ? Amount(r.mean_objective(), 6) : ""; }},
      {absl::StrCat("worst ", 100 * rows.front().second->tail_share(), "%"),
       [](Regrets r) { return r.has_tail_objective() ? Amount(r.tail_objective(), 6) : ""; }},
      {"service level",
       [](Regrets r) { return r.has_service_level() ? Share(r.service_level()) : ""; }},
      {"mean regret",
       [](Regrets r) { return r.has_absolute_regret() ? Amount(r.absolute_regret()) : ""; }},
      {"total regret",
       [](Regrets r) { return r.has_total_regret() ? Percent(r.total_regret()) : ""; }},
      {"distance from the recorded decisions",
       [](Regrets r) { return r.has_decision_error() ? Percent(r.decision_error()) : ""; }},
      {"failed decisions", [](Regrets r) {
         return r.failed_decisions() > 0 ? absl::StrCat(r.failed_decisions()) : "";
       }}};
  if (std::ranges::any_of(rows, [](const auto& row) { return row.second->optima_near_zero(); }))
    return columns;
  const bool varies = rows.front().second->has_generalization_regret();
  columns.push_back({"relative regret", [](Regrets r) {
                       return RelativeCell(r.has_generalization_regret(), r.generalization_regret(),
                                           r.has_generalization_regret_interval(),
                                           r.generalization_regret_interval());
                     }});
  columns.push_back({varies ? "on the base task" : "relative regret", [](Regrets r) {
                       return RelativeCell(r.has_base_regret(), r.base_regret(),
                                           r.has_base_regret_interval(), r.base_regret_interval());
                     }});
  return columns;
}

// The first row is the model's. A column in which nobody has a figure is left out.
TextTable ScoreTable(std::string title, const NamedRegrets& rows) {
  TextTable table = {{std::move(title)}};
  for (const auto& [name, regrets] : rows) table.push_back({name});
  for (const ScoreColumn& column : ScoreColumns(rows)) {
    if (std::ranges::all_of(rows,
                            [&](const auto& row) { return column.cell(*row.second).empty(); }))
      continue;
    table.front().push_back(column.title);
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::string cell = column.cell(*rows[i].second);
      table[i + 1].emplace_back(cell.empty() ? kNoFigure : cell);
    }
  }
  if (const v1::Regrets& model = *rows.front().second; model.has_mean_optimum()) {
    table.push_back({"best in hindsight", Amount(model.mean_optimum(), 6)});
    if (model.has_tail_optimum()) table.back().push_back(Amount(model.tail_optimum(), 6));
    table.back().resize(table.front().size());
  }
  return table;
}

std::string WithFailures(std::string cell, std::int64_t failures) {
  return failures > 0 ? absl::StrCat(cell, " (", failures, " failed)") : std::move(cell);
}

std::string ValidationCell(const v1::Candidate& candidate) {
  std::string cell(kNoFigure);
  if (candidate.has_relaxed_validation_regret())
    cell = absl::StrCat("(relaxed: ", Amount(candidate.relaxed_validation_regret()), ")");
  if (candidate.has_validation_regret()) cell = Percent(candidate.validation_regret());
  if (candidate.has_validation_absolute_regret())
    cell = Amount(candidate.validation_absolute_regret());
  return WithFailures(cell, candidate.validation_failed_decisions());
}

std::string TestCell(const v1::Regrets& regrets) {
  std::string cell(kNoFigure);
  if (regrets.has_decision_error()) cell = Percent(regrets.decision_error());
  if (regrets.has_absolute_regret()) cell = Amount(regrets.absolute_regret());
  return WithFailures(cell, regrets.failed_decisions());
}

std::string DescribeService(const v1::ServiceReached& service) {
  std::string text = absl::StrCat(
      "The service level of ", service.variables(), " is ", Share(service.level()), " (",
      Share(service.level_interval().low()), " to ", Share(service.level_interval().high()),
      "), where ", 100 * service.asked(), "% was asked for.");
  if (service.has_least_level()) {
    absl::StrAppend(&text, " The lowest is that of ", service.least_variable(), ", ",
                    Share(service.least_level()), ".");
  }
  return text;
}

std::string DescribeScreening(const v1::JobResult& result) {
  std::vector<std::string> figures;
  for (const v1::RelaxedRegret& one : result.relaxed_regrets()) {
    figures.push_back(absl::StrCat(
        one.name(), " ", one.has_absolute_regret() ? Amount(one.absolute_regret()) : "failed"));
  }
  return absl::StrCat(
      "Only the baselines in the table were tested by real decisions. They were chosen by their "
      "mean regret on the test samples' relaxations: ",
      absl::StrJoin(figures, "; "), ".");
}

TextTable GraphTable(const v1::GraphScores& scores) {
  const std::string where = absl::StrCat("on ", scores.graphs(), " graphs");
  if (scores.has_set_ratio()) {
    return {{where, "share of the largest set"},
            {"model", Percent(scores.set_ratio())},
            {"the same network, untrained", Percent(scores.untrained_ratio())},
            {"greedy rule", Percent(scores.greedy_ratio())}};
  }
  TextTable table = {{where, "mean relative error"},
                     {"model", scores.has_value_error() ? Percent(scores.value_error()) : "-"}};
  if (scores.has_constant_error())
    table.push_back({"the training labels' mean", Percent(scores.constant_error())});
  return table;
}

}  // namespace

std::string Percent(double fraction) { return absl::StrFormat("%.3f%%", 100 * fraction); }

std::string Amount(double value, int digits) {
  const bool is_whole = std::abs(value) >= std::pow(10, digits - 1) && std::abs(value) < 1e15;
  // Adding zero drops the sign of -0.
  return is_whole ? absl::StrFormat("%.0f", value) : absl::StrFormat("%.*g", digits, value + 0.0);
}

TextTable RegretTable(const v1::JobResult& result) {
  if (result.has_graph_scores()) return GraphTable(result.graph_scores());
  NamedRegrets rows = {{"model", &result.regrets()}};
  const v1::Baselines& baselines = result.baselines();
  if (baselines.has_with_scenarios())
    rows.emplace_back("plain forecast with scenarios", &baselines.with_scenarios());
  if (baselines.has_point_forecast())
    rows.emplace_back("point forecast", &baselines.point_forecast());
  if (baselines.has_forecast()) rows.emplace_back("your forecast", &baselines.forecast());
  if (baselines.has_learned_value()) rows.emplace_back("learned value", &baselines.learned_value());
  if (baselines.has_lookahead()) rows.emplace_back("looking ahead", &baselines.lookahead());
  if (baselines.has_constant_value())
    rows.emplace_back("constant value", &baselines.constant_value());
  if (baselines.has_as_it_stands())
    rows.emplace_back("program as it stands", &baselines.as_it_stands());
  if (baselines.has_ridge()) rows.emplace_back("ridge", &baselines.ridge());
  if (baselines.has_boosted_trees()) rows.emplace_back("boosted trees", &baselines.boosted_trees());
  if (baselines.has_mean()) rows.emplace_back("historical mean", &baselines.mean());
  if (baselines.has_least_squares()) rows.emplace_back("least squares", &baselines.least_squares());
  if (baselines.has_log_least_squares())
    rows.emplace_back("log least squares", &baselines.log_least_squares());
  if (result.has_larger_tasks())
    rows.emplace_back("model, on the larger tasks", &result.larger_tasks());
  return ScoreTable("on the test samples", rows);
}

TextTable TrainedOnTable(const v1::TrainedOnScores& scores) {
  NamedRegrets rows = {{"model", &scores.regrets()}};
  if (scores.has_forecast()) rows.emplace_back("your forecast", &scores.forecast());
  return ScoreTable("on samples it trained on", rows);
}

TextTable CandidateTable(const v1::JobResult& result) {
  const bool by_distance = result.regrets().has_decision_error();
  TextTable table = {{"candidate", by_distance ? "validation" : "validation regret",
                      by_distance ? "test" : "test regret", "outcome"}};
  for (const v1::Candidate& candidate : result.candidates()) {
    // Where state is carried, a forecaster is never run alone, and has only its weight to show.
    if (!result.carrying().empty() && candidate.has_weight() && candidate.weight() == 0) continue;
    std::string rank;
    // Scenarios and the point forecast are not two kinds of training, and their names say enough.
    if (candidate.has_regrets() && result.uncertainty().empty() && result.carrying().empty())
      rank = candidate.decision_focused() ? "best decision-focused" : "best solver-free";
    if (candidate.dropped_after_epoch() > 0)
      rank = absl::StrCat("dropped after epoch ", candidate.dropped_after_epoch());
    if (candidate.chosen()) rank += rank.empty() ? "chosen" : ", chosen";
    const std::string share = absl::StrFormat("%.0f%%", 100 * candidate.weight());
    if (candidate.decision_focused() && candidate.kept_epoch() == 0 && !candidate.has_regrets())
      rank = "no better than its start";
    if (candidate.weight() > 0)
      rank += candidate.chosen() ? absl::StrCat(", ", share, " kept") : share + " of the average";
    table.push_back(
        {candidate.name(), ValidationCell(candidate), TestCell(candidate.regrets()), rank});
  }
  return table;
}

std::string DescribeDistance(const v1::TaskDistance& task) {
  return absl::StrFormat("distance %.4g from the training tasks, percentile %.0f%s",
                         task.distance(), task.percentile(),
                         task.beyond_training() ? ", beyond them" : "");
}

std::vector<std::string> Verdicts(const v1::JobResult& result) {
  std::vector<std::string> verdicts;
  for (const v1::ServiceReached& service : result.service())
    verdicts.push_back(DescribeService(service));
  const bool has_rivals =
      result.has_verdict() && (result.comparisons_size() > 1 || !result.relaxed_regrets().empty());
  if (has_rivals) {
    verdicts.push_back(absl::StrCat("The best baseline is ", result.verdict().reference(), ". ",
                                    result.verdict().verdict()));
  }
  for (const v1::Comparison& comparison : result.comparisons()) {
    // The user's own forecast is what the model would replace, so that is always compared.
    const bool is_forecast = result.baselines().has_forecast() && result.service().empty() &&
                             &comparison == &result.comparisons(0);
    if (!has_rivals || (is_forecast && comparison.reference() != result.verdict().reference()))
      verdicts.push_back(comparison.verdict());
    else if (!result.carrying().empty() && comparison.reference().ends_with("with scenarios"))
      verdicts.push_back(comparison.verdict() + " Both follow the same rule.");
  }
  if (result.has_decision_focus()) verdicts.push_back(result.decision_focus().verdict());
  if (result.has_tuning()) verdicts.push_back(result.tuning().verdict());
  return verdicts;
}

std::vector<std::string> Caveats(const v1::JobResult& result) {
  std::vector<std::string> caveats;
  const auto add = [&](std::int64_t count, std::string_view what) {
    if (count > 0) caveats.push_back(absl::StrCat(count, " ", what));
  };
  caveats.assign(result.carrying().begin(), result.carrying().end());
  if (!result.uncertainty().empty()) caveats.push_back(result.uncertainty());
  if (result.has_calibration()) {
    caveats.push_back(
        absl::StrFormat("The objective was within its 90%% interval on %.0f%% of %d test samples.",
                        100 * result.calibration().coverage(), result.calibration().samples()));
  }
  if (!result.strategy().summary().empty()) caveats.push_back(result.strategy().summary());
  if (!result.relaxed_regrets().empty()) caveats.push_back(DescribeScreening(result));
  const v1::SolveCounts& solves = result.solves();
  // Where the optima are known to be near zero, no relative regret is shown.
  if (!result.regrets().optima_near_zero()) {
    add(result.zero_optima(),
        "test cases have an optimum of zero, and are left out of the relative figures.");
  }
  const std::int64_t infeasible = result.regrets().infeasible_decisions();
  add(result.regrets().failed_decisions() - infeasible,
      "of the model's test decisions failed, because its predictions left the task unbounded. Its "
      "means leave them out. Bounds on the variables would prevent this.");
  add(infeasible,
      "of the model's test decisions failed, because its predictions left the task infeasible. Its "
      "means leave them out. Slack variables with prices would prevent this.");
  add(solves.unbounded_in_training(),
      "training solves were unbounded, and were boxed around the true solution.");
  add(solves.beaten_optima(),
      "times a decision beat the oracle's answer for the true costs, and was taken as the optimum. "
      "The oracle is a heuristic, so the real regrets may be higher.");
  add(solves.hit_node_limit(), "solves reached the node limit; their best point was used.");
  add(solves.hit_time_limit(),
      "solves reached the time limit, so another run may give other results.");
  if (result.out_of_time()) {
    caveats.emplace_back(
        "Training ran out of time and kept its best model so far; another run may give another.");
  }
  caveats.insert(caveats.end(), result.distance_notes().begin(), result.distance_notes().end());
  return caveats;
}

}  // namespace solvent
