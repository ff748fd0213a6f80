#include "common/validation.h"
#include "trainer/tasks/built_in/families.h"
#include "trainer/tasks/built_in/task_builder.h"

namespace solvent {
namespace {

// Nodes are numbered row by row. A row of the matrix is a node's outflow less its inflow.
struct Network {
  v1::Task task;
  std::vector<std::string> arc_names;
  std::vector<std::string> edge_names;
};

Network BuildNetwork(const v1::ShortestPath& spec, bool directed) {
  const int nodes = spec.rows() * spec.columns();
  Network network;
  std::vector<std::vector<Term>> balance(nodes);
  const auto add_arc = [&](int from, int to) {
    const int edge = static_cast<int>(network.edge_names.size());
    const int arc = AddPricedVariable(1, /*integer=*/true, {edge, 1}, network.task);
    balance[from].push_back({arc, 1});
    balance[to].push_back({arc, -1});
    network.arc_names.push_back(absl::StrCat("arc", from, "_", to));
  };
  const auto add_edge = [&](int from, int to) {
    add_arc(from, to);
    if (!directed) add_arc(to, from);
    network.edge_names.push_back(absl::StrCat(directed ? "arc" : "edge", from, "_", to));
  };
  for (int node = 0; node < nodes; ++node) {
    if ((node + 1) % spec.columns() != 0) add_edge(node, node + 1);
    if (node + spec.columns() < nodes) add_edge(node, node + spec.columns());
  }
  for (const std::vector<Term>& row : balance)
    AddConstraint(0, row, 0, *network.task.mutable_milp());
  network.task.mutable_cost_map()->set_cost_count(static_cast<int>(network.edge_names.size()));
  // A negative prediction would otherwise buy a cycle there and back.
  if (!directed) network.task.mutable_cost_map()->set_floor(0);
  return network;
}

v1::Task WithEndPoints(v1::Task task, int start, int end) {
  v1::Milp& milp = *task.mutable_milp();
  milp.set_row_lower(start, 1);
  milp.set_row_upper(start, 1);
  milp.set_row_lower(end, -1);
  milp.set_row_upper(end, -1);
  return task;
}

absl::StatusOr<TaskFamily> MakeShortestPath(v1::ShortestPath& spec, const FamilyOptions& options,
                                            bool directed) {
  if (!spec.has_rows()) spec.set_rows(5);
  if (!spec.has_columns()) spec.set_columns(5);
  SOLVENT_RETURN_IF_ERROR(CheckRange("rows", spec.rows(), 1, 300));
  SOLVENT_RETURN_IF_ERROR(CheckRange("columns", spec.columns(), spec.rows() == 1 ? 2 : 1, 300));
  const int nodes = spec.rows() * spec.columns();
  const std::int64_t edges = 2LL * nodes - spec.rows() - spec.columns();
  SOLVENT_RETURN_IF_ERROR(CheckNonzeros((directed ? 2 : 4) * edges, options.max_nonzeros));

  const Network network = BuildNetwork(spec, directed);
  TaskFamily family =
      FamilyOf(WithEndPoints(network.task, 0, nodes - 1), network.arc_names, network.edge_names);
  if (!spec.vary_end_points()) return family;
  family.generate = [task = network.task, nodes, width = spec.columns(),
                     directed](KeyedRandom& random) {
    while (true) {
      const int start = random.Index(nodes);
      const int end = random.Index(nodes);
      const bool joined =
          !directed || (start / width <= end / width && start % width <= end % width);
      if (start != end && joined) return WithEndPoints(task, start, end);
    }
  };
  return family;
}

}  // namespace

absl::StatusOr<TaskFamily> MakeLattice(v1::ShortestPath& spec, const FamilyOptions& options) {
  return MakeShortestPath(spec, options, /*directed=*/false);
}

absl::StatusOr<TaskFamily> MakeGrid(v1::ShortestPath& spec, const FamilyOptions& options) {
  return MakeShortestPath(spec, options, /*directed=*/true);
}

}  // namespace solvent
