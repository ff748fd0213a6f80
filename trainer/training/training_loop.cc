#include "trainer/training/training_loop.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "trainer/models/adam.h"
#include "trainer/training/batch_source.h"
#include "trainer/training/checkpoint.h"
#include "trainer/training/job_loss.h"
#include "trainer/training/known_solutions.h"
#include "trainer/training/loss_batch.h"
#include "trainer/training/recipe.h"
#include "trainer/training/recorded_decisions.h"
#include "trainer/training/training_tasks.h"
#include "trainer/training/validator.h"

namespace solvent {
namespace {

// An early checkpoint shows the scheduler that the job gets somewhere between crashes.
constexpr absl::Duration kFirstCheckpoint = absl::Milliseconds(500);

JobShape ShapeOf(const Workload& workload, const v1::StoredModel& model, const Loss& loss) {
  const v1::TrainingSpec& training = workload.training();
  return {.parameters = ParameterCount(model),
          .steps_per_epoch = (std::ssize(workload.data.train) - 1) / training.batch_size() + 1,
          .epochs = training.epochs(),
          .staleness = training.staleness(),
          .loss_state_size = static_cast<int>(loss.FirstState().size())};
}

Adam NewAdam(const v1::TrainingSpec& training, const v1::StoredModel& model, Device device) {
  std::vector<float> rates;
  for (const ParameterShape& shape : ParameterShapes(model)) {
    const double rate = shape.in_gnn() ? training.gnn_learning_rate() : training.learning_rate();
    rates.insert(rates.end(), shape.size(), static_cast<float>(rate));
  }
  const DeviceVector zeros(std::vector<float>(rates.size()), device);
  return {DeviceVector(rates, device), zeros, zeros};
}

std::vector<bool> AbsentCosts(const Dataset& data, int sample) {
  std::vector<bool> absent(data.absent.empty() ? 0 : data.cost_count());
  for (int k = 0; k < absent.size(); ++k) absent[k] = !data.Has(sample, k);
  return absent;
}

LossRun LeftOut(size_t costs) { co_return {.gradient = std::vector<double>(costs)}; }

class Loop : public TrainingRun {
 public:
  Loop(const Workload& workload, std::unique_ptr<Loss> loss, JobSolves& solves,
       const JobContext& context, const v1::StoredModel& model)
      : workload_(workload),
        training_(workload.training()),
        loss_(std::move(loss)),
        solves_(solves),
        context_(context),
        shape_(ShapeOf(workload, model, *loss_)),
        task_changes_(TrainingTaskChanges(workload)),
        cost_scales_(CostScales(workload.data)),
        // Adam ignores the gradient's scale only well above its epsilon, and below float overflow.
        gradient_unit_(std::pow(
            std::accumulate(model.output_scales().begin(), model.output_scales().end(), 0.0) /
                model.output_scales_size(),
            loss_->definition().degree)),
        network_(model, context.device),
        batches_(workload, shape_, loss_->NeedsSolves(), solves, context),
        validator_(workload, network_, solves, context),
        adam_(NewAdam(training_, model, context.device)),
        weights_{DeviceVector(FlattenParameters(model), context.device)},
        loss_states_{loss_->FirstState()},
        starts_(shape_.staleness, shape_.steps_per_epoch) {}

  absl::Status Begin() {
    SOLVENT_RETURN_IF_ERROR(UnlessOutOfTime(Restore()));
    if (const auto note = InfeasibleDecisionsNote(workload_); note && steps_done_ == 0)
      context_.observer.OnWarning(*note);
    return absl::OkStatus();
  }

  absl::Status TrainThrough(int epoch) override {
    if (out_of_time_) return absl::OkStatus();
    absl::Status status =
        UnlessOutOfTime(RunSteps(std::min(epoch * shape_.steps_per_epoch, shape_.steps())));
    // A step changes nothing until its last wait is over, so a stop leaves the state whole.
    if (status.ok() || absl::IsCancelled(status)) status.Update(SaveIfAdvanced());
    return status;
  }

