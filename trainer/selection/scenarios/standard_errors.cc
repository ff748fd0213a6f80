#include "trainer/selection/scenarios/standard_errors.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "trainer/selection/scenarios/thinning.h"

namespace solvent {
namespace {

// Fewer errors than this say too little of a distribution's tails.
constexpr size_t kFewestOwnErrors = 30;

// Returns each sample's errors over their spreads, with NaN for a cost that it lacks. Each row
// begins with `blanks` more of those.
Predictions StandardErrors(const Dataset& data, std::span<const int> samples,
                           const Predictions& forecast, const Predictions& spreads, size_t blanks) {
  Predictions errors{blanks + forecast.width};
  errors.costs.reserve(samples.size() * errors.width);
  for (size_t row = 0; row < samples.size(); ++row) {
    errors.costs.insert(errors.costs.end(), blanks, std::nan(""));
    for (size_t k = 0; k < forecast.width; ++k) {
      const double error = data.Costs(samples[row])[k] - forecast[row][k];
      errors.costs.push_back(data.Has(samples[row], k) ? error / spreads[row][k] : std::nan(""));
    }
  }
  return errors;
}

// Fills the gaps of each column that has few errors from the last `entries` columns, in turn. A
// borrowed error is of the same sample, so it keeps what all series have in common on that day.
void BorrowErrors(size_t entries, Predictions& errors) {
  const size_t rows = errors.costs.size() / errors.width;
  std::vector<size_t> counts(errors.width);
  for (size_t at = 0; at < errors.costs.size(); ++at)
    counts[at % errors.width] += std::isnan(errors.costs[at]) ? 0 : 1;
  std::vector<double> lenders;
  for (size_t row = 0; row < rows; ++row) {
    lenders.clear();
    std::ranges::remove_copy_if(errors[row].last(entries), std::back_inserter(lenders),
                                [](double error) { return std::isnan(error); });
    for (size_t k = 0; k < errors.width && !lenders.empty(); ++k) {
      double& error = errors.costs[row * errors.width + k];
      if (std::isnan(error) && counts[k] < kFewestOwnErrors)
        error = lenders[(row + k) % lenders.size()];
    }
  }
}

}  // namespace

void SetErrors(const Dataset& data, std::span<const int> samples, const Predictions& forecast,
               const Predictions& spreads, int entries, size_t count, v1::ScenarioPolicy& policy) {
  // A long table's first column stands for any series that is yet to come.
  const size_t others = data.features_per_cost ? 1 : 0;
  Predictions errors = StandardErrors(data, samples, forecast, spreads, others);
  if (data.features_per_cost) BorrowErrors(entries, errors);
  const Predictions thinned{errors.width, ThinErrors(errors.costs, errors.width, entries, count)};
  for (size_t s = 0; s < count; ++s) {
    if (data.features_per_cost) policy.add_other_errors(thinned[s].front());
    const Doubles own = thinned[s].subspan(others);
    policy.mutable_errors()->Add(own.begin(), own.end());
  }
}

}  // namespace solvent
