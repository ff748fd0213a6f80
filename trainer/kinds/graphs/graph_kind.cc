#include "trainer/kinds/graphs/graph_kind.h"

#include <algorithm>

#include "trainer/kinds/graphs/run.h"
#include "trainer/models/device_choice.h"

namespace solvent {
namespace {

class ResolvedGraphJob : public ResolvedJob {
 public:
  explicit ResolvedGraphJob(GraphJob job) : job_(std::move(job)) {}

  const v1::JobSpec& spec() const override { return job_.spec; }
  Diagnostics Notes(int /*pool_threads*/) const override { return job_.notes; }

  double LargestPass() const override {
    const v1::GraphNetworkSpec& network = job_.model.graph().network();
    double sum = 0;
    for (const Instance& instance : job_.train) {
      sum += GnnMultiplications(instance.graph.nodes(), instance.graph.edges(),
                                network.embedding_size(), std::max(1, network.gnn_layers()));
    }
    return sum * std::min(1.0, job_.loop.batch_size / static_cast<double>(job_.train.size()));
  }

  absl::StatusOr<FinishedJob> Run(PoolLane& lane, const JobContext& context) const override {
    return RunGraphJob(job_, lane, context);
  }

 private:
  const GraphJob job_;
};

}  // namespace

std::unique_ptr<ResolvedJob> AsResolvedJob(GraphJob job) {
  return std::make_unique<ResolvedGraphJob>(std::move(job));
}

}  // namespace solvent
