#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/status_macros.h"
#include "trainer/files/graphs/graph_files.h"
#include "trainer/files/quote.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

constexpr int kLargestLabel = 9999;
// What a number takes while it is parsed and in its graph, and what a graph takes besides.
constexpr size_t kNumberBytes = 40;
constexpr size_t kGraphBytes = 768;

absl::Status HoldNumbers(std::string_view text, MemoryBudget& budget) {
  size_t numbers = 0;
  size_t lines = 0;
  bool in_number = false;
  for (const char c : text) {
    const bool was_in_number = std::exchange(in_number, c != ',' && c > ' ');
    numbers += in_number && !was_in_number ? 1 : 0;
    lines += c == '\n' || c == '\r' ? 1 : 0;
  }
  // The text is copied to mend its line ends.
  return budget.Hold(2 * text.size() + numbers * kNumberBytes + lines * sizeof(double));
}

// A file with as many numbers on each line as on the first.
struct NumberLines {
  int rows() const { return static_cast<int>(lines.size()); }
  Doubles operator[](int row) const { return Doubles(values).subspan(row * width, width); }

  template <typename... Parts>
  absl::Status Refuse(int row, const Parts&... parts) const {
    return BadInput(name, ": line ", lines[row], ": ", parts...);
  }

  absl::StatusOr<int> Whole(int row, int column, std::string_view what, int low, int high) const {
    const double value = (*this)[row][column];
    if (value >= low && value <= high && value == std::floor(value)) return static_cast<int>(value);
    return Refuse(row, what, " ", value, " is not one of ", low, " to ", high);
  }

  // Checks that the file has `count` lines. An optional file that is absent has no name, and
  // passes.
  absl::Status CheckRows(int count, std::string_view what, std::string_view source) const {
    if (name.empty() || rows() == count) return absl::OkStatus();
    return BadInput(name, ": line ", lines.empty() ? 1 : lines[std::min(count, rows() - 1)],
                    ": the file lists ", rows(), " ", what, ", and ", source, " has ", count);
  }

  std::string name;
  size_t width = 0;
  std::vector<double> values;
  std::vector<int> lines;
};

// Reads the file whose name has this ending. Each line must hold `width` numbers or, if that is
// zero, as many as the first line does.
absl::StatusOr<NumberLines> ReadPart(std::span<const NamedText> files, std::string_view ending,
                                     size_t width) {
  const auto is_part = [&](const NamedText& file) {
    return absl::EndsWithIgnoreCase(file.name, ending);
  };
  if (std::ranges::count_if(files, is_part) > 1)
    return BadInput("several files end in ", ending, "; give one data set");
  const auto file = std::ranges::find_if(files, is_part);
  if (file == files.end()) return NumberLines{};
  NumberLines part{file->name, width};
  SOLVENT_ASSIGN_OR_RETURN(const std::string text, Within(file->name, Utf8Lines(file->bytes)));
  int number = 0;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    const std::vector<std::string_view> cells =
        absl::StrSplit(line, absl::ByAnyChar(", \t"), absl::SkipEmpty());
    if (cells.empty()) continue;
    part.lines.push_back(number);
    if (part.width == 0) part.width = cells.size();
    if (cells.size() != part.width)
      return part.Refuse(part.rows() - 1, "expected ", part.width, " numbers, and found ",
                         cells.size());
    for (const std::string_view cell : cells) {
      double& value = part.values.emplace_back();
      if (!absl::SimpleAtod(cell, &value) || std::isnan(value) ||
          std::abs(value) > kLargestGraphNumber)
        return part.Refuse(part.rows() - 1, Quote(cell), " is not a number of magnitude up to ",
                           kLargestGraphNumber);
    }
  }
  return part;
}

// Says which graph each node of the data set belongs to.
struct Membership {
  std::vector<int> graph;
  std::vector<int> place;
  std::vector<int> sizes;
};

absl::StatusOr<Membership> ReadMembership(const NumberLines& part) {
  if (part.rows() == 0) return BadInput(part.name, ": line 1: there is no node");
  Membership members;
  for (int node = 0; node < part.rows(); ++node) {
    // The graphs' numbers must first appear in rising order, so that no graph is empty.
    const int next = static_cast<int>(members.sizes.size()) + 1;
    SOLVENT_ASSIGN_OR_RETURN(const int graph, part.Whole(node, 0, "graph", 1, next));
    if (graph == next) members.sizes.push_back(0);
    members.graph.push_back(graph - 1);
    members.place.push_back(members.sizes[graph - 1]++);
  }
  return members;
}

