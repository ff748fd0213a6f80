#include "trainer/report/job_report.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/escape.h"
#include "common/process.h"
#include "trainer/report/chart.h"
#include "trainer/report/result_text.h"

namespace solvent {
namespace {

constexpr size_t kWorstSamples = 10;
// These keep the page small whatever the job's size.
constexpr size_t kMostNamedTasks = 24;
constexpr size_t kMostPoints = 400;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: white; max-width: 56em;
       margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ddd }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums;
        overflow-wrap: normal; display: block; overflow-x: auto }
th, td { padding: 0.25em 0.8em; text-align: right; border-bottom: 1px solid #eee }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
li { margin: 0.3em 0 }
.aside { color: #555; font-size: 0.9em }
</style>
)";

std::string Element(std::string_view tag, std::string_view text) {
  return absl::StrCat("<", tag, ">", HtmlText(text), "</", tag, ">\n");
}

std::string Aside(std::string_view text) {
  return absl::StrCat("<p class=aside>", HtmlText(text), "</p>\n");
}

std::string List(std::span<const std::string> items) {
  std::string html;
  for (const std::string& item : items) html += Element("li", item);
  return items.empty() ? "" : absl::StrCat("<ul>\n", html, "</ul>\n");
}

std::string Table(const TextTable& table) {
  std::string html = "<table>\n";
  for (const std::vector<std::string>& row : table) {
    html += "<tr>";
    for (const std::string& cell : row) html += Element(&row == table.data() ? "th" : "td", cell);
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

size_t StrideFor(size_t points) { return 1 + points / (kMostPoints + 1); }

std::string Verdict(const TrainedModel& trained) {
  const v1::JobResult& result = trained.result;
  std::string html = Element("h2", "Verdict") + List(Verdicts(result)) +
                     Table(RegretTable(result)) + List(Caveats(result));
  if (result.regrets().has_decision_error()) return html;
  html += Aside(absl::StrCat(
      "Regret is how much worse a decision is than the best one in hindsight, as a share of that "
      "best, on samples that training never saw.",
      trained.evaluation.design.serial ? " The intervals come from ten runs of consecutive "
                                         "samples, so they allow for correlated days."
                                       : ""));
  if (result.candidates().empty()) return html;
  return html + Element("h2", "Candidates") + Table(CandidateTable(result)) +
         Aside("The choice rests on the validation samples alone.");
}

std::string LearningCurves(const TrainedModel& trained) {
  Chart chart{.x_title = "Epoch", .y_title = "Validation regret"};
  for (const auto& [name, epochs] : trained.curves) {
    Chart::Series series{.name = name, .joined = true};
    for (size_t i = 0; i < epochs.size(); i += StrideFor(epochs.size())) {
      const v1::EpochReport& epoch = epochs[i];
      if (epoch.has_validation_decision_error())
        chart.y_title = "Distance from the recorded decisions";
      if (epoch.has_validation_regret() || epoch.has_validation_decision_error()) {
        series.points.push_back(
            {static_cast<double>(epoch.epoch()), epoch.has_validation_regret()
                                                     ? epoch.validation_regret()
                                                     : epoch.validation_decision_error()});
      }
    }
    if (!series.points.empty()) chart.series.push_back(series);
  }
  return Element("h2", "Learning curves") +
         (chart.series.empty() ? Aside("No epoch's decisions were validated.") : DrawChart(chart));
}

// From the model's worst to its best.
std::vector<size_t> WorstFirst(const std::vector<MeanRegret>& regrets) {
  std::vector<size_t> order(regrets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t i) { return regrets[i].mean().value_or(-1); });
  return order;
}

std::string RegretByTask(const Evaluation& evaluation) {
  const bool by_sample = evaluation.task_names.size() < 2;
  const bool named = !by_sample && evaluation.task_names.size() <= kMostNamedTasks;
  const auto regrets_of = by_sample ? &TestScores::by_sample : &TestScores::by_task;
  std::vector<size_t> order = WorstFirst(evaluation.scores.front().*regrets_of);
  if (by_sample || named) std::ranges::sort(order);
  Chart chart{.y_title = "Test regret"};
  if (named) {
    chart.categories = evaluation.task_names;
  } else {
    chart.x_title =
        by_sample ? "Test sample, in order" : "Test task, from the model's worst to its best";
  }
  for (const TestScores& scores : evaluation.scores) {
    Chart::Series& series = chart.series.emplace_back(scores.name);
    for (size_t i = 0; i < order.size(); i += StrideFor(order.size())) {
      if (const auto mean = (scores.*regrets_of)[order[i]].mean())
        series.points.push_back({static_cast<double>(named ? i : i + 1), *mean});
    }
  }
  std::string html = Element("h2", "Regret by task");
  if (by_sample)
    html += Aside(evaluation.task_names.empty()
                      ? "Each sample has its own task."
                      : "There is one task, so this shows each sample on it.");
  return html + DrawChart(chart);
}

std::string WorstSamples(const Dataset& data, const Evaluation& evaluation) {
  const std::vector<MeanRegret>& regrets = evaluation.scores.front().by_sample;
  TextTable table = {{"sample"}};
  for (const TestScores& scores : evaluation.scores) table.front().push_back(scores.name);
  table.front().emplace_back("the model's, in the objective's units");
  for (const size_t place : WorstFirst(regrets)) {
    if (table.size() > kWorstSamples) break;
    std::vector<std::string>& row = table.emplace_back(1, data.Describe(data.test[place]));
    for (const TestScores& scores : evaluation.scores) {
      const std::optional<double> mean = scores.by_sample[place].mean();
      row.push_back(mean ? Percent(*mean) : "-");
    }
    row.push_back(absl::StrFormat("%.4g", regrets[place].absolute_mean()));
  }
  return Element("h2", "The worst samples") + Table(table);
}

std::string TimeSpent(const v1::JobResult& result) {
  const v1::Timing& timing = result.timing();
  TextTable table = {{"part", "seconds", "share"}};
  const auto add = [&](const std::string& part, double seconds) {
    table.push_back({part, absl::StrFormat("%.1f", seconds),
                     absl::StrFormat("%.0f%%", 100 * seconds / timing.total_seconds())});
  };
  add("the network", timing.network_seconds());
  add("waiting for solves", timing.waiting_seconds());
  add("the rest of training", std::max(0.0, timing.training_seconds() - timing.network_seconds() -
                                                timing.waiting_seconds()));
  add("testing", timing.total_seconds() - timing.training_seconds());
  return Element("h2", "Where the time went") + Table(table) +
         Element(
             "p",
             absl::StrFormat(
                 "The job made %d solves. Those of training took %.1f s on %d worker threads. %s",
                 result.solves().solved(), timing.solving_seconds(), timing.worker_threads(),
                 timing.advice()));
}

}  // namespace

std::string JobReport(const std::string& job_id, const Workload& workload,
                      const TrainedModel& trained) {
  const std::string& name = workload.spec.name();
  const std::string title = name.empty() ? "Job " + job_id : name;
  const std::vector<std::string>& notes = workload.inputs->notes;
  return absl::StrCat(kHead, Element("title", title), Element("h1", title), Verdict(trained),
                      LearningCurves(trained), RegretByTask(trained.evaluation),
                      WorstSamples(workload.data, trained.evaluation), TimeSpent(trained.result),
                      notes.empty() ? "" : Element("h2", "How the files were read") + List(notes),
                      Aside(absl::StrCat("Job ", job_id, ", seed ", workload.spec.seed(),
                                         ", Solvent ", Version(), " on ", trained.result.device(),
                                         ". Weights ", trained.result.weights_sha256(), ".")),
                      "</html>\n");
}

}  // namespace solvent
