#include "trainer/graph_jobs/graph_job.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <ranges>
#include <utility>

#include "absl/time/clock.h"
#include "trainer/graph_jobs/graph_model.h"
#include "trainer/models/adam.h"
#include "trainer/models/stored_model.h"
#include "trainer/training/checkpoint.h"
#include "trainer/training/recipe.h"
#include "trainer/training/time_budget.h"

namespace solvent {
namespace {

// Lower is better.
double Shortfall(const v1::EpochReport& report) {
  if (report.has_validation_share_of_greedy()) return -report.validation_share_of_greedy();
  return report.has_validation_value_error() ? report.validation_value_error() : report.loss();
}

// What training and validation are measured against. For sets, the latter is the greedy rule.
struct Labels {
  std::vector<double> train;
  std::vector<double> validation;
};

class GraphLoop {
 public:
  GraphLoop(const GraphWorkload& workload, const Labels& labels, const JobContext& context,
            TrainedGraphModel& trained)
      : workload_(workload),
        labels_(labels),
        context_(context),
        trained_(trained),
        model_(trained.model, context.device),
        shape_{.parameters = ParameterCount(trained.model),
               .steps_per_epoch =
                   (std::ssize(workload.train) - 1) / workload.training().batch_size() + 1,
               .epochs = workload.training().epochs()},
        weights_(FlattenParameters(trained.model), context.device),
        best_(weights_),
        adam_{Filled(workload.training().learning_rate()), Filled(0), Filled(0)} {}

  absl::Status Run(absl::Time deadline) {
    SOLVENT_RETURN_IF_ERROR(Resume());
    absl::Time last_saved = absl::Now();
    while (steps_done_ < shape_.steps() && !trained_.result.out_of_time()) {
      if (context_.stop.stop_requested()) {
        SOLVENT_RETURN_IF_ERROR(Save());
        return absl::CancelledError("cancelled");
      }
      SOLVENT_RETURN_IF_ERROR(Step());
      if (steps_done_ % shape_.steps_per_epoch == 0) SOLVENT_RETURN_IF_ERROR(EndEpoch());
      trained_.result.set_out_of_time(absl::Now() > deadline && steps_done_ < shape_.steps());
      if (absl::Now() - last_saved < context_.checkpoint_interval) continue;
      SOLVENT_RETURN_IF_ERROR(Save());
      last_saved = absl::Now();
    }
    SetParameters((trained_.epochs.empty() ? weights_ : best_).ToHost(), trained_.model);
    return absl::OkStatus();
  }

 private:
  DeviceVector Filled(double value) const {
    return {std::vector(shape_.parameters, static_cast<float>(value)), context_.device};
  }

  absl::Status Step() {
    const std::uint64_t seed = workload_.spec.seed();
    const size_t epoch = trained_.epochs.size() + 1;
    const size_t first = steps_done_ % shape_.steps_per_epoch * workload_.training().batch_size();
    if (first == 0 || order_.empty())
      order_ = KeyedRandom(seed, Purpose::kSampleOrder, epoch)
                   .Permutation(static_cast<int>(workload_.train.size()));
    std::vector<const AttributedGraph*> graphs;
    std::vector<double> labels;
    std::vector<KeyedRandom> randoms;
    for (const int index :
         order_ | std::views::drop(first) | std::views::take(workload_.training().batch_size())) {
      graphs.push_back(&workload_.train[index].graph);
      if (!labels_.train.empty()) labels.push_back(labels_.train[index]);
      randoms.emplace_back(seed, Purpose::kNodeNoise, epoch, index);
    }
    const GraphModel::Slope slope = model_.Differentiate(weights_, graphs, labels, randoms);
    if (!std::isfinite(slope.loss))
      return BadInput("training diverged in epoch ", epoch, "; lower learning_rate");
    epoch_loss_ += slope.loss * static_cast<double>(graphs.size());
    const double rate = RateFactor(v1::RECIPE_LINEAR, steps_done_, shape_.steps());
    weights_ = adam_.Update(weights_, slope.gradient, ++steps_done_, rate);
    context_.observer.OnStep(steps_done_, shape_.steps());
    return absl::OkStatus();
  }

  absl::Status EndEpoch() {
    // It runs to its end, so that a stop finds the loop between steps.
    SOLVENT_ASSIGN_OR_RETURN(const auto answers, model_.Answer(weights_, workload_.validation, {}));
    v1::EpochReport report;
    report.set_epoch(static_cast<int>(trained_.epochs.size()) + 1);
    report.set_loss(std::exchange(epoch_loss_, 0) / static_cast<double>(workload_.train.size()));
    if (workload_.spec.has_set_prediction()) {
      report.set_validation_share_of_greedy(MeanShare(ValuesOf(answers), labels_.validation));
    } else if (const auto error = RelativeError(ValuesOf(answers), labels_.validation)) {
      report.set_validation_value_error(*error);
    }
    if (std::ranges::all_of(trained_.epochs,
                            [&](const auto& past) { return Shortfall(report) <= Shortfall(past); }))
      best_ = weights_;
    context_.observer.OnEpoch(trained_.epochs.emplace_back(report));
    return absl::OkStatus();
  }

