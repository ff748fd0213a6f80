#ifndef SOLVENT_SOLVER_WORKER_ESCALATION_H_
#define SOLVENT_SOLVER_WORKER_ESCALATION_H_

#include "solvent/v1/solve.pb.h"
#include "solver_worker/search.h"

namespace solvent {

struct Escalation {
  Verdict verdict = Verdict::kUndecided;
  // The last that ran.
  v1::Tier tier = v1::TIER_UNSPECIFIED;
};

// Hands a search from engine to engine until one decides it, a limit is reached or none is left.
// An engine gets only programs whose big-M it can be trusted with.
Escalation Escalate(const v1::SolveOptions& options, Search& search);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ESCALATION_H_
