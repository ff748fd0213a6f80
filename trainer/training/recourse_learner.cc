#include "trainer/training/recourse_learner.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "common/status_macros.h"
#include "trainer/training/batch_source.h"
#include "trainer/training/cost_learner.h"
#include "trainer/training/cost_validation.h"
#include "trainer/training/score_function.h"

namespace solvent {
namespace {

// The moving means below follow about this many of the latest samples.
constexpr double kRememberedSamples = 256;
// The noise has at least this share of a cost's magnitude, even if it is predicted exactly.
constexpr double kLeastError = 1e-4;

// The scorer solves for the true optima, so the batches need only their cases.
CostTraining WithoutReferences(CostTraining training) {
  training.loss = *MakeLoss(kMseLoss);
  return training;
}

// Moving means of each cost's squared error, and then of the difference between mirrored regrets.
// They set the size of the noise and of the gradient, whatever the units. All are 0 at first.
using Scales = std::vector<double>;

void Follow(double latest, size_t samples, double& mean) {
  const double share = std::min(1.0, static_cast<double>(samples) / kRememberedSamples);
  mean = mean == 0 ? latest : mean + share * (latest - mean);
}

class RecourseLearner : public Learner {
 public:
  RecourseLearner(const ProblemData& problem, const CostTraining& training,
                  std::unique_ptr<const DifferentiableModel> model, JobSolves& solves)
      : data_(problem.data),
        training_(training),
        cases_alone_(WithoutReferences(training)),
        solves_(solves),
        pairs_((training.loss->options().draws() + 1) / 2),
        steps_per_epoch_(training.StepsPerEpoch()),
        cost_scales_(CostScales(data_)),
        model_(std::move(model)),
        scorer_(problem, {training.solves, training.solves}, solves,
                /*remember=*/!training.tasks->draws()),
        batches_(scorer_.supervision(), cases_alone_, solves),
        validation_(problem, training, *model_, solves),
        scales_{Scales(data_.cost_count() + 1)},
        starts_(training.loop.staleness, steps_per_epoch_) {}

  std::int64_t sample_count() const override { return std::ssize(training_.train); }
  int loss_state_size() const override { return data_.cost_count() + 1; }

  absl::Status StartStep(std::int64_t number, const DeviceVector& weights, int age) override {
    Step& step = in_flight_.emplace_back();
    SOLVENT_ASSIGN_OR_RETURN(ReferenceRequest batch, batches_.Take(number));
    step.cases = std::move(batch.cases);
    const absl::Time start = absl::Now();
    step.pass = model_->Forward(weights, data_, step.cases);
    step.forward_time = absl::Now() - start;
    SOLVENT_RETURN_IF_ERROR(CheckFinite(step.pass.predictions));

    Scales scales = *(scales_.end() - 1 - age);
    FollowErrors(step, scales);
    step.sigmas.reserve(data_.cost_count());
    for (int k = 0; k < data_.cost_count(); ++k) {
      step.sigmas.push_back(training_.loss->options().noise() *
                            std::max(std::sqrt(scales[k]), kLeastError * cost_scales_[k]));
    }
    std::vector<Outlook> draws(2 * pairs_, Outlook::Certain({step.sigmas.size()}));
    std::vector<WarmStarts::Start> starts;
    starts.reserve(step.cases.size());
    for (size_t i = 0; i < step.cases.size(); ++i) {
      const int sample = step.cases[i].sample;
      KeyedRandom random(training_.seed, Purpose::kLoss, number / steps_per_epoch_, sample);
      for (size_t pair = 0; pair < pairs_; ++pair) {
        const MirroredDraws& two =
            step.draws.emplace_back(step.pass.predictions[i], step.sigmas, random);
        std::ranges::copy(two.first(), std::back_inserter(draws[2 * pair].scenarios[0].costs));
        std::ranges::copy(two.second(), std::back_inserter(draws[2 * pair + 1].scenarios[0].costs));
      }
      starts.push_back(starts_.Find(sample, number));
    }
    step.decisions = scorer_.Start(step.cases, draws, Urgency::kNow, starts);
    return absl::OkStatus();
  }

  absl::StatusOr<StepResult> FinishStep(std::int64_t number) override {
    Step& step = in_flight_.front();
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseRegret> regrets,
                             scorer_.Collect(*step.decisions, PolicyRun::Irreparable::kFails));
    Scales scales = scales_.back();
    FollowErrors(step, scales);
    FollowDifferences(regrets, step.cases.size(), scales.back());
    const std::vector<double> gradient =
        GradientOf(step, regrets, scales.back() > 0 ? scales.back() : 1);
    MeanRegret mean;
    for (const CaseRegret& regret : regrets) mean.Add(regret);

