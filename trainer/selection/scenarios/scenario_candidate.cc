#include "trainer/selection/scenarios/scenario_candidate.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/averaging/mixtures.h"
#include "trainer/selection/distribution/stale_folds.h"
#include "trainer/selection/scenarios/aiming.h"
#include "trainer/selection/scenarios/scenario_count.h"
#include "trainer/selection/scenarios/spending.h"
#include "trainer/selection/scenarios/threshold.h"

namespace solvent {
namespace {

struct Weights {
  Mixture on_trial = {1};
  Mixture kept = {1};
};

// The forecasts of all the held-out samples that scenarios lie around.
struct Centres {
  Predictions on_trial;
  Predictions kept;
};

class Maker {
 public:
  Maker(const RecipeContext& job, const HeldOut& samples, const PointForecast& point,
        Centres centres, ErrorModel errors, size_t count)
      : job_(job),
        samples_(samples),
        point_(point),
        centres_(std::move(centres)),
        errors_(std::move(errors)),
        count_(count),
        tuning_{job.problem, job.space.training.seed, job.Tuning().validation_solves, job.solves},
        exact_{job.problem, job.space.training.seed, job.space.training.validation_solves,
               job.solves} {}

  // What is handed on is a mean over the scenarios, so these are joint and equally likely.
  absl::StatusOr<ScenarioCandidate> ForCarriedState() const {
    const Mixture alone = {1};
    return Complete(alone, {.kept = Kept(alone, count_), .on_trial = OnTrial(alone, count_)});
  }

  absl::StatusOr<ScenarioCandidate> Weighted(bool weighs, absl::Time deadline) {
    const Aims& aims = job_.problem.aims;
    const HeldOutScenarios plain = OnTrial({1});
    SOLVENT_ASSIGN_OR_RETURN(const Spending spending,
                             Spending::Find(tuning_, plain, errors_.close_orders(), count_));
    const std::int64_t work = spending.work();
    if (aims.tail_weight > 0) {
      Announce("finding where the tail begins", deadline);
      SOLVENT_ASSIGN_OR_RETURN(
          const HeldOutScenarios aimed,
          AimAtTail(tuning_, spending.Plan(plain),
                    SamplesToAimBy(job_.problem, plain.held_out(), work), std::nullopt));
      threshold_ = aimed.planning()->threshold();
    }
    if (weighs) SOLVENT_RETURN_IF_ERROR(errors_.FitShapes());
    SOLVENT_ASSIGN_OR_RETURN(const Weights weights, Weigh(spending, deadline));
    if (!aims.service.empty()) Announce("calibrating the service level", deadline);
    SOLVENT_ASSIGN_OR_RETURN(
        const Guarded kept, AimAtRisk(exact_, spending.Plan(Kept(weights.kept)), work, threshold_));
    SOLVENT_RETURN_IF_ERROR(kept.shortfall);
    ScenarioCandidate made{.kept = kept.scenarios, .work = work};
    if (aims.service.empty()) made.on_trial = Planned(spending, weights.on_trial);
    return Complete(weights.kept, std::move(made));
  }

 private:
  void Announce(std::string name, absl::Time deadline, double solves = 0) const {
    job_.context.observer.OnStage(
        {.name = std::move(name), .solves = solves, .deadline = deadline});
  }

  HeldOutScenarios OnTrial(const Mixture& weights, size_t count = kScenariosToExpect) const {
    return HeldOutScenarios(
        errors_.Calibrate(weights, centres_.on_trial, samples_.early.size(), count));
  }
  HeldOutScenarios Kept(const Mixture& weights, size_t count = kScenariosToExpect) const {
    return HeldOutScenarios(errors_.Calibrate(weights, centres_.kept, samples_.all.size(), count));
  }
  HeldOutScenarios Planned(const Spending& spending, const Mixture& weights) const {
    const HeldOutScenarios scenarios = spending.Plan(OnTrial(weights));
    v1::Planning planning = *scenarios.planning();
    if (threshold_) planning.set_threshold(*threshold_);
    return scenarios.With(std::move(planning));
  }

  absl::StatusOr<Weights> Weigh(const Spending& spending, absl::Time deadline) const {
    std::vector<ScoredMixture> scored;
    for (Mixture& weights : errors_.PromisingMixtures()) scored.push_back({std::move(weights)});
    if (scored.size() == 1) return Weights();
    std::vector<std::unique_ptr<Policy>> policies;
    policies.reserve(scored.size());
    for (const ScoredMixture& one : scored)
      policies.push_back(std::make_unique<HeldOutScenarios>(Planned(spending, one.weights)));
    const std::int64_t work = std::ssize(scored) * spending.work();
    std::vector<int> tried = LatestAffordable(samples_.weighed, work);
    const size_t early = tried.size();
    for (const int sample : LatestAffordable(samples_.judged, work)) tried.push_back(sample);
    Announce("weighing the distributions", deadline,
             static_cast<double>(tried.size() * (1 + 2 * scored.size())));
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseScores> regrets,
                             ScoreSamples(job_.problem, job_.Tuning(), std::move(policies), tried,
                                          deadline, job_.solves));
    const auto weights_by = [&](size_t count) {
      for (size_t i = 0; i < scored.size(); ++i) {
        scored[i].regrets = regrets[i];
        scored[i].regrets.resize(count);
      }
      const std::vector<ScoredMixture> ranked = Ranked(scored);
      if (!job_.space.averages) return ranked.front().weights;
      return WeighByEvidence(ranked,
                             job_.problem.data.timeline.Blocks(std::span(tried).first(count)));
    };
    return Weights{weights_by(early), weights_by(tried.size())};
  }

