#include "trainer/training/cost_prediction.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/time/clock.h"
#include "trainer/models/stored_model.h"
#include "trainer/training/auto_recipe.h"
#include "trainer/training/checkpoint.h"
#include "trainer/training/familiarity.h"
#include "trainer/training/forecast.h"
#include "trainer/training/initial_model.h"
#include "trainer/training/job_loss.h"
#include "trainer/training/job_size.h"
#include "trainer/training/seen_samples.h"
#include "trainer/training/solve_strategy.h"
#include "trainer/training/stage_tracker.h"
#include "trainer/training/time_budget.h"
#include "trainer/training/training_loop.h"

namespace solvent {
namespace {

double SecondsSince(absl::Time start) { return absl::ToDoubleSeconds(absl::Now() - start); }

std::string Percent(double share) { return absl::StrCat(std::lround(100 * share), "%"); }

// Over the whole job, since the test's exact solves can take far longer than training did.
void Advise(const Workload& workload, double test_waiting, double test_solving,
            v1::Timing& timing) {
  const double waiting = (timing.waiting_seconds() + test_waiting) / timing.total_seconds();
  const double busy = (timing.solving_seconds() + test_solving) /
                      (timing.total_seconds() * std::max(timing.worker_threads(), 1));
  const std::string facts =
      absl::StrCat("the trainer waited ", Percent(waiting), " of the time and the workers were ",
                   Percent(busy), " busy");
  const bool has_work_for_more = timing.worker_threads() < SamplesInFlight(workload) ||
                                 test_waiting > timing.waiting_seconds();
  timing.set_more_workers_would_help(waiting >= 0.3 && busy >= 0.6 && has_work_for_more);
  if (timing.more_workers_would_help()) {
    timing.set_advice("More workers would help: " + facts + ".");
  } else if (waiting < 0.3) {
    timing.set_advice("More workers would not help: " + facts + ".");
  } else {
    timing.set_advice("More workers would not help: " + facts +
                      ". A larger batch or staleness would give them more to do at once.");
  }
}

std::string Remedies(const Workload& workload) {
  const bool exact = HasIntegers(workload.family.base()->milp(), {}) &&
                     workload.job().evaluation().solves().relative_gap() == 0;
  return absl::StrCat("more workers, ", exact ? "--gap 0.01, " : "",
                      workload.training().max_seconds() == 0 ? "--max-time, " : "",
                      "fewer --epochs or fewer test samples would shorten it");
}

// From the solves alone.
double EstimatedSeconds(const Workload& workload, const Probe& probe, int pool_threads) {
  const ExpectedWork work = ExpectedWorkOf(workload, probe.strategy);
  const double threads = std::max(pool_threads, 1);
  const double limit = workload.training().max_seconds();
  const double training = work.training_solves * probe.training_seconds /
                              std::min(threads, static_cast<double>(SamplesInFlight(workload))) +
                          work.choice_solves * probe.exact_seconds / threads;
  return (limit > 0 ? std::min(limit, training) : training) +
         work.test_solves * probe.exact_seconds / threads;
}

// What an earlier start of the job chose or, without one, what the first solves suggest.
absl::StatusOr<v1::JobChoices> ChooseStrategy(const Workload& workload, const TimeBudget& budget,
                                              PoolLane& lane, const JobContext& context) {
  v1::JobChoices choices;
  const Path path = context.directory / kChoicesFile;
  if (!context.directory.empty() && LoadSideFile(path, choices)) return choices;
  context.observer.OnStage({"trying the first solves"});
  const auto warn_early = [&](double seconds) {
    // Solves this slow are not worth waiting for before the user hears of it.
    constexpr double kSlowSeconds = 5;
    if (seconds >= kSlowSeconds)
      context.observer.OnEstimate(
          EstimatedSeconds(workload, {.exact_seconds = seconds}, lane.pool_threads()));
    return absl::OkStatus();
  };
  constexpr double kShareOfTime = 0.25;
  SOLVENT_ASSIGN_OR_RETURN(const Probe probe,
                           ProbeSolves(workload, lane, budget.Deadline(kShareOfTime), warn_early));
  context.observer.OnEstimate(EstimatedSeconds(workload, probe, lane.pool_threads()));
  *choices.mutable_strategy() = probe.strategy;
  if (!context.directory.empty() && !probe.strategy.summary().empty())
    SOLVENT_RETURN_IF_ERROR(SaveSideFile(path, choices));
  return choices;
}

// The other recipes are a contest of one.
absl::StatusOr<Contest> RunRecipe(const Workload& workload, const v1::JobChoices& choices,
                                  const TimeBudget& budget, JobSolves& solves, JobContext context) {
  if (workload.job().recipe() == v1::RECIPE_AUTO)
    return RunAutoRecipe(workload, choices, budget, solves, context);
  context.deadline = budget.Deadline();
  const ExpectedWork work = ExpectedWorkOf(workload, choices.strategy());
  context.observer.OnStage(
      {.solves = work.training_solves, .steps = work.steps, .deadline = context.deadline});
  Contest contest;
  Contender& only = contest.contenders.emplace_back();
  only.summary.set_name("the model");
  only.summary.set_chosen(true);
  only.model = InitialModel(workload);
  SOLVENT_ASSIGN_OR_RETURN(only.outcome, Train(workload, solves, context, only.model));
  contest.effort.set_network_seconds(only.outcome.network_seconds);
  return contest;
}

v1::Timing TimingOf(const v1::Timing& effort, PoolLane& lane, double seconds) {
  // Candidates that run side by side share the elapsed time in proportion.
  const double share =
      seconds / std::max(seconds, effort.training_seconds() + lane.waiting_seconds());
  v1::Timing timing;
  timing.set_training_seconds(seconds);
  timing.set_network_seconds(share * effort.network_seconds());
  timing.set_waiting_seconds(share * (effort.waiting_seconds() + lane.waiting_seconds()));
  timing.set_solving_seconds(effort.solving_seconds() + lane.solving_seconds());
  timing.set_worker_threads(lane.pool_threads());
  return timing;
}

// The chosen one, then the best of the other kind.
std::vector<const Contender*> Finalists(const Contest& contest) {
  std::vector<const Contender*> finalists = {&*std::ranges::find_if(
      contest.contenders, [](const Contender& one) { return one.summary.chosen(); })};
  const Contender* other = BestOfKind(contest, !finalists.front()->summary.decision_focused());
  if (other != nullptr) finalists.push_back(other);
  return finalists;
}

void JudgeDecisionFocus(bool chosen_is_focused, const Evaluation& evaluation,
                        v1::JobResult& result) {
  TestScores focused = evaluation.scores[chosen_is_focused ? 0 : 1];
  TestScores solver_free = evaluation.scores[chosen_is_focused ? 1 : 0];
  focused.name = "the best decision-focused candidate";
  solver_free.name = "the best solver-free one";
  constexpr auto kAnswers = std::to_array({"did not help", "made no clear difference", "helped"});
  const v1::Comparison comparison = Compare(focused, solver_free, evaluation.design);
  *result.mutable_decision_focus() = comparison;
  result.mutable_decision_focus()->set_verdict(absl::StrCat("Decision-focused training ",
                                                            kAnswers[Advantage(comparison) + 1],
                                                            ". ", comparison.verdict()));
}

// The contenders that were fitted by squared error alone, whose outputs are therefore forecasts.
std::vector<const v1::StoredModel*> RegressionsOf(const Workload& workload,
                                                  const Contest& contest) {
  std::vector<const v1::StoredModel*> regressions;
  const bool is_auto = workload.job().recipe() == v1::RECIPE_AUTO;
  for (const Contender& contender : contest.contenders) {
    const bool is_regression =
        is_auto ? !contender.summary.decision_focused() : LossName(workload) == kMseLoss;
    // An earlier model may have been trained for decisions.
    if (is_regression && !workload.inputs->initial_model) regressions.push_back(&contender.model);
  }
  return regressions;
}

absl::StatusOr<TrainedModel> Test(const Workload& workload, const Contest& contest,
                                  JobSolves& solves, const JobContext& context) {
  const std::vector<const Contender*> finalists = Finalists(contest);
  TrainedModel trained{.model = finalists.front()->model};
  *trained.model.mutable_spec() = workload.spec;
  *trained.model.mutable_training_tasks() = SampleTrainingTasks(workload, trained.model);
  RecordSeenSamples(workload.data, trained.model);
  if (!workload.data.holds_decisions) {
    SOLVENT_ASSIGN_OR_RETURN(
        v1::StoredModel regression,
        BestForecast(trained.model, RegressionsOf(workload, contest), workload.data,
                     workload.family, workload.spec.seed(), context.device));
    *trained.model.mutable_regression() = std::move(regression);
  }
  // The model is scored as a user will find it, from its stored bytes.
  SOLVENT_ASSIGN_OR_RETURN(trained.model, ParseStoredModel(trained.model.SerializeAsString()));
  std::vector<const v1::StoredModel*> models = {&trained.model};
  if (finalists.size() > 1) models.push_back(&finalists[1]->model);
  SOLVENT_ASSIGN_OR_RETURN(trained.evaluation, EvaluateAll(workload, models, solves, context));
  if (workload.family.varies()) AddTaskDistances(workload, trained.model, trained.evaluation);
  v1::JobResult& result = trained.result = trained.evaluation.result;
  if (finalists.size() > 1) {
    trained.evaluation.scores[1].name = finalists[1]->summary.name();
    JudgeDecisionFocus(finalists.front()->summary.decision_focused(), trained.evaluation, result);
  }
  for (const Contender& contender : contest.contenders) {
    trained.curves.emplace_back(contender.summary.name(), contender.outcome.epochs);
    if (contender.outcome.out_of_time) result.set_out_of_time(true);
    if (workload.job().recipe() != v1::RECIPE_AUTO) continue;
    v1::Candidate& candidate = *result.add_candidates() = contender.summary;
    const size_t place = std::ranges::find(finalists, &contender) - finalists.begin();
    if (place < finalists.size())
      *candidate.mutable_regrets() = RegretsOf(workload, trained.evaluation.scores[place]);
  }
  if (const Workload* larger = workload.larger.get()) {
    SOLVENT_ASSIGN_OR_RETURN(
        const v1::JobResult grown,
        Evaluate(*larger, WithCosts(trained.model, larger->data.cost_names), solves, context));
    *result.mutable_larger_tasks() = grown.regrets();
  }
  return trained;
}

}  // namespace

absl::StatusOr<TrainedModel> RunCostPrediction(const Workload& given, PoolLane& lane,
                                               const JobContext& caller) {
  const absl::Time start = absl::Now();
  StageTracker tracker(caller.observer, lane, Remedies(given));
  JobContext context{tracker,          caller.device,
                     caller.stop,      caller.stored_optima,
                     caller.directory, caller.checkpoint_interval};
  std::optional<TimeBudget> budget(std::in_place, given.training().max_seconds(),
                                   context.directory);
  SOLVENT_ASSIGN_OR_RETURN(const v1::JobChoices choices,
                           ChooseStrategy(given, *budget, lane, context));
  const std::int64_t probed = lane.solves_done();
  const Workload workload = WithFirstTiers(given, choices.strategy());
  SharedOptima shared_optima;
  if (choices.strategy().dear()) context.shared_optima = &shared_optima;
  JobSolves solves(lane);
  SOLVENT_ASSIGN_OR_RETURN(const Contest contest,
                           RunRecipe(workload, choices, *budget, solves, context));
  // The limit is on training alone, and what training asked for ahead of need is of no more use.
  budget.reset();
  lane.set_deadline(absl::InfiniteFuture());
  lane.DropWork();
  v1::Timing timing = TimingOf(contest.effort, lane, SecondsSince(start));
  const double waited = lane.waiting_seconds();
  const double solved = lane.solving_seconds();

  tracker.OnStage({"testing", ExpectedWorkOf(workload, choices.strategy()).test_solves});
  SOLVENT_ASSIGN_OR_RETURN(TrainedModel trained, Test(workload, contest, solves, context));
  if (!workload.data.holds_decisions) *trained.result.mutable_strategy() = choices.strategy();
  if (contest.out_of_time) trained.result.set_out_of_time(true);
  timing.set_total_seconds(SecondsSince(start));
  Advise(workload, lane.waiting_seconds() - waited, lane.solving_seconds() - solved, timing);
  *trained.result.mutable_timing() = timing;
  solves.counts().set_solved(solves.counts().solved() + probed);
  *trained.result.mutable_solves() = solves.counts();
  trained.result.set_weights_sha256(WeightsSha256(trained.model));
  trained.result.set_device(DeviceName(context.device));
  return trained;
}

std::optional<std::string> OversizedPoolNote(const Workload& workload, int pool_threads) {
  if (SolvesPerSample(workload) == 0 || pool_threads <= SamplesInFlight(workload))
    return std::nullopt;
  return absl::StrCat("the pool has ", pool_threads, " threads, but this job has only ",
                      SamplesInFlight(workload), " samples in flight; --expected-workers ",
                      pool_threads, " would choose a larger batch and staleness");
}

}  // namespace solvent
