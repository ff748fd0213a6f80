#include "trainer/jobs/device_choice.h"

#include <algorithm>

#include "trainer/training/candidate_plans.h"
#include "trainer/training/initial_model.h"

namespace solvent {
namespace {

// A CPU core makes a forward and backward pass of this size in a few milliseconds, which is about
// what a GPU needs to launch the pass's kernels. The figure has not been measured on a GPU.
constexpr double kFewestGpuMultiplications = 1e7;
constexpr double kSamplesInPrediction = 32;

// A layer has about four dense maps at each node.
double GnnMultiplications(double nodes, double edges, double width, double layers) {
  return layers * width * (4 * nodes * width + 2 * edges);
}

// In one forward pass over some samples, which have `tasks` different tasks of the size of `milp`.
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

Device DeviceForWork(const DeviceChoice& choice, double multiplications) {
  return choice.automatic && multiplications < kFewestGpuMultiplications ? Device::kCpu
                                                                         : choice.available;
}

}  // namespace

Device DeviceChoice::For(const Workload& workload) const {
  const double samples = std::min<double>(workload.training().batch_size(),
                                          static_cast<double>(workload.data.train.size()));
  const auto work_of = [&](const Workload& one) {
    return PassMultiplications(Architecture(one), workload.family.base()->milp(), samples,
                               workload.family.varies() ? samples : 1);
  };
  double most = work_of(workload);
  if (workload.job().recipe() == v1::RECIPE_AUTO) {
    const double rate = FineTuningRates(workload).front();
    for (const Plan& plan : StartingPlans(workload))
      most = std::max(most, work_of(FineTuningWorkload(workload, plan.network, rate)));
  }
  return DeviceForWork(*this, most);
}

Device DeviceChoice::For(const GraphWorkload& workload) const {
  const v1::GraphNetworkSpec& network = workload.model.graph().network();
  double sum = 0;
  for (const Instance& instance : workload.train) {
    sum += GnnMultiplications(instance.graph.nodes(), instance.graph.edges(),
                              network.embedding_size(), std::max(1, network.gnn_layers()));
  }
  const auto graphs = static_cast<double>(workload.train.size());
  return DeviceForWork(*this, sum * std::min(1.0, workload.training().batch_size() / graphs));
}

Device DeviceChoice::For(const v1::StoredModel& model) const {
  // A model of values or sets may meet graphs of any size.
  if (model.has_graph()) return available;
  return DeviceForWork(*this, PassMultiplications(model, model.base_task().milp(),
                                                  kSamplesInPrediction, kSamplesInPrediction));
}

}  // namespace solvent