  bool GoesOnAfter(int epoch) const override {
    if (epochs_done() > epoch) return true;
    return !out_of_time_ && steps_done_ < shape_.steps() &&
           !validator_.OutOfPatience(epochs_done());
  }

  ValidationScore BestScore(int through_epoch) const override {
    return validator_.BestScore(through_epoch);
  }

  const std::vector<v1::EpochReport>& epochs() const override { return validator_.reports(); }

  TrainingOutcome Conclude(v1::StoredModel& model) const override {
    const bool keeps_best = validator_.best_weights() && (training_.patience() > 0 || out_of_time_);
    SetParameters((keeps_best ? *validator_.best_weights() : weights_.back()).ToHost(), model);
    return {.epochs = validator_.reports(),
            .kept_epoch = keeps_best ? validator_.best_epoch() : epochs_done(),
            .out_of_time = out_of_time_,
            .network_seconds = absl::ToDoubleSeconds(network_time_)};
  }

 private:
  struct Step {
    TrueOptima::Request batch;
    Network::Pass pass;
    std::vector<double> loss_state;
    // It refers to the fields above.
    std::optional<LossBatch> losses;
  };

  int epochs_done() const { return static_cast<int>(steps_done_ / shape_.steps_per_epoch); }

  absl::Status UnlessOutOfTime(absl::Status status) {
    out_of_time_ |= absl::IsDeadlineExceeded(status);
    return absl::IsDeadlineExceeded(status) ? absl::OkStatus() : std::move(status);
  }

  absl::Status RunSteps(std::int64_t last) {
    absl::Time next_checkpoint =
        absl::Now() + std::min(kFirstCheckpoint, context_.checkpoint_interval);
    context_.observer.OnStep(steps_done_, shape_.steps());
    while (steps_done_ < last && !validator_.OutOfPatience(epochs_done())) {
      if (context_.stop.stop_requested()) return absl::CancelledError("cancelled");
      if (absl::Now() >= context_.deadline) return absl::DeadlineExceededError("out of time");
      while (in_flight_.size() <= shape_.staleness &&
             steps_done_ + in_flight_.size() < shape_.steps()) {
        SOLVENT_RETURN_IF_ERROR(Launch(steps_done_ + std::ssize(in_flight_)));
      }
      SOLVENT_RETURN_IF_ERROR(Finish(in_flight_.front()));
      in_flight_.pop_front();
      context_.observer.OnStep(steps_done_, shape_.steps());
      if (absl::Now() >= next_checkpoint) {
        SOLVENT_RETURN_IF_ERROR(SaveIfAdvanced());
        next_checkpoint = absl::Now() + context_.checkpoint_interval;
      }
    }
    return validator_.Poll(/*wait=*/true);
  }

  LossBatch::Sample StartLoss(const Step& step, int index, std::int64_t number) const {
    const auto& [sample, task] = step.batch.cases[index];
    const Dataset& data = workload_.data;
    const Doubles true_solution =
        step.batch.optima.empty() ? Doubles() : step.batch.solution(index);
    if (data.holds_decisions && true_solution.empty())
      return {.task = task, .run = LeftOut(data.cost_count())};
    return {
        .task = task,
        .true_solution = true_solution,
        .start = starts_.Find(sample, number),
        .true_basis =
            step.batch.optima.empty() ? std::string_view() : step.batch.optima[index]->basis(),
        .solved =
            RandomFor(Purpose::kSolveRatio, number, sample).Uniform() < training_.solve_ratio(),
        .run = loss_->Start({.task = task->task(),
                             .predicted_costs = step.pass.predictions[index],
                             .true_costs = data.holds_decisions ? Doubles() : data.Costs(sample),
                             .true_solution = true_solution,
                             .cost_scales = cost_scales_,
                             .state = step.loss_state,
                             .task_changes = task_changes_,
                             .absent = AbsentCosts(data, sample),
                             .random = RandomFor(Purpose::kLoss, number, sample)})};
  }

  KeyedRandom RandomFor(Purpose purpose, std::int64_t step, int sample) const {
    return KeyedRandom(workload_.spec.seed(), purpose, step / shape_.steps_per_epoch, sample);
  }

