#ifndef SOLVENT_TRAINER_TRAINING_TRUE_OPTIMA_H_
#define SOLVENT_TRAINER_TRAINING_TRUE_OPTIMA_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "trainer/models/network.h"
#include "trainer/training/job_context.h"
#include "trainer/training/job_solves.h"
#include "trainer/training/workload.h"

namespace solvent {

// Answers that outlive a job, by the hash of their request. It may lose any of them. Thread-safe.
class OptimumStore {
 public:
  virtual ~OptimumStore() = default;
  virtual std::optional<v1::SolveResult> Find(const std::string& key) = 0;
  virtual void Keep(const std::vector<std::pair<std::string, const v1::SolveResult*>>& answers) = 0;
};

// True optima that a job's candidates, selection and test would otherwise each solve again.
// Thread-safe.
class SharedOptima {
 public:
  // Null if the case has not been solved under these options.
  std::shared_ptr<v1::SolveResult> Find(const Case& where, const v1::SolveOptions& options);
  // Nobody may change the result afterwards. It is dropped once the memory is spent.
  void Keep(const Case& where, const v1::SolveOptions& options,
            std::shared_ptr<v1::SolveResult> optimum);

 private:
  absl::Mutex mutex_;
  absl::flat_hash_map<std::tuple<TaskPtr, int, std::string>, std::shared_ptr<v1::SolveResult>>
      optima_ ABSL_GUARDED_BY(mutex_);
  double values_ ABSL_GUARDED_BY(mutex_) = 0;
};

// The refusal of a task that is infeasible or unbounded under a sample's true costs, if it is.
absl::Status CheckHasOptimum(const Workload& workload, const Case& where,
                             const v1::SolveResult& result);

// The optima of cases under their true costs, solved ahead of need.
class TrueOptima {
 public:
  struct Request {
    std::vector<Case> cases;
    // One for each case, filled in by Await.
    std::vector<std::shared_ptr<v1::SolveResult>> optima;
    // The cases that had to be solved.
    std::vector<int> asked;
    std::shared_ptr<Ticket> ticket;

    Doubles solution(int index) const { return View(optima[index]->values()); }
  };

  // With `remember`, a case is solved once however often it comes; its task must then outlive this.
  TrueOptima(const Workload& workload, const v1::SolveOptions& options, JobSolves& solves,
             const JobContext& context, bool remember);

  Request Start(std::vector<Case> cases, Urgency urgency);
  bool HasEnded(const Request& request) { return solves_.lane().HasEnded(*request.ticket); }
  // Requests must be awaited in the order in which they started.
  absl::Status Await(Request& request);

 private:
  bool StoreIsWorthwhile();

  const Workload& workload_;
  v1::SolveOptions options_;
  JobSolves& solves_;
  OptimumStore* const store_;
  SharedOptima* const shared_;
  const bool remember_;
  absl::flat_hash_map<std::pair<const SharedTask*, int>, std::shared_ptr<v1::SolveResult>> known_;
  double remembered_values_ = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_TRUE_OPTIMA_H_
