#include "trainer/models/scenarios.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "trainer/models/forecasters/checks.h"
#include "trainer/models/forecasters/forecaster.h"

namespace solvent {
namespace {

// No job stores nearly so many. This bounds the program that a client's model can ask for.
constexpr int kMostStoredScenarios = 256;

class ScenarioModel : public CostModel {
 public:
  ScenarioModel(const v1::Scenarios& scenarios, std::unique_ptr<CostModel> forecast)
      : scenarios_(scenarios), forecast_(std::move(forecast)) {}

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override {
    const Predictions forecast = forecast_->Predict(data, cases);
    return SpreadOut(scenarios_, forecast,
                     PredictGiven(scenarios_.spread(), data, cases, forecast));
  }

 private:
  const v1::Scenarios& scenarios_;
  const std::unique_ptr<CostModel> forecast_;
};

}  // namespace

Predictions SpreadOut(const v1::Scenarios& scenarios, const Predictions& forecast,
                      const Predictions& spreads) {
  const auto width = static_cast<int>(forecast.width);
  const size_t cases = forecast.costs.size() / width;
  Predictions all{static_cast<size_t>(scenarios.errors_size())};
  all.costs.reserve(cases * all.width);
  for (size_t i = 0; i < cases; ++i) {
    for (int at = 0; at < scenarios.errors_size(); ++at) {
      const int k = at % width;
      const double spread = std::max(spreads[i][k], scenarios.least_spreads(k));
      all.costs.push_back(std::clamp(forecast[i][k] + spread * scenarios.errors(at),
                                     scenarios.lows(k), scenarios.highs(k)));
    }
  }
  return all;
}

std::unique_ptr<CostModel> MakeScenarioModel(const v1::Scenarios& scenarios,
                                             std::unique_ptr<CostModel> forecast) {
  return std::make_unique<ScenarioModel>(scenarios, std::move(forecast));
}

std::string DescribeUncertainty(const v1::StoredModel& model) {
  const int count = model.schema().uncertain_entries_size();
  if (count == 0) return "";
  const std::string entries =
      count == 1 ? "the uncertain entry" : absl::StrCat("the ", count, " uncertain entries");
  if (model.has_scenarios()) {
    return absl::StrCat("Each decision is one solve over ",
                        model.scenarios().errors_size() / model.cost_names_size(), " scenarios of ",
                        entries, ", which are made from the forecast's held-out errors.");
  }
  std::string_view source = "the model's predictions";
  if (model.has_average()) {
    source = model.average().correction_share() > 0 ? "the tuned forecast" : "the point forecast";
  }
  return absl::StrCat("Each decision is one ordinary solve, under ", source, " of ", entries, ".");
}

absl::Status CheckScenarios(const v1::Scenarios& scenarios, const v1::StoredModel& model) {
  if (!model.has_average() || model.features_per_cost() ||
      model.schema().uncertain_entries().empty())
    return BadInput("they need an average of a wide table with uncertain entries");
  const int width = model.cost_names_size();
  const int count = std::clamp(scenarios.errors_size() / width, 1, kMostStoredScenarios);
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("errors", View(scenarios.errors()), count * width, false));
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("least_spreads", View(scenarios.least_spreads()), width, true));
  if (scenarios.lows_size() != width ||
      !std::ranges::equal(scenarios.lows(), scenarios.highs(), std::less_equal())) {
    return BadInput("each cost needs a low, and a high that is not below it");
  }
  return Within("spread", CheckAverage(scenarios.spread(), model));
}

}  // namespace solvent
