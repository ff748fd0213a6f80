#include "trainer/training/cost_learner.h"

#include <cmath>
#include <deque>
#include <optional>
#include <ranges>
#include <utility>

#include "absl/time/clock.h"
#include "common/status_macros.h"
#include "trainer/evaluation/true_costs.h"
#include "trainer/losses/vectors.h"
#include "trainer/models/policies/policy.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/training/batch_source.h"
#include "trainer/training/cost_validation.h"
#include "trainer/training/loss_batch.h"
#include "trainer/training/recourse_learner.h"

namespace solvent {
namespace {

std::vector<bool> AbsentCosts(const Dataset& data, int sample) {
  std::vector<bool> absent(data.absent.empty() ? 0 : data.cost_count());
  for (int k = 0; k < absent.size(); ++k) absent[k] = !data.Has(sample, k);
  return absent;
}

LossRun LeftOut(size_t costs) { co_return {.gradient = std::vector<double>(costs)}; }

class CostLearner : public Learner {
 public:
  CostLearner(const ProblemData& problem, const CostTraining& training,
              const v1::StoredModel& model, JobSolves& solves, const JobContext& context)
      : data_(problem.data),
        training_(training),
        loss_(*training.loss),
        solves_(solves),
        observer_(context.observer),
        supervision_(SupervisionOf(problem)),
        steps_per_epoch_(training.StepsPerEpoch()),
        cost_scales_(CostScales(data_)),
        gradient_unit_(std::pow(MeanOf(View(PartsOf(model).network->output_scales())),
                                loss_.definition().degree)),
        model_(MakeDifferentiableModel(model, context.device, training.start)),
        batches_(*supervision_, training, solves),
        validation_(problem, training, *model_, solves),
        loss_states_{loss_.FirstState()},
        starts_(training.loop.staleness, steps_per_epoch_) {}

  std::int64_t sample_count() const override { return std::ssize(training_.train); }
  int loss_state_size() const override { return static_cast<int>(loss_.FirstState().size()); }

  absl::Status StartStep(std::int64_t number, const DeviceVector& weights, int age) override {
    if (number == 0) {
      if (const auto note = supervision_->LeftOutNote())
        observer_.OnWarning(MakeWarning("samples-left-out", *note));
    }
    Step& step = in_flight_.emplace_back();
    SOLVENT_ASSIGN_OR_RETURN(step.batch, batches_.Take(number));
    const absl::Time start = absl::Now();
    step.pass = model_->Forward(weights, data_, step.batch.cases);
    step.forward_time = absl::Now() - start;
    SOLVENT_RETURN_IF_ERROR(CheckFinite(step.pass.predictions));

    step.loss_state = *(loss_states_.end() - 1 - age);
    std::vector<LossBatch::Sample> samples;
    samples.reserve(step.batch.cases.size());
    for (int i = 0; i < step.batch.cases.size(); ++i) samples.push_back(StartLoss(step, i, number));
    step.losses.emplace(std::move(samples), training_.solves, training_.tasks->varies(), solves_);
    return batches_.LookAheadOf(number);
  }

  absl::StatusOr<StepResult> FinishStep(std::int64_t number) override {
    Step& step = in_flight_.front();
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<LossOutput> outputs,
                             step.losses->Finish(known_, [&] { return AdvanceLaterSteps(); }));
    const double share = 1 / (gradient_unit_ * static_cast<double>(outputs.size()));
    double loss = 0;
    std::vector<double> gradient;
    gradient.reserve(step.pass.predictions.costs.size());
    for (const LossOutput& output : outputs) {
      loss += output.value;
      for (const double slope : output.gradient) gradient.push_back(slope * share);
    }
    step.losses->Remember(known_, /*as_stand_ins=*/training_.solve_ratio < 1);
    if (training_.tasks->repeats()) KeepStarts(step, number);
    loss_states_.push_back(loss_.NextState(loss_states_.back(), outputs));
    if (loss_states_.size() > training_.loop.staleness + 1) loss_states_.pop_front();

    const absl::Time start = absl::Now();
    StepResult result{loss, step.pass.backward(gradient), step.forward_time};
    result.network_time += absl::Now() - start;
    in_flight_.pop_front();
    return result;
  }

  absl::Status StartValidation(int epoch, const DeviceVector& weights) override {
    return validation_.Start(epoch, weights);
  }
  bool ValidationHasEnded() override { return validation_.HasEnded(); }
  absl::Status FinishValidation(v1::EpochReport& report) override {
    return validation_.Finish(report);
  }
  ValidationScore ScoreOf(const v1::EpochReport& report) const override {
    return CostValidation::ScoreOf(report);
  }

  void Save(v1::Checkpoint& checkpoint) const override {
    for (const std::vector<double>& state : loss_states_) {
      if (!state.empty())
        checkpoint.add_loss_states()->mutable_values()->Assign(state.begin(), state.end());
    }
    validation_.Save(checkpoint);
    starts_.Save(*checkpoint.mutable_training_starts());
    for (const Doubles solution : known_.All())
      checkpoint.add_known_solutions()->mutable_values()->Assign(solution.begin(), solution.end());
    *checkpoint.mutable_solves() = solves_.counts();
  }

