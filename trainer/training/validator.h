#ifndef SOLVENT_TRAINER_TRAINING_VALIDATOR_H_
#define SOLVENT_TRAINER_TRAINING_VALIDATOR_H_

#include <optional>
#include <vector>

#include "solvent/v1/storage.pb.h"
#include "trainer/training/job_context.h"
#include "trainer/training/regret.h"

namespace solvent {

// Completes each epoch's report with its validation regret, while the next epoch trains. Each
// validation sample has one task for the whole job, so an epoch adds one solve a sample.
class Validator {
 public:
  Validator(const Workload& workload, const Network& network, JobSolves& solves,
            const JobContext& context);

  // First waits for the epoch before.
  absl::Status Begin(const v1::EpochReport& report, const DeviceVector& weights);
  // Publishes the pending report if its solves are back or, with `wait`, once they are.
  absl::Status Poll(bool wait);

  void Save(v1::Checkpoint& checkpoint) const;
  absl::Status Restore(const v1::Checkpoint& checkpoint);

 private:
  struct Pending {
    v1::EpochReport report;
    DeviceVector weights;
    Scoring scoring;
  };

  void Publish(const v1::EpochReport& report);

  const Workload& workload_;
  const Network& network_;
  JobSolves& solves_;
  const JobContext& context_;
  std::vector<Case> cases_;
  TrueOptima optima_;
  std::optional<Pending> pending_;
  std::vector<v1::EpochReport> reports_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_VALIDATOR_H_
