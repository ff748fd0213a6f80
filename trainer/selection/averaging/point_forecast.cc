#include "trainer/selection/averaging/point_forecast.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "common/status_macros.h"
#include "trainer/selection/averaging/forecaster_specs.h"
#include "trainer/selection/averaging/mixtures.h"
#include "trainer/selection/choose.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

// The shares of the way to the recent mean that are tried. A flatter forecast makes bolder plans
// look worse, which pays where they mostly follow its errors.
constexpr std::array kShrinkages = {0.2, 0.5};

// `scored` has a mixture, and then any that shrink it by each of those shares.
double SupportedShrinkage(std::span<const ScoredMixture> scored, std::span<const int> blocks) {
  const auto best = std::ranges::min_element(
      scored, {}, [](const ScoredMixture& one) { return ScoreOver(one.regrets); });
  if (best == scored.begin()) return 0;
  return kShrinkages[best - scored.begin() - 1] *
         SupportedShare(Evidence(best->regrets, scored.front().regrets, blocks));
}

std::vector<ScoredMixture> Unscored(std::span<const Mixture> mixtures,
                                    const MixtureErrors& errors) {
  std::vector<ScoredMixture> unscored;
  for (const Mixture& mixture : mixtures) unscored.push_back({mixture, {}, errors.Of(mixture)});
  return unscored;
}

class Weigher {
 public:
  Weigher(const RecipeContext& job, const HeldOut& samples,
          std::span<const FittedForecaster> forecasters, absl::Time deadline)
      : job_(job),
        samples_(samples),
        forecasters_(forecasters),
        deadline_(deadline),
        recent_mean_(std::ranges::find_if(forecasters,
                                          [](const FittedForecaster& one) {
                                            return one.whole.name() == kRecentMeanForecaster;
                                          }) -
                     forecasters.begin()) {}

