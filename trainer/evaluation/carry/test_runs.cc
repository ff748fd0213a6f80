#include "trainer/evaluation/carry/test_runs.h"

#include <memory>
#include <utility>

#include "common/status_macros.h"
#include "trainer/evaluation/carry/hindsight.h"
#include "trainer/models/policies/policy.h"
#include "trainer/models/policies/scenarios.h"

namespace solvent {
namespace {

struct Contestant {
  std::string name;
  // The model's own is null.
  v1::Regrets* (v1::Baselines::*field)();
  const Policy* policy;
  std::unique_ptr<Future> future;
};

std::string_view DescribeHindsight(Hindsight::Kind kind) {
  if (kind == Hindsight::Kind::kExact) return "Hindsight is the best plan for the whole run.";
  if (kind == Hindsight::Kind::kBound)
    return "The whole run is too large to solve exactly, so hindsight is a bound that no plan "
           "beats.";
  return "The whole run has no optimum, so the best of these policies stands in for hindsight.";
}

TestScores ScoresOf(const ProblemData& problem, std::string name, std::span<const int> samples,
                    std::span<const CaseRegret> regrets) {
  absl::flat_hash_map<int, size_t> places;
  for (size_t place = 0; place < samples.size(); ++place) places[samples[place]] = place;
  TestScores scores{.name = std::move(name)};
  for (const int sample : problem.data.test) {
    const CaseRegret& regret = regrets[places.at(sample)];
    scores.by_sample.emplace_back().Add(regret);
    (problem.tasks->varies() ? scores.general : scores.base).Add(regret);
  }
  if (problem.tasks->own_tasks().empty()) scores.by_task = {scores.base};
  return scores;
}

}  // namespace

absl::StatusOr<Evaluation> EvaluateRuns(const ProblemData& problem, const ScoringSolves& options,
                                        const v1::StoredModel& model, Device device,
                                        JobSolves& solves) {
  const Dataset& data = problem.data;
  const v1::Carrying& carrying = model.carrying();
  const std::vector<int> samples = data.timeline.InOrder(data.test);
  const Foresight foresight(data, samples, *MakeMixture(model.forecast(), model.forecast().mean()),
                            carrying.ahead());
  const Futures futures(problem, carrying, foresight);
  const std::unique_ptr<Policy> policy = MakePolicy(model, device);
  const GivenForecast given;
  std::vector<Contestant> contestants;
  contestants.push_back({"the model", nullptr, policy.get(), futures.Of(carrying.rule())});
  if (!data.forecasts.empty()) {
    contestants.push_back(
        {"your forecast", &v1::Baselines::mutable_forecast, &given, futures.Of(carrying.rule())});
  }
  const std::unique_ptr<Policy> rival = MakeRival(model, data);
  if (rival != nullptr) {
    contestants.push_back({std::string(kRivalName), &v1::Baselines::mutable_with_scenarios,
                           rival.get(), futures.Of(carrying.rule())});
  }
  for (const auto& [rule, name, field] : RulesOf(carrying)) {
    if (rule != carrying.rule())
      contestants.push_back({std::string(name), field, policy.get(), futures.Of(rule)});
  }
  std::vector<RunRequest> requests;
  requests.reserve(contestants.size());
  for (const Contestant& one : contestants)
    requests.push_back({one.policy, one.future.get(), samples, /*is_detailed=*/requests.empty()});
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Run> runs,
                           RunSideBySide(problem, requests, options, RunStarts::kCold, solves));
  SOLVENT_ASSIGN_OR_RETURN(const Hindsight hindsight,
                           SolveHindsight(problem, samples, runs, options.optima, solves));

  Evaluation evaluation{.design = {.blocks = data.timeline.Blocks(data.test)}};
  if (problem.tasks->own_tasks().empty()) evaluation.task_names = {problem.tasks->listed()[0].name};
  v1::JobResult& result = evaluation.result;
  for (size_t i = 0; i < runs.size(); ++i) {
    const std::vector<CaseRegret> regrets = RegretsOfRun(problem, runs[i], hindsight.objectives);
    const TestScores& scores =
        evaluation.scores.emplace_back(ScoresOf(problem, contestants[i].name, samples, regrets));
    if (i > 0) {
      *(result.mutable_baselines()->*contestants[i].field)() = RegretsOf(problem, scores);
      *result.add_comparisons() = Compare(evaluation.scores.front(), scores, evaluation.design);
      continue;
    }
    *result.mutable_regrets() = RegretsOf(problem, scores);
    for (size_t place = 0; place < samples.size(); ++place) {
      const RunStep& step = runs[i].steps[place];
      evaluation.tested.Add(problem, samples[place], regrets[place], step.decision, step.state);
    }
  }
  result.add_carrying(DescribeCarrying(carrying));
  SetVerdict(result);
  result.add_carrying(DescribeHindsight(hindsight.kind));
  if (!runs.front().first_failure.empty())
    result.add_carrying(absl::StrCat("The first failure is ", runs.front().first_failure, "."));
  return evaluation;
}

}  // namespace solvent
