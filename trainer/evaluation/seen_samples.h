// What a stored model remembers of the samples that it was trained and validated on, and how new
// samples compare with them.
#ifndef SOLVENT_TRAINER_EVALUATION_SEEN_SAMPLES_H_
#define SOLVENT_TRAINER_EVALUATION_SEEN_SAMPLES_H_

#include <optional>
#include <string>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// Adds to the model's feature ranges and fingerprints, which may hold an earlier job's.
void RecordSeenSamples(const Dataset& data, v1::Provenance& provenance);

// Whether the model has seen a sample with these features and costs, to single precision.
bool HasSeen(const v1::Provenance& provenance, const Dataset& data, int sample);

// How a sample's features leave the ranges that a model has seen.
struct Extrapolation {
  // Whether one is so far out that its unit is more likely wrong than not.
  bool far = false;
  // How many widths of its range the farthest lies beyond that range.
  double widths = 0;
  // Names the farthest feature, its value and its range.
  std::string description;
};

// Checks samples' numeric features. Labels and dates have no range to leave.
class RangeCheck {
 public:
  // `data` has the model's features. Both must outlive this.
  RangeCheck(const v1::Provenance& provenance, const Dataset& data);

  // Returns nothing if every feature is in range, or the model holds no ranges.
  std::optional<Extrapolation> Check(int sample) const;
  // Describes a lag that is far out of range. That is no sign of a wrong unit: prices do spike.
  std::optional<std::string> FarLag(int sample) const;

 private:
  std::optional<Extrapolation> CheckAmong(std::span<const int> features, int sample) const;

  const v1::FeatureRanges& ranges_;
  const Dataset& data_;
  std::vector<int> numeric_features_;
  std::vector<int> lags_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_SEEN_SAMPLES_H_
