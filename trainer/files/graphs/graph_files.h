// Reads users' files of graphs. Each refusal names the file and the line.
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
#include "trainer/files/memory_budget.h"

namespace solvent {

struct NamedGraph {
  // Messages and output call the graph by this name.
  std::string name;
  AttributedGraph graph;
};

struct NamedText {
  std::string name;
  std::string bytes;
};

// Reads {"features": [[...], ...], "edges": [[from, to], ...]}, or a list of such objects.
absl::StatusOr<std::vector<NamedGraph>> ReadJsonGraphs(const NamedText& file);

// Counts what ReadJsonGraphs will hold for a file, without parsing it.
absl::Status HoldJsonGraphs(std::string_view text, MemoryBudget& budget);

// A data set in the TU format is several files, each named by the data set's name and one of these
// endings. The first two files are required.
inline constexpr std::string_view kTuEdges = "_A.txt";
inline constexpr std::string_view kTuGraphs = "_graph_indicator.txt";
inline constexpr std::string_view kTuLabels = "_node_labels.txt";
inline constexpr std::string_view kTuAttributes = "_node_attributes.txt";
inline constexpr std::string_view kTuGraphLabels = "_graph_labels.txt";
inline constexpr std::string_view kTuParts[] = {kTuEdges, kTuGraphs, kTuLabels, kTuAttributes,
                                                kTuGraphLabels};

// Reads the files of one TU data set. A node's features are its attributes, followed by its label
// as a one-hot vector that counts from 0. A node with neither has the single feature 1.
absl::StatusOr<std::vector<NamedGraph>> ReadTuGraphs(std::span<const NamedText> files,
                                                     std::int64_t max_values,
                                                     MemoryBudget budget = {});

// Gathers the edges of one graph. A file may list an edge in both directions, and it is kept once.
class EdgeList {
 public:
  absl::Status Add(AttributedGraph::Edge edge);
  std::span<const AttributedGraph::Edge> edges() const { return edges_; }

 private:
  absl::flat_hash_map<std::pair<int, int>, double> weights_;
  std::vector<AttributedGraph::Edge> edges_;
};

// No feature or weight may be larger than this, since the networks work in single precision.
inline constexpr double kLargestGraphNumber = 1e30;

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_GRAPHS_GRAPH_FILES_H_