  absl::StatusOr<ScenarioCandidate> Complete(const Mixture& weights, ScenarioCandidate made) const {
    v1::StoredModel& model = made.candidate.model = point_.mixture.model;
    SOLVENT_ASSIGN_OR_RETURN(*model.mutable_distribution(),
                             errors_.Complete(weights, made.kept.held_out()));
    // Weights that follow a point forecast's regret favour a bias, which scenarios have no need of.
    *model.mutable_scenarios()->mutable_mixture() = model.forecast().mean();
    if (made.kept.planning() != nullptr)
      *model.mutable_scenarios()->mutable_planning() = *made.kept.planning();
    const std::string& start = point_.mixture.summary.name();
    made.candidate.summary.set_name(absl::StrCat(start, ", with ", count_, " scenarios"));
    made.candidate.summary.set_started_from(start);
    return made;
  }

  const RecipeContext& job_;
  const HeldOut& samples_;
  const PointForecast& point_;
  const Centres centres_;
  ErrorModel errors_;
  const size_t count_;
  const ScenarioSolves tuning_;
  const ScenarioSolves exact_;
  // That of the plans on trial.
  std::optional<double> threshold_;
};

absl::StatusOr<ScenarioCandidate> Make(const RecipeContext& job, const HeldOut& samples,
                                       const PointForecast& point, size_t count,
                                       SpreadEffort effort, absl::Time deadline) {
  job.context.observer.OnStage({.name = "making scenarios", .deadline = deadline});
  job.solves.lane().set_deadline(deadline);
  const Dataset& data = job.problem.data;
  const FitRequest request{.seed = job.space.training.seed,
                           .check = StopAt(job.context.stop, deadline)};
  Centres centres{point.by_error.on_trial->all(), point.by_error.kept->all()};
  // Rules for carried state are judged against each other under equally old forecasts.
  if (effort == SpreadEffort::kFull && job.problem.carried.empty()) {
    SOLVENT_ASSIGN_OR_RETURN(
        const std::vector<size_t> rows,
        RefreshStaleFolds(data, point.mixture.model.forecast(), request, centres.kept));
    for (const size_t row : rows)
      std::ranges::copy(centres.kept[row], &centres.on_trial.costs[row * centres.kept.width]);
  }
  SOLVENT_ASSIGN_OR_RETURN(
      ErrorModel errors,
      ErrorModel::Fit(data, samples.all, samples.early.size(), centres.kept, effort, request));
  Maker maker(job, samples, point, std::move(centres), std::move(errors), count);
  if (!job.problem.carried.empty()) return maker.ForCarriedState();
  return maker.Weighted(/*weighs=*/effort == SpreadEffort::kFull, deadline);
}

}  // namespace

bool ScenariosMatter(const ProblemData& problem) {
  // Where state is carried, a plan takes scenarios of entries alone.
  return HasUncertainEntries(problem) || problem.aims.mind_risk() ||
         (problem.uncertainty != nullptr && problem.carried.empty());
}

absl::StatusOr<std::optional<ScenarioCandidate>> MakeScenarios(const RecipeContext& job,
                                                               const HeldOut& samples,
                                                               const PointForecast& point,
                                                               absl::Time deadline) {
  const ProblemData& problem = job.problem;
  const size_t count =
      std::min(samples.early.size(), ScenariosToPlan(problem, job.strategy().work()));
  if (count < 2 && problem.aims.mind_risk()) {
    return BadInput("`cvar` and `service` plan over scenarios, and ",
                    samples.early.size() < 2 ? "the history is too short to make any"
                                             : "two of this task would be too large a program");
  }
  if (count < 2) return std::nullopt;
  absl::StatusOr<ScenarioCandidate> made =
      Make(job, samples, point, count, SpreadEffort::kFull, deadline);
  if (!absl::IsDeadlineExceeded(made.status())) return made;
  job.solves.lane().DropWork();
  if (!problem.aims.mind_risk()) return std::nullopt;
  return Make(job, samples, point, count, SpreadEffort::kPlain, absl::InfiniteFuture());
}

}  // namespace solvent
