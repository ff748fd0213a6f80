// This makes each parsed value remember its place in the text, so that a refusal can name the line.
#define JSON_DIAGNOSTIC_POSITIONS 1

#include <algorithm>
#include <cmath>

#include "common/status_macros.h"
#include "nlohmann/json.hpp"
#include "trainer/files/graphs/graph_files.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

class JsonGraphReader {
 public:
  using Json = nlohmann::json;

  explicit JsonGraphReader(std::string_view text) : text_(text) {}

  absl::StatusOr<AttributedGraph> Read(const Json& object) const {
    if (!object.is_object() || !object.contains("edges") || !object["edges"].is_array())
      return Refuse(object, "a graph is an object with the lists \"features\" and \"edges\"");
    SOLVENT_ASSIGN_OR_RETURN(Features features, ReadFeatures(object));
    const auto nodes = static_cast<int>(features.values.size() / features.width);
    const Json& listed = object["edges"];
    EdgeList edges;
    for (const Json& edge : listed) {
      if (!edge.is_array() || edge.size() < 2 || edge.size() > 3)
        return Refuse(edge, "an edge is [from, to] or [from, to, weight]");
      if (edge.size() != listed[0].size())
        return Refuse(edge, "some edges have a weight and some do not");
      SOLVENT_ASSIGN_OR_RETURN(const int from, Node(edge[0], nodes));
      SOLVENT_ASSIGN_OR_RETURN(const int to, Node(edge[1], nodes));
      SOLVENT_ASSIGN_OR_RETURN(const double weight, edge.size() == 3 ? Number(edge[2]) : 0.0);
      if (const absl::Status added = edges.Add({from, to, weight}); !added.ok())
        return Refuse(edge, added.message());
    }
    return AttributedGraph(features.width, std::move(features.values), edges.edges());
  }

 private:
  struct Features {
    int width = 1;
    std::vector<double> values;
  };

  template <typename... Parts>
  absl::Status Refuse(const Json& value, const Parts&... parts) const {
    return BadInput("line ", 1 + std::ranges::count(text_.substr(0, value.start_pos()), '\n'), ": ",
                    parts...);
  }

  absl::StatusOr<double> Number(const Json& value) const {
    if (value.is_number() && std::abs(value.get<double>()) <= kLargestGraphNumber)
      return value.get<double>();
    return Refuse(value, "expected a number of magnitude up to ", kLargestGraphNumber);
  }

  absl::StatusOr<int> Node(const Json& value, int nodes) const {
    SOLVENT_ASSIGN_OR_RETURN(const double node, Number(value));
    if (node >= 0 && node < nodes && node == std::floor(node)) return static_cast<int>(node);
    return Refuse(value, "there is no node ", node, "; the nodes are 0 to ", nodes - 1);
  }

  absl::StatusOr<Features> ReadFeatures(const Json& object) const {
    if (!object.contains("features") || !object["features"].is_array() ||
        object["features"].empty())
      return Refuse(object, "\"features\" must list each node's numbers, for at least one node");
    const Json& rows = object["features"];
    // A lone number counts as a list of one, and iterates like one.
    Features features{static_cast<int>(rows[0].size())};
    for (const Json& row : rows) {
      if (row.empty() || row.is_object())
        return Refuse(row, "a node needs a list of at least one feature");
      if (row.size() != features.width)
        return Refuse(row, "this node has ", row.size(), " features, and the first has ",
                      features.width);
      for (const Json& value : row) {
        SOLVENT_ASSIGN_OR_RETURN(features.values.emplace_back(), Number(value));
      }
    }
    return features;
  }

  const std::string_view text_;
};

}  // namespace

absl::Status HoldJsonGraphs(std::string_view text, MemoryBudget& budget) {
  // The text is copied to mend its line ends, and a long token several times as it is parsed.
  SOLVENT_RETURN_IF_ERROR(budget.Hold(text.size(), 5));
  // Each value follows one of these marks, and each object may become a graph.
  for (const auto& [mark, bytes] : {std::pair(',', 64), {'[', 96}, {':', 96}, {'{', 512}})
    SOLVENT_RETURN_IF_ERROR(budget.Hold(std::ranges::count(text, mark), bytes));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<NamedGraph>> ReadJsonGraphs(const NamedText& file) {
  SOLVENT_ASSIGN_OR_RETURN(const std::string text, Within(file.name, Utf8Lines(file.bytes)));
  nlohmann::json json;
  try {
    json = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    // The library's message starts with an id, and ends by quoting any amount of the file. Both are
    // cut.
    const std::string_view message = error.what();
    return BadInput(
        file.name, ": ",
        message.substr(0, message.find("; last read")).substr(message.find(' ') + 1, 200));
  }
  const std::span<const nlohmann::json> objects =
      json.is_array() ? std::span(json.get_ref<const nlohmann::json::array_t&>())
                      : std::span(&std::as_const(json), 1);
  if (objects.empty()) return BadInput(file.name, ": the list holds no graph");
  std::vector<NamedGraph> graphs;
  for (const nlohmann::json& object : objects) {
    SOLVENT_ASSIGN_OR_RETURN(AttributedGraph graph,
                             Within(file.name, JsonGraphReader(text).Read(object)));
    graphs.push_back(
        {json.is_array() ? absl::StrCat(file.name, ", graph ", graphs.size() + 1) : file.name,
         std::move(graph)});
  }
  return graphs;
}

}  // namespace solvent
