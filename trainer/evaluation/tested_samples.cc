#include "trainer/evaluation/tested_samples.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "common/keyed_random.h"
#include "common/status_macros.h"
#include "trainer/evaluation/expectations.h"
#include "trainer/models/distribution/distribution.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/samples/carried_state.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/scenarios/scenario_program.h"

namespace solvent {
namespace {

// A rank takes a solve for each scenario where there is recourse, and a sum for each otherwise.
size_t AffordableRanks(const ProblemData& problem, const v1::Distribution& distribution) {
  constexpr std::int64_t kFewest = 30;
  std::int64_t work = problem.data.cost_count() / 16 + 1;
  if (problem.uncertainty != nullptr) {
    const Uncertainty::Origin& origin = problem.uncertainty->origins().front();
    const ScenarioSize size = SizeOfScenario(origin.bare.milp(), origin.stages);
    work = 30 + size.numbers / 4 + 100 * size.integers;
  }
  return std::max(kFewest, 1'000'000 / (work * ScenarioCount(distribution)));
}

void Rank(const Expectation& possible, v1::TestedSample& tested) {
  const double objective = tested.objective();
  const double rounding = 1e-9 * (1 + std::abs(objective));
  const std::vector<double>& all = possible.objectives;
  const auto below = std::ranges::lower_bound(all, objective - rounding) - all.begin();
  const auto not_above = std::ranges::upper_bound(all, objective + rounding) - all.begin();
  tested.set_rank(static_cast<double>(below + not_above) / static_cast<double>(2 * all.size()));
  const v1::Interval interval = possible.Interval();
  tested.set_covered(objective >= interval.low() - rounding &&
                     objective <= interval.high() + rounding);
}

void AddService(const ProblemData& problem, int sample, Doubles decision,
                v1::TestedSample& tested) {
  if (problem.aims.service.empty()) return;
  while (tested.service_size() < problem.aims.service.size()) tested.add_service();
  for (const Served& served : StagesOf(problem, GivenCase(problem, sample)).served) {
    v1::ServiceOutcome& outcome = *tested.mutable_service(served.level);
    outcome.set_variables(outcome.variables() + 1);
    if (!IsServed(decision[served.variable])) outcome.add_missed(served.name);
  }
}

}  // namespace

void TestedSamples::Add(const ProblemData& problem, int sample, const CaseRegret& regret,
                        Doubles decision, Doubles state) {
  // Beyond this the table would take a hundred megabytes, and no spreadsheet would open it.
  constexpr std::int64_t kMostValues = 10'000'000;
  const Dataset& data = problem.data;
  v1::TestedSample& tested = *samples_.Add();
  indices_.push_back(sample);
  tested.mutable_ids()->Assign(data.Ids(sample).begin(), data.Ids(sample).end());
  if (data.id_names.empty())
    tested.add_ids(absl::StrCat(data.lines.empty() ? sample : data.lines[sample]));
  tested.mutable_state()->Assign(state.begin(), state.end());
  tested.set_failed(regret.failed);
  if (regret.failed) return;
  if (!data.holds_decisions) {
    tested.set_objective(regret.objective);
    tested.set_hindsight(regret.optimum);
  }
  AddService(problem, sample, decision, tested);
  values_ += std::ssize(decision);
  if (values_ > kMostValues) return;
  tested.mutable_values()->Assign(decision.begin(), decision.end());
  const SharedTask* named = problem.tasks->OriginOf(sample).task.get();
  if (std::exchange(last_named_, named) == named) return;
  for (int j = 0; j < VariableCount(named->milp()); ++j)
    tested.add_variable_names(VariableName(named->milp(), j));
}

absl::Status TestedSamples::AddRanks(const ProblemData& problem, const v1::StoredModel& model,
                                     const v1::SolveOptions& options, PoolLane& lane) {
  if (!model.has_distribution()) return absl::OkStatus();
  const size_t count = std::min(indices_.size(), AffordableRanks(problem, model.distribution()));
  std::vector<v1::TestedSample*> ranked;
  std::vector<Case> cases;
  std::vector<std::vector<double>> plans;
  // Even steps could fall on one day of the week.
  for (const int place :
       KeyedRandom(0, Purpose::kScenarios).Permutation(samples_.size()) | std::views::take(count)) {
    v1::TestedSample& tested = *ranked.emplace_back(samples_.Mutable(place));
    cases.push_back(GivenCase(problem, indices_[place]));
    plans.emplace_back(tested.values().begin(), tested.values().end());
  }
  const Predictions forecast =
      MakeMixture(model.forecast(), model.forecast().mean())->Predict(problem.data, cases);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Expectation> possible,
                           Expect(problem, {cases, plans}, model.distribution(), forecast, options,
                                  lane, /*abandoned=*/[] { return false; }));
  for (size_t i = 0; i < count; ++i) {
    if (!possible[i].objectives.empty() && ranked[i]->has_objective())
      Rank(possible[i], *ranked[i]);
  }
  return absl::OkStatus();
}

void TestedSamples::MoveTo(const ProblemData& problem, v1::JobReport& report) && {
  const Dataset& data = problem.data;
  *report.mutable_tested() = std::move(samples_);
  report.mutable_id_names()->Assign(data.id_names.begin(), data.id_names.end());
  if (data.id_names.empty()) report.add_id_names(data.lines.empty() ? "sample" : data.line_word);
  for (const CarriedAmount& amount : problem.carried) report.add_state_names(amount.entry_name);
}

}  // namespace solvent
