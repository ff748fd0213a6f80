#include "trainer/solving/infeasible_samples.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "common/status_macros.h"
#include "trainer/samples/case_conflicts.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/solving/job_solves.h"

namespace solvent {
namespace {

constexpr size_t kSamplesAtOnce = 64;
// A task that takes longer to prove infeasible stays in, and is refused when it is solved in full.
constexpr double kSecondsForOneTask = 10;

// Returns a case's task without the rows and bounds that hold an uncertain entry.
TaskPtr CertainPart(const ProblemData& problem, const Case& where) {
  v1::Task task = where.task->task();
  v1::Milp& milp = *task.mutable_milp();
  const Stages& stages = StagesOf(problem, where);
  for (int row = 0; row < RowCount(milp); ++row) {
    if (!stages.is_uncertain_row[row]) continue;
    milp.set_row_lower(row, -kInfinity);
    milp.set_row_upper(row, kInfinity);
  }
  for (const std::optional<Place>& place : stages.places) {
    if (place && place->field == Place::Field::kVariableLower) place->Set(-kInfinity, milp);
    if (place && place->field == Place::Field::kVariableUpper) place->Set(kInfinity, milp);
  }
  return Share(std::move(task));
}

// The cases on which a sample is scored or decided.
std::vector<Case> CasesOf(const TaskSource& tasks, int sample) {
  if (!tasks.own_tasks().empty()) return {{sample, tasks.own_tasks()[sample]}};
  std::vector<Case> cases;
  for (const NamedTask& listed : tasks.listed()) cases.push_back({sample, listed.task});
  return cases;
}

class Search {
 public:
  Search(const ProblemData& problem, bool truth_is_known)
      : problem_(problem), truth_is_known_(truth_is_known) {}

  absl::Status Examine(std::span<const int> samples, PoolLane& lane, Abandoned abandoned) {
    std::vector<WorkItem> items;
    // Each case with its item. Samples that share a task share that too.
    std::vector<std::pair<Case, size_t>> cases;
    absl::flat_hash_map<TaskPtr, size_t> item_of_task;
    for (const int sample : samples) {
      for (const Case& where : CasesOf(*problem_.tasks, sample)) {
        const auto [known, is_new] = item_of_task.emplace(TaskOf(where), items.size());
        cases.emplace_back(where, known->second);
        if (!is_new) continue;
        WorkItem& item = items.emplace_back(known->first);
        item.options.set_time_limit_seconds(kSecondsForOneTask);
        AddObjective(std::vector<double>(VariableCount(where.task->milp())), {}, item);
      }
    }
    const std::shared_ptr<Ticket> ticket = lane.Submit(std::move(items), Urgency::kNow);
    SOLVENT_RETURN_IF_ERROR(AwaitAnswers(lane, *ticket, abandoned));
    for (const auto& [where, item] : cases) {
      if (ticket->entries[item].result.results(0).status() != v1::SOLVE_STATUS_INFEASIBLE) continue;
      if (found_.empty()) first_ = where;
      if (found_.empty() || found_.back() != where.sample) found_.push_back(where.sample);
    }
    return absl::OkStatus();
  }

  const std::vector<int>& found() const { return found_; }
  std::string DescribeFirst() const {
    return absl::StrCat(problem_.data.Describe(first_.sample), " no point keeps to ",
                        DescribeConflict(problem_, first_, TaskOf(first_)->milp()));
  }

 private:
  TaskPtr TaskOf(const Case& where) const {
    if (!HasUncertainEntries(problem_)) return where.task;
    return truth_is_known_ ? TrueProgram(problem_, where).task : CertainPart(problem_, where);
  }

  const ProblemData& problem_;
  const bool truth_is_known_;
  std::vector<int> found_;
  Case first_;
};

}  // namespace

absl::StatusOr<std::vector<int>> FindInfeasibleSamples(const ProblemData& problem,
                                                       std::span<const int> samples,
                                                       bool truth_is_known, PoolLane& lane,
                                                       Abandoned abandoned) {
  if (!problem.tasks->base()->oracle().empty() ||
      (problem.tasks->own_tasks().empty() && !HasUncertainEntries(problem)))
    return std::vector<int>();
  Search search(problem, truth_is_known);
  for (size_t first = 0; first < samples.size(); first += kSamplesAtOnce) {
    SOLVENT_RETURN_IF_ERROR(search.Examine(
        samples.subspan(first, std::min(kSamplesAtOnce, samples.size() - first)), lane, abandoned));
  }
  if (search.found().empty() || search.found().size() < samples.size()) return search.found();
  return BadInput("every sample is infeasible; in ", search.DescribeFirst());
}

absl::StatusOr<std::vector<int>> FindInfeasibleLines(const ProblemData& problem, PoolLane& lane,
                                                     Abandoned abandoned) {
  std::vector<int> all(problem.data.lines.size());
  std::iota(all.begin(), all.end(), 0);
  SOLVENT_ASSIGN_OR_RETURN(std::vector<int> found,
                           FindInfeasibleSamples(problem, problem.data.Scorable(all),
                                                 /*truth_is_known=*/true, lane, abandoned));
  for (int& sample : found) sample = problem.data.lines[sample];
  std::ranges::sort(found);
  return found;
}

}  // namespace solvent
