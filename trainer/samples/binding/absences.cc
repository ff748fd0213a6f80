#include "trainer/samples/binding/absences.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {

void Absences::Add(int sample, int cost, bool has_row, Dataset& data) {
  if (!has_row) {
    ++lifeless_[cost];
    return;
  }
  data.incomplete.resize(data.sample_count());
  data.incomplete[sample] = true;
  if (outcomes_++ > 0) return;
  first_sample_ = sample;
  first_cost_ = cost;
}

void Absences::Report(const TableRequest& request, const Dataset& data,
                      absl::FunctionRef<std::string(int)> name_of_sample,
                      Diagnostics& notes) const {
  for (const bool entries : {false, true}) {
    std::vector<std::string> names;
    for (const auto& [cost, count] : lifeless_) {
      if (Entry::Parse(data.cost_names[cost]).has_value() != entries) continue;
      names.push_back(absl::StrCat(data.cost_names[cost], " (", count, " of ", data.sample_count(),
                                   " samples)"));
    }
    if (names.empty()) continue;
    std::string text = absl::StrCat(
        "before a series' first row and after its last, ",
        entries ? "its entry is 0: " : "its variables are held at 0: ", ListSome(names));
    // A row that was merely forgotten would change tomorrow's plan.
    if (request.use == TableRequest::Use::kDeciding) {
      notes.Warn("absent-series", std::move(text));
    } else {
      notes.Note("absent-series", std::move(text));
    }
  }
  if (outcomes_ == 0) return;
  notes.Note("missing-outcomes",
             absl::StrCat(outcomes_, outcomes_ == 1 ? " value is" : " values are",
                          " blank or without a row, first ", data.cost_names[first_cost_], " of ",
                          name_of_sample(first_sample_), ". That leaves ",
                          std::ranges::count(data.incomplete, true), " of ", data.sample_count(),
                          " samples unscored",
                          request.use == TableRequest::Use::kTraining
                              ? ", though their other rows are learned from"
                              : ""));
}

absl::Status TestOnCompleteSamples(Dataset& data) {
  if (data.incomplete.empty()) return absl::OkStatus();
  const auto refuse = [](std::string_view which) {
    return BadInput("each of ", which, " lacks a value, so no decision can be scored. Where a ",
                    "row is left out because its value was 0, add it");
  };
  // The latest half of the fitted samples are among those on which forecasters are judged.
  std::vector<int> latest = data.train;
  latest.insert(latest.end(), data.validation.begin(), data.validation.end());
  latest = data.timeline.InOrder(std::move(latest));
  constexpr size_t kMostJudged = 2000;
  const size_t judged = std::min(kMostJudged, (latest.size() + 1) / 2);
  if (!latest.empty() && (data.Scorable(data.train).empty() ||
                          data.Scorable(std::span(latest).last(judged)).empty())) {
    return refuse("the recent training samples");
  }
  if (data.test.empty()) return absl::OkStatus();
  data.test = data.Scorable(data.test);
  if (!data.test.empty()) return absl::OkStatus();
  return refuse(latest.empty() ? "the samples" : "the test samples");
}

}  // namespace solvent
