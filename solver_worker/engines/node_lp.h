#ifndef SOLVENT_SOLVER_WORKER_ENGINES_NODE_LP_H_
#define SOLVENT_SOLVER_WORKER_ENGINES_NODE_LP_H_

#include <cstdint>
#include <memory>

#include "solver_worker/search.h"

namespace solvent {

// A search's relaxation, solved again and again by the dual simplex method as its bounds change.
class NodeLp {
 public:
  enum class Outcome : std::uint8_t {
    kOptimal,
    // Infeasible, or no better than the cutoff.
    kPruned,
    kTrouble,
  };

  virtual ~NodeLp() = default;

  virtual void SetBounds(int variable, double lower, double upper) = 0;
  virtual Doubles lower() const = 0;
  virtual Doubles upper() const = 0;

  virtual Outcome Solve(double cutoff) = 0;
  // Both hold after kOptimal, until the next call that changes something.
  virtual Doubles point() const = 0;
  virtual Doubles reduced_costs() const = 0;
};

// Both need SuitsUnscaledDualSimplex.
std::unique_ptr<NodeLp> MakeClpNodeLp(Search& search);
// On a dense tableau. For a small program, Clp takes longer to set up a solve than this to make it.
std::unique_ptr<NodeLp> MakeTableauNodeLp(Search& search);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ENGINES_NODE_LP_H_
