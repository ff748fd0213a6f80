#include "trainer/training/recourse_learner.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "common/status_macros.h"
#include "trainer/evaluation/recourse_batch.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/scenarios/marginals.h"
#include "trainer/training/batch_source.h"
#include "trainer/training/cost_learner.h"
#include "trainer/training/cost_validation.h"

namespace solvent {
namespace {

// The moving means below follow about this many of the latest samples.
constexpr double kRememberedSamples = 256;
// An error counts as at least this share of a cost's magnitude, even if it is predicted exactly.
constexpr double kLeastError = 1e-4;

// No true optimum is needed, so the batches have only their cases.
CostTraining WithoutReferences(CostTraining training) {
  training.loss = *MakeLoss(kMseLoss);
  return training;
}

// Moving means of each cost's squared error, and then of the size of the gradient. They make the
// steps the same in any units. All are 0 at first.
using Scales = std::vector<double>;

void Follow(double latest, size_t samples, double& mean) {
  const double share = std::min(1.0, static_cast<double>(samples) / kRememberedSamples);
  mean = mean == 0 ? latest : mean + share * (latest - mean);
}

using Sensitivity = RecourseBatch::Sensitivity;

// Under an aim at the tail, an outcome in it counts for more, and one outside it for less.
double WeightOf(const std::optional<TailAim>& tail, const Sensitivity& outcome) {
  if (!tail) return 1;
  return 1 - tail->weight + (outcome.loss > tail->threshold ? tail->weight / tail->share : 0);
}

class RecourseLearner : public Learner {
 public:
  RecourseLearner(const ProblemData& problem, const CostTraining& training,
                  std::unique_ptr<const DifferentiableModel> model, JobSolves& solves)
      : problem_(problem),
        data_(problem.data),
        width_(data_.cost_count()),
        first_entry_(width_ - problem.uncertainty->entry_count()),
        training_(training),
        cases_alone_(WithoutReferences(training)),
        solves_(solves),
        draws_(training.scenarios != nullptr ? training.loss->options().draws() : 0),
        cost_scales_(CostScales(data_)),
        model_(std::move(model)),
        batches_(*SupervisionOf(problem), cases_alone_, solves),
        validation_(problem, training, *model_, solves),
        scales_{Scales(width_ + 1)} {}

  std::int64_t sample_count() const override { return std::ssize(training_.train); }
  int loss_state_size() const override { return data_.cost_count() + 1; }

  absl::Status StartStep(std::int64_t number, const DeviceVector& weights, int /*age*/) override {
    SOLVENT_ASSIGN_OR_RETURN(ReferenceRequest batch, batches_.Take(number));
    const absl::Time start = absl::Now();
    DifferentiableModel::Pass pass = model_->Forward(weights, data_, batch.cases);
    const absl::Duration forward_time = absl::Now() - start;
    Outlook outlook = training_.OutlookOf(data_, batch.cases, pass.predictions);
    SOLVENT_RETURN_IF_ERROR(CheckFinite(outlook));
    v1::SolveOptions options = ForDuals(training_.solves);
    options.set_return_duals(outlook.is_certain());
    Plans plans(problem_, batch.cases, {&outlook, 1}, options, solves_.lane());
    in_flight_.push_back({std::move(batch.cases), std::move(pass), forward_time, std::move(outlook),
                          std::move(plans)});
    return absl::OkStatus();
  }

  absl::StatusOr<StepResult> FinishStep(std::int64_t number) override {
    Step& step = in_flight_.front();
    SOLVENT_ASSIGN_OR_RETURN(const Slopes slopes, SolveForSlopes(step, number));
    Scales scales = scales_.back();
    std::vector<double> gradient = step.outlook.stance
                                       ? ForScenarios(*step.outlook.stance, slopes, scales)
                                       : ForPoint(step, slopes, scales);
    for (double& slope : gradient) slope /= static_cast<double>(step.cases.size());
    scales_.push_back(std::move(scales));
    if (scales_.size() > training_.loop.staleness + 1) scales_.pop_front();

    const absl::Time start = absl::Now();
    StepResult result{slopes.loss, step.pass.backward(gradient), step.forward_time};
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
    *checkpoint.mutable_solves() = solves_.counts();
  }

