// How new samples leave the ranges of features that a model has seen.
#ifndef SOLVENT_TRAINER_EVALUATION_LIVE_RANGES_H_
#define SOLVENT_TRAINER_EVALUATION_LIVE_RANGES_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/samples/dataset.h"

namespace solvent {

struct Extrapolation {
  // Whether it is beyond what a change of season or a trend would bring.
  bool far = false;
  // Names the farthest feature, its value and its range.
  std::string description;
};

// Checks samples' numeric features. Labels and dates have no range to leave.
class RangeCheck {
 public:
  // `data` has the model's features. Both must outlive this.
  RangeCheck(const v1::Provenance& provenance, const Dataset& data);

  // Returns nothing if every feature is in or near its range, or the model holds no ranges.
  std::optional<Extrapolation> Check(int sample) const;
  // Describes a lag that is far out of range. A trend takes lags a little way out every day.
  std::optional<std::string> FarLag(int sample) const;

 private:
  std::optional<Extrapolation> CheckAmong(std::span<const int> features, int sample) const;

  const v1::FeatureRanges& ranges_;
  const Dataset& data_;
  std::vector<int> numeric_features_;
  std::vector<int> lags_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_LIVE_RANGES_H_