  void Restore(const v1::Checkpoint& checkpoint) override {
    loss_states_.clear();
    for (const v1::LossState& state : checkpoint.loss_states())
      loss_states_.emplace_back(state.values().begin(), state.values().end());
    loss_states_.resize(checkpoint.weights_size());
    validation_.Restore(checkpoint);
    starts_.Restore(checkpoint.training_starts());
    for (const v1::KnownSolution& solution : checkpoint.known_solutions())
      known_.Add(View(solution.values()));
    solves_.counts() = checkpoint.solves();
  }

 private:
  struct Step {
    ReferenceRequest batch;
    DifferentiableModel::Pass pass;
    absl::Duration forward_time;
    std::vector<double> loss_state;
    // The running losses point into the other fields, so they come last and are destroyed first.
    std::optional<LossBatch> losses;
  };

  LossBatch::Sample StartLoss(const Step& step, int index, std::int64_t number) const {
    const auto& [sample, task] = step.batch.cases[index];
    const bool has_reference = !step.batch.optima.empty();
    const Doubles true_solution = has_reference ? step.batch.solution(index) : Doubles();
    if (has_reference && true_solution.empty())
      return {.task = task, .run = LeftOut(data_.cost_count())};
    return {
        .task = task,
        .true_solution = true_solution,
        .start = starts_.Find(sample, number),
        .true_basis = has_reference ? std::string_view(step.batch.optima[index]->basis())
                                    : std::string_view(),
        .solved = RandomFor(Purpose::kSolveRatio, number, sample).Uniform() < training_.solve_ratio,
        .run =
            loss_.Start({.task = task->task(),
                         .predicted_costs = step.pass.predictions[index],
                         .true_costs = supervision_->has_costs() ? data_.Costs(sample) : Doubles(),
                         .true_solution = true_solution,
                         .cost_scales = cost_scales_,
                         .state = step.loss_state,
                         .task_changes = training_.tasks->varies(),
                         .absent = AbsentCosts(data_, sample),
                         .random = RandomFor(Purpose::kLoss, number, sample)})};
  }

  KeyedRandom RandomFor(Purpose purpose, std::int64_t step, int sample) const {
    return KeyedRandom(training_.seed, purpose, step / steps_per_epoch_, sample);
  }

  // Lets the rounds of a loss that needs several overlap between steps.
  absl::Status AdvanceLaterSteps() {
    for (Step& step : in_flight_ | std::views::drop(1))
      SOLVENT_RETURN_IF_ERROR(step.losses->AdvanceIfReady());
    return absl::OkStatus();
  }

  void KeepStarts(const Step& step, std::int64_t number) {
    for (int i = 0; i < step.batch.cases.size(); ++i) {
      const auto& [sample, task] = step.batch.cases[i];
      const v1::SolveResult* result = step.losses->FirstResult(i);
      if (result == nullptr || result->basis().empty()) continue;
      starts_.Add(sample, number, *result, HasIntegers(task->milp(), training_.solves));
    }
  }

  const Dataset& data_;
  const CostTraining& training_;
  const Loss& loss_;
  JobSolves& solves_;
  JobObserver& observer_;
  const std::unique_ptr<const Supervision> supervision_;
  const std::int64_t steps_per_epoch_;
  const std::vector<double> cost_scales_;
  // The gradient is divided by this, so that its size does not depend on the unit of the costs.
  // Adam ignores that size only well above its epsilon, and below the overflow of floats.
  const double gradient_unit_;
  const std::unique_ptr<const DifferentiableModel> model_;
  BatchSource batches_;
  std::deque<Step> in_flight_;

  // A checkpoint holds the rest.
  CostValidation validation_;
  // The loss's state beside each of the loop's sets of weights, oldest first.
  std::deque<std::vector<double>> loss_states_;
  WarmStarts starts_;
  KnownSolutions known_;
};

}  // namespace

std::vector<double> CostScales(const Dataset& data) {
  std::vector<double> scales(data.cost_count());
  std::vector<double> counts(data.cost_count());
  for (const int sample : data.train) {
    for (int k = 0; k < scales.size() && !data.holds_decisions; ++k) {
      scales[k] += std::abs(data.Costs(sample)[k]);
      counts[k] += data.Has(sample, k) ? 1 : 0;
    }
  }
  const double common = MeanOf(scales) > 0 ? MeanOf(scales) / MeanOf(counts) : 1;
  for (int k = 0; k < scales.size(); ++k)
    scales[k] = scales[k] > 0 ? scales[k] / counts[k] : common;
  return scales;
}

std::unique_ptr<Learner> MakeCostLearner(const ProblemData& problem, const CostTraining& training,
                                         const v1::StoredModel& model, JobSolves& solves,
                                         const JobContext& context) {
  solves.lane().set_deadline(context.deadline);
  if (HasUncertainEntries(problem) && training.loss->definition().name == kRecourseLoss) {
    return MakeRecourseLearner(
        problem, training, MakeDifferentiableModel(model, context.device, training.start), solves);
  }
  return std::make_unique<CostLearner>(problem, training, model, solves, context);
}

}  // namespace solvent
