#include "trainer/graph/task_graph.h"

#include <cmath>
#include <initializer_list>
#include <utility>

#include "common/milp.h"
#include "common/quadratic.h"

namespace solvent {
namespace {

constexpr int kRowKind = -1;

double Flag(bool value) { return value ? 1 : 0; }
double SignedLog(double value) { return std::copysign(std::log1p(std::abs(value)), value); }
// Features that grow with a task's size are bounded, so that a larger task stays in range.
double Squash(double value) { return value / (1 + std::abs(value)); }

// A bound as two features. An infinite one is a zero flag and a zero.
struct BoundFeatures {
  explicit BoundFeatures(double bound)
      : finite(Flag(std::abs(bound) < kInfiniteBound)), value(finite != 0 ? bound : 0) {}

  double finite;
  double value;
};

// Appends one task's nodes and edges to a graph.
template <typename Real>
class Featurizer {
 public:
  Featurizer(const v1::Task& task, TaskFeatures features, BipartiteGraphOf<Real>& graph)
      : task_(task),
        milp_(task.milp()),
        features_(features),
        graph_(graph),
        first_variable_(graph.variables()),
        degrees_(VariableCount(milp_)) {}

  void AddTask() {
    for (int row = 0; row < RowCount(milp_); ++row) {
      const double lower = milp_.row_lower(row);
      const double upper = milp_.row_upper(row);
      const bool whole = features_ == TaskFeatures::kComplete;
      if (whole || upper < kInfiniteBound) AddConstraint(row, 1);
      if (!whole && lower > -kInfiniteBound && lower != upper) AddConstraint(row, -1);
    }
    AddQuadraticTerms();
    for (int j = 0; j < VariableCount(milp_); ++j) AddVariable(j);
  }

 private:
  static void Append(std::initializer_list<double> values, std::vector<Real>& features) {
    for (const double value : values) features.push_back(static_cast<Real>(value));
  }

  // `sign` is 1 for the row's upper side, or for the whole row, and -1 for its lower side.
  void AddConstraint(int row, double sign) {
    const double lower = milp_.row_lower(row);
    const double upper = milp_.row_upper(row);
    const double bound = sign * (sign > 0 ? upper : lower);
    double degree = 0;
    double length = 0;
    ForEachEntry(milp_.matrix(), row, [&](int, double value) {
      degree += Flag(value != 0);
      length += std::abs(value);
    });
    const double unit = features_ == TaskFeatures::kInvariant && degree > 0 ? length / degree : 1;
    ForEachEntry(milp_.matrix(), row, [&](int column, double value) {
      if (value != 0) AddEdge(column, sign * value / unit);
    });
    std::vector<Real>& out = graph_.constraint_features;
    if (features_ == TaskFeatures::kPaper) {
      Append({degree, bound}, out);
    } else if (features_ == TaskFeatures::kInvariant) {
      Append(
          {Squash(std::sqrt(degree)), degree > 0 ? SignedLog(bound / length) : 0,
           degree > 0 ? Squash(bound / unit) : 0, Flag(sign > 0), Flag(sign < 0 || lower == upper)},
          out);
    } else {
      const BoundFeatures low(lower);
      const BoundFeatures high(upper);
      Append({0, 1, 0, 0, 0, 0, low.finite, low.value, high.finite, high.value}, out);
    }
  }

  // Each variable with quadratic terms has a node among the constraints, for its row of their
  // matrix. Its flags tell it from a real one.
  void AddQuadraticTerms() {
    if (!HasQuadratic(milp_)) return;
    std::vector<std::vector<Term>> rows(VariableCount(milp_));
    ForEachProduct(milp_, [&](int i, int j, double value) {
      rows[i].push_back({j, MinimizingSign(milp_) * (i == j ? value : value / 2)});
      if (i != j) rows[j].push_back({i, rows[i].back().value});
    });
    for (const std::vector<Term>& row : rows) {
      double length = 0;
      for (const Term& term : row) length += std::abs(term.value);
      if (length == 0) continue;
      const auto degree = static_cast<double>(row.size());
      const double unit = features_ == TaskFeatures::kInvariant ? length / degree : 1;
      for (const Term& term : row) AddEdge(term.column, term.value / unit);
      std::vector<Real>& out = graph_.constraint_features;
      if (features_ == TaskFeatures::kPaper) {
        Append({degree, 0}, out);
      } else if (features_ == TaskFeatures::kInvariant) {
        Append({Squash(std::sqrt(degree)), SignedLog(length), Squash(unit), 0, 0}, out);
      } else {
        Append({1, 1, 0, 0, 0, 0, 0, 0, 0, 0}, out);
      }
    }
  }

