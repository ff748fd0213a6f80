#ifndef SOLVENT_TRAINER_GRAPH_JOBS_GRAPH_WORKLOAD_H_
#define SOLVENT_TRAINER_GRAPH_JOBS_GRAPH_WORKLOAD_H_

#include <string>
#include <vector>

#include "trainer/graph_jobs/instances.h"

namespace solvent {

inline bool IsGraphJob(const v1::JobSpec& spec) {
  return spec.has_value_prediction() || spec.has_set_prediction();
}

// A job on values or sets, checked and with its defaults filled in.
struct GraphWorkload {
  const v1::GraphTrainingSpec& training() const {
    return spec.has_set_prediction() ? spec.set_prediction().training()
                                     : spec.value_prediction().training();
  }

  v1::JobSpec spec;
  // None is empty.
  std::vector<Instance> train;
  std::vector<Instance> validation;
  std::vector<Instance> test;
  // With its preprocessing but for `value_scale`, and its first weights.
  v1::StoredModel model;
  std::vector<std::string> notes;
};

// Loading a workload's own spec again gives the same workload. With `only_check`, few graphs are
// drawn, so that a submission is quick.
absl::StatusOr<GraphWorkload> LoadGraphWorkload(v1::JobSpec spec, const FileReader& files,
                                                const ResourceLimits& limits,
                                                bool only_check = false);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_JOBS_GRAPH_WORKLOAD_H_
