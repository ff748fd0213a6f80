#include "trainer/training/training_loop.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// An early checkpoint shows the scheduler that the job gets somewhere between crashes.
constexpr absl::Duration kFirstCheckpoint = absl::Milliseconds(500);

Adam NewAdam(const LoopSettings& settings, const Parameters& parameters, Device device) {
  std::vector<float> rates;
  for (const v1::Parameter& parameter : parameters) {
    const double rate =
        IsInGnn(parameter.name()) ? settings.gnn_learning_rate : settings.learning_rate;
    rates.insert(rates.end(), parameter.values_size(), static_cast<float>(rate));
  }
  const DeviceVector zeros(std::vector<float>(rates.size()), device);
  return {DeviceVector(rates, device), zeros, zeros};
}

// Returns the share of the learning rates to use at a step, which counts from 0.
double CosineDecay(std::int64_t step, std::int64_t steps) {
  return (1 + std::cos(std::numbers::pi * static_cast<double>(step) / static_cast<double>(steps))) /
         2;
}

}  // namespace

TrainingLoop::TrainingLoop(std::unique_ptr<Learner> learner, const LoopSettings& settings,
                           const Parameters& parameters, const JobContext& context)
    : learner_(std::move(learner)),
      settings_(settings),
      context_(context),
      shape_{.parameters = std::ssize(FlattenParameters(parameters)),
             .steps_per_epoch = settings.StepsPerEpoch(learner_->sample_count()),
             .epochs = settings.epochs,
             .staleness = settings.staleness,
             .loss_state_size = learner_->loss_state_size(),
             .keeps_best = settings.keep != LoopSettings::Keep::kLast},
      validator_(*learner_, settings_, context),
      adam_(NewAdam(settings, parameters, context.device)),
      weights_{DeviceVector(FlattenParameters(parameters), context.device)} {}

absl::StatusOr<std::unique_ptr<TrainingLoop>> TrainingLoop::Start(std::unique_ptr<Learner> learner,
                                                                  const LoopSettings& settings,
                                                                  const Parameters& parameters,
                                                                  const JobContext& context) {
  std::unique_ptr<TrainingLoop> loop(
      new TrainingLoop(std::move(learner), settings, parameters, context));
  SOLVENT_RETURN_IF_ERROR(loop->UnlessOutOfTime(loop->Restore()));
  return loop;
}

absl::Status TrainingLoop::TrainThrough(int epoch) {
  if (out_of_time_) return absl::OkStatus();
  absl::Status status =
      UnlessOutOfTime(RunSteps(std::min(epoch * shape_.steps_per_epoch, shape_.steps())));
  // A step changes nothing until its last wait is over, so a stop leaves the state whole.
  if (status.ok() || absl::IsCancelled(status)) status.Update(SaveIfAdvanced());
  return status;
}

bool TrainingLoop::GoesOnAfter(int epoch) const {
  if (epochs_done() > epoch) return true;
  return !out_of_time_ && steps_done_ < shape_.steps() && !validator_.OutOfPatience(epochs_done());
}

TrainingOutcome TrainingLoop::Conclude(Parameters& parameters) const {
  const bool keeps_best =
      validator_.best_weights() && (settings_.keep != LoopSettings::Keep::kLast || out_of_time_);
  SetParameters((keeps_best ? *validator_.best_weights() : weights_.back()).ToHost(), parameters);
  return {.epochs = validator_.reports(),
          .kept_epoch = keeps_best ? validator_.best_epoch() : epochs_done(),
          .out_of_time = out_of_time_,
          .network_seconds = absl::ToDoubleSeconds(network_time_)};
}

absl::Status TrainingLoop::UnlessOutOfTime(absl::Status status) {
  out_of_time_ |= absl::IsDeadlineExceeded(status);
  return absl::IsDeadlineExceeded(status) ? absl::OkStatus() : std::move(status);
}

