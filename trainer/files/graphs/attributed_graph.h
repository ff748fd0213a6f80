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
  // listed once. A distance matches nodes only within a kind; with no `kinds`, all are of one.
  AttributedGraph(int width, std::vector<double> features, std::span<const Edge> edges,
                  std::vector<int> kinds = {});

  int nodes() const { return static_cast<int>(kinds_.size()); }
  int edges() const { return static_cast<int>(neighbours_.size() / 2); }
  int width() const { return width_; }
  int kind(int node) const { return kinds_[node]; }
  Doubles features(int node) const {
    return Doubles(features_).subspan(static_cast<size_t>(node) * width_, width_);
  }
  // In order of kind, and then of index.
  std::span<const Neighbour> neighbours(int node) const {
    return std::span(neighbours_).subspan(starts_[node], degree(node));
  }
  int degree(int node) const { return starts_[node + 1] - starts_[node]; }
  bool Adjacent(int a, int b) const;

  // The same edges with other features.
  AttributedGraph WithFeatures(int width, std::vector<double> features) const;
  // Divides each feature and the edges' weights.
  void Rescale(Doubles feature_scales, double edge_scale);

 private:
  int width_;
  std::vector<double> features_;
  std::vector<int> kinds_;
  std::vector<int> starts_;
  std::vector<Neighbour> neighbours_;
};

// The mean magnitude of each feature and of the edges' weights, leaving out zeros, or else 1.
struct GraphScales {
  explicit GraphScales(std::span<const AttributedGraph> graphs);

  std::vector<double> features;
  double edges = 1;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_GRAPHS_ATTRIBUTED_GRAPH_H_
