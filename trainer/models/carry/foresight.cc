#include "trainer/models/carry/foresight.h"

namespace solvent {

Foresight::Foresight(const Dataset& data, std::span<const int> samples, const CostModel& now,
                     const google::protobuf::RepeatedPtrField<v1::Forecast>& ahead)
    : data_(data) {
  for (size_t row = 0; row < samples.size(); ++row) rows_[samples[row]] = row;
  const std::vector<Case> cases = WithoutTasks(samples);
  forecasts_.push_back(now.Predict(data, cases));
  for (const v1::Forecast& forecast : ahead)
    forecasts_.push_back(MakeMixture(forecast, forecast.mean())->Predict(data, cases));
}

}  // namespace solvent
