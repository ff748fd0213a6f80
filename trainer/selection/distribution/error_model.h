// Models of a forecast's errors, fitted to held-out samples. None of this takes a solver.
#ifndef SOLVENT_TRAINER_SELECTION_DISTRIBUTION_ERROR_MODEL_H_
#define SOLVENT_TRAINER_SELECTION_DISTRIBUTION_ERROR_MODEL_H_

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/models/distribution/distribution.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/selection/distribution/spread.h"

namespace solvent {

// A distribution as it stands for held-out samples.
struct HeldOutDistribution {
  Spread SpreadOf(const Dataset& data, std::span<const Case> cases) const {
    return {centres.Predict(data, cases), locations.Predict(data, cases),
            spreads.Predict(data, cases)};
  }

  // Its columns, limits and scenarios are those that hold. It has no forecasters.
  v1::Distribution distribution;
  ForecastTable centres;
  ForecastTable locations;
  ForecastTable spreads;
  // The samples that it was calibrated on, and their errors by column.
  std::vector<int> samples;
  Predictions errors;
};

class ErrorModel {
 public:
  // `forecast` has a row for each of two or more `samples`, oldest first. No prediction for a
  // sample rests on itself, or on any but the `early` ones. `data` must outlive the result.
  static absl::StatusOr<ErrorModel> Fit(const Dataset& data, std::span<const int> samples,
                                        size_t early, Predictions forecast, SpreadEffort effort,
                                        FitRequest request);

  // Adds the quantile trees and the like samples, where they suit the data.
  absl::Status FitShapes();
  // Returns mixtures, each with a weight for the spread alone and then one for each shape. The
  // first is that spread alone. The others are each shape, and all together, in the shares that
  // make the early errors most likely, where that is more than luck. A few hundred decisions could
  // not tell a shape that follows noise from one that helps.
  std::vector<std::vector<double>> PromisingMixtures() const;
  const std::vector<v1::CostOrder>& close_orders() const { return close_orders_; }

  // Mixes the members around `centres`, and makes `count` scenarios of the first `rows` samples'
  // errors.
  std::shared_ptr<const HeldOutDistribution> Calibrate(Doubles weights, const Predictions& centres,
                                                       size_t rows, size_t count) const;
  // Returns that distribution for new samples, with its members fitted to all the samples.
  absl::StatusOr<v1::Distribution> Complete(Doubles weights,
                                            const HeldOutDistribution& calibrated) const;

 private:
  struct Member {
    enum class Kind : std::uint8_t { kQuantiles, kLikeSamples };

    Kind kind;
    Shape held_out;
  };

  ErrorModel(const Dataset& data, std::span<const int> samples, size_t early, Predictions forecast,
             FitRequest request);

  Predictions PlainErrors() const;
  Shape Mixed(Doubles weights) const;
  v1::LikeSamples LikeSamplesOf(std::span<const int> rows, const Predictions& by_column) const;

  const Dataset& data_;
  std::vector<int> samples_;
  size_t early_;
  Predictions forecast_;
  FitRequest request_;
  int entries_;
  // All of the distribution that no mixture changes.
  v1::Distribution plain_;
  Predictions spreads_;
  std::vector<v1::CostOrder> close_orders_;
  std::vector<Member> shapes_;
  // For the low quantile and the high one.
  std::array<Tuning, 2> tunings_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_DISTRIBUTION_ERROR_MODEL_H_
