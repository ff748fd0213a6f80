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

}  // namespace

TextTable PeriodTable(const v1::JobResult& result) {
  const std::string& best = result.verdict().reference();
  TextTable table = {{"period", "trained on", "tested on",
                      result.regrets().has_decision_error() ? "distance" : "mean regret"}};
  if (!best.empty()) table.front().push_back("gain over " + best);
  for (const v1::Fold& fold : result.folds()) {
    table.push_back({fold.test_samples() == 1
                         ? fold.first_sample()
                         : absl::StrCat(fold.first_sample(), " to ", fold.last_sample()),
                     absl::StrCat(fold.training_samples()), absl::StrCat(fold.test_samples()),
                     RegretCell(fold.result().regrets())});
    const auto& comparisons = fold.result().comparisons();
    const auto found = std::ranges::find(comparisons, best, &v1::Comparison::reference);
    if (found == comparisons.end()) continue;
    table.back().push_back((found->absolute_gain() > 0 ? "+" : "") +
                           Amount(found->absolute_gain()));
  }
  return table;
}

}  // namespace solvent
