#ifndef SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_LEARNER_H_
#define SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_LEARNER_H_

#include <memory>

#include "trainer/kinds/graphs/graph_job.h"
#include "trainer/training/learner.h"

namespace solvent {

// Returns the learner that trains a model of values or sets. It makes no solves, and its steps do
// not overlap. All the arguments must outlive it.
std::unique_ptr<Learner> MakeGraphLearner(const GraphJob& job, const GraphLabels& labels,
                                          const v1::StoredModel& model, Device device);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_LEARNER_H_