  void Restore(const v1::Checkpoint& checkpoint) override {
    scales_.clear();
    for (const v1::LossState& state : checkpoint.loss_states())
      scales_.emplace_back(state.values().begin(), state.values().end());
    validation_.Restore(checkpoint);
    solves_.counts() = checkpoint.solves();
  }

 private:
  struct Step {
    std::vector<Case> cases;
    DifferentiableModel::Pass pass;
    absl::Duration forward_time;
    Outlook outlook;
    Plans plans;
  };

  // How each case's loss changes as each entry's forecast rises.
  struct Slopes {
    // Case by case. They are zero for the costs, and for a case that is not `known`.
    std::vector<double> values;
    // Whether each case had a plan that its recourse could repair.
    std::vector<bool> known;
    double loss = 0;
  };

  absl::StatusOr<Slopes> SolveForSlopes(Step& step, std::int64_t number) {
    SOLVENT_RETURN_IF_ERROR(step.plans.Collect(solves_, /*may_be_infeasible=*/true));
    // Each plan meets the truth, and then each of its drawn scenarios.
    RecourseBatch recourse(ForDuals(training_.solves));
    std::vector<size_t> planned;
    std::vector<WeightedScenario> drawn;
    for (size_t i = 0; i < step.cases.size(); ++i) {
      const Case& where = step.cases[i];
      const std::vector<double> plan = step.plans.ValuesOf(i);
      if (plan.empty()) continue;
      planned.push_back(i);
      const Stages& stages = StagesOf(problem_, where);
      recourse.Add(TrueProgram(problem_, where), stages, plan);
      if (!step.outlook.stance) continue;
      const int count = ScenarioCount(*step.outlook.stance->planning);
      const int first =
          KeyedRandom(training_.seed, Purpose::kLoss, number, where.sample).Index(count);
      for (int draw = 0; draw < draws_; ++draw) {
        drawn.push_back(ScenarioOf(*step.outlook.stance, data_, where.sample, i,
                                   (first + draw * count / draws_) % count));
        recourse.Add(ProgramToDecide(problem_, where, drawn.back().costs), stages, plan);
      }
    }
    SOLVENT_RETURN_IF_ERROR(
        solves_.CollectDecisions(recourse.Submit(solves_.lane()), /*may_be_infeasible=*/true));

    Slopes slopes{std::vector<double>(step.cases.size() * width_),
                  std::vector<bool>(step.cases.size())};
    for (size_t at = 0; at < planned.size(); ++at) {
      const size_t i = planned[at];
      const std::optional<Sensitivity> truth = recourse.SensitivityOf(at * (1 + draws_));
      if (!truth) continue;
      slopes.loss += truth->loss;
      const std::span<double> own = std::span(slopes.values).subspan(i * width_, width_);
      slopes.known[i] = step.outlook.stance || AddPlansMarginals(step, i, *truth, own);
      for (int draw = 0; draw < draws_ && step.outlook.stance; ++draw) {
        if (const auto outcome = recourse.SensitivityOf(at * (1 + draws_) + 1 + draw))
          AddDraw(*step.outlook.stance->planning, drawn[at * draws_ + draw], *outcome, *truth, own);
      }
      for (size_t k = 0; k < width_; ++k) own[k] = data_.Has(step.cases[i].sample, k) ? own[k] : 0;
    }
    return slopes;
  }

  // Returns false if the plan has no duals.
  bool AddPlansMarginals(const Step& step, size_t index, const Sensitivity& truth,
                         std::span<double> slopes) const {
    const Case& where = step.cases[index];
    const v1::SolveResult& plan = step.plans.SolveOf(index);
    if (plan.duals_size() != RowCount(where.task->milp())) return false;
    const std::vector<double> marginals = Marginals(
        ProgramToDecide(problem_, where, step.pass.predictions[index]), StagesOf(problem_, where),
        View(plan.values()), View(plan.duals()), /*commitments_were_fixed=*/false);
    for (size_t k = first_entry_; k < width_; ++k) slopes[k] = marginals[k] - truth.marginals[k];
    return true;
  }

