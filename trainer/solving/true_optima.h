#ifndef SOLVENT_TRAINER_SOLVING_TRUE_OPTIMA_H_
#define SOLVENT_TRAINER_SOLVING_TRUE_OPTIMA_H_

#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "trainer/samples/problem_data.h"
#include "trainer/solving/job_solves.h"
#include "trainer/solving/reference_solutions.h"

namespace solvent {

// Refuses a task that `result` shows to be infeasible or unbounded under a sample's true costs.
absl::Status CheckHasOptimum(const ProblemData& problem, const Case& where,
                             const v1::SolveResult& result);

// Finds the optima of cases under their true costs, in the caches or by solving for them.
class TrueOptima : public ReferenceSolutions {
 public:
  // With `remember`, a case is solved once however often it comes; its task must then outlive this.
  TrueOptima(const ProblemData& problem, v1::SolveOptions options, JobSolves& solves,
             bool remember);

  ReferenceRequest Start(std::vector<Case> cases, Urgency urgency) override;
  bool HasEnded(const ReferenceRequest& request) override {
    return solves_.lane().HasEnded(*request.ticket);
  }
  absl::Status Await(ReferenceRequest& request) override;

 private:
  bool StoreIsWorthwhile();

  const ProblemData& problem_;
  v1::SolveOptions options_;
  JobSolves& solves_;
  OptimumStore* const store_;
  // Long optima are remembered here, where they take less room, if the job shares none.
  SharedOptima own_;
  SharedOptima* const shared_;
  const bool remember_;
  absl::flat_hash_map<std::pair<const SharedTask*, int>, std::shared_ptr<v1::SolveResult>> known_;
  double remembered_values_ = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_TRUE_OPTIMA_H_
