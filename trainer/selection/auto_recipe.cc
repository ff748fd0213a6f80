#include "trainer/selection/auto_recipe.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "common/status_macros.h"
#include "trainer/selection/candidate_scoring.h"
#include "trainer/selection/starting_models.h"
#include "trainer/solving/solve_strategy.h"
#include "trainer/solving/true_optima.h"

namespace solvent {
namespace {

// The shares of `max_seconds` by which the stages before the final choice have to end.
constexpr double kRegressionsShare = 0.4;
constexpr double kScreeningShare = 0.55;
constexpr double kTrainingShare = 0.85;

// Returns the training with all its solves on the relaxation, if the strategy says so.
CostTraining UnderStrategy(CostTraining training, const v1::SolveStrategy& strategy) {
  if (!strategy.relaxed()) return training;
  for (v1::SolveOptions* options : {&training.solves, &training.validation_solves.optima,
                                    &training.validation_solves.decisions})
    Relax(strategy, *options);
  return training;
}

class AutoRecipe {
 public:
  AutoRecipe(const ProblemData& problem, const SearchSpace& space, v1::JobChoices choices,
             const TimeBudget& budget, JobSolves& solves, const JobContext& context)
      : problem_(problem),
        space_(space),
        choices_(std::move(choices)),
        strategy_(choices_.strategy()),
        tuning_(UnderStrategy(space.training, strategy_)),
        budget_(budget),
        solves_(solves),
        context_(context),
        specs_(StartingCandidates(problem, space)),
        tunings_(FineTuningCount(problem, space)),
        trainer_(tunings_ + static_cast<int>(std::ranges::count(
                                specs_, CandidateSpec::Fit::kRegression, &CandidateSpec::fit)),
                 tuning_.loop.StepsPerEpoch(std::ssize(problem.data.train)) * tuning_.loop.epochs,
                 solves, context) {}

  absl::StatusOr<Selection> Run() && {
    const ParallelTrainer::Rules fitting{
        .stage = "fitting solver-free models",
        .deadline = budget_.Deadline(tunings_ > 0 ? kRegressionsShare : kTrainingShare),
        .report_epochs = tunings_ == 0};
    SOLVENT_ASSIGN_OR_RETURN(std::vector<TrainedCandidate> starts,
                             FitStartingModels(problem_, space_, specs_, fitting, trainer_));
    if (specs_.front().fit != CandidateSpec::Fit::kNone) {
      candidates_ = std::move(starts);
      SOLVENT_RETURN_IF_ERROR(ScreenStarts());
      starts = BestOfEachHead();
    }
    const size_t first_tuned = candidates_.size();
    if (tunings_ > 0) {
      SOLVENT_RETURN_IF_ERROR(SolveSharedOptima());
      SOLVENT_RETURN_IF_ERROR(FineTune(starts));
      SOLVENT_RETURN_IF_ERROR(ScoreFinalists(first_tuned));
    }
    const size_t first_eligible = tunings_ > 0 && space_.must_be_tuned ? first_tuned : 0;
    BestCandidate(std::span(candidates_).subspan(first_eligible),
                  std::mem_fn(&TrainedCandidate::finalist))
        ->summary.set_chosen(true);
    return Selection{std::move(candidates_), trainer_.effort(), out_of_time_};
  }

 private:
  // Scores the solver-free candidates, unless an earlier start of the job has.
  absl::Status ScreenStarts() {
    std::vector<TrainedCandidate*> starts;
    for (TrainedCandidate& start : candidates_) {
      start.finalist = !strategy_.relaxed();
      starts.push_back(&start);
    }
    if (choices_.starts_size() == starts.size()) {
      for (int i = 0; i < starts.size(); ++i) starts[i]->summary = choices_.starts(i);
      return absl::OkStatus();
    }
    const Stage stage{.name = "comparing solver-free models",
                      .deadline = budget_.Deadline(tunings_ > 0 ? kScreeningShare : 1)};
    SOLVENT_ASSIGN_OR_RETURN(const bool scored,
                             ScoreCandidates(problem_, tuning_, starts, stage, solves_, context_));
    out_of_time_ |= !scored;
    // Cheap scores come out the same, and soon, if a resumed job works them out again.
    if (context_.directory.empty() || (!strategy_.dear() && !space_.timed)) return absl::OkStatus();
    for (const TrainedCandidate* start : starts) *choices_.add_starts() = start->summary;
    return SaveSideFile(context_.directory / kChoicesFile, choices_);
  }

  std::vector<TrainedCandidate> BestOfEachHead() const {
    std::vector<TrainedCandidate> best;
    for (const bool shared : {true, false}) {
      const TrainedCandidate* found = BestCandidate(candidates_, [&](const TrainedCandidate& one) {
        return one.model.shared_head() == shared;
      });
      if (found != nullptr) best.push_back(*found);
    }
    return best;
  }

  // Solves the training samples' true optima once. Candidates that train side by side would
  // otherwise each solve them at the same time.
  absl::Status SolveSharedOptima() {
    // Under a time limit, training had better start as soon as the first optima are back.
    if (solves_.caches().shared == nullptr || !tuning_.tasks->repeats() ||
        tuning_.SolvesPerSample() == 0 || space_.timed) {
      return absl::OkStatus();
    }
    const std::span<const int> train = problem_.data.train;
    context_.observer.OnStage({"solving true optima", static_cast<double>(train.size())});
    TrueOptima optima(problem_, tuning_.solves, solves_, /*remember=*/false);
    // Each part is stored once it is solved, so that a stop loses little.
    const size_t part = std::max(128, 4 * solves_.lane().pool_threads());
    for (size_t first = 0; first < train.size(); first += part) {
      std::vector<Case> cases;
      for (const int sample : train.subspan(first, std::min(part, train.size() - first))) {
        SOLVENT_ASSIGN_OR_RETURN(TaskPtr task, tuning_.tasks->ForTraining(
                                                   sample, {tuning_.seed, Purpose::kTrainingTask}));
        cases.push_back({sample, std::move(task)});
      }
      ReferenceRequest request = optima.Start(std::move(cases), Urgency::kNow);
      SOLVENT_RETURN_IF_ERROR(optima.Await(request));
    }
    return absl::OkStatus();
  }

