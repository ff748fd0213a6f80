#include "trainer/selection/carry/carry_recipe.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "common/parallel.h"
#include "common/status_macros.h"
#include "trainer/evaluation/carry/hindsight.h"
#include "trainer/samples/carried_state.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/carry/ahead.h"
#include "trainer/selection/carry/value_learner.h"
#include "trainer/selection/scenarios/scenario_candidate.h"
#include "trainer/tasks/scenarios/scenario_program.h"

namespace solvent {
namespace {

// The share of `max_seconds` by which the forecast has to be there.
constexpr double kForecastShare = 0.4;

// Whether learning can afford to plan over scenarios at each of its thousands of steps.
bool HasSmallScenarios(const ProblemData& problem) {
  constexpr std::int64_t kMostNumbers = 125;
  return SizeOfScenario(problem.tasks->base()->milp(), *StagesIfAny(problem)).numbers <=
         kMostNumbers;
}

// One rule is run twice, and a step may have a second solve for its recourse.
double JudgingSolves(const HeldOut& samples) {
  return static_cast<double>(2 * (AllCarryRules().size() + 1) * samples.judged.size());
}

// A rule, under the point forecast or over scenarios.
struct Entrant {
  CarryRuleKind kind;
  bool has_scenarios = false;
  CaseScores regrets;
};

class CarryRecipe {
 public:
  CarryRecipe(const RecipeContext& job, const HeldOut& samples, PointForecast point)
      : job_(job),
        data_(job.problem.data),
        held_out_(samples),
        samples_(data_.Scorable(samples.all)),
        early_(data_.Scorable(samples.early).size()),
        point_(std::move(point)),
        ahead_(data_, point_.forecasters,
               {.seed = job.space.training.seed,
                .check = StopAt(job.context.stop, job.budget.Deadline())}) {
    for (const CarriedAmount& amount : job.problem.carried)
      carrying_.add_variables(amount.variable_name);
  }

  absl::StatusOr<Selection> Run() && {
    job_.solves.lane().set_deadline(job_.budget.Deadline());
    absl::Status status = LearnAndJudge();
    if (!status.ok() && !absl::IsDeadlineExceeded(status)) return status;
    if (!status.ok()) job_.solves.lane().DropWork();
    Selection selection = Select(/*out_of_time=*/point_.out_of_time || !status.ok());
    SOLVENT_RETURN_IF_ERROR(point_.last_fits.Complete(selection, job_.context.observer));
    return selection;
  }

 private:
  void Announce(std::string name, double solves = 0) const {
    job_.context.observer.OnStage(
        {.name = std::move(name), .solves = solves, .deadline = job_.budget.Deadline()});
  }

  const Policy& PolicyOf(bool has_scenarios) const {
    if (has_scenarios && scenarios_ && scenarios_->on_trial) return *scenarios_->on_trial;
    return *point_.by_error.on_trial;
  }

  absl::Status LearnAndJudge() {
    Announce("forecasting the periods ahead");
    SOLVENT_RETURN_IF_ERROR(ahead_.FitOnTrial(carrying_));
    if (HasUncertainEntries(job_.problem)) {
      SOLVENT_ASSIGN_OR_RETURN(scenarios_,
                               MakeScenarios(job_, held_out_, point_, job_.budget.Deadline()));
      learns_over_scenarios_ = scenarios_ && HasSmallScenarios(job_.problem);
    }
    const Foresight foresight(data_, samples_, *point_.by_error.on_trial, carrying_.ahead());
    ValueLearner learner(job_, samples_, PolicyOf(learns_over_scenarios_), foresight);
    Announce("learning the value of what is carried", ValueLearningSolves(early_));
    v1::Carrying learned = carrying_;
    SOLVENT_RETURN_IF_ERROR(learner.Learn(early_, learned));
    if (!learned.amounts().empty()) SOLVENT_RETURN_IF_ERROR(learner.Tune(early_, learned));
    carrying_ = std::move(learned);
    // The value has learned from all the early samples, so its rivals' forecasts must too.
    SOLVENT_RETURN_IF_ERROR(ahead_.FitForJudging(carrying_));
    Announce("judging the rules, and learning from all the samples",
             JudgingSolves(held_out_) + LastRoundSolves(samples_.size()));
    // Each is a few serial runs, which leave a pool idle. Under a time limit judging comes first.
    const int at_once = job_.budget.Deadline() == absl::InfiniteFuture() ? 2 : 1;
    const v1::Carrying on_trial = carrying_;
    PoolLane lane(job_.solves.lane(), "judging the rules", job_.context.stop);
    lane.set_deadline(job_.budget.Deadline());
    JobSolves judging(lane, job_.solves.caches());
    absl::Status status = ForEachInParallel(2, at_once, [&](size_t step) {
      return step == 0 ? Judge(on_trial, judging) : LearnFromAll(learner);
    });
    AddCounts(judging.counts(), job_.solves.counts());
    effort_.set_training_seconds(lane.waiting_seconds());
    effort_.set_waiting_seconds(lane.waiting_seconds());
    return status;
  }

