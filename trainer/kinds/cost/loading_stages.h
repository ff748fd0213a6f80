// The stages that lead from a user's files to tasks and samples. A job and a stored model's new
// samples go through the same ones, each with its own checks in between.
#ifndef SOLVENT_TRAINER_KINDS_COST_LOADING_STAGES_H_
#define SOLVENT_TRAINER_KINDS_COST_LOADING_STAGES_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/files/file_reader.h"
#include "trainer/files/resource_limits.h"
#include "trainer/samples/table_dataset.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {

// The programs of some model files, and the costs behind their variables.
struct PricedPrograms {
  std::vector<NamedProgram> programs;
  Pricing pricing;
  // Where a reader had to choose among readings of a file.
  Diagnostics notes;
};

// The tasks of a user's files, before any variation.
struct UserTasks {
  std::vector<NamedTask> listed;
  SampleTasks own;
};

// What a stored model says about the files that it takes.
struct ModelInputs {
  // Returns a request for a table of the model's features and costs. This must outlive it.
  TableRequest Request() const {
    return {.needed_costs = static_cast<int>(pricing.costs.size()),
            .options = columns.options(),
            .schema = &columns};
  }

  v1::TableSchema columns;
  Pricing pricing;
};

absl::StatusOr<ModelInputs> InputsOf(const v1::StoredModel& model);

// Reads model files, and matches their variables with each other's and with those of `known`.
absl::StatusOr<PricedPrograms> ReadPrograms(const FileSources& sources, Pricing known,
                                            const FileReader& files, const ResourceLimits& limits);

// Returns a stored model's base task. `is_repriced` says that a new cost map will follow.
absl::StatusOr<PricedPrograms> StoredProgram(const v1::Inputs& inputs, const Pricing& stored,
                                             bool is_repriced);

// Returns the pricing with the multipliers of a cost map in place of its own.
absl::StatusOr<Pricing> WithCostMap(Pricing pricing, const v1::FileSource& map,
                                    const FileReader& files, const ResourceLimits& limits);

// Reads a table of samples for the programs, and leaves their pricing with the costs that it has.
absl::StatusOr<TableSamples> ReadSamples(const v1::FileSource& table, TableRequest request,
                                         PricedPrograms& priced, const FileReader& files,
                                         const ResourceLimits& limits);

// Turns the programs, which it takes out of `priced`, into tasks. It adds to the samples' notes,
// and with `say_unpriced` those list the variables that have no predicted cost.
absl::StatusOr<UserTasks> MakeTasks(PricedPrograms& priced, v1::KnownCosts known_costs,
                                    bool say_unpriced, const ResourceLimits& limits,
                                    TableSamples& samples);

// Refuses a pricing with costs that the model does not predict.
absl::Status CheckKnowsCosts(const v1::StoredModel& model, const Pricing& pricing);
// These let a model that takes any costs have those of new variables, and new series of a bound
// table. For any other model, the first does as CheckKnowsCosts.
absl::Status AdmitNewCosts(const v1::StoredModel& model, Pricing& pricing);
void AdmitNewSeries(const v1::Inputs& inputs, TableRequest& request);
// Refuses a wide table for a model of long ones, and the other way round.
absl::Status CheckTableShape(const v1::StoredModel& model, const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_LOADING_STAGES_H_
