#ifndef SOLVENT_TRAINER_KINDS_SET_SET_LOSS_H_
#define SOLVENT_TRAINER_KINDS_SET_SET_LOSS_H_

#include <span>
#include <vector>

#include "trainer/graph/extensions.h"
#include "trainer/models/graph_network.h"

namespace solvent {

struct SetLoss {
  // The sum over the graphs.
  double value = 0;
  // It is laid out like the outputs.
  std::vector<double> gradient;
  // For each graph, the largest feasible set that the outputs support.
  std::vector<std::vector<int>> sets;
};

// Evaluates the job's extension at a network's outputs. `randoms` has a stream for each graph.
SetLoss SetLossOf(const v1::SetPrediction& job, GraphBatch graphs, Doubles outputs,
                  std::span<KeyedRandom> randoms);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_SET_SET_LOSS_H_
