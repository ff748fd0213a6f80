#include "trainer/evaluation/plans.h"

#include <algorithm>

#include "common/quadratic.h"
#include "common/status_macros.h"
#include "trainer/models/distribution/planning.h"
#include "trainer/samples/carried_state.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/solving/job_solves.h"
#include "trainer/tasks/scenarios/scenario_program.h"

namespace solvent {

namespace {

// Returns the first policy that would decide a case as policy `k` does, which may be that itself.
size_t FirstAlike(std::span<const Outlook> outlooks, size_t k, size_t index) {
  for (size_t other = 0; other < k && !outlooks[k].stance; ++other) {
    if (!outlooks[other].stance &&
        std::ranges::equal(outlooks[other].Of(index), outlooks[k].Of(index), std::ranges::equal))
      return other;
  }
  return k;
}

// A limit is on one solve, and would mean little to a part.
bool MaySplit(const Outlook& outlook, const v1::SolveOptions& options) {
  return outlook.stance && outlook.stance->planning->splits() && options.node_limit() == 0 &&
         options.time_limit_seconds() == 0;
}

}  // namespace

Plans::Plans(const ProblemData& problem, std::span<const Case> cases,
             std::span<const Outlook> outlooks, v1::SolveOptions options, PoolLane& lane,
             Urgency urgency, std::span<const WarmStarts::Start> starts, const Future* future,
             bool chains_searches)
    : policies_(outlooks.size()) {
  options.set_return_basis(!starts.empty());
  // A future needs to know where each scenario's recourse is.
  for (const Outlook& outlook : outlooks)
    is_weighted_.push_back(outlook.stance && future == nullptr);
  // Uncertain entries give each policy a program of its own, and so do weighted scenarios.
  const bool own_programs =
      HasUncertainEntries(problem) || std::ranges::count(is_weighted_, true) > 0;
  std::vector<WorkItem> items;
  for (size_t i = 0; i < cases.size(); ++i) {
    variable_counts_.push_back(VariableCount(cases[i].task->milp()));
    if (problem.uncertainty != nullptr) stages_.push_back(&StagesOf(problem, cases[i]));
    // Policies mostly agree, so on a linear program each starts where the one before it ended.
    // Quick searches gain little from that, and more from going to different threads.
    const bool chained = policies_ > 1 && !own_programs &&
                         (chains_searches || !HasIntegers(cases[i].task->milp(), options));
    for (size_t k = 0; k < policies_; ++k) {
      if (const size_t alike = FirstAlike(outlooks, k, i); alike < k) {
        places_.push_back(places_[i * policies_ + alike]);
        continue;
      }
      Program program = is_weighted_[k] ? ProgramToDecide(problem, cases[i], outlooks[k], i)
                                        : ProgramToDecide(problem, cases[i], outlooks[k].Of(i));
      if (const Outlook& outlook = outlooks[k]; future == nullptr && MaySplit(outlook, options)) {
        std::optional<SplitProgram> split =
            SplitProgram::Of(program, variable_counts_.back(), options.relax());
        if (split && outlook.stance) {
          split_.emplace_back(items.size(), *std::move(split));
          program = ProgramToDecide(problem, cases[i], outlook.stance->spread.centres[i]);
        }
      }
      if (future != nullptr) {
        OpenProgram open =
            OpenProgram::OfDecision(alone_.emplace_back(std::move(program)), problem.carried,
                                    StagesIfAny(problem), outlooks[k].scenarios.size());
        future->AddTo(cases[i], open);
        program = std::move(open).Close();
      }
      if (k == 0 || !chained) items.emplace_back(program.task, options);
      places_.emplace_back(items.size() - 1, items.back().objectives.size());
      // The true optimum is never the start, since it would break ties in the policy's favour.
      const v1::WarmStart* start =
          (k == 0 || own_programs) && !starts.empty() ? starts[i].get() : nullptr;
      v1::Objective& objective = AddObjective(
          program.objective, start != nullptr ? View(start->incumbent()) : Doubles(), items.back());
      if (start != nullptr) objective.set_basis(start->basis());
      objective.set_starts_from_previous(chained && k > 0);
      OfferCosts(outlooks[k].scenarios.front()[i], items.back());
    }
  }
  ticket_ = lane.Submit(std::move(items), urgency);
}

absl::Status Plans::Await(PoolLane& lane, AwaitTicket await) {
  SOLVENT_RETURN_IF_ERROR(await(*ticket_));
  SOLVENT_RETURN_IF_ERROR(SolveSplitPrograms(lane, await));
  return DecideAloneWhereInfeasible(lane, await);
}

absl::Status Plans::Collect(JobSolves& solves, bool may_be_infeasible) {
  SOLVENT_RETURN_IF_ERROR(
      Await(solves.lane(), [&](Ticket& ticket) { return solves.lane().Wait(ticket); }));
  return solves.CollectDecisions(*ticket_, may_be_infeasible);
}

absl::Status Plans::SolveSplitPrograms(PoolLane& lane, AwaitTicket await) {
  if (split_.empty()) return absl::OkStatus();
  std::vector<SplitRequest> requests;
  std::vector<v1::SolveResult*> places;
  for (auto& [item, program] : std::exchange(split_, {})) {
    places.push_back(ticket_->entries[item].result.mutable_results(0));
    const auto& start = places.back()->values();
    requests.push_back({std::move(program), {start.begin(), start.end()}});
  }
  SOLVENT_ASSIGN_OR_RETURN(
      std::vector<v1::SolveResult> results,
      SolveInParts(std::move(requests), ticket_->entries.front().item.options, lane, await));
  for (size_t i = 0; i < results.size(); ++i) *places[i] = std::move(results[i]);
  return absl::OkStatus();
}

absl::Status Plans::DecideAloneWhereInfeasible(PoolLane& lane, AwaitTicket await) {
  for (size_t i = 0; i < alone_.size(); ++i) {
    if (SolveOf(i).status() != v1::SOLVE_STATUS_INFEASIBLE) continue;
    Ticket::Entry& entry = ticket_->entries[i];
    std::vector<WorkItem> again;
    AddObjective(alone_[i].objective, {}, again.emplace_back(alone_[i].task, entry.item.options));
    const std::shared_ptr<Ticket> ticket = lane.Submit(std::move(again), Urgency::kNow);
    SOLVENT_RETURN_IF_ERROR(await(*ticket));
    entry.result = ticket->entries.front().result;
  }
  return absl::OkStatus();
}

const v1::SolveResult& Plans::SolveOf(size_t index, size_t policy) const {
  const auto [item, objective] = places_[index * policies_ + policy];
  return ticket_->entries[item].result.results(objective);
}

std::vector<double> Plans::ValuesOf(size_t index, size_t policy) const {
  Doubles point = View(SolveOf(index, policy).values());
  if (!alone_.empty() && !point.empty()) point = point.first(alone_[index].objective.size());
  if (is_weighted_[policy] && !point.empty()) point = point.first(variable_counts_[index]);
  if (stages_.empty() || point.empty()) return {point.begin(), point.end()};
  return MeanOverScenarios(*stages_[index], point);
}

double Plans::ObjectiveOf(size_t index) const {
  if (alone_.empty()) return SolveOf(index).objective();
  const auto& [task, objective] = alone_[index];
  return ObjectiveAt(task->milp(), objective,
                     View(SolveOf(index).values()).first(objective.size()));
}

}  // namespace solvent
