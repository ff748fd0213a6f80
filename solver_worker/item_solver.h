#ifndef SOLVENT_SOLVER_WORKER_ITEM_SOLVER_H_
#define SOLVENT_SOLVER_WORKER_ITEM_SOLVER_H_

#include <atomic>
#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "solvent/v1/solver_service.pb.h"
#include "solver_worker/prepared_milp.h"
#include "solver_worker/shared_preparations.h"

namespace solvent {

using Objectives = google::protobuf::RepeatedPtrField<v1::Objective>;

// Answers items on one thread. It trusts nothing in them: what is malformed gets an INVALID result.
class ItemSolver {
 public:
  virtual ~ItemSolver() = default;

  virtual v1::ItemResult Solve(const std::shared_ptr<const v1::Milp>& milp,
                               const v1::SolveOptions& options, const Objectives& objectives,
                               const std::atomic<bool>& cancelled);
  void ShareWithOthers(std::shared_ptr<SharedPreparations> shared) { shared_ = std::move(shared); }

  // Must be called once the latest program has been changed in place, to these numbers.
  void NoteChanges(Doubles new_numbers);
  // Must be called after an exception, which may have left the latest program half prepared.
  void Forget();

 private:
  // The latest program, since items over one task tend to come together.
  std::shared_ptr<const v1::Milp> milp_;
  absl::Status milp_status_;
  std::shared_ptr<const PreparedMilp> prepared_;
  std::shared_ptr<SharedPreparations> shared_ = std::make_shared<SharedPreparations>();
};

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ITEM_SOLVER_H_
