#ifndef SOLVENT_TRAINER_TRAINING_LOSS_STREAM_H_
#define SOLVENT_TRAINER_TRAINING_LOSS_STREAM_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "solvent/v1/loss_service.pb.h"
#include "trainer/files/resource_limits.h"
#include "trainer/losses/loss.h"
#include "trainer/solving/job_solves.h"
#include "trainer/solving/known_solutions.h"
#include "trainer/training/loss_batch.h"

namespace solvent {

// Computes one loss, batch after batch, for a client that trains a network of its own.
class LossStream {
 public:
  // `lane` must outlive the stream.
  static absl::StatusOr<std::unique_ptr<LossStream>> Open(const v1::LossSetup& setup,
                                                          const ResourceLimits& limits,
                                                          PoolLane& lane);

  // The stream is of no more use after an error.
  absl::StatusOr<v1::ComputeLossesResponse> Compute(const v1::ComputeLossesRequest& request);

 private:
  struct Numbers;
  // What the stream knows of one sample.
  struct Sample {
    TaskPtr task;
    std::vector<double> true_costs;
    std::vector<double> true_solution;
    std::string true_basis;
    // Whether `true_solution` is the solver's, and not the client's.
    bool solved_here = false;
    // Where its latest solve for the loss ended. Null before the first.
    std::shared_ptr<const v1::WarmStart> start;
  };
  using Samples = std::vector<std::shared_ptr<Sample>>;

  LossStream(const v1::LossSetup& setup, std::unique_ptr<Loss> loss, const ResourceLimits& limits,
             PoolLane& lane);

  absl::Status AddTask(const v1::Task& task);
  // Checks all of a request but its new tasks.
  absl::StatusOr<Numbers> Decode(const v1::ComputeLossesRequest& request) const;
  // Each of the request's samples, as remembered from earlier batches or else afresh.
  Samples Recall(const v1::ComputeLossesRequest& request, const Numbers& numbers);
  // Finds the true optima of those samples that have no true solution yet.
  absl::Status SolveTrueOptima(const Samples& samples);
  void KeepStarts(const LossBatch& batch, const Samples& samples) const;

  const std::unique_ptr<Loss> loss_;
  const std::uint64_t seed_;
  const ResourceLimits limits_;
  const v1::SolveOptions options_;
  JobSolves solves_;

  std::vector<TaskPtr> tasks_;
  std::int64_t task_bytes_ = 0;
  // The key is a sample's id or, for a sample without one, a hash of its contents.
  absl::flat_hash_map<std::uint64_t, std::shared_ptr<Sample>> samples_;
  std::int64_t remembered_values_ = 0;
  KnownSolutions known_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_LOSS_STREAM_H_
