#include "trainer/samples/forecast_gaps.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace solvent {
namespace {

bool IsBlank(double value) { return std::isnan(value); }

// `values` is laid out like the data's costs.
std::optional<double> MeanOf(Doubles values, int cost, std::span<const int> samples,
                             const Dataset& data) {
  double sum = 0;
  int count = 0;
  for (const size_t sample : samples) {
    const double value = values[sample * data.cost_count() + cost];
    if (IsBlank(value) || !data.Has(sample, cost)) continue;
    sum += value;
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace

std::vector<int> SamplesWithForecastGaps(const Dataset& data) {
  std::vector<int> samples;
  for (int sample = 0; !data.forecasts.empty() && sample < data.sample_count(); ++sample) {
    if (std::ranges::any_of(data.Forecast(sample), IsBlank)) samples.push_back(sample);
  }
  return samples;
}

std::string DescribeForecastGaps(const Dataset& data, std::span<const int> samples) {
  return absl::StrCat("your forecast has a blank in ", samples.size(), " of ", data.sample_count(),
                      " samples, first in ", data.Describe(samples.front()));
}

void FillForecastGaps(std::span<const int> fitted, Dataset& data, Diagnostics& notes) {
  const std::vector<int> samples = SamplesWithForecastGaps(data);
  if (samples.empty()) return;
  const std::int64_t blanks = std::ranges::count_if(data.forecasts, IsBlank);
  const std::int64_t cells = std::ssize(data.forecasts) - std::ranges::count(data.absent, true);
  // So many means would make the forecast a baseline that is too easy to beat.
  if (samples.size() > 1 && 5 * blanks > cells) {
    notes.Warn("no-forecast",
               absl::StrCat(DescribeForecastGaps(data, samples), ". Over a fifth of it is blank, ",
                            "so it is neither a baseline nor a start for the model"));
    data.forecasts.clear();
    return;
  }
  for (int cost = 0; cost < data.cost_count(); ++cost) {
    std::optional<double> mean = MeanOf(data.forecasts, cost, fitted, data);
    if (!mean) mean = MeanOf(data.costs, cost, fitted, data);
    for (const size_t sample : samples) {
      double& value = data.forecasts[sample * data.cost_count() + cost];
      if (IsBlank(value)) value = mean.value_or(0);
    }
  }
  notes.Note("forecast-gaps", DescribeForecastGaps(data, samples) +
                                  ". A blank takes the forecast's mean in training");
}

}  // namespace solvent
