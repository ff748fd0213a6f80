#include "trainer/samples/carried_state.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "common/status_macros.h"
#include "trainer/files/quote.h"
#include "trainer/samples/task_columns.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {
namespace {

absl::Status Find(const v1::ModelFiles& models, ProblemData& problem) {
  if (problem.data.file_name.empty() || problem.data.holds_decisions)
    return BadInput("it needs a history of what came true");
  if (problem.tasks->listed().size() > 1 || problem.tasks->draws()) {
    return BadInput(
        "it takes one model file and no models.variation; let task columns give what changes");
  }
  SOLVENT_ASSIGN_OR_RETURN(problem.carried,
                           FindCarried(problem.tasks->base()->milp(), models.carry()));
  const Stages* stages = StagesIfAny(problem);
  for (const CarriedAmount& amount : problem.carried) {
    if (stages != nullptr && std::ranges::count(stages->places, amount.place) > 0)
      return BadInput(Quote(amount.entry_name), " is carried, so it cannot be uncertain too");
  }
  // New samples are asked for their state only where a decision needs it.
  const EntryFinder finder(problem.tasks->base()->milp());
  const auto is_state = [&](const std::string& column) {
    const std::vector<Place> places = PlacesOfColumn(finder, column);
    return places.size() == 1 &&
           std::ranges::count(problem.carried, places.front(), &CarriedAmount::place) > 0;
  };
  auto& columns = *problem.data.schema.mutable_task_columns();
  columns.erase(std::remove_if(columns.begin(), columns.end(), is_state), columns.end());
  return absl::OkStatus();
}

}  // namespace

absl::Status FindCarriedState(const v1::ModelFiles& models, ProblemData& problem) {
  return models.carry().empty() ? absl::OkStatus() : Within("`carry`", Find(models, problem));
}

absl::Status CheckSamplesFollow(const Dataset& data) {
  const Doubles times = data.timeline.times();
  std::vector<int> samples(times.size());
  std::iota(samples.begin(), samples.end(), 0);
  samples = data.timeline.InOrder(std::move(samples));
  const auto twin = std::ranges::adjacent_find(samples, {}, [&](int one) { return times[one]; });
  if (twin == samples.end()) return absl::OkStatus();
  return BadInput("`carry`: ", data.Describe(twin[0]), " and ", data.Describe(twin[1]),
                  " have the same time, so neither hands on to the other. Put all series into one ",
                  "program with `bindings`, or train on each apart");
}

absl::Status CheckStateColumns(Carried carried, const v1::Milp& milp, TableSamples& samples) {
  const EntryFinder finder(milp);
  std::map<Place, const EntryColumn*> columns;
  for (const EntryColumn& column : samples.entries) {
    for (const Place& place : PlacesOfColumn(finder, column.name)) columns[place] = &column;
  }
  std::vector<std::string> lacking;
  for (const CarriedAmount& amount : carried) {
    const auto found = columns.find(amount.place);
    if (found == columns.end()) {
      lacking.push_back(amount.entry_name);
      continue;
    }
    for (const int sample : samples.data.test) {
      if (!std::isnan(found->second->values[sample])) continue;
      samples.data.remarks.push_back(
          {.sample = sample,
           .refuses = true,
           .text = absl::StrCat("it has no ", Quote(amount.entry_name),
                                ", and needs the state that it starts from")});
    }
  }
  if (lacking.empty()) return absl::OkStatus();
  const auto& bindings = samples.data.schema.options().bindings();
  return BadInput(
      "the model carries state, so each sample needs today's as a task column: ", ListSome(lacking),
      bindings.empty() || lacking.size() == 1
          ? ""
          : ". One column gives them all if it is named with the fields of `bindings`, "
            "as in rhs:stock_{store}");
}

Case GivenCase(const ProblemData& problem, int sample) {
  const TaskSource& tasks = *problem.tasks;
  return {sample, tasks.own_tasks().empty() ? tasks.base() : tasks.own_tasks()[sample]};
}

Case CaseInState(const ProblemData& problem, int sample, Doubles state) {
  v1::Task task = WithoutNames(GivenCase(problem, sample).task->task());
  SetState(problem.carried, state, *task.mutable_milp());
  return {sample, Share(std::move(task))};
}

const Stages* StagesIfAny(const ProblemData& problem) {
  return problem.uncertainty != nullptr ? &problem.uncertainty->origins().front().stages : nullptr;
}

}  // namespace solvent