  absl::Status Save() {
    if (context_.directory.empty()) return absl::OkStatus();
    v1::Checkpoint checkpoint;
    checkpoint.set_format_version(kCheckpointFormatVersion);
    checkpoint.set_steps_done(steps_done_);
    checkpoint.set_epoch_loss(epoch_loss_);
    checkpoint.mutable_epochs()->Assign(trained_.epochs.begin(), trained_.epochs.end());
    CopyTo(weights_, *checkpoint.add_weights());
    CopyTo(best_, *checkpoint.mutable_best_weights());
    CopyTo(adam_.first_moment, *checkpoint.mutable_first_moment());
    CopyTo(adam_.second_moment, *checkpoint.mutable_second_moment());
    SOLVENT_RETURN_IF_ERROR(SaveCheckpoint(context_.directory, checkpoint));
    context_.observer.OnCheckpoint();
    return absl::OkStatus();
  }

  absl::Status Resume() {
    if (context_.directory.empty()) return absl::OkStatus();
    SOLVENT_ASSIGN_OR_RETURN(
        const std::optional<v1::Checkpoint> saved,
        LoadCheckpoint(context_.directory, shape_,
                       [&](const std::string& warning) { context_.observer.OnWarning(warning); }));
    if (!saved) return absl::OkStatus();
    const auto on_device = [&](const v1::FlatVector& vector) {
      return DeviceVector(vector.values(), context_.device);
    };
    steps_done_ = saved->steps_done();
    epoch_loss_ = saved->epoch_loss();
    weights_ = on_device(saved->weights(0));
    best_ = on_device(saved->best_weights());
    adam_ = {adam_.rates, on_device(saved->first_moment()), on_device(saved->second_moment())};
    for (const v1::EpochReport& report : saved->epochs())
      context_.observer.OnEpoch(trained_.epochs.emplace_back(report));
    return absl::OkStatus();
  }

  const GraphWorkload& workload_;
  const Labels& labels_;
  const JobContext& context_;
  TrainedGraphModel& trained_;
  const GraphModel model_;
  const JobShape shape_;
  DeviceVector weights_;
  DeviceVector best_;
  Adam adam_;
  std::int64_t steps_done_ = 0;
  double epoch_loss_ = 0;
  std::vector<int> order_;
};

absl::StatusOr<Labels> LabelsOf(const GraphWorkload& workload, JobSolves& solves) {
  if (workload.spec.has_set_prediction())
    return Labels{.validation = GreedySizes(workload.spec, workload.validation)};
  Labels labels;
  SOLVENT_ASSIGN_OR_RETURN(labels.train, SolveInstances(workload.spec, workload.train, solves));
  SOLVENT_ASSIGN_OR_RETURN(labels.validation,
                           SolveInstances(workload.spec, workload.validation, solves));
  return labels;
}

template <typename Term>
double MeanOf(Doubles values, Term term) {
  return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), term) /
         static_cast<double>(values.size());
}

absl::Status TestGraphs(const GraphWorkload& workload, const Labels& labels, JobSolves& solves,
                        const JobContext& context, TrainedGraphModel& trained) {
  const v1::StoredModel& model = trained.model;
  SOLVENT_RETURN_IF_ERROR(ValidateStoredModel(model));
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<double> optima,
                           SolveInstances(workload.spec, workload.test, solves));
  SOLVENT_ASSIGN_OR_RETURN(
      const auto answers,
      GraphModel(model, context.device)
          .Answer({FlattenParameters(model), context.device}, workload.test, context.stop));
  SOLVENT_ASSIGN_OR_RETURN(
      const v1::JobResult scored,
      ScoreAnswers(model, context.device, workload.test, ValuesOf(answers), optima, context.stop));
  trained.result.MergeFrom(scored);
  if (labels.train.empty()) return absl::OkStatus();
  if (const auto error =
          RelativeError(std::vector(optima.size(), MeanOf(labels.train, std::identity())), optima))
    trained.result.mutable_graph_scores()->set_constant_error(*error);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TrainedGraphModel> RunGraphJob(const GraphWorkload& workload, PoolLane& lane,
                                              const JobContext& context) {
  const absl::Time start = absl::Now();
  const auto elapsed = [&] { return absl::ToDoubleSeconds(absl::Now() - start); };
  JobSolves solves(lane);
  TrainedGraphModel trained{workload.model};
  std::optional<TimeBudget> budget(std::in_place, workload.training().max_seconds(),
                                   context.directory);
  context.observer.OnStage({"labelling"});
  SOLVENT_ASSIGN_OR_RETURN(const Labels labels, LabelsOf(workload, solves));
  if (const double scale = MeanOf(labels.train, [](double label) { return std::abs(label); });
      scale > 0)
    trained.model.mutable_graph()->set_value_scale(scale);
  context.observer.OnStage({});

  const double labelling_seconds = elapsed();
  SOLVENT_RETURN_IF_ERROR(GraphLoop(workload, labels, context, trained).Run(budget->Deadline()));
  budget.reset();
  v1::Timing& timing = *trained.result.mutable_timing();
  timing.set_training_seconds(elapsed());
  timing.set_network_seconds(timing.training_seconds() - labelling_seconds);
  timing.set_waiting_seconds(lane.waiting_seconds());
  timing.set_solving_seconds(lane.solving_seconds());
  timing.set_worker_threads(lane.pool_threads());

  context.observer.OnStage({"testing"});
  SOLVENT_RETURN_IF_ERROR(TestGraphs(workload, labels, solves, context, trained));
  timing.set_total_seconds(elapsed());
  timing.set_more_workers_would_help(lane.waiting_seconds() >= 0.3 * timing.total_seconds());
  timing.set_advice(timing.more_workers_would_help()
                        ? "More workers would help: much of the job was waiting for optima."
                        : "More workers would not help: they solve only for the optima.");
  *trained.result.mutable_solves() = solves.counts();
  return trained;
}

}  // namespace solvent