  absl::Status LearnFromAll(ValueLearner& learner) {
    SOLVENT_RETURN_IF_ERROR(ahead_.FitToAll(carrying_));
    if (carrying_.amounts().empty()) return absl::OkStatus();
    return learner.LearnFromAll({data_, samples_, *point_.by_error.kept, carrying_.ahead()},
                                carrying_);
  }

  // Runs some entrants through the judged samples, and adds them to the others.
  absl::Status Enter(std::vector<Entrant> entrants, const Futures& futures, JobSolves& solves) {
    const ScoringSolves& options = job_.space.training.validation_solves;
    std::vector<std::unique_ptr<Future>> owned;
    std::vector<RunRequest> requests;
    for (const Entrant& entrant : entrants) {
      owned.push_back(futures.Of(entrant.kind.rule));
      requests.push_back({&PolicyOf(entrant.has_scenarios), owned.back().get(), held_out_.judged});
    }
    SOLVENT_ASSIGN_OR_RETURN(
        const std::vector<solvent::Run> runs,
        RunSideBySide(job_.problem, requests, options, RunStarts::kWarm, solves));
    if (entrants_.empty()) {
      SOLVENT_ASSIGN_OR_RETURN(
          hindsight_, SolveHindsight(job_.problem, held_out_.judged, runs, options.optima, solves));
    }
    for (size_t i = 0; i < runs.size(); ++i) {
      entrants[i].regrets = RegretsOfRun(job_.problem, runs[i], hindsight_.objectives);
      entrants_.push_back(std::move(entrants[i]));
    }
    return absl::OkStatus();
  }

  absl::Status Judge(const v1::Carrying& carrying, JobSolves& solves) {
    const Foresight foresight(data_, held_out_.judged, *point_.by_error.on_trial, carrying.ahead());
    // What is left at the end earns nothing, so a very short run favours carrying nothing.
    if (std::ssize(held_out_.judged) < foresight.periods()) return absl::OkStatus();
    const Futures futures(job_.problem, carrying, foresight);
    std::vector<Entrant> entrants;
    for (const CarryRuleKind& kind : RulesOf(carrying))
      entrants.push_back({kind, learns_over_scenarios_});
    SOLVENT_RETURN_IF_ERROR(Enter(std::move(entrants), futures, solves));
    if (!scenarios_) return absl::OkStatus();
    return Enter({{entrants_[Best()].kind, !learns_over_scenarios_}}, futures, solves);
  }

  size_t Best() const {
    const auto score = [](const Entrant& entrant) { return ScoreOver(entrant.regrets); };
    return std::ranges::min_element(entrants_, {}, score) - entrants_.begin();
  }

  Selection Select(bool out_of_time) {
    // Looking ahead has no setting that could have been learned wrong, so it needs no judging.
    if (entrants_.empty()) {
      entrants_.push_back(
          {AllCarryRules()[carrying_.ahead().empty() ? 0 : 1], learns_over_scenarios_});
    }
    Selection selection{.out_of_time = out_of_time,
                        .baselines = std::move(point_.baselines),
                        .held_out = {{held_out_.all, std::move(point_.held_out_baselines)}},
                        .held_out_forecast = point_.by_error.kept,
                        .held_out_regrets = entrants_[Best()].regrets};
    selection.effort = effort_;
    for (v1::Candidate& forecaster : point_.forecasters) selection.Add({std::move(forecaster)});
    for (size_t i = 0; i < entrants_.size(); ++i) {
      const auto& [kind, has_scenarios, regrets] = entrants_[i];
      const TrainedCandidate& start = has_scenarios ? scenarios_->candidate : point_.mixture;
      TrainedCandidate candidate{start.summary};
      candidate.summary.set_name(absl::StrCat(start.summary.name(), ", by ", kind.name));
      RecordScore(regrets, job_.problem, /*relaxed=*/false, candidate.summary);
      if (i == Best()) {
        selection.chosen = selection.candidates.size();
        candidate.model = start.model;
        *candidate.model.mutable_carrying() = carrying_;
        candidate.model.mutable_carrying()->set_rule(kind.rule);
      }
      selection.Add(std::move(candidate));
    }
    return selection;
  }

  const RecipeContext& job_;
  const Dataset& data_;
  const HeldOut& held_out_;
  // The held-out samples that can be run, and how many of them come before the judged ones.
  const std::vector<int> samples_;
  const size_t early_;
  PointForecast point_;
  AheadForecasters ahead_;
  std::optional<ScenarioCandidate> scenarios_;
  bool learns_over_scenarios_ = false;
  v1::Carrying carrying_;
  Hindsight hindsight_;
  std::vector<Entrant> entrants_;
  // That of judging, which has a lane of its own.
  v1::Timing effort_;
};

}  // namespace

absl::StatusOr<Selection> RunCarryRecipe(const RecipeContext& job, const HeldOut& samples) {
  SOLVENT_ASSIGN_OR_RETURN(PointForecast point, MakePointForecast(job, samples, kForecastShare));
  return CarryRecipe(job, samples, std::move(point)).Run();
}

ExpectedWork CarryRecipeWork(const HeldOut& samples) {
  return {.training_solves = ValueLearningSolves(samples.early.size()) + JudgingSolves(samples) +
                             LastRoundSolves(samples.all.size())};
}

}  // namespace solvent