  // Gives `choices` the forecasters' summaries and trial weights, even if the time runs out.
  absl::Status Run(v1::JobChoices& choices) const {
    const MixtureErrors early(job_.problem.data, samples_.early, forecasters_);
    const MixtureErrors all(job_.problem.data, samples_.all, forecasters_);
    const auto record = [&](const Mixture& on_trial, const Mixture& kept) {
      choices.mutable_trial_weights()->Assign(on_trial.begin(), on_trial.end());
      for (int i = 0; i < kept.size(); ++i) choices.mutable_starts(i)->set_weight(kept[i]);
    };
    choices.clear_starts();
    std::vector<Mixture> alone;
    for (const FittedForecaster& forecaster : forecasters_) {
      choices.add_starts()->set_name(forecaster.whole.name());
      alone.push_back(Alone(alone.size(), forecasters_.size()));
    }
    // These stand if there is no time for any solves.
    record(early.Least(job_.space.averages), all.Least(job_.space.averages));
    if (!job_.problem.carried.empty()) return absl::OkStatus();

    job_.context.observer.OnStage(
        {.name = "weighing the forecasters",
         .solves = WeighingSolves(job_.problem.data, samples_, job_.space.averages),
         .deadline = deadline_});
    std::vector<int> scored = samples_.weighed;
    scored.insert(scored.end(), samples_.judged.begin(), samples_.judged.end());
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases,
                             ComparedCases(job_.problem, job_.Tuning(), scored));
    std::vector<ScoredMixture> singles = Unscored(alone, all);
    SOLVENT_RETURN_IF_ERROR(Score({{singles, cases}}));
    for (int i = 0; i < singles.size(); ++i) {
      RecordScore(std::span(singles[i].regrets).last(samples_.judged.size()), job_.problem,
                  job_.strategy().relaxed(), *choices.mutable_starts(i));
    }
    Field on_trial = FieldOf(singles, samples_.weighed, early);
    Field kept = FieldOf(singles, scored, all);
    if (job_.space.averages) {
      SOLVENT_RETURN_IF_ERROR(
          Score({{on_trial.mixtures, std::span(cases).first(samples_.weighed.size())},
                 {kept.mixtures, cases}}));
    }
    record(Weigh(std::move(on_trial)), Weigh(std::move(kept)));
    return absl::OkStatus();
  }

 private:
  // What competes for weight on some samples.
  struct Field {
    std::vector<int> blocks;
    ScoredMixture best_single;
    std::optional<ScoredMixture> users;
    // Any after the first `unshrunk` shrink the last of those.
    std::vector<ScoredMixture> mixtures;
    size_t unshrunk = 0;
  };
  struct Pass {
    std::span<ScoredMixture> mixtures;
    std::span<const Case> cases;
  };

  Mixture Shrunk(Mixture weights, double share) const {
    for (double& weight : weights) weight *= 1 - share;
    weights[recent_mean_] += share;
    return weights;
  }

  // `samples` are the first of those that the single forecasters were scored on.
  Field FieldOf(std::vector<ScoredMixture> singles, std::span<const int> samples,
                const MixtureErrors& errors) const {
    Field field{.blocks = job_.problem.data.timeline.Blocks(samples)};
    for (size_t i = 0; i < singles.size(); ++i) {
      singles[i].regrets.resize(samples.size());
      singles[i].error = errors.Of(singles[i].weights);
      // The first that takes the user's forecast gives it as it is.
      if (!field.users && forecasters_[i].whole.corrects_forecast()) field.users = singles[i];
    }
    singles = Ranked(std::move(singles));
    field.best_single = singles.front();
    if (!job_.space.averages) return field;
    std::vector<Mixture> mixtures = MixturesOfTheBest(singles);
    mixtures.push_back(errors.Least(/*may_mix=*/true));
    field.unshrunk = mixtures.size();
    for (size_t i = 0; recent_mean_ < forecasters_.size() && i < kShrinkages.size(); ++i)
      mixtures.push_back(Shrunk(mixtures[field.unshrunk - 1], kShrinkages[i]));
    field.mixtures = Unscored(mixtures, errors);
    return field;
  }

  Mixture Weigh(Field field) const {
    std::vector<ScoredMixture>& scored = field.mixtures;
    const std::vector<int>& blocks = field.blocks;
    const double shrinkage =
        scored.empty() ? 0
                       : SupportedShrinkage(std::span(scored).subspan(field.unshrunk - 1), blocks);
    scored.resize(field.unshrunk);
    scored.push_back(field.best_single);
    scored = Ranked(std::move(scored));
    Mixture weights = WeighByEvidence(scored, blocks);
    if (shrinkage > 0) weights = Shrunk(weights, shrinkage);
    if (field.users) weights = FavourIncumbent(weights, scored.front(), *field.users, blocks);
    if (job_.space.averages) return weights;
    return Alone(std::ranges::max_element(weights) - weights.begin(), weights.size());
  }

  // Gives the mixtures of each pass their regrets.
  absl::Status Score(const std::vector<Pass>& passes) const {
    std::vector<ScoreRequest> requests;
    for (const auto& [mixtures, cases] : passes) {
      requests.push_back({.cases = cases});
      for (const ScoredMixture& mixture : mixtures) {
        requests.back().models.push_back(std::make_unique<ForecastTable>(
            samples_.all, MixHeldOut(mixture.weights, forecasters_)));
      }
    }
    SOLVENT_ASSIGN_OR_RETURN(std::vector<std::vector<CaseScores>> regrets,
                             ScoreSideBySide(job_.problem, job_.Tuning().validation_solves,
                                             std::move(requests), deadline_, job_.solves));
    for (size_t at = 0; at < passes.size(); ++at) {
      for (size_t i = 0; i < regrets[at].size(); ++i)
        passes[at].mixtures[i].regrets = std::move(regrets[at][i]);
    }
    return absl::OkStatus();
  }

  const RecipeContext& job_;
  const HeldOut& samples_;
  const std::span<const FittedForecaster> forecasters_;
  const absl::Time deadline_;
  // Its place among the forecasters, or their count.
  const size_t recent_mean_;
};

// Under a time limit, two starts of a job may have fitted different forecasters.
bool WereWeighed(std::span<const FittedForecaster> forecasters, const v1::JobChoices& choices) {
  return std::ranges::equal(choices.starts(), forecasters, {}, &v1::Candidate::name,
                            [](const FittedForecaster& one) { return one.whole.name(); });
}

}  // namespace

