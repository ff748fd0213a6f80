#include "trainer/report/period_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace solvent {
namespace {

std::string RegretCell(const v1::Regrets& regrets) {
  std::string cell = regrets.has_absolute_regret() ? Amount(regrets.absolute_regret()) : "-";
  if (regrets.has_decision_error()) cell = Percent(regrets.decision_error());
  if (regrets.failed_decisions() > 0)
    absl::StrAppend(&cell, " (", regrets.failed_decisions(), " failed)");
  return cell;
}

std::string PeriodCell(const v1::Fold& fold) {
  return fold.test_samples() == 1 ? fold.first_sample()
                                  : absl::StrCat(fold.first_sample(), " to ", fold.last_sample());
}

std::string GainCell(const v1::Comparison& comparison) {
  const double gain = comparison.absolute_gain();
  std::string cell = (gain > 0 ? "+" : "") + Amount(gain, 3);
  if (const v1::Interval& range = comparison.absolute_gain_interval(); range.high() > range.low())
    absl::StrAppend(&cell, " (±", Amount((range.high() - range.low()) / 2, 2), ")");
  return cell;
}

}  // namespace

TextTable PeriodTable(const v1::JobResult& result) {
  const std::string& best = result.verdict().reference();
  TextTable table = {{"period", "trained on", "tested on",
                      result.regrets().has_decision_error() ? "distance" : "mean regret"}};
  if (!best.empty()) table.front().push_back("gain over " + best);
  for (const v1::Fold& fold : result.folds()) {
    table.push_back({PeriodCell(fold), absl::StrCat(fold.training_samples()),
                     absl::StrCat(fold.test_samples()), RegretCell(fold.result().regrets())});
    const auto& comparisons = fold.result().comparisons();
    const auto found = std::ranges::find(comparisons, best, &v1::Comparison::reference);
    // Only a model that is the point forecast itself lacks a comparison that the whole has.
    if (!best.empty()) table.back().push_back(found == comparisons.end() ? "0" : GainCell(*found));
  }
  return table;
}

TextTable ChoiceTable(const v1::JobResult& result) {
  TextTable table = {{"period", "chose"}};
  if (result.has_decision_focus()) {
    table.front().emplace_back(result.decision_focus().reference() == "the point forecast"
                                   ? "gain from allowing for uncertainty"
                                   : "gain from training for decisions");
  }
  for (const v1::Fold& fold : result.folds()) {
    const v1::JobResult& own = fold.result();
    const auto chosen = std::ranges::find_if(own.candidates(), &v1::Candidate::chosen);
    if (chosen == own.candidates().end()) continue;
    table.push_back({PeriodCell(fold), chosen->name()});
    if (result.has_decision_focus())
      table.back().push_back(own.has_decision_focus() ? GainCell(own.decision_focus()) : "-");
  }
  return table;
}

}  // namespace solvent
