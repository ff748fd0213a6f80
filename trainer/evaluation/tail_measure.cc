#include "trainer/evaluation/tail_measure.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"

namespace solvent {

double TailMeasure::Threshold(Doubles objectives) const {
  std::vector<double> losses(objectives.begin(), objectives.end());
  for (double& loss : losses) loss *= sign;
  const auto beyond = static_cast<std::ptrdiff_t>(share * static_cast<double>(losses.size()));
  const auto threshold = losses.end() - 1 - std::min(beyond, std::ssize(losses) - 1);
  std::ranges::nth_element(losses, threshold);
  return *threshold;
}

double TailMeasure::TailMean(Doubles objectives) const {
  const std::vector<double> losses = TailMeasure{share, 1, sign}.Losses(objectives);
  return sign * std::accumulate(losses.begin(), losses.end(), 0.0) /
         static_cast<double>(losses.size());
}

std::vector<double> TailMeasure::Losses(Doubles objectives) const {
  if (objectives.empty()) return {};
  return Losses(objectives, Threshold(objectives));
}

std::vector<double> TailMeasure::Losses(Doubles objectives, double threshold) const {
  std::vector<double> losses(objectives.begin(), objectives.end());
  for (double& loss : losses) {
    loss *= sign;
    loss = std::lerp(loss, threshold + std::max(loss - threshold, 0.0) / share, weight);
  }
  return losses;
}

void TailMeasure::Rescore(std::span<CaseRegret> regrets) const {
  if (weight == 0) return;
  std::vector<double> objectives;
  std::vector<double> optima;
  for (const CaseRegret& regret : regrets) {
    if (regret.failed) continue;
    objectives.push_back(regret.objective);
    optima.push_back(regret.optimum);
  }
  const std::vector<double> own = Losses(objectives);
  const std::vector<double> best = Losses(optima);
  size_t decided = 0;
  for (CaseRegret& regret : regrets) {
    if (regret.failed) continue;
    regret.shortfall = own[decided] - best[decided];
    ++decided;
  }
}

std::string TailMeasure::Name() const {
  if (weight == 0) return "";
  const std::string tail = absl::StrCat("the mean of the worst ", 100 * share, "%");
  return weight == 1 ? tail : absl::StrCat("a mix of the mean and ", tail);
}

}  // namespace solvent
