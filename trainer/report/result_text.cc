#include "trainer/report/result_text.h"

#include <cstdint>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace solvent {
namespace {

std::string RegretCell(bool present, double regret, bool inexact, const v1::Interval& interval) {
  if (!present) return "-";
  return inexact ? absl::StrCat(Percent(interval.low()), " to ", Percent(interval.high()))
                 : Percent(regret);
}

std::vector<std::string> RegretRow(std::string_view name, const v1::Regrets& r) {
  return {std::string(name),
          RegretCell(r.has_base_regret(), r.base_regret(), r.has_base_regret_interval(),
                     r.base_regret_interval()),
          RegretCell(r.has_generalization_regret(), r.generalization_regret(),
                     r.has_generalization_regret_interval(), r.generalization_regret_interval()),
          absl::StrFormat("%.4g", r.absolute_regret())};
}

std::string Overall(const v1::Regrets& regrets) {
  if (regrets.has_decision_error()) return Percent(regrets.decision_error());
  if (regrets.has_generalization_regret()) return Percent(regrets.generalization_regret());
  return regrets.has_base_regret() ? Percent(regrets.base_regret()) : "-";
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

TextTable RegretTable(const v1::JobResult& result) {
  if (result.has_graph_scores()) return GraphTable(result.graph_scores());
  if (result.regrets().has_decision_error()) {
    return {{"on the test samples", "distance from the recorded decisions"},
            {"model", Overall(result.regrets())}};
  }
  TextTable table = {{"test regret", "base task", "changing tasks", "in the objective's units"},
                     RegretRow("model", result.regrets())};
  if (result.has_larger_tasks())
    table.push_back(RegretRow("model, on the larger tasks", result.larger_tasks()));
  const v1::Baselines& baselines = result.baselines();
  if (baselines.has_forecast()) table.push_back(RegretRow("your forecast", baselines.forecast()));
  if (baselines.has_least_squares())
    table.push_back(RegretRow("least squares", baselines.least_squares()));
  if (baselines.has_log_least_squares())
    table.push_back(RegretRow("log least squares", baselines.log_least_squares()));
  return table;
}

TextTable CandidateTable(const v1::JobResult& result) {
  TextTable table = {{"candidate", "validation", "test", "best of"}};
  for (const v1::Candidate& candidate : result.candidates()) {
    std::string rank;
    if (candidate.has_regrets())
      rank = candidate.decision_focused() ? "decision-focused" : "solver-free";
    if (candidate.chosen()) rank += ", chosen";
    table.push_back(
        {candidate.name(),
         candidate.has_validation_regret() ? Percent(candidate.validation_regret()) : "-",
         Overall(candidate.regrets()), rank});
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
  for (const v1::Comparison& comparison : result.comparisons())
    verdicts.push_back(comparison.verdict());
  if (result.has_decision_focus()) verdicts.push_back(result.decision_focus().verdict());
  return verdicts;
}

std::vector<std::string> Caveats(const v1::JobResult& result) {
  std::vector<std::string> caveats;
  const auto add = [&](std::int64_t count, std::string_view what) {
    if (count > 0) caveats.push_back(absl::StrCat(count, " ", what));
  };
  const v1::SolveCounts& solves = result.solves();
  add(result.zero_optima(), "test cases have an optimum of zero, and are left out of the regrets.");
  add(solves.unbounded_in_training(),
      "training solves were unbounded, and were boxed around the true solution.");
  add(solves.unbounded_in_evaluation(),
      "predictions gave unbounded decisions, and were scored in a box around the true solution.");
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