  absl::Status Launch(std::int64_t number) {
    Step& step = in_flight_.emplace_back();
    SOLVENT_ASSIGN_OR_RETURN(step.batch, batches_.Take(number));
    const std::int64_t age = steps_done_ - std::max<std::int64_t>(0, number - shape_.staleness);
    const absl::Time start = absl::Now();
    step.pass = network_.Forward(*(weights_.end() - 1 - age), workload_.data, step.batch.cases);
    network_time_ += absl::Now() - start;
    SOLVENT_RETURN_IF_ERROR(CheckFinite(step.pass.predictions));

    step.loss_state = *(loss_states_.end() - 1 - age);
    std::vector<LossBatch::Sample> samples;
    samples.reserve(step.batch.cases.size());
    for (int i = 0; i < step.batch.cases.size(); ++i) samples.push_back(StartLoss(step, i, number));
    step.losses.emplace(std::move(samples), training_, task_changes_, solves_);
    return batches_.LookAheadOf(number);
  }

  // Lets the rounds of a loss that needs several overlap between steps.
  absl::Status AdvanceLaterSteps() {
    for (Step& step : in_flight_ | std::views::drop(1))
      SOLVENT_RETURN_IF_ERROR(step.losses->AdvanceIfReady());
    return absl::OkStatus();
  }

  absl::Status Finish(Step& step) {
    const bool ends_epoch = (steps_done_ + 1) % shape_.steps_per_epoch == 0;
    SOLVENT_RETURN_IF_ERROR(validator_.Poll(/*wait=*/ends_epoch));
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<LossOutput> outputs,
                             step.losses->Finish(known_, [&] { return AdvanceLaterSteps(); }));

    const double share = 1 / (gradient_unit_ * static_cast<double>(outputs.size()));
    std::vector<double> gradient;
    gradient.reserve(step.pass.predictions.costs.size());
    for (const LossOutput& output : outputs) {
      epoch_loss_ += output.value;
      for (const double slope : output.gradient) gradient.push_back(slope * share);
    }
    step.losses->Remember(known_);
    if (SamplesRepeatTheirTasks(workload_)) KeepStarts(step);
    loss_states_.push_back(loss_->NextState(loss_states_.back(), outputs));
    Apply(step.pass, gradient);
    if (loss_states_.size() > weights_.size()) loss_states_.pop_front();
    if (!ends_epoch) return absl::OkStatus();

    v1::EpochReport report;
    report.set_epoch(epochs_done());
    report.set_loss(std::exchange(epoch_loss_, 0) /
                    static_cast<double>(workload_.data.train.size()));
    return validator_.Begin(report, weights_.back());
  }

  void KeepStarts(const Step& step) {
    for (int i = 0; i < step.batch.cases.size(); ++i) {
      const auto& [sample, task] = step.batch.cases[i];
      const v1::SolveResult* result = step.losses->FirstResult(i);
      if (result == nullptr || result->basis().empty()) continue;
      starts_.Add(sample, steps_done_, *result, HasIntegers(task->milp(), training_.solves()));
    }
  }

  void Apply(const Network::Pass& pass, Doubles gradient) {
    const absl::Time start = absl::Now();
    const double rate = RateFactor(workload_.job().recipe(), steps_done_, shape_.steps());
    weights_.push_back(
        adam_.Update(weights_.back(), network_.Backward(pass, gradient), ++steps_done_, rate));
    if (weights_.size() > shape_.staleness + 1) weights_.pop_front();
    network_time_ += absl::Now() - start;
  }

