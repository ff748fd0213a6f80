#include "trainer/evaluation/scoring.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/status_macros.h"
#include "trainer/evaluation/recourse_batch.h"
#include "trainer/samples/case_conflicts.h"
#include "trainer/samples/uncertainty.h"

namespace solvent {
namespace {

// Policies that foresee the same share one solve. This returns the first that shares that of
// `policy`.
size_t FirstWithSolve(const Plans& plans, size_t index, size_t policy) {
  size_t first = 0;
  while (&plans.SolveOf(index, first) != &plans.SolveOf(index, policy)) ++first;
  return first;
}

void CountService(const Stages& stages, Doubles decision, CaseRegret& regret) {
  regret.served = static_cast<int>(stages.served.size());
  for (const Served& served : stages.served)
    regret.missed += IsServed(decision[served.variable]) ? 0 : 1;
}

}  // namespace

absl::Status CheckFinite(const Predictions& predictions) {
  if (std::ranges::all_of(predictions.costs, [](double cost) { return std::isfinite(cost); })) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      "the predictions overflowed; lower the learning rate, or rescale very large features and "
      "costs");
}

absl::Status CheckFinite(const Outlook& outlook) {
  for (const Predictions& scenario : outlook.scenarios)
    SOLVENT_RETURN_IF_ERROR(CheckFinite(scenario));
  if (!outlook.stance) return absl::OkStatus();
  SOLVENT_RETURN_IF_ERROR(CheckFinite(outlook.stance->spread.locations));
  return CheckFinite(outlook.stance->spread.spreads);
}

absl::StatusOr<std::vector<Case>> ValidationCases(const TaskSource& tasks,
                                                  std::span<const int> samples, std::uint64_t seed,
                                                  int round) {
  std::vector<Case> cases;
  cases.reserve(samples.size());
  for (const int sample : samples) {
    SOLVENT_ASSIGN_OR_RETURN(
        TaskPtr task,
        tasks.ForScoring(sample, KeyedRandom(seed, Purpose::kValidationTask, round, sample)));
    cases.push_back({sample, std::move(task)});
  }
  return cases;
}

PolicyRun::PolicyRun(const ProblemData& problem, const ScoringSolves& options, JobSolves& solves,
                     bool remember)
    : problem_(problem),
      supervision_(SupervisionOf(problem)),
      references_(supervision_->NewReferences(options.optima, solves, remember)),
      options_(options),
      solves_(solves) {}

PolicyRun::Batch PolicyRun::Start(std::vector<Case> cases, std::span<const Outlook> outlooks,
                                  Urgency urgency, std::span<const WarmStarts::Start> starts) {
  ReferenceRequest references = references_->Start(std::move(cases), urgency);
  std::vector<WarmStarts::Start> filled(starts.begin(), starts.end());
  if (const std::string_view basis = solves_.caches().common_basis;
      !basis.empty() && !options_.starts_cold) {
    const auto common = std::make_shared<v1::WarmStart>();
    common->set_basis(basis);
    filled.resize(references.cases.size());
    std::ranges::replace(filled, WarmStarts::Start(), common);
  }
  Plans plans(problem_, references.cases, outlooks, options_.decisions, solves_.lane(), urgency,
              filled, /*future=*/nullptr, options_.chains_searches);
  return {std::move(references), std::move(plans)};
}

bool PolicyRun::HasEnded(const Batch& batch) {
  return references_->HasEnded(batch.references) && batch.plans.HasEnded(solves_.lane());
}

