// Users' graphs. Each refusal names the file and the line.
#ifndef SOLVENT_TRAINER_FILES_GRAPHS_GRAPH_FILES_H_
#define SOLVENT_TRAINER_FILES_GRAPHS_GRAPH_FILES_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "trainer/files/graphs/attributed_graph.h"

namespace solvent {

struct NamedGraph {
  // For people.
  std::string name;
  AttributedGraph graph;
};

struct NamedText {
  std::string name;
  std::string bytes;
};

// {"features": [[...], ...], "edges": [[from, to], ...]}, or a list of such objects.
absl::StatusOr<std::vector<NamedGraph>> ReadJsonGraphs(const NamedText& file);

// What follows a data set's name in the names of the files that are read. Two are required.
inline constexpr std::string_view kTuEdges = "_A.txt";
inline constexpr std::string_view kTuGraphs = "_graph_indicator.txt";
inline constexpr std::string_view kTuLabels = "_node_labels.txt";
inline constexpr std::string_view kTuAttributes = "_node_attributes.txt";
inline constexpr std::string_view kTuGraphLabels = "_graph_labels.txt";
inline constexpr std::string_view kTuParts[] = {kTuEdges, kTuGraphs, kTuLabels, kTuAttributes,
                                                kTuGraphLabels};

// The files of one data set. A node's features are its attributes and then its label, one-hot from
// 0. With neither, it has the feature 1.
absl::StatusOr<std::vector<NamedGraph>> ReadTuGraphs(std::span<const NamedText> files,
                                                     std::int64_t max_values);

// The edges of one graph, of which a file may list each in both directions.
class EdgeList {
 public:
  absl::Status Add(AttributedGraph::Edge edge);
  std::span<const AttributedGraph::Edge> edges() const { return edges_; }

 private:
  absl::flat_hash_map<std::pair<int, int>, double> weights_;
  std::vector<AttributedGraph::Edge> edges_;
};

// Of a feature or a weight. The networks work in single precision.
inline constexpr double kLargestGraphNumber = 1e30;

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_GRAPHS_GRAPH_FILES_H_
