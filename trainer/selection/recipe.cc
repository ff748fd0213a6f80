#include "trainer/selection/recipe.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "common/status_macros.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/carry/carry_recipe.h"
#include "trainer/selection/choose.h"
#include "trainer/selection/networks.h"
#include "trainer/selection/scenarios/scenario_candidate.h"

namespace solvent {
namespace {

// The shares of `max_seconds` by which the forecast and the scenarios have to be there, if networks
// are to follow.
constexpr double kForecastShare = 0.5;
constexpr double kScenariosShare = 0.7;

HeldOut SamplesOf(const Dataset& data, const SearchSpace& space,
                  const v1::SolveStrategy& strategy) {
  if (!data.holds_decisions) return ShareOutSamples(data, TrainingWork(strategy), space.earlier);
  // With no costs there is no forecast, and so nothing for the best network to be judged against.
  HeldOut samples{.all = data.train, .training = data.train, .stopping = data.validation};
  samples.all.insert(samples.all.end(), data.validation.begin(), data.validation.end());
  return samples;
}

bool TriesScenarios(const ProblemData& problem, const SearchSpace& space) {
  return HasUncertainEntries(problem) && !space.regression_alone && !space.must_be_tuned;
}

// The samples on which real decisions check a network that was judged on the relaxation.
std::span<const int> CheckedExactly(const HeldOut& samples, const v1::SolveStrategy& strategy) {
  const size_t count = AffordableSamples(samples.judged.size(), strategy.work());
  return std::span(samples.judged).last(strategy.relaxed() ? count : 0);
}

struct Candidates {
  PointForecast point;
  std::optional<ScenarioCandidate> scenarios;
  TrainedNetworks networks;
};

// A candidate's summary, and the candidate as it was before the judged samples were known.
struct Entrant {
  v1::Candidate* summary;
  std::unique_ptr<Policy> model;
  // Where its regrets go. It may be null.
  CaseScores* regrets;
};

// Returns false, with no regrets or scores recorded, if the time runs out.
absl::StatusOr<bool> Score(const RecipeContext& job, const CostTraining& training,
                           std::span<const int> samples, std::vector<Entrant> entrants) {
  std::vector<std::unique_ptr<Policy>> models;
  models.reserve(entrants.size());
  for (Entrant& entrant : entrants) models.push_back(std::move(entrant.model));
  const absl::StatusOr<std::vector<CaseScores>> regrets = ScoreSamples(
      job.problem, training, std::move(models), samples, job.budget.Deadline(), job.solves);
  if (absl::IsDeadlineExceeded(regrets.status())) return false;
  SOLVENT_RETURN_IF_ERROR(regrets.status());
  for (size_t i = 0; i < entrants.size(); ++i) {
    RecordScore((*regrets)[i], job.problem, training.validation_solves.decisions.relax(),
                *entrants[i].summary);
    if (entrants[i].regrets != nullptr) *entrants[i].regrets = (*regrets)[i];
  }
  return true;
}

struct Judgement {
  Choice choice;
  bool in_time = true;
};

// Scores every candidate on the judged samples, and chooses among them.
absl::StatusOr<Judgement> Judge(const RecipeContext& job, const HeldOut& samples,
                                const NetworkTrainer& trainer, Candidates& candidates) {
  auto& [point, scenarios, networks] = candidates;
  const Timeline& timeline = job.problem.data.timeline;
  const auto forecast = [&] { return std::make_unique<ForecastTable>(*point.by_regret.on_trial); };
  Trials trials{.blocks = timeline.Blocks(samples.judged)};
  std::vector<Entrant> entrants;
  entrants.push_back({&point.mixture.summary, forecast(), &trials.point});
  if (scenarios) trials.scenarios.emplace();
  if (scenarios && scenarios->on_trial) {
    entrants.push_back(
        {&scenarios->candidate.summary, std::move(scenarios->on_trial), &*trials.scenarios});
  }
  for (size_t i = 0; i < networks.candidates.size(); ++i) {
    TrainedCandidate& network = networks.candidates[i];
    entrants.push_back({&network.summary, trainer.OnTrial(network),
                        i == networks.best ? &trials.network.emplace() : nullptr});
  }
  job.context.observer.OnStage(
      {.name = "judging the candidates",
       .solves = static_cast<double>(samples.judged.size() * (1 + entrants.size())),
       .deadline = job.budget.Deadline()});
  Judgement judgement;
  SOLVENT_ASSIGN_OR_RETURN(judgement.in_time,
                           Score(job, job.Tuning(), samples.judged, std::move(entrants)));
  judgement.choice = Choose(trials);
  if (trials.network && job.space.must_be_tuned) judgement.choice = {Choice::Policy::kNetwork, 1};
  const std::span<const int> checked = CheckedExactly(samples, job.strategy());
  if (judgement.choice.policy != Choice::Policy::kNetwork || job.space.must_be_tuned ||
      checked.empty())
    return judgement;

  // Real decisions are too expensive to prove a gain, but can show that the relaxation misleads.
  job.context.observer.OnStage({.name = "checking the correction by real decisions",
                                .solves = 3 * static_cast<double>(checked.size()),
                                .deadline = job.budget.Deadline()});
  TrainedCandidate& best = networks.candidates[networks.best];
  CaseScores plain;
  CaseScores corrected;
  std::vector<Entrant> pair;
  pair.push_back({&point.mixture.summary, forecast(), &plain});
  pair.push_back({&best.summary, trainer.OnTrial(best), &corrected});
  SOLVENT_ASSIGN_OR_RETURN(judgement.in_time,
                           Score(job, job.space.training, checked, std::move(pair)));
  if (!judgement.in_time ||
      SupportedShare(Evidence(plain, corrected, timeline.Blocks(checked))) > 0)
    trials.network.reset();
  judgement.choice = Choose(trials);
  return judgement;
}

// Lists the candidates, and marks the chosen one.
Selection Select(Candidates candidates, const Choice& choice) {
  auto& [point, scenarios, networks] = candidates;
  Selection selection{.baselines = std::move(point.baselines)};
  for (v1::Candidate& forecaster : point.forecasters) selection.Add({std::move(forecaster)});
  const size_t plain = selection.chosen = selection.Add(std::move(point.mixture));
  for (size_t i = 0; i < networks.candidates.size(); ++i) {
    const size_t place = selection.Add(std::move(networks.candidates[i]));
    if (i != networks.best) continue;
    // One that was not kept is still tested, in full, to show what it would have done.
    selection.contest = {plain, place};
    TrainedCandidate& best = selection.candidates[place];
    if (best.model.has_corrected()) best.summary.set_weight(choice.share);
    if (choice.policy != Choice::Policy::kNetwork) continue;
    selection.chosen = place;
    if (best.model.has_corrected()) best.model.mutable_corrected()->set_share(choice.share);
  }
  if (scenarios) {
    const size_t place = selection.Add(std::move(scenarios->candidate));
    if (choice.policy != Choice::Policy::kNetwork) selection.contest = {plain, place};
    if (choice.policy == Choice::Policy::kScenarios) selection.chosen = place;
  }
  return selection;
}

absl::StatusOr<Selection> LearnFromDecisions(const RecipeContext& job, const HeldOut& samples) {
  SOLVENT_RETURN_IF_ERROR(TrainingOptima(job).Complete(samples.training));
  NetworkTrainer trainer(job, samples, /*point=*/nullptr);
  SOLVENT_ASSIGN_OR_RETURN(TrainedNetworks networks, trainer.TrainAll());
  SOLVENT_RETURN_IF_ERROR(trainer.Finish(networks));
  return Selection{.candidates = std::move(networks.candidates),
                   .chosen = networks.best,
                   .effort = trainer.effort()};
}

}  // namespace

absl::StatusOr<Selection> RunRecipe(const RecipeContext& job) {
  const HeldOut samples = SamplesOf(job.problem.data, job.space, job.strategy());
  if (job.problem.data.holds_decisions) return LearnFromDecisions(job, samples);
  if (!job.problem.carried.empty()) return RunCarryRecipe(job, samples);
  const bool trains = !job.space.regression_alone;
  // Fitting the forecasters takes no solves, and weighing them takes few, so the workers meanwhile
  // solve the optima that the networks will need. Weighing solves those of its own samples.
  TrainingOptima optima(job);
  if (trains) {
    SOLVENT_RETURN_IF_ERROR(optima.Start(
        {samples.training.begin(), std::ranges::find(samples.training, samples.weighed.front())}));
  }
  Candidates candidates;
  SOLVENT_ASSIGN_OR_RETURN(candidates.point,
                           MakePointForecast(job, samples, trains ? kForecastShare : 1));
  bool out_of_time = candidates.point.out_of_time;
  if (TriesScenarios(job.problem, job.space)) {
    const absl::Time deadline = job.budget.Deadline(kScenariosShare);
    SOLVENT_ASSIGN_OR_RETURN(candidates.scenarios, MakeScenarios(job, samples, candidates.point,
                                                                 samples.judged, deadline));
    out_of_time |= absl::Now() >= deadline;
  }
  NetworkTrainer trainer(job, samples, &candidates.point);
  if (trains) {
    SOLVENT_RETURN_IF_ERROR(optima.Complete(samples.training));
    SOLVENT_ASSIGN_OR_RETURN(candidates.networks, trainer.TrainAll());
  }
  SOLVENT_ASSIGN_OR_RETURN(const Judgement judgement, Judge(job, samples, trainer, candidates));
  if (judgement.choice.policy == Choice::Policy::kNetwork && judgement.in_time)
    SOLVENT_RETURN_IF_ERROR(trainer.Finish(candidates.networks));
  Selection selection = Select(std::move(candidates), judgement.choice);
  selection.effort = trainer.effort();
  selection.out_of_time = out_of_time || !judgement.in_time;
  return selection;
}

ExpectedWork RecipeWork(const ProblemData& problem, const SearchSpace& space,
                        const v1::SolveStrategy& strategy) {
  const Dataset& data = problem.data;
  const HeldOut samples = SamplesOf(data, space, strategy);
  if (!problem.carried.empty()) return CarryRecipeWork(samples);
  ExpectedWork work = NetworksWork(data, space, samples, strategy);
  if (data.holds_decisions) return work;
  const size_t networks = NetworksToTrain(data, space).size();
  // Each judged sample has a solve for its optimum, and one for each candidate.
  const size_t judged = 2 + networks + (TriesScenarios(problem, space) ? 1 : 0);
  work.training_solves += WeighingSolves(data, samples, space.averages) +
                          static_cast<double>(judged * samples.judged.size());
  if (networks > 0)
    work.choice_solves += 3 * static_cast<double>(CheckedExactly(samples, strategy).size());
  return work;
}

}  // namespace solvent
