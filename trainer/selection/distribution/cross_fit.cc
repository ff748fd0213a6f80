#include "trainer/selection/distribution/cross_fit.h"

#include <algorithm>
#include <numeric>

#include "common/status_macros.h"
#include "trainer/models/forecasters/forecaster.h"

namespace solvent {
namespace {

std::span<const int> AtMost(size_t count, std::span<const int> samples) {
  return samples.last(std::min(count, samples.size()));
}

}  // namespace

std::vector<CrossFitPart> CrossFitParts(size_t count, size_t early) {
  const size_t blocks = std::min<size_t>(3, early);
  std::vector<CrossFitPart> parts(blocks + (early < count ? 1 : 0));
  for (int row = 0; row < count; ++row) {
    const size_t own = row < early ? blocks - 1 - row * blocks / early : blocks;
    parts[own].asked.push_back(row);
    for (size_t other = 0; other < parts.size() && row < early; ++other) {
      // A lone row has to stand for both.
      if (other != own || early == 1) parts[other].fitted.push_back(row);
    }
  }
  return parts;
}

void SetRows(const CrossFitPart& part, const Predictions& some, Predictions& all) {
  std::ranges::copy(some.costs, &all.costs[part.asked.front() * all.width]);
}

absl::StatusOr<Predictions> CrossFit(const ForecasterSpec& spec, const Dataset& data,
                                     std::span<const CrossFitPart> parts, FitRequest request,
                                     Tuning& tuning, size_t most_samples) {
  Predictions all{data.cost_names.size(), std::vector<double>(data.costs.size())};
  for (const CrossFitPart& part : parts) {
    request.samples = AtMost(most_samples, part.fitted);
    request.held_out = AtMost(&part == &parts.front() ? most_samples : 0, part.asked);
    SOLVENT_ASSIGN_OR_RETURN(const v1::Forecaster fitted,
                             FitForecaster(spec, data, request, tuning));
    SetRows(part, MakeForecaster(fitted)->Predict(data, WithoutTasks(part.asked)), all);
  }
  return all;
}

absl::StatusOr<v1::Forecaster> FitToAll(const ForecasterSpec& spec, const Dataset& data,
                                        FitRequest request, Tuning tuning, size_t most_samples) {
  std::vector<int> all(data.sample_count());
  std::iota(all.begin(), all.end(), 0);
  request.samples = AtMost(most_samples, all);
  request.held_out = {};
  return FitForecaster(spec, data, request, tuning);
}

}  // namespace solvent
