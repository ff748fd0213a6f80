#ifndef SOLVENT_TRAINER_TRAINING_INPUTS_H_
#define SOLVENT_TRAINER_TRAINING_INPUTS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/job_spec.pb.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/data/dataset.h"
#include "trainer/files/programs/model_file.h"
#include "trainer/files/tables/table.h"
#include "trainer/problems/task_family.h"
#include "trainer/training/resource_limits.h"

namespace solvent {

// The contents of the files that a spec names.
class FileReader {
 public:
  virtual ~FileReader() = default;
  virtual absl::StatusOr<std::string> ReadBytes(const v1::FileSource& file) const = 0;
  virtual absl::StatusOr<TableFile> ReadTable(const v1::FileSource& file) const = 0;
  virtual absl::StatusOr<ModelFile> ReadModel(const v1::FileSource& file) const = 0;
};

// Tasks and data, over the same costs.
struct Inputs {
  TaskFamily family;
  Dataset data;
  // How the files were understood, for their user.
  std::vector<std::string> notes;
  // The model that a job starts from. `data` then has its features.
  std::optional<v1::StoredModel> initial_model;
};

// Checks the spec's problem and data, and fills in their defaults.
absl::StatusOr<Inputs> LoadInputs(v1::JobSpec& spec, const FileReader& files,
                                  const ResourceLimits& limits);

// Samples for a stored model, read with its preprocessing. All are in `data.test`, in the file's
// order. Where the model has one head for all and features for each cost, the costs are those of
// the table, which WithCosts fits the model to; otherwise they are the model's. Without
// `with_costs`, the table needs none, and all of `data.costs` are zero.
absl::StatusOr<Inputs> LoadNewSamples(const v1::StoredModel& model, const v1::NewSamples& samples,
                                      bool with_costs, const FileReader& files,
                                      const ResourceLimits& limits);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_INPUTS_H_
