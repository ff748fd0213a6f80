#include "trainer/models/device_choice.h"

#include "common/milp.h"

namespace solvent {
namespace {

// A CPU core makes a forward and backward pass of this size in a few milliseconds, which is about
// what a GPU needs to launch the pass's kernels. The figure has not been measured on a GPU.
constexpr double kFewestGpuMultiplications = 1e7;
constexpr double kSamplesInPrediction = 32;

}  // namespace

// A layer has about four dense maps at each node.
double GnnMultiplications(double nodes, double edges, double width, double layers) {
  return layers * width * (4 * nodes * width + 2 * edges);
}

double PassMultiplications(const v1::StoredModel& model, const v1::Milp& milp, double samples,
                           double tasks) {
  const double features = model.feature_names_size();
  const double costs = model.cost_names_size();
  const double hidden = model.hidden_units();
  const double rows = model.features_per_cost() ? costs : 1;
  return samples * (rows * features * hidden + costs * (features + hidden)) +
         tasks * GnnMultiplications(VariableCount(milp) + RowCount(milp),
                                    milp.matrix().values_size(), model.gnn().embedding_size(),
                                    model.gnn().layers());
}

Device DeviceChoice::For(double multiplications) const {
  return automatic && multiplications < kFewestGpuMultiplications ? Device::kCpu : available;
}

Device DeviceChoice::For(const v1::StoredModel& model) const {
  // A model of values or sets may meet graphs of any size.
  if (model.has_graph()) return available;
  return For(PassMultiplications(model, model.base_task().milp(), kSamplesInPrediction,
                                 kSamplesInPrediction));
}

}  // namespace solvent
