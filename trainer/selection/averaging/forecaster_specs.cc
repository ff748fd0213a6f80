#include "trainer/selection/averaging/forecaster_specs.h"

#include <string>

#include "trainer/models/least_squares.h"

namespace solvent {
namespace {

using Kind = ForecasterSpec::Kind;

}  // namespace

std::vector<ForecasterSpec> BaselineSpecs() {
  return {{"historical mean", Kind::kConstant},
          {"ridge", Kind::kRidge},
          {"boosted trees", Kind::kTrees}};
}

std::vector<ForecasterSpec> ForecasterSpecs(const Dataset& data) {
  std::vector<ForecasterSpec> specs = BaselineSpecs();
  // A table may be a history whether or not it says so, and generated samples never are.
  const bool is_history = !data.file_name.empty();
  const std::string lately = is_history ? ", favouring recent samples" : "";
  if (is_history)
    specs.push_back({"ridge" + lately, Kind::kRidge, v1::TRANSFORM_UNSPECIFIED, true});
  specs.push_back({"MLP", Kind::kMlp});
  specs.push_back({"robust ridge" + lately, Kind::kRidge, v1::TRANSFORM_ASINH, is_history});
  specs.push_back({"robust MLP" + lately, Kind::kMlp, v1::TRANSFORM_ASINH, is_history});
  if (is_history)
    specs.push_back({"robust boosted trees" + lately, Kind::kTrees, v1::TRANSFORM_ASINH, true});
  if (AllTrainingCostsArePositive(data) && AllCostsArePositive(data, data.validation)) {
    specs.push_back({"log ridge", Kind::kRidge, v1::TRANSFORM_LOG});
    specs.push_back({"log MLP", Kind::kMlp, v1::TRANSFORM_LOG});
  }
  if (data.forecasts.empty()) return specs;
  specs.push_back({.name = "your forecast", .kind = Kind::kConstant, .corrects_forecast = true});
  for (const auto& [name, kind] :
       {std::pair("ridge", Kind::kRidge), std::pair("an MLP", Kind::kMlp)}) {
    specs.push_back({.name = absl::StrCat("your forecast, corrected by ", name),
                     .kind = kind,
                     .transform = v1::TRANSFORM_ASINH,
                     .corrects_forecast = true});
  }
  return specs;
}

}  // namespace solvent