  absl::Status SaveIfAdvanced() {
    if (context_.directory.empty() || steps_done_ == steps_saved_) return absl::OkStatus();
    v1::Checkpoint checkpoint;
    checkpoint.set_format_version(kCheckpointFormatVersion);
    checkpoint.set_steps_done(steps_done_);
    for (const DeviceVector& weights : weights_) CopyTo(weights, *checkpoint.add_weights());
    for (const std::vector<double>& state : loss_states_) {
      if (!state.empty())
        checkpoint.add_loss_states()->mutable_values()->Assign(state.begin(), state.end());
    }
    CopyTo(adam_.first_moment, *checkpoint.mutable_first_moment());
    CopyTo(adam_.second_moment, *checkpoint.mutable_second_moment());
    checkpoint.set_epoch_loss(epoch_loss_);
    validator_.Save(checkpoint);
    starts_.Save(*checkpoint.mutable_training_starts());
    for (const Doubles solution : known_.All()) {
      checkpoint.add_known_solutions()->mutable_values()->Assign(solution.begin(), solution.end());
    }
    *checkpoint.mutable_solves() = solves_.counts();
    SOLVENT_RETURN_IF_ERROR(SaveCheckpoint(context_.directory, checkpoint));
    steps_saved_ = steps_done_;
    context_.observer.OnCheckpoint();
    return absl::OkStatus();
  }

  absl::Status Restore() {
    if (context_.directory.empty()) return absl::OkStatus();
    SOLVENT_ASSIGN_OR_RETURN(
        const std::optional<v1::Checkpoint> checkpoint,
        LoadCheckpoint(context_.directory, shape_,
                       [&](const std::string& text) { context_.observer.OnWarning(text); }));
    if (!checkpoint) return absl::OkStatus();
    steps_saved_ = steps_done_ = checkpoint->steps_done();
    weights_.clear();
    for (const v1::FlatVector& weights : checkpoint->weights())
      weights_.emplace_back(weights.values(), context_.device);
    loss_states_.clear();
    for (const v1::LossState& state : checkpoint->loss_states())
      loss_states_.emplace_back(state.values().begin(), state.values().end());
    loss_states_.resize(weights_.size());
    adam_.first_moment = DeviceVector(checkpoint->first_moment().values(), context_.device);
    adam_.second_moment = DeviceVector(checkpoint->second_moment().values(), context_.device);
    epoch_loss_ = checkpoint->epoch_loss();
    for (const v1::KnownSolution& solution : checkpoint->known_solutions())
      known_.Add(View(solution.values()));
    starts_.Restore(checkpoint->training_starts());
    solves_.counts() = checkpoint->solves();
    return validator_.Restore(*checkpoint);
  }

  const Workload& workload_;
  const v1::TrainingSpec& training_;
  const std::unique_ptr<Loss> loss_;
  JobSolves& solves_;
  const JobContext& context_;
  const JobShape shape_;
  const bool task_changes_;
  const std::vector<double> cost_scales_;
  const double gradient_unit_;
  const Network network_;
  BatchSource batches_;
  std::deque<Step> in_flight_;
  absl::Duration network_time_;
  std::int64_t steps_saved_ = 0;
  bool out_of_time_ = false;

  // What a checkpoint holds.
  Validator validator_;
  Adam adam_;
  std::deque<DeviceVector> weights_;
  // One beside each of the weights.
  std::deque<std::vector<double>> loss_states_;
  WarmStarts starts_;
  std::int64_t steps_done_ = 0;
  double epoch_loss_ = 0;
  KnownSolutions known_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<TrainingRun>> TrainingRun::Start(const Workload& workload,
                                                                JobSolves& solves,
                                                                const JobContext& context,
                                                                const v1::StoredModel& model) {
  SOLVENT_ASSIGN_OR_RETURN(std::unique_ptr<Loss> loss, LossOf(workload));
  solves.lane().set_deadline(context.deadline);
  auto loop = std::make_unique<Loop>(workload, std::move(loss), solves, context, model);
  SOLVENT_RETURN_IF_ERROR(loop->Begin());
  return loop;
}

absl::StatusOr<TrainingOutcome> Train(const Workload& workload, JobSolves& solves,
                                      const JobContext& context, v1::StoredModel& model) {
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<TrainingRun> run,
                           TrainingRun::Start(workload, solves, context, model));
  SOLVENT_RETURN_IF_ERROR(run->TrainThrough(workload.training().epochs()));
  return run->Conclude(model);
}

}  // namespace solvent