  absl::Status FineTune(const std::vector<TrainedCandidate>& starts) {
    const bool starts_are_candidates = !candidates_.empty();
    const std::vector<double> rates = FineTuningRates(problem_, space_);
    const std::string_view loss = tuning_.loss->definition().name;
    // The trainees refer to the candidates, which must not move.
    candidates_.reserve(candidates_.size() + starts.size() * rates.size());
    std::vector<Trainee> trainees;
    for (const TrainedCandidate& start : starts) {
      for (const double rate : rates) {
        TrainedCandidate& tuned = candidates_.emplace_back(TrainedCandidate::Named(
            absl::StrCat(start.summary.name(), ", then ", loss, " at rate ", rate),
            InitialModel(space_.model, problem_, &start.model)));
        tuned.summary.set_decision_focused(loss != kMseLoss);
        if (starts_are_candidates) tuned.summary.set_started_from(start.summary.name());
        trainees.push_back({problem_, tuning_, tuned});
        trainees.back().training.loop.learning_rate = rate;
      }
    }
    const std::optional<Race> race = RaceOf(strategy_);
    const std::string stage = strategy_.relaxed() ? "fine-tuning on the relaxation" : "fine-tuning";
    SOLVENT_RETURN_IF_ERROR(trainer_.Train(trainees, {.stage = race ? stage : "",
                                                      .deadline = budget_.Deadline(kTrainingShare),
                                                      .report_epochs = true,
                                                      .race = race}));
    for (const Trainee& trainee : trainees)
      trainee.candidate.summary.set_kept_epoch(trainee.candidate.outcome.kept_epoch);
    return absl::OkStatus();
  }

  // Scores real decisions: those of the candidates that finished the race and, if the solver-free
  // ones were compared on the relaxation, of the best of them.
  absl::Status ScoreFinalists(size_t first_tuned) {
    const std::span<TrainedCandidate> all_tuned = std::span(candidates_).subspan(first_tuned);
    std::vector<TrainedCandidate*> finalists;
    TrainedCandidate* start = BestCandidate(std::span(candidates_).first(first_tuned),
                                            [](const TrainedCandidate&) { return true; });
    if (strategy_.relaxed() && start != nullptr) finalists.push_back(start);
    for (TrainedCandidate& tuned : all_tuned) {
      if (tuned.summary.dropped_after_epoch() == 0) finalists.push_back(&tuned);
    }
    for (TrainedCandidate* finalist : finalists) finalist->finalist = true;
    const Stage stage{.name = "choosing among the candidates", .deadline = budget_.Deadline()};
    SOLVENT_ASSIGN_OR_RETURN(
        const bool scored,
        ScoreCandidates(problem_, space_.training, finalists, stage, solves_, context_));
    out_of_time_ |= !scored;
    // A candidate that was not scored, or not on the relaxation, takes its best epoch's validation.
    for (TrainedCandidate& tuned : all_tuned) {
      const int kept = tuned.outcome.kept_epoch;
      if (kept == 0 || kept > tuned.outcome.epochs.size() ||
          (scored && !strategy_.relaxed() && tuned.finalist))
        continue;
      RecordEpochScore(tuned.outcome.epochs[kept - 1], /*stands_in=*/!scored || !tuned.finalist,
                       tuned.summary);
    }
    return absl::OkStatus();
  }

  void RecordEpochScore(const v1::EpochReport& epoch, bool stands_in,
                        v1::Candidate& summary) const {
    if (stands_in) summary.set_validation_failed_decisions(epoch.validation_failed_decisions());
    if (epoch.has_validation_decision_error())
      summary.set_validation_regret(epoch.validation_decision_error());
    if (!epoch.has_validation_absolute_regret()) return;
    if (strategy_.relaxed()) {
      summary.set_relaxed_validation_regret(epoch.validation_absolute_regret());
    } else {
      summary.set_validation_absolute_regret(epoch.validation_absolute_regret());
    }
  }

  const ProblemData& problem_;
  const SearchSpace& space_;
  v1::JobChoices choices_;
  const v1::SolveStrategy strategy_;
  // How candidates are screened and fine-tuned, which may be on the relaxation.
  const CostTraining tuning_;
  const TimeBudget& budget_;
  JobSolves& solves_;
  const JobContext& context_;
  const std::vector<CandidateSpec> specs_;
  // How many candidates are fine-tuned.
  const int tunings_;
  ParallelTrainer trainer_;
  std::vector<TrainedCandidate> candidates_;
  bool out_of_time_ = false;
};

}  // namespace

absl::StatusOr<Selection> RunAutoRecipe(const ProblemData& problem, const SearchSpace& space,
                                        v1::JobChoices choices, const TimeBudget& budget,
                                        JobSolves& solves, const JobContext& context) {
  return AutoRecipe(problem, space, std::move(choices), budget, solves, context).Run();
}

}  // namespace solvent
