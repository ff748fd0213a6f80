#ifndef SOLVENT_TRAINER_TRAINING_WORKLOAD_H_
#define SOLVENT_TRAINER_TRAINING_WORKLOAD_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/job_spec.pb.h"
#include "trainer/data/dataset.h"
#include "trainer/problems/task_family.h"
#include "trainer/training/resource_limits.h"

namespace solvent {

// The contents of the files that a spec names.
class FileReader {
 public:
  virtual ~FileReader() = default;
  virtual absl::StatusOr<std::string> ReadTable(const v1::FileSource& file) const = 0;
  virtual absl::StatusOr<v1::Milp> ReadProgram(const v1::FileSource& file) const = 0;
};

// A job's spec, checked and with every default filled in, and its tasks and data.
struct Workload {
  const v1::CostPrediction& job() const { return spec.cost_prediction(); }
  const v1::TrainingSpec& training() const { return job().training(); }
  bool samples_tasks() const {
    return job().method() == v1::METHOD_IMPLICIT || job().method() == v1::METHOD_EXPLICIT;
  }

  v1::JobSpec spec;
  TaskFamily family;
  Dataset data;
  // How the job was understood, for its user.
  std::vector<std::string> notes;
};

// Loading a workload's own spec again gives the same workload.
absl::StatusOr<Workload> LoadWorkload(v1::JobSpec spec, const FileReader& files,
                                      const ResourceLimits& limits);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_WORKLOAD_H_