  // Joins a variable to the constraint whose features come next.
  void AddEdge(int variable, double value) {
    ++degrees_[variable];
    graph_.edge_variables.push_back(first_variable_ + variable);
    graph_.edge_constraints.push_back(graph_.constraints());
    graph_.edge_features.push_back(static_cast<Real>(value));
  }

  void AddVariable(int j) {
    std::vector<Real>& out = graph_.variable_features;
    if (features_ == TaskFeatures::kPaper) return Append({degrees_[j]}, out);
    const BoundFeatures low(milp_.variable_lower(j));
    const BoundFeatures high(milp_.variable_upper(j));
    const double integer = Flag(milp_.integer(j));
    double multiplier = 0;
    if (task_.has_cost_map()) {
      ForEachEntry(task_.cost_map().multipliers(), j,
                   [&](int, double value) { multiplier += value; });
    }
    if (features_ == TaskFeatures::kInvariant) {
      Append({Squash(std::sqrt(degrees_[j])), integer, low.finite, high.finite,
              SignedLog(low.value), SignedLog(high.value), SignedLog(multiplier)},
             out);
    } else {
      Append({1, 0, Flag(milp_.sense() == v1::SENSE_MAXIMIZE), milp_.objective(j), multiplier,
              integer, low.finite, low.value, high.finite, high.value},
             out);
    }
  }

  const v1::Task& task_;
  const v1::Milp& milp_;
  const TaskFeatures features_;
  BipartiteGraphOf<Real>& graph_;
  const std::int64_t first_variable_;
  std::vector<double> degrees_;
};

}  // namespace

void TaskGraphs::Add(const v1::Task& task) {
  const v1::Milp& milp = task.milp();
  const std::int64_t first_variable = graph.variables();
  Featurizer(task, invariant ? TaskFeatures::kInvariant : TaskFeatures::kPaper, graph).AddTask();

  const v1::CostMap& map = task.cost_map();
  std::vector<float> priced(map.cost_count());
  for (const int cost : map.multipliers().columns()) ++priced[cost];
  const std::int64_t first_cost = static_cast<std::int64_t>(tasks++) * map.cost_count();
  for (int j = 0; j < VariableCount(milp); ++j) {
    ForEachEntry(map.multipliers(), j, [&](int cost, double) {
      link_variables.push_back(first_variable + j);
      link_costs.push_back(first_cost + cost);
      link_weights.push_back(1 / priced[cost]);
    });
  }
}

AttributedGraph ProgramGraph(const v1::Task& task, std::span<const int> pins) {
  BipartiteGraphOf<double> graph{{kProgramFeatures, kProgramFeatures, 1}};
  Featurizer(task, TaskFeatures::kComplete, graph).AddTask();
  const int variables = VariableCount(task.milp());
  std::vector<AttributedGraph::Edge> edges;
  edges.reserve(graph.edge_features.size());
  for (size_t i = 0; i < graph.edge_features.size(); ++i) {
    edges.push_back({static_cast<int>(graph.edge_variables[i]),
                     variables + static_cast<int>(graph.edge_constraints[i]),
                     graph.edge_features[i]});
  }
  const std::int64_t constraints = graph.constraints();
  std::vector<double> features = std::move(graph.variable_features);
  features.insert(features.end(), graph.constraint_features.begin(),
                  graph.constraint_features.end());
  std::vector<int> kinds(pins.begin(), pins.end());
  kinds.resize(variables);
  kinds.resize(variables + constraints, kRowKind);
  return {kProgramFeatures, std::move(features), edges, std::move(kinds)};
}

}  // namespace solvent
