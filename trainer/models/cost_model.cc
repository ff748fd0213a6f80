#include "trainer/models/cost_model.h"

#include <utility>

#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/network.h"
#include "trainer/models/scenarios.h"

namespace solvent {

std::unique_ptr<CostModel> MakeCostModel(const v1::StoredModel& stored, Device device) {
  if (stored.has_scenarios())
    return MakeScenarioModel(stored.scenarios(), MakeAverage(stored.average()));
  if (stored.has_average() && stored.average().correction_share() == 0)
    return MakeAverage(stored.average());
  return MakeDifferentiableModel(stored, device);
}

std::unique_ptr<DifferentiableModel> MakeDifferentiableModel(
    const v1::StoredModel& stored, Device device, std::shared_ptr<const CostModel> start) {
  if (start == nullptr && stored.has_average()) start = MakeAverage(stored.average());
  return std::make_unique<Network>(stored, device, std::move(start));
}

std::unique_ptr<CostModel> MakeForecastOf(const v1::StoredModel& stored, Device device) {
  if (stored.has_average()) return MakeAverage(stored.average());
  return stored.has_regression() ? MakeCostModel(stored.regression(), device) : nullptr;
}

double MeanSquaredError(const Dataset& data, std::span<const Case> cases,
                        const Predictions& predictions) {
  double squares = 0;
  double count = 0;
  for (int i = 0; i < cases.size(); ++i) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(cases[i].sample, k)) continue;
      const double error = predictions[i][k] - data.Costs(cases[i].sample)[k];
      squares += error * error;
      ++count;
    }
  }
  return squares / count;
}

}  // namespace solvent
