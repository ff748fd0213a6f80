#include "solver_worker/item_solver.h"

#include <algorithm>
#include <chrono>
#include <optional>

#include "common/quadratic.h"
#include "common/status_macros.h"
#include "common/validation.h"
#include "solver_worker/checked_solve.h"
#include "solver_worker/engines/engines.h"
#include "solver_worker/quadratic/quadratic_solve.h"

namespace solvent {

v1::ItemResult ItemSolver::Solve(const std::shared_ptr<const v1::Milp>& milp,
                                 const v1::SolveOptions& options, const Objectives& objectives,
                                 const std::atomic<bool>& cancelled) {
  const auto start = std::chrono::steady_clock::now();
  if (milp != milp_) {
    prepared_.reset();
    milp_ = milp;
    milp_status_ =
        milp->has_oracle() ? BadInput("this worker runs no oracle") : ValidateMilp(*milp);
  }
  absl::Status item_status = milp_status_;
  item_status.Update(ValidateSolveOptions(options));
  const bool is_linear = !HasQuadratic(*milp);
  if (item_status.ok() && is_linear && (!prepared_ || prepared_->relax != options.relax())) {
    prepared_.reset();
    prepared_ = shared_->Of(*milp, options.relax());
  }

  v1::ItemResult item;
  Basis basis;
  for (const v1::Objective& objective : objectives) {
    absl::Status status = item_status;
    status.Update(ValidateObjective(objective, VariableCount(*milp)));
    v1::SolveResult& result = *item.add_results();
    if (status.ok() && !is_linear) {
      result = SolveQuadratic(*milp, objective, options, cancelled);
    } else if (status.ok() && prepared_) {
      if (!objective.starts_from_previous() || basis.empty())
        basis = UnpackBasis(objective.basis(), prepared_->variables(), prepared_->rows());
      std::optional<v1::Objective> with_point;
      if (objective.starts_from_previous() && objective.incumbent().empty() &&
          !prepared_->integers.empty() && item.results_size() > 1) {
        *with_point.emplace(objective).mutable_incumbent() = item.results().rbegin()[1].values();
      }
      result =
          CheckedSolve(*prepared_, with_point ? *with_point : objective, options, basis, cancelled);
      // A start would save such a program less than it takes to send one.
      if (FitsTableau(*prepared_)) basis.clear();
      if (options.return_basis() && !basis.empty()) result.set_basis(PackBasis(basis));
    } else {
      result.set_status(v1::SOLVE_STATUS_INVALID);
      result.set_detail(status.message());
    }
  }
  item.set_seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return item;
}

void ItemSolver::NoteChanges(Doubles new_numbers) {
  prepared_.reset();
  // A valid program that stays so need not be checked again.
  if (!milp_status_.ok() || !std::ranges::all_of(new_numbers, IsValidAnywhere)) milp_.reset();
}

void ItemSolver::Forget() {
  prepared_.reset();
  milp_.reset();
}

}  // namespace solvent
