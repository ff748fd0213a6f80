#include "trainer/graph/tree_distance.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/status_macros.h"
#include "trainer/graph/assignment.h"

namespace solvent {
namespace {

using Children = std::span<const AttributedGraph::Neighbour>;

// Removes and returns the leading children of one kind.
Children TakeKind(const AttributedGraph& graph, int kind, Children& children) {
  size_t count = 0;
  while (count < children.size() && graph.kind(children[count].node) == kind) ++count;
  return std::exchange(children, children.subspan(count)).first(count);
}

// Calls visit(a, b) for each kind that both lists have.
template <typename Group, typename Visit>
void ForEachCommonKind(const std::vector<Group>& left, const std::vector<Group>& right,
                       Visit visit) {
  auto other = right.begin();
  for (const Group& group : left) {
    while (other != right.end() && other->kind < group.kind) ++other;
    if (other != right.end() && other->kind == group.kind) visit(group, *other);
  }
}

double EuclideanDistance(Doubles a, Doubles b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum);
}

double Cube(double size) { return size * size * size; }

}  // namespace

std::vector<double> PascalWeights(int depth) {
  std::vector<double> weights;
  for (int level = 1; level < depth; ++level)
    weights.push_back(static_cast<double>(level) / (depth - level));
  return weights;
}

// Keeps a table of the distances between the trees of one graph's nodes and those of the other's,
// and works it out for one more level of depth at a time.
class Forest::Comparer {
 public:
  Comparer(const Forest& a, const Forest& b) : a_(a), b_(b), row_starts_(a.graph_.nodes()) {}

  double Run() {
    ForEachCommonKind(a_.groups_, b_.groups_, [&](const Group& left, const Group& right) {
      for (const auto& u : left.roots) {
        row_starts_[u.node] = roots_.size();
        for (const auto& v : right.roots)
          roots_.push_back(
              EuclideanDistance(a_.graph_.features(u.node), b_.graph_.features(v.node)));
      }
    });
    table_ = roots_;
    for (const double weight : a_.metric_.level_weights) {
      std::vector<double> deeper = roots_;
      auto cell = deeper.begin();
      ForEachCommonKind(a_.groups_, b_.groups_, [&](const Group& left, const Group& right) {
        for (const auto& u : left.roots) {
          for (const auto& v : right.roots)
            *cell++ +=
                weight * Transport(a_.graph_.neighbours(u.node), b_.graph_.neighbours(v.node));
        }
      });
      table_ = std::move(deeper);
      ++level_;
    }
    return Transport(AllRoots(a_), AllRoots(b_));
  }

 private:
  using Child = AttributedGraph::Neighbour;

  static std::vector<Child> AllRoots(const Forest& forest) {
    std::vector<Child> roots;
    for (const Group& group : forest.groups_)
      roots.insert(roots.end(), group.roots.begin(), group.roots.end());
    return roots;
  }

  double Between(const Child& u, const Child& v) const {
    return table_[row_starts_[u.node] + b_.places_[v.node]] +
           a_.metric_.edge_weight * std::abs(u.weight - v.weight);
  }

  double ToBlank(const Forest& forest, const Child& child) const {
    return forest.sizes_[level_][child.node] + forest.metric_.edge_weight * std::abs(child.weight);
  }

  double Transport(Children left, Children right) {
    const auto between = [this](const Child& u, const Child& v) { return Between(u, v); };
    const auto swapped = [this](const Child& v, const Child& u) { return Between(u, v); };
    double total = 0;
    while (!left.empty() || !right.empty()) {
      const int kind = std::min(left.empty() ? INT32_MAX : a_.graph_.kind(left[0].node),
                                right.empty() ? INT32_MAX : b_.graph_.kind(right[0].node));
      const Children some = TakeKind(a_.graph_, kind, left);
      const Children others = TakeKind(b_.graph_, kind, right);
      total += some.size() <= others.size() ? Match(some, others, b_, between)
                                            : Match(others, some, a_, swapped);
    }
    return total;
  }