absl::StatusOr<std::vector<EdgeList>> ReadEdges(const NumberLines& part,
                                                const Membership& members) {
  if (part.rows() == 0) return BadInput(part.name, ": line 1: there is no edge");
  std::vector<EdgeList> edges(members.sizes.size());
  const auto nodes = static_cast<int>(members.graph.size());
  for (int row = 0; row < part.rows(); ++row) {
    SOLVENT_ASSIGN_OR_RETURN(const int from, part.Whole(row, 0, "node", 1, nodes));
    SOLVENT_ASSIGN_OR_RETURN(const int to, part.Whole(row, 1, "node", 1, nodes));
    const int graph = members.graph[from - 1];
    if (graph != members.graph[to - 1])
      return part.Refuse(row, "the edge joins graph ", graph + 1, " to graph ",
                         members.graph[to - 1] + 1);
    const absl::Status added = edges[graph].Add({members.place[from - 1], members.place[to - 1]});
    if (!added.ok()) return part.Refuse(row, added.message());
  }
  return edges;
}

// Returns the features of each graph's nodes, with a row for each node.
absl::StatusOr<std::vector<std::vector<double>>> NodeFeatures(const NumberLines& attributes,
                                                              const NumberLines& labels,
                                                              const Membership& members,
                                                              std::int64_t max_values,
                                                              MemoryBudget& budget) {
  int label_count = attributes.rows() + labels.rows() == 0 ? 1 : 0;
  std::vector<int> label_of(members.graph.size());
  for (int node = 0; node < labels.rows(); ++node) {
    SOLVENT_ASSIGN_OR_RETURN(label_of[node], labels.Whole(node, 0, "label", 0, kLargestLabel));
    label_count = std::max(label_count, label_of[node] + 1);
  }
  if (label_count * std::ssize(label_of) > max_values)
    return BadInput(labels.name, ": one-hot, the labels pass the trainer's --max-data-values of ",
                    max_values);
  const size_t width = attributes.width + label_count;
  SOLVENT_RETURN_IF_ERROR(
      Within(labels.name, budget.Hold(label_of.size() * label_count, sizeof(double))));
  std::vector<std::vector<double>> features(members.sizes.size());
  for (size_t i = 0; i < features.size(); ++i) features[i].reserve(members.sizes[i] * width);
  for (int node = 0; node < label_of.size(); ++node) {
    std::vector<double>& values = features[members.graph[node]];
    values.insert(values.end(), attributes[node].begin(), attributes[node].end());
    for (int label = 0; label < label_count; ++label)
      values.push_back(label == label_of[node] ? 1 : 0);
  }
  return features;
}

}  // namespace

absl::StatusOr<std::vector<NamedGraph>> ReadTuGraphs(std::span<const NamedText> files,
                                                     std::int64_t max_values, MemoryBudget budget) {
  for (const NamedText& file : files)
    SOLVENT_RETURN_IF_ERROR(Within(file.name, HoldNumbers(file.bytes, budget)));
  SOLVENT_ASSIGN_OR_RETURN(const NumberLines pairs, ReadPart(files, kTuEdges, 2));
  SOLVENT_ASSIGN_OR_RETURN(const NumberLines owners, ReadPart(files, kTuGraphs, 1));
  SOLVENT_ASSIGN_OR_RETURN(const NumberLines labels, ReadPart(files, kTuLabels, 1));
  SOLVENT_ASSIGN_OR_RETURN(const NumberLines attributes, ReadPart(files, kTuAttributes, 0));
  SOLVENT_ASSIGN_OR_RETURN(const NumberLines classes, ReadPart(files, kTuGraphLabels, 0));
  if (pairs.name.empty() || owners.name.empty())
    return BadInput("a data set in the TU format needs NAME", kTuEdges, " and NAME", kTuGraphs);
  SOLVENT_ASSIGN_OR_RETURN(const Membership members, ReadMembership(owners));
  SOLVENT_RETURN_IF_ERROR(Within(owners.name, budget.Hold(members.sizes.size(), kGraphBytes)));
  SOLVENT_RETURN_IF_ERROR(labels.CheckRows(owners.rows(), "nodes", owners.name));
  SOLVENT_RETURN_IF_ERROR(attributes.CheckRows(owners.rows(), "nodes", owners.name));
  SOLVENT_RETURN_IF_ERROR(
      classes.CheckRows(static_cast<int>(members.sizes.size()), "graphs", owners.name));
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<EdgeList> edges, ReadEdges(pairs, members));
  SOLVENT_ASSIGN_OR_RETURN(auto features,
                           NodeFeatures(attributes, labels, members, max_values, budget));
  std::vector<NamedGraph> graphs;
  for (size_t i = 0; i < edges.size(); ++i) {
    const auto width = static_cast<int>(features[i].size() / members.sizes[i]);
    graphs.push_back(
        {absl::StrCat("graph ", i + 1), {width, std::move(features[i]), edges[i].edges()}});
  }
  return graphs;
}

}  // namespace solvent
