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
#include "trainer/selection/scenarios/guards.h"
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
  return ScenariosMatter(problem) && !space.regression_alone && !space.must_be_tuned;
}

// The samples on which real decisions check a network that was judged on the relaxation.
std::span<const int> CheckedExactly(const HeldOut& samples, const v1::SolveStrategy& strategy) {
  // Two candidates share what one pass may cost.
  const size_t count = AffordableSamples(samples.judged.size(), 2 * strategy.work());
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

// A rare shortfall can steer a whole epoch, so tuning may well end worse than its start. Such a
// network goes back to that.
void UndoLosers(const RecipeContext& job, const NetworkTrainer& trainer, const CaseScores& start,
                std::vector<CaseScores>& regrets, TrainedNetworks& networks) {
  for (size_t i = 0; i < regrets.size(); ++i) {
    if (ScoreOver(regrets[i]) < ScoreOver(start)) continue;
    trainer.Undo(networks, i);
    regrets[i] = start;
    RecordScore(start, job.problem, job.strategy().relaxed(), networks.candidates[i].summary);
  }
}

struct Judgement {
  Choice choice;
  bool in_time = true;
  // Whether the best network went back to its start.
  bool is_undone = false;
  // Those of the chosen policy. It is empty unless they are of real decisions.
  CaseScores regrets;
};

CaseScores RegretsOfChoice(const Trials& trials, const Choice& choice) {
  if (choice.policy == Choice::Policy::kNetwork) return trials.network.value_or(CaseScores());
  if (choice.policy == Choice::Policy::kScenarios) return trials.scenarios.value_or(CaseScores());
  return trials.point;
}

// Scores every candidate on the judged samples, and chooses among them.
absl::StatusOr<Judgement> Judge(const RecipeContext& job, const HeldOut& samples,
                                const NetworkTrainer& trainer, Candidates& candidates) {
  auto& [point, scenarios, networks] = candidates;
  const Timeline& timeline = job.problem.data.timeline;
  const auto forecast = [&] { return std::make_unique<ForecastTable>(*point.by_regret.on_trial); };
  Trials trials{.tunes_scenarios = trainer.tunes_scenarios(),
                .blocks = timeline.Blocks(samples.judged)};
  std::vector<Entrant> entrants;
  entrants.push_back({&point.mixture.summary, forecast(), &trials.point});
  if (scenarios) trials.scenarios.emplace();
  if (scenarios && scenarios->on_trial) {
    entrants.push_back({&scenarios->candidate.summary,
                        std::make_unique<HeldOutScenarios>(*scenarios->on_trial),
                        &*trials.scenarios});
  }
  std::vector<CaseScores> of_networks(networks.candidates.size());
  for (size_t i = 0; i < networks.candidates.size(); ++i) {
    TrainedCandidate& network = networks.candidates[i];
    entrants.push_back({&network.summary, trainer.OnTrial(network), &of_networks[i]});
  }
  job.context.observer.OnStage(
      {.name = "judging the candidates",
       .solves = static_cast<double>(samples.judged.size() * (1 + entrants.size())),
       .deadline = job.budget.Deadline()});
  Judgement judgement;
  SOLVENT_ASSIGN_OR_RETURN(judgement.in_time,
                           Score(job, job.Tuning(), samples.judged, std::move(entrants)));
  if (judgement.in_time && HasUncertainEntries(job.problem) && job.space.earlier == nullptr) {
    UndoLosers(job, trainer, trainer.tunes_scenarios() ? *trials.scenarios : trials.point,
               of_networks, networks);
    judgement.is_undone =
        !of_networks.empty() && networks.candidates[networks.best].outcome.kept_epoch == 0;
  }
  // A shift of the scenarios gains on all the samples to one side of the plan, so a few that happen
  // to lie there would pass for evidence.
  constexpr size_t kFewestToJudgeTuning = 24;
  if (!of_networks.empty() && (!trainer.tunes_scenarios() || job.space.must_be_tuned ||
                               samples.judged.size() >= kFewestToJudgeTuning))
    trials.network = of_networks[networks.best];
  judgement.choice = Choose(trials);
  if (trials.network && job.space.must_be_tuned) judgement.choice = {Choice::Policy::kNetwork, 1};
  if (!job.strategy().relaxed()) judgement.regrets = RegretsOfChoice(trials, judgement.choice);
  const std::span<const int> checked = CheckedExactly(samples, job.strategy());
  if (judgement.choice.policy != Choice::Policy::kNetwork || job.space.must_be_tuned ||
      checked.empty() || trainer.tunes_scenarios())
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
  CostTraining exact = job.space.training;
  exact.validation_solves.chains_searches = true;
  SOLVENT_ASSIGN_OR_RETURN(judgement.in_time, Score(job, exact, checked, std::move(pair)));
  if (!judgement.in_time ||
      SupportedShare(Evidence(plain, corrected, timeline.Blocks(checked))) > 0)
    trials.network.reset();
  judgement.choice = Choose(trials);
  return judgement;
}

// Lists the candidates, and marks the chosen one.
Selection Select(Candidates candidates, const HeldOut& samples, const Choice& choice) {
  auto& [point, scenarios, networks] = candidates;
  Selection selection{.baselines = std::move(point.baselines),
                      .held_out = {{samples.all, std::move(point.held_out_baselines)}},
                      .held_out_forecast = point.by_error.kept};
  for (v1::Candidate& forecaster : point.forecasters) selection.Add({std::move(forecaster)});
  const size_t plain = selection.chosen = selection.Add(std::move(point.mixture));
  const size_t untuned = selection.candidates.size();
  if (scenarios) {
    selection.Add(std::move(scenarios->candidate));
    // Under a service level the point forecast is cheaper only because it ignores that.
    if (scenarios->on_trial) selection.contest = {plain, untuned};
    if (choice.policy == Choice::Policy::kScenarios) selection.chosen = untuned;
  }
  for (size_t i = 0; i < networks.candidates.size(); ++i) {
    const size_t place = selection.Add(std::move(networks.candidates[i]));
    if (i != networks.best) continue;
    TrainedCandidate& best = selection.candidates[place];
    v1::StoredModel& model = best.model;
    const bool is_chosen = choice.policy == Choice::Policy::kNetwork;
    // One that was not kept is still tested, in full, to show what it would have done.
    if (is_chosen || !scenarios) selection.contest = {plain, place};
    if (model.has_scenarios() && best.outcome.kept_epoch > 0) selection.tuning = {untuned, place};
    if (!model.has_network_alone()) best.summary.set_weight(choice.share);
    if (!is_chosen) continue;
    selection.chosen = place;
    if (model.has_corrected()) model.mutable_corrected()->set_share(choice.share);
    if (model.has_scenarios()) model.mutable_scenarios()->set_share(choice.share);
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
  const bool trains = !NetworksToTrain(job.problem.data, job.space).empty();
  // Gradients by duals need no optima.
  const bool needs_optima = trains && !HasUncertainEntries(job.problem);
  SOLVENT_RETURN_IF_ERROR(
      CheckEnoughSamples(job.problem.aims, job.problem.data.Scorable(samples.all).size()));
  // Fitting the forecasters takes no solves, and weighing them takes few, so the workers meanwhile
  // solve the optima that the networks will need. Weighing solves those of its own samples.
  TrainingOptima optima(job);
  if (needs_optima) {
    SOLVENT_RETURN_IF_ERROR(optima.Start(
        {samples.training.begin(), std::ranges::find(samples.training, samples.weighed.front())}));
  }
  Candidates candidates;
  SOLVENT_ASSIGN_OR_RETURN(candidates.point,
                           MakePointForecast(job, samples, trains ? kForecastShare : 1));
  bool out_of_time = candidates.point.out_of_time;
  if (TriesScenarios(job.problem, job.space)) {
    const absl::Time deadline = job.budget.Deadline(kScenariosShare);
    SOLVENT_ASSIGN_OR_RETURN(candidates.scenarios,
                             MakeScenarios(job, samples, candidates.point, deadline));
    out_of_time |= absl::Now() >= deadline;
  }
  const bool tunes_scenarios = job.space.networks == SearchSpace::Networks::kTuneScenarios;
  NetworkTrainer trainer(
      job, samples, &candidates.point,
      tunes_scenarios && candidates.scenarios ? &*candidates.scenarios : nullptr);
  if (needs_optima) SOLVENT_RETURN_IF_ERROR(optima.Complete(samples.training));
  if (trains) {
    SOLVENT_ASSIGN_OR_RETURN(candidates.networks, trainer.TrainAll());
  }
  SOLVENT_ASSIGN_OR_RETURN(const Judgement judgement, Judge(job, samples, trainer, candidates));
  if (judgement.choice.policy == Choice::Policy::kNetwork && judgement.in_time &&
      !judgement.is_undone)
    SOLVENT_RETURN_IF_ERROR(trainer.Finish(candidates.networks));
  LastFits last_fits = std::move(candidates.point.last_fits);
  Selection selection = Select(std::move(candidates), samples, judgement.choice);
  SOLVENT_RETURN_IF_ERROR(last_fits.Complete(selection, job.context.observer));
  selection.held_out_regrets = judgement.regrets;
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
