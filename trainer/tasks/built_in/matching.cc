#include "common/validation.h"
#include "trainer/tasks/built_in/families.h"
#include "trainer/tasks/built_in/task_builder.h"

namespace solvent {
namespace {

// A pair is in its two nodes' rows and in both diversity rows.
constexpr int kRowsPerPair = 4;

// The left side's, then the right side's.
std::vector<int> DrawGroups(const v1::Matching& spec, KeyedRandom& random) {
  std::vector<int> groups(2 * spec.nodes());
  for (int& group : groups) group = random.Index(spec.groups());
  return groups;
}

// The empty matching is always feasible.
v1::Task BuildTask(const std::vector<int>& groups, double same_share, double different_share) {
  const int nodes = static_cast<int>(groups.size() / 2);
  const int pairs = nodes * nodes;
  v1::Task task = NewTask(pairs, pairs, kRowsPerPair * pairs);
  v1::Milp& milp = *task.mutable_milp();
  milp.set_sense(v1::SENSE_MAXIMIZE);
  for (int pair = 0; pair < pairs; ++pair) AddPricedVariable(1, /*integer=*/true, {pair, 1}, task);
  std::vector<Term> row;
  for (const bool left : {true, false}) {
    for (int i = 0; i < nodes; ++i) {
      row.clear();
      for (int j = 0; j < nodes; ++j) row.push_back({left ? i * nodes + j : j * nodes + i, 1});
      AddConstraint(-kInfinity, row, 1, milp);
    }
  }
  for (const bool same : {true, false}) {
    row.clear();
    for (int pair = 0; pair < pairs; ++pair) {
      const bool counts = (groups[pair / nodes] == groups[nodes + pair % nodes]) == same;
      const double value = (counts ? 1 : 0) - (same ? same_share : different_share);
      if (value != 0) row.push_back({pair, value});
    }
    AddConstraint(0, row, kInfinity, milp);
  }
  return task;
}

absl::Status Complete(v1::Matching& spec) {
  if (!spec.has_nodes()) spec.set_nodes(8);
  if (!spec.has_groups()) spec.set_groups(2);
  if (!spec.has_same_share()) spec.set_same_share(0.25);
  if (!spec.has_different_share()) spec.set_different_share(0.25);
  SOLVENT_RETURN_IF_ERROR(CheckRange("nodes", spec.nodes(), 1, 1000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("groups", spec.groups(), 2, 1000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("same_share", spec.same_share(), 0, 1));
  SOLVENT_RETURN_IF_ERROR(CheckRange("different_share", spec.different_share(), 0, 1));
  SOLVENT_RETURN_IF_ERROR(
      CheckRange("same_share + different_share", spec.same_share() + spec.different_share(), 0, 1));
  return CheckUniform("task_shares", spec.task_shares(), 0.5);
}

}  // namespace

absl::StatusOr<TaskFamily> MakeMatching(v1::Matching& spec, const FamilyOptions& options) {
  SOLVENT_RETURN_IF_ERROR(Complete(spec));
  SOLVENT_RETURN_IF_ERROR(
      CheckNonzeros(kRowsPerPair * spec.nodes() * spec.nodes(), options.max_nonzeros));
  KeyedRandom base_random(options.seed, Purpose::kBaseTask);
  const std::vector<int> groups = DrawGroups(spec, base_random);
  std::vector<std::string> names;
  for (int i = 0; i < spec.nodes(); ++i) {
    for (int j = 0; j < spec.nodes(); ++j) names.push_back(absl::StrCat("pair", i, "_", j));
  }

  TaskFamily family =
      FamilyOf(BuildTask(groups, spec.same_share(), spec.different_share()), names, names);
  if (!spec.vary_groups() && !spec.has_task_shares()) return family;
  family.generate = [spec, groups](KeyedRandom& random) {
    const auto share = [&](double base) {
      return spec.has_task_shares() ? Draw(spec.task_shares(), random) : base;
    };
    const double same = share(spec.same_share());
    const double different = share(spec.different_share());
    return BuildTask(spec.vary_groups() ? DrawGroups(spec, random) : groups, same, different);
  };
  return family;
}

}  // namespace solvent
