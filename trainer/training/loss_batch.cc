#include "trainer/training/loss_batch.h"

#include <algorithm>
#include <utility>

#include "common/quadratic.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// One thread solves an item's objectives in turn, and prepares the task once. Slower solves than
// this gain more from going to different threads.
constexpr double kSlowestSharedSeconds = 1e-3;

bool Holds(std::span<const Doubles> points, Doubles point) {
  return std::ranges::any_of(points, [&](Doubles held) { return std::ranges::equal(held, point); });
}

void AddWarmObjective(Doubles objective, const LossBatch::Sample& sample, WorkItem& item) {
  Doubles incumbent = sample.true_solution;
  if (sample.start != nullptr && !sample.start->incumbent().empty()) {
    const Doubles last = View(sample.start->incumbent());
    const v1::Milp& milp = sample.task->milp();
    const double sign = MinimizingSign(milp);
    if (sign * VaryingPartAt(milp, objective, last) <
        sign * VaryingPartAt(milp, objective, incumbent))
      incumbent = last;
  }
  const std::string_view basis =
      sample.start != nullptr ? sample.start->basis() : sample.true_basis;
  // A linear program with a basis gains nothing by it that would pay for sending and checking it.
  if (sample.task->has_many_variables() && !basis.empty() &&
      !HasIntegers(sample.task->milp(), item.options))
    incumbent = {};
  v1::Objective& added = AddObjective(objective, incumbent, item);
  OfferCosts(sample.run.question().costs, item);
  if (!basis.empty()) added.set_basis(basis);
}

}  // namespace

LossBatch::LossBatch(std::vector<Sample> samples, const v1::SolveOptions& options,
                     bool task_changes, JobSolves& solves)
    : samples_(std::move(samples)),
      options_(options),
      task_changes_(task_changes),
      solves_(solves),
      first_results_(samples_.size()) {
  Submit();
}

absl::Status LossBatch::AdvanceIfReady() {
  if (sample_of_item_.empty() || wants_solution_pool_ || !solves_.lane().HasEnded(*tickets_.back()))
    return absl::OkStatus();
  return Advance({});
}

absl::StatusOr<std::vector<LossOutput>> LossBatch::Finish(
    const KnownSolutions& known, absl::FunctionRef<absl::Status()> meanwhile) {
  while (!sample_of_item_.empty()) {
    SOLVENT_RETURN_IF_ERROR(Advance(known));
    if (!sample_of_item_.empty()) SOLVENT_RETURN_IF_ERROR(meanwhile());
  }
  std::vector<LossOutput> outputs;
  outputs.reserve(samples_.size());
  for (Sample& sample : samples_) {
    while (!sample.run.done()) {
      SolutionList stand_ins;
      for (const std::vector<double>& objective : sample.run.question().objectives) {
        stand_ins.push_back(
            known.Best(sample.task->milp(), objective, sample.true_solution, options_.relax()));
        solves_.counts().set_from_known_solutions(solves_.counts().from_known_solutions() + 1);
      }
      Answer(sample, std::move(stand_ins), known);
    }
    outputs.push_back(sample.run.TakeOutput());
  }
  return outputs;
}

void LossBatch::Remember(KnownSolutions& known, bool as_stand_ins) const {
  if (!as_stand_ins && !known_pool_) return;
  for (const Sample& sample : samples_) {
    if (!sample.true_solution.empty()) known.Add(sample.true_solution);
  }
  for (const std::shared_ptr<Ticket>& ticket : tickets_) {
    for (const Ticket::Entry& entry : ticket->entries) {
      for (const v1::SolveResult& result : entry.result.results()) known.Add(View(result.values()));
    }
  }
}

void LossBatch::Submit() {
  // Solves are pure, so this choice by the clock changes no result.
  const double seconds = solves_.lane().mean_solve_seconds();
  const bool shares_items = seconds > 0 && seconds < kSlowestSharedSeconds;
  std::vector<WorkItem> items;
  sample_of_item_.clear();
  for (int i = 0; i < samples_.size(); ++i) {
    const Sample& sample = samples_[i];
    if (!sample.solved || sample.run.done()) continue;
    wants_solution_pool_ |= sample.run.question().wants_solution_pool;
    for (const std::vector<double>& objective : sample.run.question().objectives) {
      if (!shares_items || items.empty() || sample_of_item_.back() != i) {
        items.emplace_back(sample.task, options_).options.set_return_basis(true);
        sample_of_item_.push_back(i);
      }
      AddWarmObjective(objective, sample, items.back());
    }
  }
  if (!items.empty()) tickets_.push_back(solves_.lane().Submit(std::move(items), Urgency::kNow));
}

absl::Status LossBatch::Advance(const KnownSolutions& known) {
  Ticket& ticket = *tickets_.back();
  SOLVENT_ASSIGN_OR_RETURN(const std::int64_t unbounded,
                           solves_.CollectBoxed(ticket, [&](int item) {
                             return samples_[sample_of_item_[item]].true_solution;
                           }));
  v1::SolveCounts& counts = solves_.counts();
  counts.set_unbounded_in_training(counts.unbounded_in_training() + unbounded);

  SolutionList optima;
  for (int item = 0; item < sample_of_item_.size(); ++item) {
    for (const v1::SolveResult& result : ticket.entries[item].result.results())
      optima.push_back(View(result.values()));
    const v1::SolveResult*& first = first_results_[sample_of_item_[item]];
    if (first == nullptr) first = &ticket.entries[item].result.results(0);
    Sample& sample = samples_[sample_of_item_[item]];
    if (optima.size() == sample.run.question().objectives.size())
      Answer(sample, std::exchange(optima, {}), known);
  }
  Submit();
  return absl::OkStatus();
}

void LossBatch::Answer(Sample& sample, SolutionList optima, const KnownSolutions& known) {
  if (!sample.run.question().wants_solution_pool) return sample.run.Answer(std::move(optima));
  SolutionList pool = {sample.true_solution};
  for (const Doubles optimum : optima) {
    if (!Holds(pool, optimum)) pool.push_back(optimum);
  }
  if (!task_changes_) {
    if (!known_pool_) known_pool_ = known.FeasibleFor(sample.task->milp(), options_.relax());
    const size_t fresh = pool.size();
    for (const Doubles solution : *known_pool_) {
      if (!Holds(std::span(pool).first(fresh), solution)) pool.push_back(solution);
    }
  }
  sample.run.Answer(std::move(pool));
}

}  // namespace solvent
