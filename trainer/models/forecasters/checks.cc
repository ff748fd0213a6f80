#include "trainer/models/forecasters/checks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/forecasters/inputs.h"

namespace solvent {
namespace {

absl::Status CheckFloats(std::string_view field,
                         const google::protobuf::RepeatedField<float>& values, std::int64_t count) {
  if (values.size() != count)
    return BadInput(field, " has ", values.size(), " elements; expected ", count);
  if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
    return absl::OkStatus();
  return BadInput(field, " must be finite");
}

absl::Status CheckScaling(const v1::ColumnScaling& scaling, int columns) {
  if (!v1::Transform_IsValid(scaling.transform()))
    return BadInput("unknown transform ", scaling.transform());
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("centres", View(scaling.centres()), columns, false));
  return CheckNumbers("scales", View(scaling.scales()), columns, true);
}

absl::Status CheckLayer(std::string_view name, const v1::Layer& layer, std::int64_t inputs,
                        std::int64_t outputs) {
  SOLVENT_RETURN_IF_ERROR(Within(name, CheckFloats("biases", layer.biases(), outputs)));
  return Within(name, CheckFloats("weights", layer.weights(), inputs * outputs));
}

absl::Status CheckPerceptron(const v1::Perceptron& model, RowShape shape, int known_costs) {
  SOLVENT_RETURN_IF_ERROR(CheckLayer("linear", model.linear(), shape.inputs, shape.outputs));
  if (model.has_by_cost())
    SOLVENT_RETURN_IF_ERROR(CheckLayer("by_cost", model.by_cost(), shape.inputs, known_costs));
  if (!model.has_hidden()) return absl::OkStatus();
  const int units = model.hidden().biases_size();
  SOLVENT_RETURN_IF_ERROR(CheckLayer("hidden", model.hidden(), shape.inputs, units));
  return CheckLayer("output", model.output(), units, shape.outputs);
}

absl::Status CheckTree(const v1::Tree& tree, int inputs) {
  const int nodes = tree.inputs_size();
  SOLVENT_RETURN_IF_ERROR(CheckFloats("thresholds", tree.thresholds(), nodes));
  SOLVENT_RETURN_IF_ERROR(CheckFloats("leaves", tree.leaves(), nodes + 1));
  if (tree.left_size() != nodes || tree.right_size() != nodes)
    return BadInput("each of its ", nodes, " nodes needs two children");
  for (int node = 0; node < nodes; ++node) {
    if (tree.inputs(node) < 0 || tree.inputs(node) >= inputs)
      return BadInput("node ", node, " looks at input ", tree.inputs(node), " of ", inputs);
    // Since children come after their parents, every walk ends.
    for (const int child : {tree.left(node), tree.right(node)}) {
      if (child < -nodes - 1 || (child >= 0 && child <= node) || child >= nodes)
        return BadInput("node ", node, " has child ", child, ", which is no later node or leaf");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckTrees(const v1::BoostedTrees& model, RowShape shape) {
  for (const v1::TreeSum& component : model.components()) {
    for (int i = 0; i < component.trees_size(); ++i) {
      if (const absl::Status status = CheckTree(component.trees(i), shape.inputs); !status.ok())
        return Within(absl::StrCat("tree ", i), status);
    }
  }
  return CheckLayer("loadings", model.loadings(), model.components_size(), shape.outputs);
}

absl::Status CheckOwnForecast(std::string_view field, const v1::Forecaster& forecaster,
                              const v1::StoredModel& model) {
  if (forecaster.corrects_forecast()) return BadInput(field, " cannot use the user's forecast");
  return Within(field, CheckForecaster(forecaster, model));
}

}  // namespace

absl::Status CheckNumbers(std::string_view field, Doubles values, int count, bool positive) {
  if (values.size() != count)
    return BadInput(field, " has ", values.size(), " elements; expected ", count);
  const bool valid = std::ranges::all_of(
      values, [&](double value) { return std::isfinite(value) && (!positive || value > 0); });
  return valid ? absl::OkStatus()
               : BadInput(field, " must be finite", positive ? " and positive" : "");
}

absl::Status CheckForecaster(const v1::Forecaster& forecaster, const v1::StoredModel& model) {
  const int features = model.feature_names_size();
  const RowShape shape =
      RowShapeOf(forecaster, features, model.cost_names_size(), model.features_per_cost());
  SOLVENT_RETURN_IF_ERROR(Within("inputs", CheckScaling(forecaster.inputs(), shape.inputs)));
  SOLVENT_RETURN_IF_ERROR(Within("outputs", CheckScaling(forecaster.outputs(), shape.outputs)));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("cost_levels", View(forecaster.cost_levels()),
                                       forecaster.known_costs_size(), false));
  for (const int feature : forecaster.context_features())
    SOLVENT_RETURN_IF_ERROR(CheckRange("context_features", feature, 0, features - 1));
  if (forecaster.has_trees()) return CheckTrees(forecaster.trees(), shape);
  return CheckPerceptron(forecaster.perceptron(), shape, forecaster.known_costs_size());
}

absl::Status CheckAverage(const v1::Average& average, const v1::StoredModel& model) {
  const Doubles weights = View(average.weights());
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("weights", weights, average.forecasters_size(), true));
  if (std::abs(std::accumulate(weights.begin(), weights.end(), 0.0) - 1) > 1e-6)
    return BadInput("the weights do not add up to 1");
  for (int i = 0; i < average.forecasters_size(); ++i) {
    SOLVENT_RETURN_IF_ERROR(Within(absl::StrCat("forecasters[", i, "]"),
                                   CheckForecaster(average.forecasters(i), model)));
  }
  if (UsesForecast(average))
    SOLVENT_RETURN_IF_ERROR(CheckOwnForecast("stand_in", average.stand_in(), model));
  return CheckRange("correction_share", average.correction_share(), 0, 1);
}

absl::Status CheckBaselines(const v1::StoredBaselines& baselines, const v1::StoredModel& model) {
  SOLVENT_RETURN_IF_ERROR(CheckOwnForecast("mean", baselines.mean(), model));
  if (baselines.has_ridge())
    SOLVENT_RETURN_IF_ERROR(CheckOwnForecast("ridge", baselines.ridge(), model));
  if (!baselines.has_boosted_trees()) return absl::OkStatus();
  return CheckOwnForecast("boosted_trees", baselines.boosted_trees(), model);
}

}  // namespace solvent
