#include "trainer/models/gnn.h"

namespace solvent {

at::Tensor EmbedVariables(const v1::GnnShape& shape, const GraphTensors& graph,
                          std::span<const at::Tensor> parameters) {
  Layers layers(parameters);
  EdgeEnds variables{layers.Encode(graph.variables.features).index_select(0, graph.variable_kinds),
                     graph.variables.edges};
  EdgeEnds constraints{layers.Encode(graph.constraints.features), graph.constraints.edges};
  while (true) {
    const at::Tensor edges = layers.Encode(graph.edge_features);
    constraints.embeddings =
        PassMessages(shape.layer(), shape.aggregation(), variables, edges, constraints, layers);
    variables.embeddings =
        PassMessages(shape.layer(), shape.aggregation(), constraints, edges, variables, layers);
    if (layers.empty()) return variables.embeddings;
    variables.embeddings = variables.embeddings.relu();
    constraints.embeddings = constraints.embeddings.relu();
  }
}

}  // namespace solvent