absl::Status TrainingLoop::RunSteps(std::int64_t last) {
  absl::Time next_checkpoint =
      absl::Now() + std::min(kFirstCheckpoint, context_.checkpoint_interval);
  context_.observer.OnStep(steps_done_, shape_.steps());
  while (steps_done_ < last && !validator_.OutOfPatience(epochs_done())) {
    if (context_.stop.stop_requested()) return absl::CancelledError("cancelled");
    if (absl::Now() >= context_.deadline) {
      // An epoch that has just ended may be the best, if its score is there without a wait.
      SOLVENT_RETURN_IF_ERROR(validator_.Poll(/*wait=*/false));
      return absl::DeadlineExceededError("out of time");
    }
    for (; steps_started_ < std::min(steps_done_ + shape_.staleness + 1, shape_.steps());
         ++steps_started_) {
      const auto age = static_cast<int>(
          steps_done_ - std::max<std::int64_t>(0, steps_started_ - shape_.staleness));
      SOLVENT_RETURN_IF_ERROR(
          learner_->StartStep(steps_started_, *(weights_.end() - 1 - age), age));
    }
    SOLVENT_RETURN_IF_ERROR(FinishStep());
    context_.observer.OnStep(steps_done_, shape_.steps());
    if (absl::Now() >= next_checkpoint) {
      SOLVENT_RETURN_IF_ERROR(SaveIfAdvanced());
      next_checkpoint = absl::Now() + context_.checkpoint_interval;
    }
  }
  return validator_.Poll(/*wait=*/true);
}

absl::Status TrainingLoop::FinishStep() {
  const bool ends_epoch = (steps_done_ + 1) % shape_.steps_per_epoch == 0;
  SOLVENT_RETURN_IF_ERROR(validator_.Poll(/*wait=*/ends_epoch));
  SOLVENT_ASSIGN_OR_RETURN(const Learner::StepResult step, learner_->FinishStep(steps_done_));
  epoch_loss_ += step.loss;
  const absl::Time start = absl::Now();
  const double rate = settings_.decays ? CosineDecay(steps_done_, shape_.steps()) : 1;
  weights_.push_back(adam_.Update(weights_.back(), step.gradient, ++steps_done_, rate));
  if (weights_.size() > shape_.staleness + 1) weights_.pop_front();
  network_time_ += step.network_time + (absl::Now() - start);
  if (!ends_epoch) return absl::OkStatus();

  v1::EpochReport report;
  report.set_epoch(epochs_done());
  report.set_loss(std::exchange(epoch_loss_, 0) / static_cast<double>(learner_->sample_count()));
  return validator_.Begin(report, weights_.back());
}

absl::Status TrainingLoop::SaveIfAdvanced() {
  if (context_.directory.empty() || steps_done_ == steps_saved_) return absl::OkStatus();
  v1::Checkpoint checkpoint;
  checkpoint.set_format_version(kCheckpointFormatVersion);
  checkpoint.set_steps_done(steps_done_);
  for (const DeviceVector& weights : weights_) CopyTo(weights, *checkpoint.add_weights());
  CopyTo(adam_.first_moment, *checkpoint.mutable_first_moment());
  CopyTo(adam_.second_moment, *checkpoint.mutable_second_moment());
  checkpoint.set_epoch_loss(epoch_loss_);
  validator_.Save(checkpoint);
  learner_->Save(checkpoint);
  SOLVENT_RETURN_IF_ERROR(SaveCheckpoint(context_.directory, checkpoint));
  steps_saved_ = steps_done_;
  context_.observer.OnCheckpoint();
  return absl::OkStatus();
}

absl::Status TrainingLoop::Restore() {
  if (context_.directory.empty()) return absl::OkStatus();
  const auto warn = [&](const std::string& text) {
    context_.observer.OnWarning(MakeWarning("damaged-checkpoint", text));
  };
  SOLVENT_ASSIGN_OR_RETURN(const std::optional<v1::Checkpoint> checkpoint,
                           LoadCheckpoint(context_.directory, shape_, warn));
  if (!checkpoint) return absl::OkStatus();
  steps_started_ = steps_saved_ = steps_done_ = checkpoint->steps_done();
  weights_.clear();
  for (const v1::FlatVector& weights : checkpoint->weights())
    weights_.emplace_back(weights.values(), context_.device);
  adam_.first_moment = DeviceVector(checkpoint->first_moment().values(), context_.device);
  adam_.second_moment = DeviceVector(checkpoint->second_moment().values(), context_.device);
  epoch_loss_ = checkpoint->epoch_loss();
  learner_->Restore(*checkpoint);
  return validator_.Restore(*checkpoint);
}

absl::StatusOr<TrainingOutcome> Train(std::unique_ptr<Learner> learner,
                                      const LoopSettings& settings, const JobContext& context,
                                      Parameters& parameters) {
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<TrainingLoop> loop,
                           TrainingLoop::Start(std::move(learner), settings, parameters, context));
  SOLVENT_RETURN_IF_ERROR(loop->TrainThrough(settings.epochs));
  return loop->Conclude(parameters);
}

}  // namespace solvent