absl::StatusOr<PointForecast> MakePointForecast(const RecipeContext& job, const HeldOut& samples,
                                                double share) {
  const Dataset& data = job.problem.data;
  const std::vector<ForecasterSpec> specs = ForecasterSpecs(data);
  const Fitting fitting{.seed = job.space.training.seed,
                        .deadline = job.budget.Deadline(0.7 * share)};
  job.context.observer.OnStage({.name = "fitting the forecasters", .deadline = fitting.deadline});
  const TimeFolds folds = MakeTimeFolds(data);
  SOLVENT_ASSIGN_OR_RETURN(std::vector<FittedForecaster> forecasters,
                           FitForecasters(data, folds, specs, fitting, job.context));
  PointForecast point{.baselines = BaselinesAmong(forecasters),
                      .out_of_time = forecasters.size() < specs.size()};
  for (const FittedForecaster& one : forecasters) {
    if (one.place <= kTreesForecaster)
      point.held_out_baselines.push_back({.held_out = one.held_out, .place = one.place});
  }
  const auto is_plain = [](const FittedForecaster& one) {
    return one.whole.outputs().transform() != v1::TRANSFORM_LOG;
  };
  if (job.space.logarithms_alone && !std::ranges::all_of(forecasters, is_plain))
    std::erase_if(forecasters, is_plain);

  // A correction's checkpoints fit only the mixture that it began on, so a resumed job keeps that.
  v1::JobChoices choices = job.choices;
  if (!WereWeighed(forecasters, choices)) {
    absl::Status weighed =
        Weigher(job, samples, forecasters, job.budget.Deadline(share)).Run(choices);
    if (!weighed.ok() && !absl::IsDeadlineExceeded(weighed)) return weighed;
    point.out_of_time |= !weighed.ok();
    AddCounts(job.solves.counts(), *choices.mutable_solves());
    if (!job.context.directory.empty())
      SOLVENT_RETURN_IF_ERROR(SaveSideFile(job.context.directory / kChoicesFile, choices));
  }
  point.forecasters.assign(choices.starts().begin(), choices.starts().end());
  Mixture weights;
  for (const v1::Candidate& forecaster : point.forecasters) weights.push_back(forecaster.weight());
  const auto table_of = [&](const Mixture& mixture) {
    return std::make_shared<ForecastTable>(samples.all, MixHeldOut(mixture, forecasters));
  };
  point.by_regret = {table_of({choices.trial_weights().begin(), choices.trial_weights().end()}),
                     table_of(weights)};
  // Regret is blind to any error that changes no decision, so the forecast has weights of its own.
  const Mixture by_error = MixtureErrors(data, samples.all, forecasters).Least(job.space.averages);
  point.by_error = {
      table_of(MixtureErrors(data, samples.early, forecasters).Least(job.space.averages)),
      table_of(by_error)};

  point.mixture.summary.set_name(job.space.averages ? "the average" : "the best forecaster");
  // With a shared head, a long table's model also decides tasks with new variables.
  const v1::Heads heads = HeadsToTry(data, job.space.model.network.heads()).front();
  point.mixture.model = EmptyModel(job.problem, heads == v1::HEADS_SHARED);
  SetAverage(by_error, weights, forecasters, point.mixture.model);
  point.last_fits = LastFits(job, std::move(forecasters), point.mixture.model.forecast());
  return point;
}

double WeighingSolves(const Dataset& data, const HeldOut& samples, bool averages) {
  // Each pass also solves its optima. The forecasters take one pass, and four mixtures take two.
  const size_t scored = samples.weighed.size() + samples.judged.size();
  const std::vector<ForecasterSpec> specs = ForecasterSpecs(data);
  const size_t shrunk = specs.back().name == kRecentMeanForecaster ? kShrinkages.size() : 0;
  return static_cast<double>(scored * (specs.size() + 1) +
                             (averages ? 5 + shrunk : 0) * (samples.weighed.size() + scored));
}

}  // namespace solvent
