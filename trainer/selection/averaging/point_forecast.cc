#include "trainer/selection/averaging/point_forecast.h"

#include <algorithm>
#include <utility>

#include "common/status_macros.h"
#include "trainer/selection/averaging/forecaster_specs.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

// Sets the weights in the summaries of the forecasters, and the scores in those and the average's.
class Weigher {
 public:
  Weigher(const RecipeContext& job, std::span<const FittedForecaster> forecasters,
          absl::Time deadline, PointForecast& point)
      : job_(job),
        forecasters_(forecasters),
        deadline_(deadline),
        point_(point),
        options_(job.Tuning().validation_solves) {}

  absl::Status Run() {
    // This one stands if there is no time for any solves.
    const Mixture by_error = LeastSquaresMixture(job_.problem.data, point_.held_out, forecasters_);
    SetWeights(by_error);
    const std::span<const int> samples =
        std::span(point_.held_out)
            .last(AffordableSamples(point_.held_out.size(), TrainingWork(job_.strategy())));
    SOLVENT_ASSIGN_OR_RETURN(cases_, ValidationCases(*job_.problem.tasks, samples,
                                                     job_.space.training.seed, /*round=*/1));
    job_.context.observer.OnStage(
        {.name = "weighing the forecasters",
         .solves = WeighingSolves(job_.problem.data, point_.held_out.size(), job_.strategy()),
         .deadline = deadline_});
    std::vector<Mixture> alone(forecasters_.size(), Mixture(forecasters_.size()));
    for (size_t i = 0; i < alone.size(); ++i) alone[i][i] = 1;
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseScores> singles, Score(alone, cases_));
    for (size_t i = 0; i < singles.size(); ++i) Record(singles[i], point_.candidates[i]);

    std::vector<Mixture> mixtures = MixturesOfTheBest(singles);
    mixtures.push_back(by_error);
    SOLVENT_ASSIGN_OR_RETURN(std::vector<CaseScores> scores,
                             Score(std::span(mixtures).subspan(1), cases_));
    scores.insert(scores.begin(), singles[std::ranges::find(alone, mixtures[0]) - alone.begin()]);
    Mixture weights = WeighByEvidence(mixtures, scores);
    // The first that takes the user's forecast gives it as it is.
    const size_t given = std::ranges::find_if(forecasters_,
                                              [](const FittedForecaster& one) {
                                                return one.whole.corrects_forecast();
                                              }) -
                         forecasters_.begin();
    if (given < singles.size()) weights = FavourIncumbent(weights, scores, given, singles[given]);
    SetWeights(weights);
    SOLVENT_ASSIGN_OR_RETURN(scores,
                             Score({&weights, 1}, std::span(cases_).last(point_.validated)));
    Record(scores.front(), point_.candidates.back());
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::vector<CaseScores>> Score(std::span<const Mixture> mixtures,
                                                std::span<const Case> cases) const {
    std::vector<std::unique_ptr<Policy>> models;
    for (const Mixture& mixture : mixtures)
      models.push_back(
          std::make_unique<ForecastTable>(point_.held_out, MixHeldOut(mixture, forecasters_)));
    return ScoreCases(job_.problem, options_, std::move(models), cases, deadline_, job_.solves);
  }

  void Record(std::span<const CaseRegret> scores, TrainedCandidate& candidate) const {
    RecordScore(MeanOver(scores.last(point_.validated)), *SupervisionOf(job_.problem),
                options_.decisions.relax(), candidate.summary);
  }

  void SetWeights(const Mixture& weights) {
    for (size_t i = 0; i < weights.size(); ++i) point_.candidates[i].summary.set_weight(weights[i]);
  }

  const RecipeContext& job_;
  const std::span<const FittedForecaster> forecasters_;
  const absl::Time deadline_;
  PointForecast& point_;
  const ScoringSolves options_;
  std::vector<Case> cases_;
};

}  // namespace

size_t AffordableSamples(size_t held_out, std::int64_t work) {
  // This is about two seconds of solving for each predictor.
  constexpr std::int64_t kBudget = 2'000'000;
  constexpr size_t kFewest = 24;
  return std::min(held_out, std::max<size_t>(kFewest, kBudget / std::max<std::int64_t>(work, 1)));
}

size_t ValidatedSamples(size_t held_out, const v1::SolveStrategy& strategy) {
  return AffordableSamples((held_out + 2) / 3, TrainingWork(strategy));
}

double WeighingSolves(const Dataset& data, size_t held_out, const v1::SolveStrategy& strategy) {
  // The forecasters, four mixtures and the average are scored in three passes, each with its
  // optima.
  return static_cast<double>(AffordableSamples(held_out, TrainingWork(strategy)) *
                                 (ForecasterSpecs(data).size() + 6) +
                             2 * ValidatedSamples(held_out, strategy));
}

absl::StatusOr<PointForecast> MakePointForecast(const RecipeContext& job, double share) {
  const Dataset& data = job.problem.data;
  const TimeFolds folds = MakeTimeFolds(data);
  const std::vector<ForecasterSpec> specs = ForecasterSpecs(data);
  const Fitting fitting{.seed = job.space.training.seed,
                        .threads = job.solves.lane().pool_threads(),
                        .deadline = job.budget.Deadline(0.7 * share)};
  job.context.observer.OnStage({.name = "fitting the forecasters", .deadline = fitting.deadline});
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<FittedForecaster> forecasters,
                           FitForecasters(data, folds, specs, fitting, job.context));
  PointForecast point{.baselines = BaselinesAmong(forecasters),
                      .held_out = {folds.held_out().begin(), folds.held_out().end()},
                      .validated = ValidatedSamples(folds.held_out().size(), job.strategy()),
                      .out_of_time = forecasters.size() < specs.size()};
  for (const FittedForecaster& forecaster : forecasters)
    point.candidates.emplace_back().summary.set_name(forecaster.whole.name());
  point.candidates.emplace_back().summary.set_name("the average");

  // A correction's checkpoints fit only the average that it began on, so a resumed job keeps that.
  v1::JobChoices choices = job.choices;
  if (HaveSameNames(choices, point.candidates)) {
    for (int i = 0; i < choices.starts_size(); ++i) point.candidates[i].summary = choices.starts(i);
  } else {
    absl::Status weighed = Weigher(job, forecasters, job.budget.Deadline(share), point).Run();
    if (!weighed.ok() && !absl::IsDeadlineExceeded(weighed)) return weighed;
    point.out_of_time |= !weighed.ok();
    AddCounts(job.solves.counts(), *choices.mutable_solves());
    choices.clear_starts();
    for (const TrainedCandidate& candidate : point.candidates)
      *choices.add_starts() = candidate.summary;
    if (!job.context.directory.empty())
      SOLVENT_RETURN_IF_ERROR(SaveSideFile(job.context.directory / kChoicesFile, choices));
  }

  Mixture weights(forecasters.size());
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = point.candidates[i].summary.weight();
  point.forecasts =
      std::make_shared<ForecastTable>(point.held_out, MixHeldOut(weights, forecasters));
  // With a shared head, a long table's model also decides tasks with new variables.
  const v1::Heads heads = HeadsToTry(data, job.space.model.network.heads()).front();
  TrainedCandidate& average = point.candidates.back();
  average.model = EmptyModel(job.problem, heads == v1::HEADS_SHARED);
  SetAverage(weights, weights, forecasters, average.model);
  average.finalist = true;
  return point;
}

}  // namespace solvent
