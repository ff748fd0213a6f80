#ifndef SOLVENT_TRAINER_SOLVING_REFERENCE_SOLUTIONS_H_
#define SOLVENT_TRAINER_SOLVING_REFERENCE_SOLUTIONS_H_

#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "common/milp.h"
#include "trainer/pool/solve_batch.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// Some cases, and their reference solutions once those have been awaited.
struct ReferenceRequest {
  Doubles solution(int index) const { return View(optima[index]->values()); }

  std::vector<Case> cases;
  // There is one for each case.
  std::vector<std::shared_ptr<v1::SolveResult>> optima;
  // The indices of the cases that went to the pool, and the ticket for their solves.
  std::vector<int> asked;
  std::shared_ptr<Ticket> ticket;
};

// Gives the solution that a case's decision is trained towards or measured against. That may take
// a solve, so a caller starts a request early and awaits it when it must.
class ReferenceSolutions {
 public:
  virtual ~ReferenceSolutions() = default;

  virtual ReferenceRequest Start(std::vector<Case> cases, Urgency urgency) = 0;
  virtual bool HasEnded(const ReferenceRequest& request) = 0;
  // Requests must be awaited in the order in which they started.
  virtual absl::Status Await(ReferenceRequest& request) = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_REFERENCE_SOLUTIONS_H_
