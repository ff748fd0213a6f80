#include "trainer/files/graphs/graph_files.h"

#include <map>

#include "tests/support/matchers.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

// A triangle and an edge.
absl::StatusOr<std::vector<NamedGraph>> ReadTu(std::map<std::string, std::string> parts = {}) {
  parts.try_emplace("A", "1, 2\n2, 1\n2, 3\n1, 3\n4, 5\n");
  parts.try_emplace("graph_indicator", "1\n1\n1\n2\n2\n");
  std::vector<NamedText> files;
  files.reserve(parts.size());
  for (const auto& [part, text] : parts) files.push_back({"X_" + part + ".txt", text});
  return ReadTuGraphs(files, 1000);
}

TEST(TuGraphsTest, ReadsAttributesAndLabels) {
  const auto graphs = ReadTu({{"node_labels",
                               "\xEF\xBB\xBF"
                               "0\r\n2\r\n1\r\n0\r\n2\r\n\r\n"},
                              {"node_attributes", "0.5\n1\n2\n3\n-4"}});
  ASSERT_THAT(graphs, IsOk());
  ASSERT_EQ(graphs->size(), 2);
  EXPECT_EQ(graphs->front().graph.edges(), 3);
  EXPECT_TRUE(graphs->back().graph.Adjacent(0, 1));
  EXPECT_THAT(graphs->back().graph.features(1), ElementsAre(-4, 0, 0, 1));
  EXPECT_THAT(ReadTu()->front().graph.features(0), ElementsAre(1));
}

TEST(TuGraphsTest, RefusesWithTheFileAndLine) {
  EXPECT_THAT(ReadTu({{"A", "1, 2\n\n2, 6\n"}}),
              IsRefused("X_A.txt: line 3: node 6 is not one of 1 to 5"));
  EXPECT_THAT(ReadTu({{"A", ""}}), IsRefused("X_A.txt: line 1: there is no edge"));
  EXPECT_THAT(ReadTu({{"A", "0, 1\n"}}), IsRefused("line 1: node 0"));
  EXPECT_THAT(ReadTu({{"A", "1, 2\n3, 4\n"}}),
              IsRefused("line 2: the edge joins graph 1 to graph 2"));
  EXPECT_THAT(ReadTu({{"A", "1, 1\n"}}), IsRefused("line 1: the edge joins a node to itself"));
  EXPECT_THAT(ReadTu({{"A", "from, to\n"}}), IsRefused("line 1: 'from' is not a number"));
  EXPECT_THAT(ReadTu({{"node_attributes", "1, 2\n3\n"}}),
              IsRefused("X_node_attributes.txt: line 2: expected 2 numbers"));
  EXPECT_THAT(ReadTu({{"node_labels", "1\n1\n"}}),
              IsRefused("X_node_labels.txt: line 2: the file lists 2 nodes"));
  EXPECT_THAT(ReadTu({{"graph_labels", "1\n1\n1\n"}}),
              IsRefused("line 3: the file lists 3 graphs"));
  EXPECT_THAT(ReadTu({{"graph_indicator", "1\n1\n1\n3\n3\n"}}), IsRefused("line 4: graph 3"));
  EXPECT_THAT(ReadTu({{"node_labels", "1\n1\n1\n1\n999\n"}}), IsRefused("--max-data-values"));
  EXPECT_THAT(ReadTuGraphs({{{"X_A.txt", "1, 2"}}}, 1000), IsRefused("NAME_graph_indicator.txt"));
}

absl::StatusOr<std::vector<NamedGraph>> ReadJson(const std::string& text) {
  return ReadJsonGraphs({"g.json", text});
}

TEST(JsonGraphsTest, ReadsOneOrMany) {
  const auto graphs = ReadJson(R"([{"features": [1, 2], "edges": [[0, 1, 2.5], [1, 0, 2.5]]},
                                   {"features": [[1, 2]], "edges": []}])");
  ASSERT_THAT(graphs, IsOk());
  EXPECT_EQ(graphs->front().graph.edges(), 1);
  EXPECT_EQ(graphs->front().graph.neighbours(1)[0].weight, 2.5);
  EXPECT_EQ(graphs->back().name, "g.json, graph 2");
  EXPECT_THAT(graphs->back().graph.features(0), ElementsAre(1, 2));
}

TEST(JsonGraphsTest, RefusesWithTheFileAndLine) {
  const auto with = [](const std::string& features, const std::string& edges) {
    return ReadJson("{\"features\": [[1],\n" + features + "],\n\"edges\": [[0, 1],\n" + edges +
                    "]}");
  };
  EXPECT_THAT(with("[2]", "[1, 0]"), IsOk());
  EXPECT_THAT(with("[2, 3]", "[1, 0]"), IsRefused("g.json: line 2: this node has 2 features"));
  EXPECT_THAT(with("[\"a\"]", "[1, 0]"), IsRefused("line 2: expected a number"));
  EXPECT_THAT(with("[2]", "[1, 2]"), IsRefused("line 4: there is no node 2"));
  EXPECT_THAT(with("[2]", "[1, 0.5]"), IsRefused("line 4: there is no node 0.5"));
  EXPECT_THAT(with("[2]", "[1, 0, 3]"), IsRefused("line 4: some edges have a weight"));
  EXPECT_THAT(with("[2]", "[1 0]"), IsRefused("line 4"));
  EXPECT_THAT(ReadJson("{\"edges\": []}"), IsRefused("line 1: \"features\""));
  EXPECT_THAT(ReadJson(std::string(100'000, '[') + std::string(100'000, ']')),
              IsRefused("a graph is an object"));
}

}  // namespace
}  // namespace solvent
