#include "trainer/tasks/task_variation.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "common/validation.h"
#include "trainer/tasks/built_in/task_builder.h"
#include "trainer/tasks/feasibility.h"
#include "trainer/tasks/task_entries.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {
namespace {

// If one draw in ten is feasible, a job of a billion draws is all but sure to finish.
constexpr int kMostDraws = 300;
constexpr int kMostDistributions = 1000;
constexpr int kTrialDraws = 40;
constexpr int kFewestFeasibleTrials = 4;

absl::Status CheckUniform(std::string_view field, const v1::Uniform& uniform, double low,
                          double high) {
  SOLVENT_RETURN_IF_ERROR(CheckRange(absl::StrCat(field, ".low"), uniform.low(), low, high));
  return CheckRange(absl::StrCat(field, ".high"), uniform.high(), uniform.low(), high);
}

absl::Status Check(const v1::EntryDistribution& spec) {
  if (!Entry::Parse(spec.entry())) {
    return BadInput("an entry is rhs:ROW, lower:NAME, upper:NAME, coef:ROW:VARIABLE or ",
                    "objective:VARIABLE");
  }
  if (!spec.has_normal() && !spec.has_uniform()) return BadInput("give `normal` or `uniform`");
  SOLVENT_RETURN_IF_ERROR(CheckNormal("normal", spec.normal()));
  SOLVENT_RETURN_IF_ERROR(CheckUniform("uniform", spec.uniform(), -1e9, 1e9));
  SOLVENT_RETURN_IF_ERROR(CheckRange("at_least", spec.at_least(), -1e15, 1e15));
  if (!spec.has_at_most()) return absl::OkStatus();
  return CheckRange("at_most", spec.at_most(), spec.has_at_least() ? spec.at_least() : -1e15, 1e15);
}

// Returns whether the program stays valid.
bool DrawEntries(const v1::EntryDistribution& spec, std::span<const Place> places,
                 KeyedRandom& random, v1::Milp& milp) {
  std::optional<double> draw;
  for (const Place& place : places) {
    if (!draw || !spec.together()) {
      draw = spec.has_normal() ? random.Normal(spec.normal().mean(), spec.normal().stddev())
                               : random.Uniform(spec.uniform().low(), spec.uniform().high());
    }
    const double base = spec.relative() ? place.Get(milp) : 1;
    if (std::abs(base) >= kInfiniteBound) continue;
    double value = spec.whole() ? std::round(*draw * base) : *draw * base;
    if (spec.has_at_least()) value = std::max(value, spec.at_least());
    if (spec.has_at_most()) value = std::min(value, spec.at_most());
    if (!place.Takes(value)) return false;
    place.Set(value, milp);
  }
  return true;
}

void DrawSubset(const v1::Uniform& share, std::span<const int> variables, KeyedRandom& random,
                std::vector<bool>& keeps) {
  const int count = static_cast<int>(variables.size());
  const std::int64_t kept = std::lround(random.Uniform(share.low(), share.high()) * count);
  const std::vector<int> order = random.Permutation(count);
  for (std::int64_t i = std::max<std::int64_t>(kept, 1); i < count; ++i)
    keeps[variables[order[i]]] = false;
}

void KeepVariables(const std::vector<bool>& keeps, v1::Task& task) {
  v1::SparseMatrix multipliers;
  std::vector<Term> terms;
  for (int j = 0; j < keeps.size(); ++j) {
    if (!keeps[j]) continue;
    terms.clear();
    ForEachEntry(task.cost_map().multipliers(), j,
                 [&](int cost, double value) { terms.push_back({cost, value}); });
    AppendRow(terms, multipliers);
  }
  *task.mutable_cost_map()->mutable_multipliers() = std::move(multipliers);
  *task.mutable_milp() =
      Restrict(task.milp(), keeps, std::vector<bool>(RowCount(task.milp()), true));
}

class Variation {
 public:
  explicit Variation(v1::TaskVariation spec) : spec_(std::move(spec)) {}

  absl::Status Bind(const std::vector<NamedTask>& listed, Diagnostics& notes) {
    std::vector<std::unique_ptr<EntryFinder>> finders;
    for (const auto& [name, task] : listed) {
      finders.push_back(std::make_unique<EntryFinder>(task->milp()));
      sources_.push_back({name, WithoutNames(task->task())});
    }
    for (const v1::EntryDistribution& spec : spec_.entries())
      SOLVENT_RETURN_IF_ERROR(Within(Quote(spec.entry()), BindEntry(spec, finders, notes)));
    for (const v1::VariableSubset& spec : spec_.subsets())
      SOLVENT_RETURN_IF_ERROR(Within(Quote(spec.variables()), BindSubset(spec, finders, notes)));
    return spec_.assume_feasible() ? absl::OkStatus() : TryDraws(notes);
  }

  absl::StatusOr<v1::Task> Generate(KeyedRandom& random) const {
    const int source = random.Index(static_cast<int>(sources_.size()));
    return Vary(sources_[source].task, source, random);
  }

  absl::StatusOr<v1::Task> Vary(const v1::Task& task, int source, KeyedRandom& random) const {
    for (int draw = 0; draw < kMostDraws; ++draw) {
      if (std::optional<v1::Task> drawn = DrawOnce(task, source, random)) return *std::move(drawn);
    }
    return BadInput(kMostDraws, " tasks in a row that models.variation drew around ",
                    sources_[source].name, " were infeasible; narrow its distributions");
  }

