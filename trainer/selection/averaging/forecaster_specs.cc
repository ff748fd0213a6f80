#include "trainer/selection/averaging/forecaster_specs.h"

#include <cstdint>
#include <string>

namespace solvent {
namespace {

// Whether the costs are positive, but for the rare zero that a count of demand has.
bool SuitsLogarithms(const Dataset& data) {
  std::int64_t zeros = 0;
  std::int64_t count = 0;
  for (const std::vector<int>* split : {&data.train, &data.validation}) {
    for (const int sample : *split) {
      for (int k = 0; k < data.cost_count(); ++k) {
        if (!data.Has(sample, k)) continue;
        if (data.Costs(sample)[k] < 0) return false;
        zeros += data.Costs(sample)[k] == 0 ? 1 : 0;
        ++count;
      }
    }
  }
  return 50 * zeros <= count;
}

}  // namespace

std::vector<ForecasterSpec> BaselineSpecs() {
  return {{"historical mean", kConstantKind}, {"ridge", kRidgeKind}, {"boosted trees", kTreesKind}};
}

std::vector<ForecasterSpec> ForecasterSpecs(const Dataset& data) {
  std::vector<ForecasterSpec> specs = BaselineSpecs();
  // A table may be a history whether or not it says so, and generated samples never are.
  const bool is_history = !data.file_name.empty();
  const std::string lately = is_history ? ", favouring recent samples" : "";
  if (is_history) specs.push_back({"ridge" + lately, kRidgeKind, v1::TRANSFORM_UNSPECIFIED, true});
  specs.push_back({"MLP", kMlpKind});
  specs.push_back({"robust ridge" + lately, kRidgeKind, v1::TRANSFORM_ASINH, is_history});
  specs.push_back({"robust MLP" + lately, kMlpKind, v1::TRANSFORM_ASINH, is_history});
  if (is_history && data.features_per_cost) {
    specs.push_back({"extra trees", kExtraTreesKind});
    specs.push_back({.name = "robust boosted trees, on contrasts",
                     .kind = kTreesKind,
                     .transform = v1::TRANSFORM_ASINH,
                     .fits_contrasts = true});
  } else if (is_history) {
    specs.push_back({"robust boosted trees" + lately, kTreesKind, v1::TRANSFORM_ASINH, true});
  }
  if (SuitsLogarithms(data)) {
    specs.push_back({"log ridge", kRidgeKind, v1::TRANSFORM_LOG});
    specs.push_back({"log MLP", kMlpKind, v1::TRANSFORM_LOG});
  }
  if (data.forecasts.empty()) return specs;
  specs.push_back({.name = "your forecast", .kind = kConstantKind, .corrects_forecast = true});
  for (const auto& [name, kind] : {std::pair("ridge", kRidgeKind), std::pair("an MLP", kMlpKind)}) {
    specs.push_back({.name = absl::StrCat("your forecast, corrected by ", name),
                     .kind = kind,
                     .transform = v1::TRANSFORM_ASINH,
                     .corrects_forecast = true});
  }
  return specs;
}

}  // namespace solvent
