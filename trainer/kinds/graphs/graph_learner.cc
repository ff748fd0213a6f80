#include "trainer/kinds/graphs/graph_learner.h"

#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "absl/time/clock.h"
#include "trainer/kinds/graphs/graph_model.h"

namespace solvent {
namespace {

class GraphLearner : public Learner {
 public:
  GraphLearner(const GraphJob& job, const GraphLabels& labels, const v1::StoredModel& model,
               Device device)
      : job_(job), labels_(labels), model_(model, *job.objective, device) {}

  std::int64_t sample_count() const override { return std::ssize(job_.train); }

  absl::Status StartStep(std::int64_t /*step*/, const DeviceVector& weights, int /*age*/) override {
    weights_ = weights;
    return absl::OkStatus();
  }

  absl::StatusOr<StepResult> FinishStep(std::int64_t step) override {
    const absl::Time start = absl::Now();
    const std::uint64_t seed = job_.spec.seed();
    const std::int64_t steps_per_epoch = job_.loop.StepsPerEpoch(sample_count());
    const std::int64_t epoch = step / steps_per_epoch + 1;
    const std::int64_t first = step % steps_per_epoch * job_.loop.batch_size;
    if (first == 0 || order_.empty())
      order_ = KeyedRandom(seed, Purpose::kSampleOrder, epoch)
                   .Permutation(static_cast<int>(sample_count()));
    std::vector<const AttributedGraph*> graphs;
    std::vector<double> labels;
    std::vector<KeyedRandom> randoms;
    for (const int index :
         order_ | std::views::drop(first) | std::views::take(job_.loop.batch_size)) {
      graphs.push_back(&job_.train[index].graph);
      if (!labels_.train.empty()) labels.push_back(labels_.train[index]);
      randoms.emplace_back(seed, Purpose::kNodeNoise, epoch, index);
    }
    const GraphModel::Slope slope =
        model_.Differentiate(*weights_, graphs, std::move(labels), randoms);
    if (!std::isfinite(slope.loss))
      return absl::FailedPreconditionError(
          absl::StrCat("training diverged in epoch ", epoch, "; lower learning_rate"));
    return StepResult{slope.loss * static_cast<double>(graphs.size()), slope.gradient,
                      absl::Now() - start};
  }

  absl::Status StartValidation(int /*epoch*/, const DeviceVector& weights) override {
    // No stop interrupts this, so that a stop always finds the loop between two steps.
    SOLVENT_ASSIGN_OR_RETURN(const auto answers, model_.Answer(weights, job_.validation, {}));
    validation_values_ = ValuesOf(answers);
    return absl::OkStatus();
  }

  absl::Status FinishValidation(v1::EpochReport& report) override {
    job_.objective->Report(validation_values_, labels_.validation, report);
    return absl::OkStatus();
  }

  // The loss of training stands in where every validation optimum is zero.
  ValidationScore ScoreOf(const v1::EpochReport& report) const override {
    // A few validation sets soon reach the same sizes in every epoch. The latest such epoch has had
    // the most training, so it gets a slight edge.
    if (report.has_validation_share_of_greedy())
      return {.regret = -report.validation_share_of_greedy() - 1e-12 * report.epoch()};
    return {.regret = report.has_validation_value_error() ? report.validation_value_error()
                                                          : report.loss()};
  }

 private:
  const GraphJob& job_;
  const GraphLabels& labels_;
  const GraphModel model_;
  // The weights of the step that has started.
  std::optional<DeviceVector> weights_;
  // The order of the training graphs in this epoch.
  std::vector<int> order_;
  std::vector<double> validation_values_;
};

}  // namespace

std::unique_ptr<Learner> MakeGraphLearner(const GraphJob& job, const GraphLabels& labels,
                                          const v1::StoredModel& model, Device device) {
  return std::make_unique<GraphLearner>(job, labels, model, device);
}

}  // namespace solvent
