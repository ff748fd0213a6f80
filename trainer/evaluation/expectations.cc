#include "trainer/evaluation/expectations.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "common/cost_map.h"
#include "common/quadratic.h"
#include "common/status_macros.h"
#include "trainer/evaluation/quantiles.h"
#include "trainer/evaluation/recourse_batch.h"
#include "trainer/models/distribution/distribution.h"
#include "trainer/samples/uncertainty.h"

namespace solvent {
namespace {

// With nothing left to decide, the objective is linear in the costs.
Expectation WithoutRecourse(const ProblemData& problem, const Case& where,
                            const std::vector<double>& plan, std::span<const Doubles> scenarios) {
  const v1::Task& task = where.task->task();
  const double known = ObjectiveAt(task.milp(), View(task.milp().objective()), plan);
  const std::vector<double> uses = PullBack(task, plan);
  Expectation expectation{.values = plan};
  for (const Doubles predicted : scenarios) {
    std::vector<double> costs = AsKnown(problem.data, where.sample, predicted);
    for (double& cost : costs)
      cost = task.cost_map().has_floor() ? std::max(cost, task.cost_map().floor()) : cost;
    expectation.objectives.push_back(known + Dot(uses, costs));
  }
  return expectation;
}

// The batch has the case's scenarios from `first` on, and `objectives` has theirs.
Expectation AfterRecourse(const v1::Milp& milp, const Stages& stages, const RecourseBatch& batch,
                          size_t first, std::span<const std::vector<double>> objectives) {
  Expectation expectation;
  for (size_t s = 0; s < objectives.size(); ++s) {
    const std::optional<std::vector<double>> completed = batch.Completed(first + s);
    if (!completed) continue;
    expectation.objectives.push_back(ObjectiveAt(milp, objectives[s], *completed));
    if (expectation.values.empty()) expectation.values = *completed;
    const auto count = static_cast<double>(expectation.objectives.size());
    for (const int j : stages.recourse)
      expectation.values[j] += ((*completed)[j] - expectation.values[j]) / count;
  }
  if (expectation.objectives.size() < objectives.size()) expectation.objectives.clear();
  return expectation;
}

}  // namespace

double Expectation::Mean() const {
  return std::accumulate(objectives.begin(), objectives.end(), 0.0) /
         static_cast<double>(objectives.size());
}

v1::Interval Expectation::Interval() const {
  v1::Interval interval;
  interval.set_low(QuantileOf(objectives, 0.05));
  interval.set_high(QuantileOf(objectives, 0.95));
  return interval;
}

absl::StatusOr<std::vector<Expectation>> Expect(const ProblemData& problem, PlannedCases planned,
                                                const Outlook& outlook,
                                                const v1::SolveOptions& options, PoolLane& lane,
                                                Abandoned abandoned) {
  const auto& [cases, plans] = planned;
  const bool has_stages = problem.uncertainty != nullptr;
  RecourseBatch recourse(options);
  std::vector<std::vector<double>> objectives;
  for (size_t i = 0; i < cases.size() && has_stages; ++i) {
    if (plans[i].empty()) continue;
    for (const Doubles scenario : outlook.Of(i)) {
      Program program = ProgramToDecide(problem, cases[i], scenario);
      recourse.Add(program, StagesOf(problem, cases[i]), plans[i]);
      objectives.push_back(std::move(program.objective));
    }
  }
  if (has_stages) SOLVENT_RETURN_IF_ERROR(AwaitAnswers(lane, recourse.Submit(lane), abandoned));
  std::vector<Expectation> expectations(cases.size());
  const size_t count = outlook.scenarios.size();
  for (size_t i = 0, first = 0; i < cases.size(); ++i) {
    if (plans[i].empty()) continue;
    expectations[i] =
        has_stages ? AfterRecourse(cases[i].task->milp(), StagesOf(problem, cases[i]), recourse,
                                   first, std::span(objectives).subspan(first, count))
                   : WithoutRecourse(problem, cases[i], plans[i], outlook.Of(i));
    first += count;
    std::vector<double>& own = expectations[i].objectives;
    if (!std::ranges::all_of(own, [](double one) { return std::isfinite(one); })) own.clear();
    std::ranges::sort(own);
  }
  return expectations;
}

absl::StatusOr<std::vector<Expectation>> Expect(const ProblemData& problem, PlannedCases planned,
                                                const v1::Distribution& distribution,
                                                const Predictions& forecast,
                                                const v1::SolveOptions& options, PoolLane& lane,
                                                Abandoned abandoned) {
  constexpr size_t kValuesAtOnce = 1 << 20;
  const Spread all = Locate(distribution, problem.data, planned.cases, forecast);
  const size_t values = forecast.width + VariableCount(problem.tasks->base()->milp());
  const size_t at_once = 1 + kValuesAtOnce / (values * ScenarioCount(distribution));
  std::vector<Expectation> expectations;
  for (size_t first = 0; first < planned.cases.size(); first += at_once) {
    const size_t count = std::min(at_once, planned.cases.size() - first);
    const PlannedCases part{planned.cases.subspan(first, count),
                            planned.plans.subspan(first, count)};
    const Spread spread{all.centres.Rows(first, count), all.locations.Rows(first, count),
                        all.spreads.Rows(first, count)};
    SOLVENT_ASSIGN_OR_RETURN(
        std::vector<Expectation> some,
        Expect(problem, part, SpreadOut(distribution, problem.data, part.cases, spread), options,
               lane, abandoned));
    std::ranges::move(some, std::back_inserter(expectations));
  }
  return expectations;
}

}  // namespace solvent
