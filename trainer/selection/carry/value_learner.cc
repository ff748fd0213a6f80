#include "trainer/selection/carry/value_learner.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "common/status_macros.h"
#include "trainer/selection/carry/value_fit.h"
#include "trainer/selection/choose.h"
#include "trainer/selection/held_out.h"

namespace solvent {
namespace {

using CurveTuning = LearnedCurves::Tuning;

constexpr size_t kFirstVisits = 160;
constexpr size_t kStretch = 40;
constexpr int kConstants = 6;
// The first is no change. Hindsight never pays for a wrong guess, so its worths can be a little
// off.
constexpr auto kChanges = std::to_array<CurveTuning>({{},
                                                      {.shift = -0.1},
                                                      {.shift = -0.03},
                                                      {.shift = 0.03},
                                                      {.shift = 0.1},
                                                      {.stretch = -0.15},
                                                      {.stretch = 0.15}});

// Returns worths between each amount's low one and its unit. They lie closest near the low one,
// which is about what a unit costs to replace.
std::vector<double> ConstantWorths(const v1::Carrying& carrying, size_t index) {
  const double share = std::pow((static_cast<double>(index) + 0.5) / kConstants, 1.5);
  std::vector<double> worths;
  for (const v1::AmountScales& amount : carrying.amounts()) {
    worths.push_back(
        std::lerp(amount.low_worth(), std::min(amount.worth_unit(), amount.most_worth()), share));
  }
  return worths;
}

size_t BestOf(std::span<const CaseScores> scores) {
  return std::ranges::min_element(scores, {},
                                  [](const CaseScores& one) { return ScoreOver(one); }) -
         scores.begin();
}

}  // namespace

absl::StatusOr<std::vector<Visit>> ValueLearner::Explore(const Future* future, size_t count,
                                                         size_t most) {
  const size_t first = count - std::min(most, AffordableSamples(count, work_ / 4));
  std::vector<RunRequest> stretches;
  for (size_t start = first; start < count; start += kStretch)
    stretches.push_back(
        {&policy_, future, samples_.subspan(start, std::min(kStretch, count - start))});
  SOLVENT_ASSIGN_OR_RETURN(std::vector<Run> runs,
                           RunSideBySide(job_.problem, stretches, job_.Tuning().validation_solves,
                                         RunStarts::kWarm, job_.solves));
  std::vector<Visit> visits;
  std::int64_t work = 0;
  for (Run& run : runs) {
    work += run.work;
    for (RunStep& step : run.steps) visits.push_back({first + visits.size(), std::move(step)});
  }
  work_ = work / std::max<std::int64_t>(std::ssize(visits), 1);
  return visits;
}

absl::StatusOr<bool> ValueLearner::TakeRound(std::vector<Visit> visits, size_t count,
                                             v1::Carrying& carrying) {
  const bool is_first = round_++ == 0;
  const Futures futures(job_.problem, carrying, foresight_);
  // A value that depends on the state cannot be told in advance for the end of a window.
  const std::unique_ptr<Future> beyond =
      is_first || carrying.values_size() > 1 ? nullptr : futures.Learned({});
  const WorthInputs inputs(carrying, foresight_);
  const Labelling labelling{.problem = job_.problem,
                            .samples = samples_.first(count),
                            .inputs = inputs,
                            .carrying = carrying,
                            .beyond = beyond.get(),
                            .near_share = is_first ? 0.3 : 0.7,
                            .wanted = is_first ? 1000UL : 5000UL,
                            .options = job_.space.training.solves};
  const std::uint64_t seed = job_.space.training.seed;
  SOLVENT_ASSIGN_OR_RETURN(const WorthLabels labelled,
                           LabelWorths(labelling, std::move(visits),
                                       {seed, Purpose::kCarriedState, round_}, job_.solves));
  return FitValues(labelled, samples_, foresight_,
                   {.seed = seed, .check = StopAt(job_.context.stop, job_.budget.Deadline())},
                   carrying);
}

absl::Status ValueLearner::Learn(size_t count, v1::Carrying& carrying) {
  v1::Carrying learned = carrying;
  // Looking ahead needs no value, and shows about how much is worth carrying.
  work_ = job_.strategy().work() * foresight_.periods();
  SOLVENT_ASSIGN_OR_RETURN(
      std::vector<Visit> visits,
      Explore(Futures(job_.problem, learned, foresight_).Of(v1::CARRY_RULE_LOOKAHEAD).get(), count,
              kFirstVisits));
  SetAmountUnits(job_.problem, visits, learned);
  SOLVENT_ASSIGN_OR_RETURN(const bool has_value, TakeRound(std::move(visits), count, learned));
  if (!has_value) return absl::OkStatus();
  work_ /= foresight_.periods();
  // Each of several values is learned at the others' amounts, so they take longer to settle.
  const int rounds = learned.values_size() > 1 ? 2 : 1;
  for (int round = 0; round < rounds; ++round) {
    SOLVENT_ASSIGN_OR_RETURN(
        visits,
        Explore(Futures(job_.problem, learned, foresight_).Learned({}).get(), count, count));
    SOLVENT_RETURN_IF_ERROR(TakeRound(std::move(visits), count, learned).status());
  }
  carrying = std::move(learned);
  return absl::OkStatus();
}

absl::Status ValueLearner::LearnFromAll(const Foresight& kept, v1::Carrying& carrying) {
  SOLVENT_ASSIGN_OR_RETURN(
      std::vector<Visit> visits,
      Explore(Futures(job_.problem, carrying, foresight_).Of(v1::CARRY_RULE_LEARNED_VALUE).get(),
              samples_.size(), samples_.size()));
  v1::Carrying learned = carrying;
  SOLVENT_RETURN_IF_ERROR(TakeRound(std::move(visits), samples_.size(), learned).status());
  const Futures before(job_.problem, carrying, kept);
  const Futures after(job_.problem, learned, kept);
  const std::array futures = {after.Of(v1::CARRY_RULE_LEARNED_VALUE),
                              before.Of(v1::CARRY_RULE_LEARNED_VALUE)};
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseScores> scores,
                           Try(futures, samples_.last(AffordableSamples(samples_.size(), work_))));
  if (BestOf(scores) == 0) carrying = std::move(learned);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<CaseScores>> ValueLearner::Try(
    std::span<const std::unique_ptr<Future>> futures, std::span<const int> samples) {
  std::vector<RunRequest> requests;
  requests.reserve(futures.size());
  for (const std::unique_ptr<Future>& future : futures)
    requests.push_back({&policy_, future.get(), samples});
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Run> runs,
                           RunSideBySide(job_.problem, requests, job_.Tuning().validation_solves,
                                         RunStarts::kWarm, job_.solves));
  // Only the differences between these matter, so they need no hindsight.
  const std::vector<double> zeros(samples.size());
  std::vector<CaseScores> scores;
  scores.reserve(runs.size());
  for (const Run& run : runs) scores.push_back(RegretsOfRun(job_.problem, run, zeros));
  return scores;
}

