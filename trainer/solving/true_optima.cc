#include "trainer/solving/true_optima.h"

#include <algorithm>

#include "common/status_macros.h"
#include "trainer/samples/case_conflicts.h"
#include "trainer/samples/uncertainty.h"

namespace solvent {
namespace {

// Quicker solves cost less than a look-up and their share of a write.
constexpr double kQuickestStoredSeconds = 5e-3;

bool HasLongOptima(const ProblemData& problem) {
  return problem.tasks->base()->has_many_variables();
}

std::string KeyOf(const WorkItem& item) {
  return Sha256(absl::StrCat(item.task->milp_hash(), Sha256(item.options.SerializeAsString()),
                             item.objectives[0].SerializeAsString()));
}

}  // namespace

absl::Status CheckHasOptimum(const ProblemData& problem, const Case& where,
                             const v1::SolveResult& result) {
  const bool infeasible = result.status() == v1::SOLVE_STATUS_INFEASIBLE;
  if (!infeasible && result.status() != v1::SOLVE_STATUS_UNBOUNDED) return absl::OkStatus();
  const std::string sample = problem.data.Describe(where.sample);
  const std::string name = problem.tasks->NameOf(where, sample);
  if (!where.task->oracle().empty()) return BadInput(name, " has no optimum for ", sample);
  if (!infeasible) {
    return BadInput(name, " is unbounded under the true ",
                    HasUncertainEntries(problem) ? "values" : "costs", " of ", sample);
  }
  const std::string conflict =
      DescribeConflict(problem, where, TrueProgram(problem, where).task->milp());
  constexpr std::string_view kHowToSkip = ". To leave out such samples, give `skip_incomplete`";
  if (HasUncertainEntries(problem)) {
    return BadInput(sample, ": even in hindsight, no plan for ",
                    problem.uncertainty->OriginOf(*problem.tasks, where).listed.name, " keeps to ",
                    conflict, ". ", kHowToAddSlack, kHowToSkip);
  }
  // Every test sample is also scored on the base task, so that one cannot be left out.
  const std::span<const TaskPtr> own = problem.tasks->own_tasks();
  const bool is_own =
      !own.empty() && own[where.sample] == where.task && where.task != problem.tasks->base();
  return BadInput(name, " is infeasible: no point keeps to ", conflict, is_own ? kHowToSkip : "");
}

TrueOptima::TrueOptima(const ProblemData& problem, v1::SolveOptions options, JobSolves& solves,
                       bool remember)
    : problem_(problem),
      options_(std::move(options)),
      solves_(solves),
      // An oracle's function may have changed since an earlier job, under the same name.
      store_(problem.tasks->base()->oracle().empty() ? solves.caches().stored : nullptr),
      shared_(solves.caches().shared == nullptr && remember && HasLongOptima(problem)
                  ? &own_
                  : solves.caches().shared),
      remember_(remember && !HasLongOptima(problem)) {
  options_.set_return_basis(true);
}

ReferenceRequest TrueOptima::Start(std::vector<Case> cases, Urgency urgency) {
  ReferenceRequest request{.cases = std::move(cases)};
  const bool use_store = StoreIsWorthwhile();
  std::vector<WorkItem> items;
  for (int i = 0; i < request.cases.size(); ++i) {
    const auto& [sample, task] = request.cases[i];
    if (const auto known = known_.find({task.get(), sample}); known != known_.end()) {
      request.optima.push_back(known->second);
      continue;
    }
    if (auto shared = shared_ != nullptr ? shared_->Find(request.cases[i], options_) : nullptr) {
      request.optima.push_back(std::move(shared));
      continue;
    }
    const auto& optimum = request.optima.emplace_back(std::make_shared<v1::SolveResult>());
    if (remember_ && remembered_values_ < kMostRememberedValues) {
      remembered_values_ += VariableCount(task->milp()) + kOptimumOverhead;
      known_[{task.get(), sample}] = optimum;
    }
    const Program truth = TrueProgram(problem_, request.cases[i]);
    WorkItem item{truth.task, options_};
    AddObjective(truth.objective, {}, item).set_basis(solves_.caches().common_basis);
    std::optional<v1::SolveResult> stored = use_store ? store_->Find(KeyOf(item)) : std::nullopt;
    if (stored && IsFeasible(truth.task->milp(), View(stored->values()), options_.relax())) {
      *optimum = *std::move(stored);
      if (shared_ != nullptr) shared_->Keep(request.cases[i], options_, optimum);
      solves_.counts().set_from_stored_optima(solves_.counts().from_stored_optima() + 1);
      continue;
    }
    request.asked.push_back(i);
    OfferCosts(problem_.data.Costs(sample), item);
    items.push_back(std::move(item));
  }
  request.ticket = solves_.lane().Submit(std::move(items), urgency);
  return request;
}

absl::Status TrueOptima::Await(ReferenceRequest& request) {
  SOLVENT_RETURN_IF_ERROR(solves_.lane().Wait(*request.ticket));
  const bool use_store = !request.asked.empty() && StoreIsWorthwhile();
  std::vector<std::pair<std::string, const v1::SolveResult*>> worth_keeping;
  for (int i = 0; i < request.asked.size(); ++i) {
    Ticket::Entry& entry = request.ticket->entries[i];
    v1::SolveResult& optimum = *request.optima[request.asked[i]];
    optimum = std::move(*entry.result.mutable_results(0));
    SOLVENT_RETURN_IF_ERROR(CheckHasOptimum(problem_, request.cases[request.asked[i]], optimum));
    SOLVENT_RETURN_IF_ERROR(solves_.Accept(entry.item, optimum));
    if (shared_ != nullptr)
      shared_->Keep(request.cases[request.asked[i]], options_, request.optima[request.asked[i]]);
    if (use_store && optimum.status() == v1::SOLVE_STATUS_OPTIMAL) {
      worth_keeping.emplace_back(KeyOf(entry.item), &optimum);
    }
  }
  if (!worth_keeping.empty()) store_->Keep(worth_keeping);
  request.asked.clear();
  return absl::OkStatus();
}

// Solves are pure, so this choice by the clock changes no result.
bool TrueOptima::StoreIsWorthwhile() {
  const double seconds = solves_.lane().mean_solve_seconds();
  return store_ != nullptr && (seconds == 0 || seconds >= kQuickestStoredSeconds);
}

}  // namespace solvent