    for (size_t i = 0; i < step.cases.size() && training_.tasks->repeats(); ++i) {
      starts_.Add(step.cases[i].sample, number, step.decisions->plans.SolveOf(i),
                  HasIntegers(step.cases[i].task->milp(), training_.solves));
    }
    scales_.push_back(std::move(scales));
    if (scales_.size() > training_.loop.staleness + 1) scales_.pop_front();

    const absl::Time start = absl::Now();
    StepResult result{mean.absolute_mean() * static_cast<double>(step.cases.size()),
                      step.pass.backward(gradient), step.forward_time};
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
    for (const Scales& scales : scales_)
      checkpoint.add_loss_states()->mutable_values()->Assign(scales.begin(), scales.end());
    validation_.Save(checkpoint);
    starts_.Save(*checkpoint.mutable_training_starts());
    *checkpoint.mutable_solves() = solves_.counts();
  }

  void Restore(const v1::Checkpoint& checkpoint) override {
    scales_.clear();
    for (const v1::LossState& state : checkpoint.loss_states())
      scales_.emplace_back(state.values().begin(), state.values().end());
    validation_.Restore(checkpoint);
    starts_.Restore(checkpoint.training_starts());
    solves_.counts() = checkpoint.solves();
  }

 private:
  struct Step {
    std::vector<Case> cases;
    DifferentiableModel::Pass pass;
    absl::Duration forward_time;
    std::vector<double> sigmas;
    // By case, and then by pair.
    std::vector<MirroredDraws> draws;
    std::optional<PolicyRun::Batch> decisions;
  };

  double ErrorOf(const Step& step, size_t index, int cost) const {
    const int sample = step.cases[index].sample;
    return data_.Has(sample, cost) ? step.pass.predictions[index][cost] - data_.Costs(sample)[cost]
                                   : 0;
  }

  void FollowErrors(const Step& step, Scales& scales) const {
    const size_t samples = step.cases.size();
    for (int k = 0; k < data_.cost_count(); ++k) {
      double squares = 0;
      for (size_t i = 0; i < samples; ++i) squares += std::pow(ErrorOf(step, i, k), 2);
      Follow(squares / static_cast<double>(samples), samples, scales[k]);
    }
  }

  static void FollowDifferences(const std::vector<CaseRegret>& regrets, size_t samples,
                                double& mean) {
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < regrets.size(); i += 2) {
      if (regrets[i].failed || regrets[i + 1].failed) continue;
      sum += std::abs(regrets[i].shortfall - regrets[i + 1].shortfall);
      ++count;
    }
    if (count > 0) Follow(sum / count, samples, mean);
  }

  // `unit` is a usual difference between two mirrored regrets.
  std::vector<double> GradientOf(const Step& step, const std::vector<CaseRegret>& regrets,
                                 double unit) const {
    const size_t width = step.sigmas.size();
    const double weight = 1 / static_cast<double>(step.draws.size());
    std::vector<double> gradient(step.cases.size() * width);
    for (size_t d = 0; d < step.draws.size(); ++d) {
      const size_t index = d / pairs_;
      const std::span<double> slopes = std::span(gradient).subspan(index * width, width);
      const CaseRegret& first = regrets[2 * d];
      const CaseRegret& second = regrets[2 * d + 1];
      if (!first.failed && !second.failed) {
        step.draws[d].AddGradient((first.shortfall - second.shortfall) / unit, weight, slopes);
        continue;
      }
      // A draw with no decision has no regret to learn from. The truth has one, so the prediction
      // is drawn towards it.
      for (int k = 0; k < width; ++k)
        slopes[k] += weight * std::clamp(ErrorOf(step, index, k) / step.sigmas[k], -1.0, 1.0) /
                     step.sigmas[k];
    }
    return gradient;
  }

  const Dataset& data_;
  const CostTraining& training_;
  const CostTraining cases_alone_;
  JobSolves& solves_;
  const size_t pairs_;
  const std::int64_t steps_per_epoch_;
  const std::vector<double> cost_scales_;
  const std::unique_ptr<const DifferentiableModel> model_;
  PolicyRun scorer_;
  BatchSource batches_;
  std::deque<Step> in_flight_;

  // A checkpoint holds the rest.
  CostValidation validation_;
  // The scales beside each of the loop's sets of weights, oldest first.
  std::deque<Scales> scales_;
  WarmStarts starts_;
};

}  // namespace

std::unique_ptr<Learner> MakeRecourseLearner(const ProblemData& problem,
                                             const CostTraining& training,
                                             std::unique_ptr<const DifferentiableModel> model,
                                             JobSolves& solves) {
  return std::make_unique<RecourseLearner>(problem, training, std::move(model), solves);
}

}  // namespace solvent
