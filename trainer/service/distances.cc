#include "trainer/service/distances.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "common/validation.h"
#include "trainer/graph/assignment.h"
#include "trainer/graph/task_graph.h"
#include "trainer/graph/tree_distance.h"
#include "trainer/kinds/graphs/instances.h"
#include "trainer/service/direct_solves.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

constexpr int kMostDepth = 16;
// Their distances fit in one message of gRPC's default size.
constexpr double kMostPairs = 500'000;
// In the units of Forest::WorkTo.
constexpr double kMostWorkInPair = 1e10;
constexpr double kMostWorkInAll = 2e11;

absl::StatusOr<TreeMetric> MetricOf(const v1::DistanceRequest& request) {
  const int given = request.weights_size();
  const int usual_depth = given > 0 ? given + 1 : 4;
  const int depth = request.has_depth() ? request.depth() : usual_depth;
  SOLVENT_RETURN_IF_ERROR(CheckRange("depth", depth, 1, kMostDepth));
  if (given > 1 && given != depth - 1)
    return BadInput("there are ", given, " weights; depth ", depth, " takes ", depth - 1,
                    ", or one for all");
  TreeMetric metric{PascalWeights(depth), request.has_edge_weight() ? request.edge_weight() : 1};
  SOLVENT_RETURN_IF_ERROR(CheckRange("edge_weight", metric.edge_weight, 0, 1e6));
  for (int level = 0; level < depth - 1 && given > 0; ++level) {
    metric.level_weights[level] = request.weights(level % given);
    SOLVENT_RETURN_IF_ERROR(CheckRange("a weight", metric.level_weights[level], 0, 1e6));
  }
  return metric;
}

absl::Status PinNames(std::span<Instance> instances) {
  absl::flat_hash_map<std::string, int> kinds;
  for (Instance& instance : instances) {
    if (instance.task == nullptr)
      return BadInput("only the variables of model files have names to pin");
    std::vector<int> pins(VariableCount(instance.task->milp()));
    for (int j = 0; j < pins.size(); ++j)
      pins[j] = kinds.try_emplace(FoldName(VariableName(instance.task->milp(), j)), kinds.size())
                    .first->second;
    instance.graph = ProgramGraph(instance.task->task(), pins);
  }
  return absl::OkStatus();
}

// Labels are one-hot up to each data set's largest, so the narrower set lacks only zeros.
void PadLabels(std::span<Instance> instances) {
  const int width = std::max(instances.front().graph.width(), instances.back().graph.width());
  for (Instance& instance : instances) {
    std::vector<double> features(static_cast<size_t>(instance.graph.nodes()) * width);
    for (int node = 0; node < instance.graph.nodes(); ++node)
      std::ranges::copy(instance.graph.features(node),
                        features.begin() + std::int64_t{node} * width);
    instance.graph = instance.graph.WithFeatures(width, std::move(features));
  }
}

absl::StatusOr<std::vector<Forest>> ForestsOf(std::span<const Instance> instances,
                                              const TreeMetric& metric) {
  const Instance& first = instances.front();
  std::vector<Forest> forests;
  for (const Instance& one : instances) {
    if ((one.task == nullptr) != (first.task == nullptr))
      return BadInput("of ", first.name, " and ", one.name,
                      ", one is a model file and one is a graph");
    if (one.graph.width() != first.graph.width())
      return BadInput(one.name, " has ", one.graph.width(), " features a node, and ", first.name,
                      " has ", first.graph.width());
    SOLVENT_ASSIGN_OR_RETURN(Forest forest, Within(one.name, Forest::Create(one.graph, metric)));
    forests.push_back(std::move(forest));
  }
  return forests;
}

absl::Status CheckWork(std::span<const Instance> instances, std::span<const Forest> forests,
                       size_t rows) {
  if (static_cast<double>(rows * (forests.size() - rows)) > kMostPairs)
    return BadInput("there are over ", kMostPairs, " pairs of graphs; compare samples of the sets");
  double total = 0;
  for (size_t a = 0; a < rows; ++a) {
    for (size_t b = rows; b < forests.size(); ++b) {
      const double work = forests[a].WorkTo(forests[b]);
      if (work > kMostWorkInPair) {
        return BadInput(instances[a].name, " and ", instances[b].name,
                        " are too large for the exact distance: ", work,
                        " steps, and the limit is ", kMostWorkInPair,
                        instances[a].task != nullptr ? ". `pin_names` takes far fewer" : "");
      }
      total += work;
      if (total > kMostWorkInAll)
        return BadInput("the sets are too large for the exact distance; compare samples of them");
    }
  }
  return absl::OkStatus();
}

