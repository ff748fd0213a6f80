#include <algorithm>
#include <numeric>

#include "common/validation.h"
#include "trainer/tasks/built_in/families.h"
#include "trainer/tasks/built_in/task_builder.h"

namespace solvent {
namespace {

// At most: two in the degree rows, and four in the arc's own order row.
constexpr int kNonzerosPerArc = 6;

// Edges are numbered (1, 0), (2, 0), (2, 1), (3, 0), ...
int EdgeOf(int a, int b) { return std::max(a, b) * (std::max(a, b) - 1) / 2 + std::min(a, b); }

// The variables are each stop's arcs to the others, then the place in the tour of each stop but
// the first.
v1::Task BuildTask(int cities, const std::vector<int>& stops) {
  const int n = static_cast<int>(stops.size());
  const int arcs = n * (n - 1);
  const auto arc = [&](int from, int to) { return from * (n - 1) + to - (to > from ? 1 : 0); };
  const auto place = [&](int stop) { return arcs + stop - 1; };
  v1::Task task = NewTask(EdgeOf(cities, 0), arcs + n - 1, kNonzerosPerArc * arcs);
  v1::Milp& milp = *task.mutable_milp();
  for (const int from : stops) {
    for (const int to : stops) {
      if (from != to) AddPricedVariable(1, /*integer=*/true, {EdgeOf(from, to), 1}, task);
    }
  }
  for (int i = 1; i < n; ++i) AddKnownVariable(n - 2, /*integer=*/false, 0, task);

  std::vector<Term> row;
  for (const bool leaving : {true, false}) {
    for (int i = 0; i < n; ++i) {
      row.clear();
      for (int j = 0; j < n; ++j) {
        if (j != i) row.push_back({leaving ? arc(i, j) : arc(j, i), 1});
      }
      AddConstraint(1, row, 1, milp);
    }
  }
  // If the tour goes from i to j, then j's place is the next after i's.
  for (int i = 1; i < n; ++i) {
    for (int j = 1; j < n; ++j) {
      if (j == i) continue;
      row = {{place(i), 1}, {place(j), -1}, {arc(i, j), n - 1.0}};
      if (n > 3) row.push_back({arc(j, i), n - 3.0});
      std::ranges::sort(row, {}, &Term::column);
      AddConstraint(-kInfinity, row, n - 2, milp);
    }
  }
  return task;
}

}  // namespace

absl::StatusOr<TaskFamily> MakeTour(v1::Tour& spec, const FamilyOptions& options) {
  if (!spec.has_cities()) spec.set_cities(8);
  const int cities = spec.cities();
  SOLVENT_RETURN_IF_ERROR(CheckRange("cities", cities, 3, 300));
  if (spec.has_task_cities())
    SOLVENT_RETURN_IF_ERROR(CheckRange("task_cities", spec.task_cities(), 3, cities));
  SOLVENT_RETURN_IF_ERROR(
      CheckNonzeros(kNonzerosPerArc * cities * (cities - 1), options.max_nonzeros));

  std::vector<std::string> variables;
  std::vector<std::string> edges;
  for (int i = 0; i < cities; ++i) {
    for (int j = 0; j < cities; ++j) {
      if (j != i) variables.push_back(absl::StrCat("arc", i, "_", j));
      if (j < i) edges.push_back(absl::StrCat("edge", j, "_", i));
    }
  }
  for (int i = 1; i < cities; ++i) variables.push_back(absl::StrCat("place", i));
  std::vector<int> all(cities);
  std::iota(all.begin(), all.end(), 0);

  TaskFamily family = FamilyOf(BuildTask(cities, all), variables, std::move(edges));
  if (!spec.has_task_cities()) return family;
  family.generate = [cities, count = spec.task_cities()](KeyedRandom& random) {
    std::vector<int> stops = random.Permutation(cities);
    stops.resize(count);
    std::ranges::sort(stops);
    return BuildTask(cities, stops);
  };
  return family;
}

}  // namespace solvent