 private:
  using Finders = std::span<const std::unique_ptr<EntryFinder>>;

  struct Source {
    std::string name;
    v1::Task task;
    // What each of the spec's entries, and each of its subsets, matches in this task.
    std::vector<std::vector<Place>> places;
    std::vector<std::vector<int>> variables;
  };

  absl::Status BindEntry(const v1::EntryDistribution& spec, Finders finders, Diagnostics& notes) {
    SOLVENT_RETURN_IF_ERROR(Check(spec));
    const Entry entry = *Entry::Parse(spec.entry());
    size_t most = 0;
    for (int i = 0; i < finders.size(); ++i) {
      SOLVENT_ASSIGN_OR_RETURN(sources_[i].places.emplace_back(), finders[i]->Find(entry));
      most = std::max(most, sources_[i].places.back().size());
    }
    if (most == 0) return BadInput(sources_[0].name, " has ", finders[0]->Lacks(entry));
    notes.Note("drawn-entries",
               absl::StrCat("each task draws ", spec.entry(), " (", most,
                            most == 1 ? " entry)" : " entries)"),
               "variation");
    return absl::OkStatus();
  }

  absl::Status BindSubset(const v1::VariableSubset& spec, Finders finders, Diagnostics& notes) {
    SOLVENT_RETURN_IF_ERROR(CheckUniform("share", spec.share(), 1e-9, 1));
    size_t most = 0;
    for (int i = 0; i < finders.size(); ++i) {
      SOLVENT_ASSIGN_OR_RETURN(sources_[i].variables.emplace_back(),
                               finders[i]->variables().FindAll(spec.variables()));
      most = std::max(most, sources_[i].variables.back().size());
    }
    if (most == 0) {
      return BadInput("no variable fits; ", sources_[0].name, " has ",
                      ListSome(finders[0]->variables().names()));
    }
    notes.Note(
        "drawn-variables",
        absl::StrCat("each task holds some of ", spec.variables(), " (", most, " variables)"),
        "variation");
    return absl::OkStatus();
  }

  // Distributions that are mostly infeasible are refused now, not hours into a job.
  absl::Status TryDraws(Diagnostics& notes) const {
    for (int source = 0; source < sources_.size(); ++source) {
      KeyedRandom random(0, Purpose::kBaseTask);
      int draws = 0;
      for (int feasible = 0; feasible < kFewestFeasibleTrials; ++draws) {
        if (draws == kTrialDraws) {
          return BadInput("only ", feasible, " of ", draws, " tasks drawn around ",
                          sources_[source].name, " are feasible; narrow the distributions");
        }
        feasible += DrawOnce(sources_[source].task, source, random) ? 1 : 0;
      }
      if (draws == kFewestFeasibleTrials) continue;
      notes.Note(
          "infeasible-draws",
          absl::StrCat(draws - kFewestFeasibleTrials, " of ", draws, " trial tasks around ",
                       sources_[source].name, " were infeasible; such tasks are drawn again"),
          "variation");
    }
    return absl::OkStatus();
  }

  std::optional<v1::Task> DrawOnce(const v1::Task& around, int source, KeyedRandom& random) const {
    v1::Task task = WithoutNames(around);
    for (int i = 0; i < spec_.entries_size(); ++i) {
      if (!DrawEntries(spec_.entries(i), sources_[source].places[i], random, *task.mutable_milp()))
        return std::nullopt;
    }
    if (!spec_.subsets().empty()) {
      std::vector<bool> keeps(VariableCount(task.milp()), true);
      for (int i = 0; i < spec_.subsets_size(); ++i)
        DrawSubset(spec_.subsets(i).share(), sources_[source].variables[i], random, keeps);
      KeepVariables(keeps, task);
    }
    if (VariableCount(task.milp()) == 0) return std::nullopt;
    if (!spec_.assume_feasible() && RelaxationIsInfeasible(task.milp())) return std::nullopt;
    return task;
  }

  const v1::TaskVariation spec_;
  // There is one for each listed task.
  std::vector<Source> sources_;
};

}  // namespace

absl::StatusOr<TaskSourcePtr> VariedTasks(const v1::TaskVariation& variation,
                                          std::vector<NamedTask> listed, SampleTasks own,
                                          Diagnostics& notes) {
  if (variation.entries().empty() && variation.subsets().empty()) {
    return own.tasks.empty() ? ListedTasks(std::move(listed))
                             : OwnTasks(std::move(listed), std::move(own));
  }
  if (variation.entries_size() + variation.subsets_size() > kMostDistributions)
    return BadInput("there are over ", kMostDistributions,
                    " entries and subsets; a '*' names many");
  const auto bound = std::make_shared<Variation>(variation);
  SOLVENT_RETURN_IF_ERROR(bound->Bind(listed, notes));
  constexpr const char* kName = "a task drawn from models.variation";
  if (own.tasks.empty())
    return DrawnTasks(std::move(listed), std::bind_front(&Variation::Generate, bound), kName);
  return OwnTasks(std::move(listed), std::move(own), std::bind_front(&Variation::Vary, bound),
                  kName);
}

}  // namespace solvent
