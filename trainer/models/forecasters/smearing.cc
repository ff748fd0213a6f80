#include "trainer/models/forecasters/smearing.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/status_macros.h"
#include "trainer/models/forecasters/design.h"
#include "trainer/models/forecasters/forecaster.h"

namespace solvent {
namespace {

// The sum of an exponential's true values over the sum of its fitted ones. Unlike the mean of their
// ratios, it stays right where the errors' size depends on the forecast.
class RatioOfSums {
 public:
  void Add(double truth, double fitted) {
    truths_ += truth;
    fits_ += fitted;
    truth_squares_ += truth * truth;
    products_ += truth * fitted;
    fit_squares_ += fitted * fitted;
  }

  double value() const { return truths_ > 0 && fits_ > 0 ? truths_ / fits_ : 1; }
  double variance() const {
    const double ratio = value();
    const double squares = truth_squares_ - 2 * ratio * products_ + ratio * ratio * fit_squares_;
    return fits_ > 0 ? std::max(0.0, squares) / (fits_ * fits_) : 0;
  }

 private:
  double truths_ = 0;
  double fits_ = 0;
  double truth_squares_ = 0;
  double products_ = 0;
  double fit_squares_ = 0;
};

// Decisions turn on the differences between costs, so each cost's factor departs from the common
// one only as far as the factors differ by more than their noise.
void AddShrunk(const std::vector<RatioOfSums>& ratios,
               google::protobuf::RepeatedField<double>& factors) {
  double mean = 0;
  for (const RatioOfSums& ratio : ratios)
    mean += ratio.value() / static_cast<double>(ratios.size());
  double noise = 0;
  double squares = 0;
  for (const RatioOfSums& ratio : ratios) {
    noise += ratio.variance();
    squares += (ratio.value() - mean) * (ratio.value() - mean);
  }
  const double kept = squares > noise ? 1 - noise / squares : 0;
  for (const RatioOfSums& ratio : ratios) factors.Add(mean + kept * (ratio.value() - mean));
}

}  // namespace

absl::StatusOr<v1::Smearing> FitSmearing(const v1::Forecaster& forecaster, const Dataset& data,
                                         std::span<const int> samples, bool favours_recent,
                                         const StopCheck& check) {
  const v1::ColumnScaling& scaling = forecaster.outputs();
  const bool is_log = scaling.transform() == v1::TRANSFORM_LOG;
  // Returns the rising exponential at a cost. Under asinh, the falling one is its inverse.
  const auto rising_at = [&](int column, double cost) {
    return is_log ? std::max(0.0, cost) / std::exp(scaling.centres(column))
                  : std::exp(Scaled(scaling, column, cost));
  };
  // With this cap, one wild cost moves a factor by no more than about the noise of a mean.
  const double most = std::sqrt(static_cast<double>(samples.size())) + 1;
  std::vector<RatioOfSums> rising(scaling.centres_size());
  std::vector<RatioOfSums> falling(rising.size());
  InputRows rows(forecaster, data);
  constexpr size_t kValuesInAStep = 50'000;
  const size_t block = 1 + kValuesInAStep / (data.Features(0).size() + data.cost_count());
  for (size_t first = 0; first < samples.size(); first += block) {
    SOLVENT_RETURN_IF_ERROR(check());
    const std::span<const int> some =
        samples.subspan(first, std::min(block, samples.size() - first));
    const Predictions fitted = MakeForecaster(forecaster)->Predict(data, WithoutTasks(some));
    for (size_t i = 0; i < some.size(); ++i) {
      const double recency = favours_recent ? RecencyWeight(first + i, samples.size()) : 1;
      const Doubles forecast = forecaster.corrects_forecast() ? data.Forecast(some[i]) : Doubles();
      rows.ForEach(some[i], forecast, [&](const InputRow& row) {
        const double weight = recency * row.units.size;
        for (int column = 0; column < row.costs.size(); ++column) {
          const int k = row.costs[column];
          if (k == kNoCost) continue;
          const double truth = rising_at(column, row.units.FromCost(data.Costs(some[i])[k]));
          const double fit = rising_at(column, row.units.FromCost(fitted[i][k]));
          rising[column].Add(weight * std::min(truth, most * fit), weight * fit);
          if (!is_log) falling[column].Add(weight * std::min(1 / truth, most / fit), weight / fit);
        }
      });
    }
  }
  v1::Smearing smearing;
  AddShrunk(rising, *smearing.mutable_rising());
  AddShrunk(falling, *smearing.mutable_falling());
  return smearing;
}

}  // namespace solvent