// In whole units: each row sends `columns`, and each column takes `rows`.
v1::Milp TransportProgram(Doubles costs, int rows, int columns) {
  v1::Milp milp;
  std::vector<std::vector<Term>> balances(rows + columns);
  for (const double cost : costs) {
    const int arc = AddVariable(0, kInfinity, /*integer=*/false, cost, milp);
    balances[arc / columns].push_back({arc, 1});
    balances[rows + arc % columns].push_back({arc, -1});
  }
  for (int node = 0; node < rows + columns; ++node) {
    const double supply = node < rows ? columns : -rows;
    AddConstraint(supply, balances[node], supply, milp);
  }
  return milp;
}

absl::StatusOr<double> MeanTransport(TrainerResources& resources, Doubles costs, int rows,
                                     int columns, Abandoned abandoned) {
  const auto pairs = static_cast<double>(costs.size());
  if (rows == 1 || columns == 1) return std::accumulate(costs.begin(), costs.end(), 0.0) / pairs;
  if (rows == columns) {
    Assigner assigner;
    const std::span<const int> partners = assigner.Solve(costs, rows, columns);
    double total = 0;
    for (int column = 0; column < columns; ++column)
      total += costs[partners[column] * columns + column];
    return total / rows;
  }
  v1::SolveRequest request;
  *request.mutable_milp() = TransportProgram(costs, rows, columns);
  SOLVENT_ASSIGN_OR_RETURN(const v1::SolveResponse solved, SolveOne(resources, request, abandoned));
  if (solved.result().status() != v1::SOLVE_STATUS_OPTIMAL)
    return absl::InternalError("the transport between the sets has no optimum");
  return solved.result().objective() / pairs;
}

}  // namespace

absl::StatusOr<v1::DistanceResponse> MeasureDistance(TrainerResources& resources,
                                                     const v1::DistanceRequest& request,
                                                     Abandoned abandoned) {
  SOLVENT_ASSIGN_OR_RETURN(const TreeMetric metric, MetricOf(request));
  const ResourceLimits& limits = resources.options.limits;
  SOLVENT_ASSIGN_OR_RETURN(std::vector<Instance> instances,
                           ReadInstances(request.a(), resources.uploads, limits));
  SOLVENT_ASSIGN_OR_RETURN(std::vector<Instance> others,
                           ReadInstances(request.b(), resources.uploads, limits));
  v1::DistanceResponse response;
  response.set_a_count(static_cast<int>(instances.size()));
  response.set_b_count(static_cast<int>(others.size()));
  response.mutable_weights()->Assign(metric.level_weights.begin(), metric.level_weights.end());
  std::ranges::move(others, std::back_inserter(instances));
  if (request.pin_names()) SOLVENT_RETURN_IF_ERROR(PinNames(instances));
  if (absl::EndsWithIgnoreCase(request.a(0).name(), ".txt") &&
      absl::EndsWithIgnoreCase(request.b(0).name(), ".txt"))
    PadLabels(instances);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Forest> forests, ForestsOf(instances, metric));
  SOLVENT_RETURN_IF_ERROR(CheckWork(instances, forests, response.a_count()));

  const StopOnHangUp stop(abandoned);
  for (const Forest& a : std::span(forests).first(response.a_count())) {
    for (const Forest& b : std::span(forests).last(response.b_count())) {
      if (stop.token().stop_requested()) return absl::CancelledError("the caller has gone");
      response.add_pairs(a.DistanceTo(b));
    }
  }
  SOLVENT_ASSIGN_OR_RETURN(const double distance,
                           MeanTransport(resources, View(response.pairs()), response.a_count(),
                                         response.b_count(), abandoned));
  response.set_distance(distance);
  return response;
}

}  // namespace solvent