  // Returns the cost of the cheapest matching. The nodes of `many` that are left over are matched
  // with blank nodes.
  template <typename Cost>
  double Match(Children few, Children many, const Forest& of_many, Cost cost) {
    if (many.size() == 1) return few.empty() ? ToBlank(of_many, many[0]) : cost(few[0], many[0]);
    costs_.clear();
    // A match saves the cost of matching its node with a blank. If no node is left over, those
    // savings are the same in every assignment, and can be ignored.
    const double saving = few.size() < many.size() ? 1 : 0;
    for (const Child& u : few) {
      for (const Child& v : many) costs_.push_back(cost(u, v) - saving * ToBlank(of_many, v));
    }
    const std::span<const int> partners =
        assigner_.Solve(costs_, static_cast<int>(few.size()), static_cast<int>(many.size()));
    double total = 0;
    for (size_t j = 0; j < many.size(); ++j)
      total += partners[j] < 0 ? ToBlank(of_many, many[j]) : cost(few[partners[j]], many[j]);
    return total;
  }

  const Forest& a_;
  const Forest& b_;
  // The tables have a cell for each pair of nodes of one kind. Its index is the first node's entry
  // here, plus the second node's place in its group.
  std::vector<size_t> row_starts_;
  std::vector<double> roots_;
  std::vector<double> table_;
  int level_ = 0;
  std::vector<double> costs_;
  Assigner assigner_;
};

Forest::Forest(AttributedGraph graph, TreeMetric metric)
    : graph_(std::move(graph)), metric_(std::move(metric)), places_(graph_.nodes()), sizes_(1) {
  GroupByKind();
  for (int node = 0; node < graph_.nodes(); ++node)
    sizes_[0].push_back(std::sqrt(Dot(graph_.features(node), graph_.features(node))));
  for (const double weight : metric_.level_weights) {
    std::vector<double> deeper = sizes_.front();
    for (int node = 0; node < graph_.nodes(); ++node) {
      for (const auto& child : graph_.neighbours(node))
        deeper[node] +=
            weight * (sizes_.back()[child.node] + metric_.edge_weight * std::abs(child.weight));
    }
    sizes_.push_back(std::move(deeper));
  }
}

void Forest::GroupByKind() {
  std::vector<int> order(graph_.nodes());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int node) { return graph_.kind(node); });
  for (const int node : order) {
    if (groups_.empty() || groups_.back().kind != graph_.kind(node))
      groups_.push_back({graph_.kind(node)});
    Group& group = groups_.back();
    places_[node] = static_cast<int>(group.roots.size());
    group.roots.push_back({node, 0});
    for (Children rest = graph_.neighbours(node); !rest.empty();) {
      // Even a single child costs a few steps.
      const auto count =
          static_cast<double>(TakeKind(graph_, graph_.kind(rest[0].node), rest).size());
      group.child_work += Cube(count) + 4;
    }
  }
}

absl::StatusOr<Forest> Forest::Create(AttributedGraph graph, TreeMetric metric) {
  // Below this size, the squares of the features' differences stay finite too.
  constexpr double kLargestSize = 1e150;
  Forest forest(std::move(graph), std::move(metric));
  for (const std::vector<double>& sizes : forest.sizes_) {
    if (!std::ranges::all_of(sizes, [](double size) { return size < kLargestSize; }))
      return BadInput("its distances would overflow; scale its numbers down, or lower the depth");
  }
  return forest;
}

double Forest::DistanceTo(const Forest& other) const { return Comparer(*this, other).Run(); }

double Forest::WorkTo(const Forest& other) const {
  const auto levels = static_cast<double>(metric_.level_weights.size());
  // Each cell of the tables counts as so much work that the limits on work also bound their memory.
  const double cell = 100 + graph_.width();
  double work = graph_.nodes() + other.graph_.nodes();
  ForEachCommonKind(groups_, other.groups_, [&](const Group& left, const Group& right) {
    const auto rows = static_cast<double>(left.roots.size());
    const auto columns = static_cast<double>(right.roots.size());
    work += rows * columns * cell + Cube(std::max(rows, columns)) +
            levels * (columns * left.child_work + rows * right.child_work);
  });
  return work;
}

}  // namespace solvent
