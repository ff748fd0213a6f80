#include "trainer/evaluation/scoring.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/cost_map.h"
#include "common/status_macros.h"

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
    : supervision_(SupervisionOf(problem)),
      references_(supervision_->NewReferences(options.optima, solves, remember)),
      decision_options_(options.decisions),
      solves_(solves) {}

DecisionScorer::Batch DecisionScorer::Start(std::vector<Case> cases,
                                            std::span<const Predictions> predictions,
                                            Urgency urgency,
                                            std::span<const WarmStarts::Start> starts) {
  Batch batch{references_->Start(std::move(cases), urgency), predictions.size()};
  v1::SolveOptions options = decision_options_;
  options.set_return_basis(!starts.empty());
  std::vector<WorkItem> items;
  for (size_t i = 0; i < batch.references.cases.size(); ++i) {
    const TaskPtr& task = batch.references.cases[i].task;
    // Models mostly agree, so on a linear program each starts where the one before it ended.
    // Searches gain little from that, and more from going to different threads.
    const bool chained = batch.models > 1 && !HasIntegers(task->milp(), options);
    for (size_t k = 0; k < batch.models; ++k) {
      if (k == 0 || !chained) items.emplace_back(task, options);
      // The true optimum is never the start, since it would break ties in the model's favour.
      const v1::WarmStart* start = k == 0 && !starts.empty() ? starts[i].get() : nullptr;
      v1::Objective& objective =
          AddObjective(DecisionObjectiveFor(task->task(), predictions[k][i]),
                       start != nullptr ? View(start->incumbent()) : Doubles(), items.back());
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

absl::StatusOr<std::vector<CaseRegret>> DecisionScorer::Collect(Batch& batch) {
  SOLVENT_RETURN_IF_ERROR(references_->Await(batch.references));
  SOLVENT_RETURN_IF_ERROR(solves_.CollectDecisions(*batch.decisions));
  batch.results.clear();
  for (const Ticket::Entry& entry : batch.decisions->entries) {
    for (const v1::SolveResult& result : entry.result.results()) batch.results.push_back(&result);
  }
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

}  // namespace solvent