  // All scenarios are drawn alike, so each counts by its chance.
  void AddDraw(const v1::Planning& planning, const WeightedScenario& scenario,
               const Sensitivity& outcome, const Sensitivity& truth,
               std::span<double> slopes) const {
    const std::optional<TailAim> tail = TailAimOf(problem_.aims, planning);
    const double factor = static_cast<double>(ScenarioCount(planning)) / draws_;
    for (size_t k = first_entry_; k < width_; ++k) {
      slopes[k] += factor * scenario.chances[k] *
                   (WeightOf(tail, outcome) * outcome.marginals[k] -
                    WeightOf(tail, truth) * truth.marginals[k]);
    }
  }

  // Returns the usual size of a slope times its unit, before this step has a part in it. A step
  // with a rare and large slope would otherwise count for less, which is a bias.
  static double FollowSize(double sum, size_t cases, size_t values, Scales& scales) {
    const double size = sum / static_cast<double>(values);
    const double usual = scales.back() > 0 ? scales.back() : size;
    Follow(size, cases, scales.back());
    return usual > 0 ? usual : 1;
  }

  // The stretch moves a plan as far as the error at which that plan stands.
  std::vector<double> ForScenarios(const Stance& stance, const Slopes& slopes,
                                   Scales& scales) const {
    const size_t cases = slopes.known.size();
    std::vector<double> gradient(2 * cases * width_);
    double sum = 0;
    for (size_t at = 0; at < slopes.values.size(); ++at) {
      const double slope = slopes.values[at] * stance.spread.spreads.costs[at];
      const int column = stance.distribution->columns(static_cast<int>(at % width_));
      const size_t shift = at + at / width_ * width_;
      gradient[shift] = slope;
      gradient[shift + width_] = slope * stance.planning->pivots(column);
      sum += std::abs(slope);
    }
    const double unit = FollowSize(sum, cases, slopes.values.size(), scales);
    for (double& slope : gradient) slope /= unit;
    return gradient;
  }

  // Costs are drawn towards the truth, since a plan needs their mean. So are the entries of a case
  // that gave no slopes.
  std::vector<double> ForPoint(const Step& step, const Slopes& slopes, Scales& scales) const {
    const size_t cases = step.cases.size();
    const auto error_of = [&](size_t i, size_t k) {
      const int sample = step.cases[i].sample;
      return data_.Has(sample, k) ? step.pass.predictions[i][k] - data_.Costs(sample)[k] : 0;
    };
    double sum = 0;
    for (size_t at = 0; at < slopes.values.size(); ++at)
      sum += std::abs(slopes.values[at]) * cost_scales_[at % width_];
    const double unit = FollowSize(sum, cases, slopes.values.size(), scales);
    std::vector<double> gradient(cases * width_);
    for (size_t k = 0; k < width_; ++k) {
      double squares = 0;
      for (size_t i = 0; i < cases; ++i) squares += std::pow(error_of(i, k), 2);
      Follow(squares / static_cast<double>(cases), cases, scales[k]);
      const double usual = std::max(std::sqrt(scales[k]), kLeastError * cost_scales_[k]);
      for (size_t i = 0; i < cases; ++i) {
        gradient[i * width_ + k] = k >= first_entry_ && slopes.known[i]
                                       ? slopes.values[i * width_ + k] / unit
                                       : error_of(i, k) / usual / cost_scales_[k];
      }
    }
    return gradient;
  }

  const ProblemData& problem_;
  const Dataset& data_;
  const size_t width_;
  const size_t first_entry_;
  const CostTraining& training_;
  const CostTraining cases_alone_;
  JobSolves& solves_;
  const int draws_;
  const std::vector<double> cost_scales_;
  const std::unique_ptr<const DifferentiableModel> model_;
  BatchSource batches_;
  std::deque<Step> in_flight_;

  // A checkpoint holds the rest.
  CostValidation validation_;
  // The scales beside each of the loop's sets of weights, oldest first.
  std::deque<Scales> scales_;
};

}  // namespace

std::unique_ptr<Learner> MakeRecourseLearner(const ProblemData& problem,
                                             const CostTraining& training,
                                             std::unique_ptr<const DifferentiableModel> model,
                                             JobSolves& solves) {
  return std::make_unique<RecourseLearner>(problem, training, std::move(model), solves);
}

}  // namespace solvent
