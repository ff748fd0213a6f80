#ifndef SOLVENT_TRAINER_FILES_GRAPHS_ATTRIBUTED_GRAPH_H_
#define SOLVENT_TRAINER_FILES_GRAPHS_ATTRIBUTED_GRAPH_H_

#include <span>
#include <vector>

#include "common/milp.h"

namespace solvent {

// An undirected graph with features on its nodes and a weight on each edge.
class AttributedGraph {
 public:
  struct Edge {
    int from;
    int to;
    double weight = 0;
  };
  struct Neighbour {
    int node;
    double weight;
  };

  // `features` has `width` numbers for each node. Each edge joins two different nodes, and is
  // listed once. `kinds` gives each node a kind, and the distance between graphs matches a node
  // only with nodes of its own kind. If `kinds` is empty, all nodes are of one kind.
  AttributedGraph(int width, std::vector<double> features, std::span<const Edge> edges,
                  std::vector<int> kinds = {});

  int nodes() const { return static_cast<int>(kinds_.size()); }
  int edges() const { return static_cast<int>(neighbours_.size() / 2); }
  int width() const { return width_; }
  int kind(int node) const { return kinds_[node]; }
  Doubles features(int node) const {
    return Doubles(features_).subspan(static_cast<size_t>(node) * width_, width_);
  }
  // The neighbours are sorted by their kind, and then by their index.
  std::span<const Neighbour> neighbours(int node) const {
    return std::span(neighbours_).subspan(starts_[node], degree(node));
  }
  int degree(int node) const { return starts_[node + 1] - starts_[node]; }
  bool Adjacent(int a, int b) const;

  // Returns a copy of the graph with other features on its nodes.
  AttributedGraph WithFeatures(int width, std::vector<double> features) const;
  // Divides each feature by its scale, and the edges' weights by `edge_scale`.
  void Rescale(Doubles feature_scales, double edge_scale);

 private:
  int width_;
  std::vector<double> features_;
  std::vector<int> kinds_;
  std::vector<int> starts_;
  std::vector<Neighbour> neighbours_;
};

// The typical size of each feature, and of the edges' weights, over some graphs. A scale is the
// mean magnitude of the values that are not zero, or 1 if all are zero.
struct GraphScales {
  explicit GraphScales(std::span<const AttributedGraph> graphs);

  std::vector<double> features;
  double edges = 1;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_GRAPHS_ATTRIBUTED_GRAPH_H_
