#include "trainer/models/device_choice.h"

#include "common/milp.h"
#include "trainer/models/policies/policy.h"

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

double PassMultiplications(const v1::Network& network, bool features_per_cost, const v1::Milp& milp,
                           double samples, double tasks) {
  const double features = network.feature_means_size();
  const double costs = network.output_scales_size();
  const double hidden = network.hidden_units();
  const double rows = features_per_cost ? costs : 1;
  return samples * (rows * features * hidden + costs * (features + hidden)) +
         tasks * GnnMultiplications(VariableCount(milp) + RowCount(milp),
                                    milp.matrix().values_size(), network.gnn().embedding_size(),
                                    network.gnn().layers());
}

Device DeviceChoice::For(double multiplications) const {
  return automatic && multiplications < kFewestGpuMultiplications ? Device::kCpu : available;
}

Device DeviceChoice::For(const v1::StoredModel& model) const {
  // A model of values or sets may meet graphs of any size.
  if (model.has_graph()) return available;
  const v1::Network* network = PartsOf(model).network;
  if (network == nullptr) return For(0);
  return For(PassMultiplications(*network, model.inputs().features_per_cost(),
                                 model.inputs().base_task().milp(), kSamplesInPrediction,
                                 kSamplesInPrediction));
}

}  // namespace solvent
