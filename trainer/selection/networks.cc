#include "trainer/selection/networks.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "common/status_macros.h"
#include "trainer/models/policies/policy.h"
#include "trainer/models/policies/scenarios.h"
#include "trainer/models/stored_model.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/case_scores.h"

namespace solvent {
namespace {

// The share of `max_seconds` by which training has to end, to leave time for the choice.
constexpr double kTrainingShare = 0.85;

CostTraining OnSamples(CostTraining training, const HeldOut& samples) {
  training.train = samples.training;
  training.validation = samples.stopping;
  return training;
}

// A plan over scenarios takes far more work than the task alone, so fewer samples are affordable.
constexpr std::int64_t kTuningPasses = 5;

CostTraining OnScenarios(CostTraining training, const ScenarioCandidate* scenarios) {
  if (scenarios == nullptr || !scenarios->on_trial) return training;
  training.scenarios = std::make_shared<HeldOutScenarios>(*scenarios->on_trial);
  training.train = LatestAffordable(training.train, kTuningPasses * scenarios->work);
  training.validation = LatestAffordable(training.validation, 2 * kTuningPasses * scenarios->work);
  return training;
}

CostTraining Finishing(CostTraining training, const Dataset& data, const HeldOut& samples,
                       int kept_epoch) {
  training.train = data.Scorable(samples.all);
  training.validation.clear();
  training.loop.epochs = std::max(1, (kept_epoch + 2) / 3);
  training.loop.patience = 0;
  training.loop.keep = LoopSettings::Keep::kLast;
  return training;
}

}  // namespace

NetworkTrainer::NetworkTrainer(const RecipeContext& job, const HeldOut& samples,
                               const PointForecast* point, const ScenarioCandidate* scenarios)
    : job_(job),
      samples_(samples),
      point_(point),
      scenarios_(scenarios),
      plans_(NetworksToTrain(job.problem.data, job.space)),
      training_(OnScenarios(OnSamples(job.Tuning(), samples), scenarios)),
      // The last run is that of Finish.
      trainer_(static_cast<int>(plans_.size()) + 1,
               training_.StepsPerEpoch() * training_.loop.epochs, job.solves, job.context) {
  if (!plans_.empty() && plans_.front().corrects && scenarios == nullptr)
    training_.start = point->by_regret.on_trial;
}

TrainedCandidate NetworkTrainer::Untuned(const NetworkPlan& plan) const {
  const TrainedCandidate& start = scenarios_->candidate;
  v1::StoredModel model = start.model;
  *model.mutable_scenarios()->mutable_network() = InitialTuning(plan.model, job_.problem.data);
  model.mutable_scenarios()->set_share(1);
  TrainedCandidate candidate =
      TrainedCandidate::Named(start.summary.name() + ", tuned by duals", std::move(model));
  candidate.summary.set_decision_focused(true);
  candidate.summary.set_started_from(start.summary.name());
  return candidate;
}

void NetworkTrainer::Undo(TrainedNetworks& networks, size_t index) const {
  TrainedCandidate& network = networks.candidates[index];
  network.model = Untrained(plans_[index]).model;
  network.outcome.kept_epoch = 0;
  network.RecordKeptEpoch();
}

TrainedCandidate NetworkTrainer::Untrained(const NetworkPlan& plan) const {
  if (scenarios_ != nullptr) return Untuned(plan);
  const v1::StoredModel* earlier = job_.space.earlier;
  const v1::NetworkSpec& network = plan.model.network;
  std::string start = network.hidden_units() > 0 ? "MLP" : "linear model";
  if (plan.corrects) start = point_->mixture.summary.name();
  if (earlier != nullptr)
    start = plan.corrects ? start + " with the earlier correction" : "the earlier network";
  const std::string_view loss = training_.loss->definition().name;
  TrainedCandidate candidate = TrainedCandidate::Named(
      absl::StrCat(start, ", then ", network.heads() == v1::HEADS_SHARED ? "shared " : "",
                   HasUncertainEntries(job_.problem) && loss != kMseLoss ? "duals" : loss,
                   " at rate ", plan.learning_rate),
      plan.corrects && earlier == nullptr ? InitialCorrection(plan.model, job_.problem)
                                          : InitialModel(plan.model, job_.problem, earlier));
  candidate.summary.set_decision_focused(loss != kMseLoss);
  if (point_ != nullptr) *candidate.model.mutable_forecast() = point_->mixture.model.forecast();
  if (!plan.corrects) return candidate;
  candidate.summary.set_started_from(point_->mixture.summary.name());
  *candidate.model.mutable_corrected()->mutable_mixture() = point_->mixture.model.point().mixture();
  candidate.model.mutable_corrected()->set_share(1);
  return candidate;
}

bool NetworkTrainer::MustBeatStart() const {
  return training_.start != nullptr && !job_.space.must_be_tuned && job_.space.earlier == nullptr &&
         !training_.validation.empty() && training_.loop.patience > 0;
}

absl::Status NetworkTrainer::ShareOptimaOf(std::span<const Case> cases) const {
  if (job_.solves.caches().shared == nullptr) return absl::OkStatus();
  job_.solves.lane().set_deadline(job_.budget.Deadline(kTrainingShare));
  OptimaAhead optima(job_.problem, training_.validation_solves.optima, job_.solves);
  optima.Add(cases);
  absl::Status status = optima.Await();
  if (!absl::IsDeadlineExceeded(status)) return status;
  job_.solves.lane().DropWork();
  return absl::OkStatus();
}

absl::StatusOr<std::optional<ValidationScore>> NetworkTrainer::ScoreOfStart(
    std::span<const Case> cases) const {
  std::vector<std::unique_ptr<Policy>> start;
  start.push_back(std::make_unique<ForecastTable>(*point_->by_regret.on_trial));
  const absl::StatusOr<std::vector<CaseScores>> scores =
      ScoreCases(job_.problem, training_.validation_solves, std::move(start), cases,
                 job_.budget.Deadline(kTrainingShare), job_.solves);
  if (absl::IsDeadlineExceeded(scores.status())) return std::nullopt;
  SOLVENT_RETURN_IF_ERROR(scores.status());
  return ScoreOver(scores->front());
}

absl::StatusOr<TrainedNetworks> NetworkTrainer::TrainAll() {
  TrainedNetworks networks;
  std::vector<TrainedCandidate>& candidates = networks.candidates;
  // The trainees refer to the candidates, which must not move.
  candidates.reserve(plans_.size());
  std::vector<Trainee> trainees;
  for (const NetworkPlan& plan : plans_) {
    trainees.push_back({job_.problem, training_, candidates.emplace_back(Untrained(plan))});
    trainees.back().training.loop.learning_rate = plan.learning_rate;
  }
  const std::optional<Race> race = RaceOf(job_.strategy());
  const std::string stage =
      !race ? "" : (job_.strategy().relaxed() ? "fine-tuning on the relaxation" : "fine-tuning");
  ParallelTrainer::Rules rules{
      .stage = stage, .deadline = job_.budget.Deadline(kTrainingShare), .race = race};
  std::vector<Case> stopping;
  if (MustBeatStart()) {
    SOLVENT_ASSIGN_OR_RETURN(stopping, ValidationCases(*job_.problem.tasks, training_.validation,
                                                       training_.seed, /*round=*/0));
    SOLVENT_RETURN_IF_ERROR(ShareOptimaOf(stopping));
    rules.race = race.value_or(RaceWithoutLosers());
    rules.score_start = [&] { return ScoreOfStart(stopping); };
  }
  SOLVENT_RETURN_IF_ERROR(trainer_.Train(trainees, rules));
  for (TrainedCandidate& candidate : candidates) candidate.RecordKeptEpoch();
  const auto rank = [](const TrainedCandidate& one) {
    return std::pair(one.summary.dropped_after_epoch() > 0, one.stopping_score());
  };
  networks.best = std::ranges::min_element(candidates, {}, rank) - candidates.begin();
  return networks;
}

std::unique_ptr<Policy> NetworkTrainer::OnTrial(const TrainedCandidate& network) const {
  std::unique_ptr<CostModel> model =
      MakeDifferentiableModel(network.model, job_.context.device, training_.start);
  if (scenarios_ == nullptr) return model;
  return Tuned(training_.scenarios, std::move(model));
}

absl::Status NetworkTrainer::Finish(TrainedNetworks& networks) {
  TrainedCandidate& best = networks.candidates[networks.best];
  // Scenarios that are kept have the latest errors in them already.
  if (best.outcome.out_of_time || scenarios_ != nullptr) return absl::OkStatus();
  CostTraining training =
      Finishing(training_, job_.problem.data, samples_, best.outcome.kept_epoch);
  training.loop.learning_rate = plans_[networks.best].learning_rate;
  if (training.start != nullptr) training.start = point_->by_regret.kept;
  TrainedCandidate again = best;
  const Trainee last{job_.problem, std::move(training), again};
  SOLVENT_RETURN_IF_ERROR(
      trainer_.Train({&last, 1}, {.stage = "fine-tuning on the latest samples too",
                                  .deadline = job_.budget.Deadline(),
                                  .report_epochs = false}));
  // A run that is cut short ends at a high rate, with weights that nothing has judged.
  best.outcome.out_of_time = again.outcome.out_of_time;
  if (!again.outcome.out_of_time) best.model = std::move(again.model);
  return absl::OkStatus();
}

ExpectedWork NetworksWork(const Dataset& data, const SearchSpace& space, const HeldOut& samples,
                          const v1::SolveStrategy& strategy) {
  const auto count = static_cast<int>(NetworksToTrain(data, space).size());
  if (count == 0) return {};
  const CostTraining training = OnSamples(space.training, samples);
  const std::optional<Race> race = RaceOf(strategy);
  const int epochs = race ? std::min(training.loop.epochs, kUsualRaceEpochs) : training.loop.epochs;
  return WorkOfTraining(training, count, race) +
         WorkOfTraining(Finishing(training, data, samples, epochs));
}

}  // namespace solvent
