#include "trainer/selection/scenarios/held_out_scenarios.h"

#include <algorithm>
#include <utility>

#include "common/quadratic.h"
#include "common/status_macros.h"
#include "trainer/evaluation/recourse_batch.h"
#include "trainer/models/policies/scenarios.h"
#include "trainer/samples/uncertainty.h"

namespace solvent {
namespace {

absl::Status PlaySome(const ScenarioSolves& job, const Policy& policy, std::span<const Case> cases,
                      std::vector<Played>& played) {
  const ProblemData& problem = job.problem;
  const Outlook outlook = policy.Foresee(problem.data, cases);
  SOLVENT_RETURN_IF_ERROR(CheckFinite(outlook));
  Plans plans(problem, cases, {&outlook, 1}, job.options.decisions, job.solves.lane());
  SOLVENT_RETURN_IF_ERROR(plans.Collect(job.solves, /*may_be_infeasible=*/true));
  const bool has_stages = problem.uncertainty != nullptr;
  RecourseBatch recourse(job.options.optima);
  std::vector<std::pair<size_t, std::vector<double>>> objectives;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (plans.SolveOf(i).values().empty()) continue;
    Program truth = TrueProgram(problem, cases[i]);
    if (has_stages) recourse.Add(truth, StagesOf(problem, cases[i]), plans.ValuesOf(i));
    objectives.emplace_back(i, std::move(truth.objective));
  }
  SOLVENT_RETURN_IF_ERROR(
      job.solves.CollectDecisions(recourse.Submit(job.solves.lane()), /*may_be_infeasible=*/true));
  for (size_t at = 0; at < objectives.size(); ++at) {
    const auto& [i, objective] = objectives[at];
    std::optional<std::vector<double>> values =
        has_stages ? recourse.Completed(at) : plans.ValuesOf(i);
    if (!values) continue;
    const double total = ObjectiveAt(cases[i].task->milp(), objective, *values);
    // Building and preparing a program take time too, by its size.
    const v1::SolveResult& solve = plans.SolveOf(i);
    played.push_back(
        {cases[i], *std::move(values), total, 100 + solve.work() + solve.values_size()});
  }
  return absl::OkStatus();
}

}  // namespace

HeldOutScenarios HeldOutScenarios::With(v1::Planning planning) const {
  HeldOutScenarios planned(held_out_);
  planned.planning_ = std::make_shared<const v1::Planning>(std::move(planning));
  return planned;
}

Outlook HeldOutScenarios::Foresee(const Dataset& data, std::span<const Case> cases) const {
  return OutlookOf(held_out_->distribution, planning(), data, cases,
                   held_out_->SpreadOf(data, cases));
}

absl::StatusOr<std::vector<Played>> Play(const ScenarioSolves& job, const Policy& policy,
                                         std::span<const int> samples) {
  constexpr size_t kCasesAtOnce = 256;
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases, job.CasesOf(samples));
  std::vector<Played> played;
  for (size_t first = 0; first < cases.size(); first += kCasesAtOnce) {
    SOLVENT_RETURN_IF_ERROR(PlaySome(
        job, policy, std::span(cases).subspan(first, std::min(kCasesAtOnce, cases.size() - first)),
        played));
  }
  return played;
}

}  // namespace solvent
