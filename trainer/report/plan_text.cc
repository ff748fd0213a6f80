#include "trainer/report/plan_text.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/durations.h"
#include "common/process.h"

namespace solvent {
namespace {

std::string Line(std::string_view label, std::string_view text) {
  return absl::StrFormat("%-10s%s\n", label, Printable(text));
}

std::string DescribeTask(const v1::TaskSummary& task) {
  const std::string rest =
      task.oracle().empty()
          ? absl::StrFormat("constraints: %d, of which %d equalities; nonzeros: %d%s",
                            task.constraints(), task.equalities(), task.nonzeros(),
                            task.quadratic_terms() > 0
                                ? absl::StrCat("; quadratic terms: ", task.quadratic_terms())
                                : "")
          : "solved by the oracle " + task.oracle();
  // Only an oracle's own function knows which of its variables are whole.
  const std::string integers =
      task.oracle().empty() ? absl::StrCat(task.integer_variables(), " integer and ") : "";
  return Line("task",
              absl::StrCat(task.name(),
                           task.sense() == v1::SENSE_MAXIMIZE ? ", maximized" : ", minimized",
                           task.varies() ? "; the tasks change" : "; the only task")) +
         Line("", absl::StrFormat("variables: %d, of which %s%d with predicted costs",
                                  task.variables(), integers, task.priced_variables())) +
         Line("", rest);
}

// A column whose cost is misspelled is taken for a feature. So that the user can spot it, far more
// features are named here than in a note.
std::string DescribeData(const v1::DataSummary& data, const v1::TableOptions& table) {
  const char* targets = table.uncertain_columns().empty() ? "costs" : "numbers to predict";
  constexpr int kMostNamed = 100;
  const auto& names = data.feature_names();
  const auto end = names.begin() + std::min(names.size(), kMostNamed);
  return Line("samples", absl::StrFormat("%d training, %d validation and %d test, with %d %s",
                                         data.training_samples(), data.validation_samples(),
                                         data.test_samples(), data.cost_names_size(), targets)) +
         Line("features",
              absl::StrCat(absl::StrJoin(names.begin(), end, ", "),
                           end == names.end() ? "" : ", ...; `data.feature_names` lists all"));
}

std::string DescribeTraining(const v1::CostPrediction& job) {
  std::string text =
      absl::StrCat("recipe ", absl::StripPrefix(v1::Recipe_Name(job.recipe()), "RECIPE_"));
  if (job.method() != v1::METHOD_UNSPECIFIED)
    absl::StrAppend(&text, ", method ",
                    absl::StripPrefix(v1::Method_Name(job.method()), "METHOD_"));
  if (!job.loss().empty()) absl::StrAppend(&text, ", loss ", job.loss());
  absl::StrAppend(&text, job.models().carry().empty()
                             ? absl::StrCat(", epoch limit ", job.training().epochs())
                             : ", on whole runs with carried state");
  if (const double gap = job.training().solves().relative_gap(); gap > 0)
    absl::StrAppend(&text, ", solves within ", 100 * gap, "%");
  return Line("training", absl::AsciiStrToLower(text));
}

std::string DescribeWork(const v1::JobPlan& plan) {
  const v1::WorkEstimate& work = plan.estimate();
  const v1::TimedSolve& slowest =
      *std::ranges::max_element(plan.timed_solves(), {}, &v1::TimedSolve::seconds);
  std::string text = Line(
      "solves", absl::StrFormat("%d timed: %s on average, and %s for the slowest (%s)",
                                plan.timed_solves_size(), RoughDuration(work.seconds_a_solve()),
                                RoughDuration(slowest.seconds()), slowest.sample()));
  text +=
      Line("work", absl::StrFormat("up to about %.0f solves, and %.0f steps of %s", work.solves(),
                                   work.steps(), RoughDuration(work.seconds_a_step())));
  text += Line("estimate",
               absl::StrFormat("%s %.2g CPU hours; %s with %d worker thread%s",
                               work.lower_bound() ? "over" : "about", work.cpu_hours(),
                               RoughDuration(work.elapsed_hours() * 3600), work.worker_threads(),
                               work.worker_threads() == 1 ? "" : "s"));
  if (work.lower_bound())
    text += Line(
        "", "a timed solve was cut short; `relative_gap` or `node_limit` would shorten solves");
  if (const double limit = plan.spec().cost_prediction().training().max_seconds(); limit > 0)
    text +=
        Line("", absl::StrCat("training ends after ", RoughDuration(limit), "; testing follows"));
  return text;
}

}  // namespace

std::string DescribePlan(const v1::JobPlan& plan) {
  std::string text =
      plan.has_task() ? DescribeTask(plan.task()) +
                            DescribeData(plan.data(), plan.spec().cost_prediction().table_options())
                      : "";
  for (const std::string& note : plan.notes()) text += Line("note", note);
  if (!plan.has_task()) return text + Line("estimate", "none for a job on values or sets");
  return text + DescribeTraining(plan.spec().cost_prediction()) + DescribeWork(plan);
}

}  // namespace solvent