absl::StatusOr<std::vector<CaseRegret>> PolicyRun::Collect(Batch& batch, Irreparable irreparable) {
  SOLVENT_RETURN_IF_ERROR(references_->Await(batch.references));
  SOLVENT_RETURN_IF_ERROR(batch.plans.Collect(solves_, HasUncertainEntries(problem_)));
  batch.completed.resize(batch.references.cases.size());
  if (problem_.uncertainty != nullptr) return ScoreAfterRecourse(batch, irreparable);
  std::vector<CaseRegret> regrets;
  for (size_t i = 0; i < batch.references.cases.size(); ++i) {
    const Supervision::Scorer score =
        supervision_->ScorerFor(batch.references.cases[i], *batch.references.optima[i]);
    for (size_t k = 0; k < batch.plans.policies(); ++k) {
      const v1::SolveResult& result = batch.plans.SolveOf(i, k);
      std::vector<double> values = batch.plans.ValuesOf(i, k);
      regrets.push_back(result.status() == v1::SOLVE_STATUS_UNBOUNDED ? CaseRegret{.failed = true}
                                                                      : score(values));
      if (k == 0) batch.completed[i] = std::move(values);
    }
    if (!batch.references.cases[i].task->oracle().empty() && supervision_->has_costs())
      ReplaceBeatenOptimum(batch, i, std::span(regrets).last(batch.plans.policies()));
  }
  return regrets;
}

void PolicyRun::ReplaceBeatenOptimum(const Batch& batch, size_t index,
                                     std::span<CaseRegret> regrets) {
  const auto best = std::ranges::min_element(regrets, {}, &CaseRegret::shortfall);
  if (best->shortfall >= -1e-9 * std::abs(best->objective)) return;
  solves_.counts().set_beaten_optima(solves_.counts().beaten_optima() + 1);
  v1::SolveResult optimum = batch.plans.SolveOf(index, best - regrets.begin());
  optimum.set_objective(best->objective);
  optimum.set_bound(best->objective);
  const Supervision::Scorer score = supervision_->ScorerFor(batch.references.cases[index], optimum);
  for (size_t k = 0; k < regrets.size(); ++k) {
    if (regrets[k].failed) continue;
    // Shortfalls rank the policies of other batches too, so they stay those from the oracle's
    // answer.
    const double shortfall = regrets[k].shortfall;
    regrets[k] = score(batch.plans.ValuesOf(index, k));
    regrets[k].shortfall = shortfall;
  }
}

absl::StatusOr<std::vector<CaseRegret>> PolicyRun::ScoreAfterRecourse(Batch& batch,
                                                                      Irreparable irreparable) {
  const std::vector<Case>& cases = batch.references.cases;
  const Plans& plans = batch.plans;
  RecourseBatch recourse(options_.optima);
  for (size_t i = 0; i < cases.size(); ++i) {
    const Program truth = TrueProgram(problem_, cases[i]);
    for (size_t k = 0; k < plans.policies(); ++k) {
      if (std::vector<double> values = plans.ValuesOf(i, k);
          !values.empty() && FirstWithSolve(plans, i, k) == k)
        recourse.Add(truth, StagesOf(problem_, cases[i]), std::move(values));
    }
  }
  SOLVENT_RETURN_IF_ERROR(
      solves_.CollectDecisions(recourse.Submit(solves_.lane()), /*may_be_infeasible=*/true));

  std::vector<CaseRegret> regrets;
  size_t added = 0;
  for (size_t i = 0; i < cases.size(); ++i) {
    const Supervision::Scorer score =
        supervision_->ScorerFor(cases[i], *batch.references.optima[i]);
    for (size_t k = 0; k < plans.policies(); ++k) {
      if (const size_t first = FirstWithSolve(plans, i, k); first < k) {
        regrets.push_back(regrets[i * plans.policies() + first]);
        continue;
      }
      const v1::SolveResult& solve = plans.SolveOf(i, k);
      regrets.push_back(
          {.failed = true, .infeasible = solve.status() != v1::SOLVE_STATUS_UNBOUNDED});
      if (solve.values().empty()) continue;
      if (const std::optional<std::vector<double>> completed = recourse.Completed(added++)) {
        regrets.back() = score(*completed);
        CountService(StagesOf(problem_, cases[i]), *completed, regrets.back());
        if (k == 0) batch.completed[i] = *completed;
      } else if (irreparable == Irreparable::kIsRefused) {
        return BadInput(problem_.data.Describe(cases[i].sample),
                        ": under what came true, a plan that was made from a forecast breaks ",
                        NameBreach(problem_, cases[i], View(solve.values())),
                        ", and no recourse can repair it. ", kHowToAddSlack);
      }
    }
  }
  return regrets;
}

}  // namespace solvent
