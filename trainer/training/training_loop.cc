#include "trainer/training/training_loop.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "trainer/models/adam.h"
#include "trainer/training/batch_source.h"
#include "trainer/training/checkpoint.h"
#include "trainer/training/job_loss.h"
#include "trainer/training/known_solutions.h"
#include "trainer/training/recipe.h"
#include "trainer/training/validator.h"

namespace solvent {
namespace {

// An early checkpoint shows the scheduler that the job gets somewhere between crashes.
constexpr absl::Duration kFirstCheckpoint = absl::Milliseconds(500);

JobShape ShapeOf(const Workload& workload, const v1::StoredModel& model) {
  const v1::TrainingSpec& training = workload.training();
  return {.parameters = ParameterCount(model),
          .steps_per_epoch = (std::ssize(workload.data.train) - 1) / training.batch_size() + 1,
          .epochs = training.epochs(),
          .staleness = training.staleness()};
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

class Loop {
 public:
  Loop(const Workload& workload, std::unique_ptr<Loss> loss, JobSolves& solves,
       const JobContext& context, const v1::StoredModel& model)
      : workload_(workload),
        training_(workload.training()),
        loss_(std::move(loss)),
        solves_(solves),
        context_(context),
        shape_(ShapeOf(workload, model)),
        // Adam ignores the gradient's scale only well above its epsilon, and below float overflow.
        gradient_unit_(std::pow(
            std::accumulate(model.output_scales().begin(), model.output_scales().end(), 0.0) /
                model.output_scales_size(),
            loss_->Degree())),
        network_(model, context.device),
        batches_(workload, shape_, loss_->NeedsSolves(), solves, context.stored_optima),
        validator_(workload, network_, solves, context),
        adam_(NewAdam(training_, model, context.device)),
        weights_{DeviceVector(FlattenParameters(model), context.device)} {}

  absl::Status Run() {
    SOLVENT_RETURN_IF_ERROR(Restore());
    absl::Status status = RunSteps();
    // A step changes nothing until its last wait is over, so a stop leaves the state whole.
    if (status.ok() || absl::IsCancelled(status)) status.Update(SaveIfAdvanced());
    return status;
  }

  TrainingOutcome Conclude(v1::StoredModel& model) const {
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
    // For each case, its item in the ticket, or -1 if it is not solved.
    std::vector<int> item_of_case;
    std::vector<int> case_of_item;
    std::shared_ptr<Ticket> ticket;
  };

  int epochs_done() const { return static_cast<int>(steps_done_ / shape_.steps_per_epoch); }

  absl::Status RunSteps() {
    absl::Time next_checkpoint =
        absl::Now() + std::min(kFirstCheckpoint, context_.checkpoint_interval);
    context_.observer.OnStep(steps_done_, shape_.steps());
    while (steps_done_ < shape_.steps() && !validator_.OutOfPatience(epochs_done())) {
      if (context_.stop.stop_requested()) return absl::CancelledError("cancelled");
      out_of_time_ = absl::Now() >= context_.deadline;
      if (out_of_time_) break;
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

  LossInput InputOf(const Step& step, int index, std::int64_t number) const {
    const auto& [sample, task] = step.batch.cases[index];
    return {task->task(), step.pass.predictions[index], workload_.data.Costs(sample),
            loss_->NeedsSolves() ? step.batch.solution(index) : Doubles(),
            RandomFor(Purpose::kLoss, number, sample)};
  }

  KeyedRandom RandomFor(Purpose purpose, std::int64_t step, int sample) const {
    return KeyedRandom(workload_.spec.seed(), purpose, step / shape_.steps_per_epoch, sample);
  }

  absl::Status Launch(std::int64_t number) {
    Step step;
    SOLVENT_ASSIGN_OR_RETURN(step.batch, batches_.Take(number));
    const std::int64_t age = steps_done_ - std::max<std::int64_t>(0, number - shape_.staleness);
    const absl::Time start = absl::Now();
    step.pass = network_.Forward(*(weights_.end() - 1 - age), workload_.data, step.batch.cases);
    network_time_ += absl::Now() - start;
    SOLVENT_RETURN_IF_ERROR(CheckFinite(step.pass.predictions));

    std::vector<WorkItem> items;
    step.item_of_case.assign(step.batch.cases.size(), -1);
    for (int i = 0; i < step.batch.cases.size() && loss_->NeedsSolves(); ++i) {
      const auto& [sample, task] = step.batch.cases[i];
      if (RandomFor(Purpose::kSolveRatio, number, sample).Uniform() >= training_.solve_ratio())
        continue;
      step.item_of_case[i] = static_cast<int>(items.size());
      step.case_of_item.push_back(i);
      WorkItem& item = items.emplace_back(task, training_.solves());
      for (const std::vector<double>& objective : loss_->Ask(InputOf(step, i, number))) {
        AddObjective(objective, step.batch.solution(i), item);
      }
    }
    step.ticket = solves_.lane().Submit(std::move(items), Urgency::kNow);
    in_flight_.push_back(std::move(step));
    return absl::OkStatus();
  }

  absl::Status Finish(const Step& step) {
    const bool ends_epoch = (steps_done_ + 1) % shape_.steps_per_epoch == 0;
    SOLVENT_RETURN_IF_ERROR(validator_.Poll(/*wait=*/ends_epoch));
    SOLVENT_ASSIGN_OR_RETURN(const std::int64_t unbounded,
                             solves_.CollectBoxed(*step.ticket, [&](int item) {
                               return step.batch.solution(step.case_of_item[item]);
                             }));
    v1::SolveCounts& counts = solves_.counts();
    counts.set_unbounded_in_training(counts.unbounded_in_training() + unbounded);

    const double share = 1 / (gradient_unit_ * static_cast<double>(step.batch.cases.size()));
    std::vector<double> gradient;
    gradient.reserve(step.pass.predictions.costs.size());
    for (int i = 0; i < step.batch.cases.size(); ++i) {
      const LossInput input = InputOf(step, i, steps_done_);
      const LossOutput output = loss_->Differentiate(input, SolutionsFor(step, i, input));
      epoch_loss_ += output.value;
      for (const double slope : output.gradient) gradient.push_back(slope * share);
    }
    if (training_.solve_ratio() < 1 && loss_->NeedsSolves()) Remember(step);
    Apply(step.pass, gradient);
    if (!ends_epoch) return absl::OkStatus();

    v1::EpochReport report;
    report.set_epoch(epochs_done());
    report.set_loss(std::exchange(epoch_loss_, 0) /
                    static_cast<double>(workload_.data.train.size()));
    return validator_.Begin(report, weights_.back());
  }

  // Known solutions are consulted here and not at launch, so a checkpoint needs only their latest
  // state.
  std::vector<Doubles> SolutionsFor(const Step& step, int index, const LossInput& input) {
    std::vector<Doubles> solutions;
    if (step.item_of_case[index] >= 0) {
      for (const v1::SolveResult& result :
           step.ticket->entries[step.item_of_case[index]].result.results()) {
        solutions.push_back(View(result.values()));
      }
      return solutions;
    }
    for (const std::vector<double>& objective : loss_->Ask(input)) {
      solutions.push_back(known_.Best(input.task.milp(), objective, input.true_solution,
                                      training_.solves().relax()));
      solves_.counts().set_from_known_solutions(solves_.counts().from_known_solutions() + 1);
    }
    return solutions;
  }

  void Remember(const Step& step) {
    for (int i = 0; i < step.batch.cases.size(); ++i) known_.Add(step.batch.solution(i));
    for (const Ticket::Entry& entry : step.ticket->entries) {
      for (const v1::SolveResult& result : entry.result.results())
        known_.Add(View(result.values()));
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
    CopyTo(adam_.first_moment, *checkpoint.mutable_first_moment());
    CopyTo(adam_.second_moment, *checkpoint.mutable_second_moment());
    checkpoint.set_epoch_loss(epoch_loss_);
    validator_.Save(checkpoint);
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
    adam_.first_moment = DeviceVector(checkpoint->first_moment().values(), context_.device);
    adam_.second_moment = DeviceVector(checkpoint->second_moment().values(), context_.device);
    epoch_loss_ = checkpoint->epoch_loss();
    for (const v1::KnownSolution& solution : checkpoint->known_solutions())
      known_.Add(View(solution.values()));
    solves_.counts() = checkpoint->solves();
    return validator_.Restore(*checkpoint);
  }

  const Workload& workload_;
  const v1::TrainingSpec& training_;
  const std::unique_ptr<Loss> loss_;
  JobSolves& solves_;
  const JobContext& context_;
  const JobShape shape_;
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
  std::int64_t steps_done_ = 0;
  double epoch_loss_ = 0;
  KnownSolutions known_;
};

}  // namespace

absl::StatusOr<TrainingOutcome> Train(const Workload& workload, JobSolves& solves,
                                      const JobContext& context, v1::StoredModel& model) {
  SOLVENT_ASSIGN_OR_RETURN(std::unique_ptr<Loss> loss, LossOf(workload));
  Loop loop(workload, std::move(loss), solves, context, model);
  SOLVENT_RETURN_IF_ERROR(loop.Run());
  return loop.Conclude(model);
}

}  // namespace solvent
