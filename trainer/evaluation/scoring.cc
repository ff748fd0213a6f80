#include "trainer/evaluation/scoring.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/status_macros.h"
#include "trainer/evaluation/recourse_batch.h"
#include "trainer/samples/case_conflicts.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/scenario_program.h"

namespace solvent {

absl::Status CheckFinite(const Predictions& predictions) {
  if (std::ranges::all_of(predictions.costs, [](double cost) { return std::isfinite(cost); })) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      "the predictions overflowed; lower the learning rate, or rescale very large features and "
      "costs");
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

DecisionScorer::DecisionScorer(const ProblemData& problem, const ScoringSolves& options,
                               JobSolves& solves, bool remember)
    : problem_(problem),
      supervision_(SupervisionOf(problem)),
      references_(supervision_->NewReferences(options.optima, solves, remember)),
      options_(options),
      solves_(solves) {}

DecisionScorer::Batch DecisionScorer::Start(std::vector<Case> cases,
                                            std::span<const Predictions> predictions,
                                            Urgency urgency,
                                            std::span<const WarmStarts::Start> starts) {
  Batch batch{references_->Start(std::move(cases), urgency), predictions.size()};
  v1::SolveOptions options = options_.decisions;
  options.set_return_basis(!starts.empty());
  std::vector<WorkItem> items;
  for (size_t i = 0; i < batch.references.cases.size(); ++i) {
    const Case& where = batch.references.cases[i];
    // Uncertain entries give each model a program of its own.
    const bool own_programs = HasUncertainEntries(problem_);
    // Models mostly agree, so on a linear program each starts where the one before it ended.
    // Searches gain little from that, and more from going to different threads.
    const bool chained =
        batch.models > 1 && !own_programs && !HasIntegers(where.task->milp(), options);
    for (size_t k = 0; k < batch.models; ++k) {
      const Program program = ProgramToDecide(problem_, where, predictions[k][i]);
      if (k == 0 || !chained) items.emplace_back(program.task, options);
      // The true optimum is never the start, since it would break ties in the model's favour.
      const v1::WarmStart* start =
          (k == 0 || own_programs) && !starts.empty() ? starts[i].get() : nullptr;
      v1::Objective& objective = AddObjective(
          program.objective, start != nullptr ? View(start->incumbent()) : Doubles(), items.back());
      if (start != nullptr) objective.set_basis(start->basis());
      objective.set_starts_from_previous(chained && k > 0);
    }
  }
  batch.decisions = solves_.lane().Submit(std::move(items), urgency);
  return batch;
}

bool DecisionScorer::HasEnded(const Batch& batch) {
  return references_->HasEnded(batch.references) && solves_.lane().HasEnded(*batch.decisions);
}

absl::StatusOr<std::vector<CaseRegret>> DecisionScorer::Collect(Batch& batch,
                                                                Irreparable irreparable) {
  SOLVENT_RETURN_IF_ERROR(references_->Await(batch.references));
  SOLVENT_RETURN_IF_ERROR(
      solves_.CollectDecisions(*batch.decisions, HasUncertainEntries(problem_)));
  batch.results.clear();
  for (const Ticket::Entry& entry : batch.decisions->entries) {
    for (const v1::SolveResult& result : entry.result.results()) batch.results.push_back(&result);
  }
  if (problem_.uncertainty != nullptr) return ScoreAfterRecourse(batch, irreparable);
  std::vector<CaseRegret> regrets;
  regrets.reserve(batch.results.size());
  for (size_t i = 0; i < batch.references.cases.size(); ++i) {
    const Supervision::Scorer score =
        supervision_->ScorerFor(batch.references.cases[i], *batch.references.optima[i]);
    for (const v1::SolveResult* result :
         std::span(batch.results).subspan(i * batch.models, batch.models)) {
      regrets.push_back(result->status() == v1::SOLVE_STATUS_UNBOUNDED
                            ? CaseRegret{.failed = true}
                            : score(View(result->values())));
    }
  }
  return regrets;
}

absl::StatusOr<std::vector<CaseRegret>> DecisionScorer::ScoreAfterRecourse(
    const Batch& batch, Irreparable irreparable) {
  const std::vector<Case>& cases = batch.references.cases;
  const auto point_of = [&](size_t i, size_t k) {
    return View(batch.results[i * batch.models + k]->values());
  };
  RecourseBatch recourse(options_.optima);
  for (size_t i = 0; i < cases.size(); ++i) {
    const Program truth = TrueProgram(problem_, cases[i]);
    const Stages& stages = StagesOf(problem_, cases[i]);
    for (size_t k = 0; k < batch.models; ++k) {
      if (!point_of(i, k).empty())
        recourse.Add(truth, stages, MeanOverScenarios(stages, point_of(i, k)));
    }
  }
  SOLVENT_RETURN_IF_ERROR(
      solves_.CollectDecisions(recourse.Submit(solves_.lane()), /*may_be_infeasible=*/true));

  std::vector<CaseRegret> regrets;
  regrets.reserve(batch.results.size());
  for (const v1::SolveResult* result : batch.results)
    regrets.push_back(
        {.failed = true, .infeasible = result->status() != v1::SOLVE_STATUS_UNBOUNDED});
  size_t added = 0;
  for (size_t i = 0; i < cases.size(); ++i) {
    const Supervision::Scorer score =
        supervision_->ScorerFor(cases[i], *batch.references.optima[i]);
    for (size_t k = 0; k < batch.models; ++k) {
      if (point_of(i, k).empty()) continue;
      if (const std::optional<std::vector<double>> completed = recourse.Completed(added++)) {
        regrets[i * batch.models + k] = score(*completed);
      } else if (irreparable == Irreparable::kIsRefused) {
        return BadInput(problem_.data.Describe(cases[i].sample),
                        ": under what came true, a plan that was made from a forecast breaks ",
                        NameBreach(problem_, cases[i], point_of(i, k)),
                        ", and no recourse can repair it. ", kHowToAddSlack);
      }
    }
  }
  return regrets;
}

}  // namespace solvent
