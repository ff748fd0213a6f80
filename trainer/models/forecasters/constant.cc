// Each cost's mean or, for a forecaster that corrects the user's forecast, that forecast as it is.
#include "common/status_macros.h"
#include "trainer/models/forecasters/perceptron.h"

namespace solvent {
namespace {

// The means are a ridge regression with no slopes.
absl::Status FitConstant(const FitRows& rows, Tuning& /*tuning*/, v1::Forecaster& forecaster) {
  const RowShape shape{forecaster.inputs().centres_size(), rows.design.shape.outputs};
  v1::Perceptron& model = *forecaster.mutable_perceptron() = ZeroPerceptron(shape);
  if (forecaster.corrects_forecast()) return absl::OkStatus();
  Tuning no_slopes{.penalty = kInfinity};
  SOLVENT_ASSIGN_OR_RETURN(model,
                           FitRidge(rows.design, {rows.design.shape}, rows.design.known_cost_count,
                                    rows.request.check, no_slopes));
  const auto widen = [&](v1::Layer& layer) {
    layer.mutable_weights()->Resize(shape.inputs * layer.biases_size(), 0);
  };
  widen(*model.mutable_linear());
  if (model.has_by_cost()) widen(*model.mutable_by_cost());
  return absl::OkStatus();
}

}  // namespace

ForecasterKind ConstantKind() {
  return PerceptronKind(kConstantKind, ForecasterKind::Response::kNone, FitConstant);
}

}  // namespace solvent
