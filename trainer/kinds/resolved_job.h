#ifndef SOLVENT_TRAINER_KINDS_RESOLVED_JOB_H_
#define SOLVENT_TRAINER_KINDS_RESOLVED_JOB_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/decisions.pb.h"
#include "solvent/v1/report.pb.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/files/diagnostics.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/solving/client_cancellation.h"
#include "trainer/training/job_context.h"

namespace solvent {

// Why a job is loaded. To check it, a few of the graphs that it would draw are enough. A job
// that is loaded to run has passed its checks.
enum class LoadFor : std::uint8_t { kChecking, kRunning };

struct FinishedJob {
  v1::StoredModel model;
  v1::JobResult result;
  v1::JobReport report;
};

// A job of any kind, with its spec checked and its files read.
class ResolvedJob {
 public:
  virtual ~ResolvedJob() = default;

  // The spec with every default filled in. Resolving that again gives the same job.
  virtual const v1::JobSpec& spec() const = 0;
  // Says how the job was understood, and how it suits a pool of this size.
  virtual Diagnostics Notes(int pool_threads) const = 0;
  // The size of a forward pass of its largest network, from which its device is chosen.
  virtual double LargestPass() const = 0;

  // The user's solver that it needs. It is empty for Solvent's engines.
  virtual std::string Oracle() const { return ""; }

  // If the job asks to leave out infeasible samples, this solves for its `infeasible_lines`. With
  // any, it must be resolved again.
  virtual absl::StatusOr<std::vector<int>> FindLinesToSkip(PoolLane& /*lane*/,
                                                           Abandoned /*abandoned*/) const {
    return std::vector<int>();
  }
  // Spends a few seconds at most on solves that may show the job to be hopeless.
  virtual absl::Status Check(PoolLane& /*lane*/) const { return absl::OkStatus(); }
  // Sums the job up and estimates its work, as far as its kind can. It leaves out spec and notes.
  virtual absl::StatusOr<v1::JobPlan> Plan(PoolLane& /*lane*/, Device /*device*/,
                                           Abandoned /*abandoned*/) const {
    return v1::JobPlan();
  }
  // Runs the job from its start, or from its latest checkpoint, to its result.
  virtual absl::StatusOr<FinishedJob> Run(PoolLane& lane, const JobContext& context) const = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_RESOLVED_JOB_H_