absl::Status ValueLearner::Tune(size_t count, v1::Carrying& carrying) {
  const std::span<const int> samples = samples_.first(count).last(AffordableSamples(count, work_));
  const Futures rules(job_.problem, carrying, foresight_);
  std::vector<std::unique_ptr<Future>> futures;
  futures.reserve(kChanges.size() + kConstants);
  for (const CurveTuning& change : kChanges) futures.push_back(rules.Learned(change));
  for (size_t i = 0; i < kConstants; ++i)
    futures.push_back(rules.Constant(ConstantWorths(carrying, i)));
  SOLVENT_ASSIGN_OR_RETURN(std::vector<CaseScores> scores, Try(futures, samples));
  const std::vector<double> worths =
      ConstantWorths(carrying, BestOf(std::span(scores).last(kConstants)));
  for (int i = 0; i < worths.size(); ++i)
    carrying.mutable_amounts(i)->set_constant_worth(worths[i]);

  // The best change is tried again with each of the others added, and with itself.
  scores.resize(kChanges.size());
  const std::vector<int> blocks = job_.problem.data.timeline.Blocks(samples);
  const CurveTuning first = kChanges[BestOf(scores)];
  if (SupportedShare(Evidence(scores[BestOf(scores)], scores.front(), blocks)) == 0)
    return absl::OkStatus();
  const auto combined = [&](const CurveTuning& change) {
    return CurveTuning{first.shift + change.shift, first.stretch + change.stretch};
  };
  futures.clear();
  for (const CurveTuning& change : kChanges) futures.push_back(rules.Learned(combined(change)));
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseScores> again, Try(futures, samples));
  const CurveTuning best = combined(kChanges[BestOf(again)]);
  const double share = SupportedShare(Evidence(again[BestOf(again)], scores.front(), blocks));
  carrying.set_shift(share * best.shift);
  carrying.set_stretch(share * best.stretch);
  return absl::OkStatus();
}

double ValueLearningSolves(size_t samples) {
  // A step may have a second solve, for its recourse.
  const size_t runs = 2 + 2 * kChanges.size() + kConstants;
  return static_cast<double>(2 * (kFirstVisits + runs * samples) + 3 * kMostWindows);
}

double LastRoundSolves(size_t samples) {
  constexpr size_t kRuns = 3;
  return static_cast<double>(2 * kRuns * samples + kMostWindows);
}

}  // namespace solvent
