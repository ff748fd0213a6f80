#ifndef SOLVENT_TRAINER_MODELS_CARRY_FORESIGHT_H_
#define SOLVENT_TRAINER_MODELS_CARRY_FORESIGHT_H_

#include <span>
#include <vector>

#include "solvent/v1/carrying.pb.h"
#include "trainer/models/forecasters/forecaster.h"

namespace solvent {

// What is known of the coming periods when some samples are decided. It rests on each sample's own
// features, and on no later row.
class Foresight {
 public:
  // `now` forecasts the samples' own costs. The data set must outlive this.
  Foresight(const Dataset& data, std::span<const int> samples, const CostModel& now,
            const google::protobuf::RepeatedPtrField<v1::Forecast>& ahead);

  const Dataset& data() const { return data_; }
  // The sample's own, and those after it.
  int periods() const { return static_cast<int>(forecasts_.size()); }
  // Period 0 is the sample's own.
  Doubles Costs(int sample, int period) const { return forecasts_[period][rows_.at(sample)]; }

 private:
  const Dataset& data_;
  absl::flat_hash_map<int, size_t> rows_;
  std::vector<Predictions> forecasts_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_CARRY_FORESIGHT_H_
