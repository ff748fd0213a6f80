#ifndef SOLVENT_TRAINER_SOLVING_KNOWN_SOLUTIONS_H_
#define SOLVENT_TRAINER_SOLVING_KNOWN_SOLUTIONS_H_

#include <deque>
#include <set>
#include <vector>

#include "common/milp.h"

namespace solvent {

// The latest distinct solutions that training has seen. They stand in for solves, and fill the
// solution pool of the losses that compare solutions.
class KnownSolutions {
 public:
  void Add(Doubles solution);

  // Returns whichever is best under `objective` among `fallback` and those known solutions that are
  // feasible for the program. It stays valid until the next Add.
  Doubles Best(const v1::Milp& milp, Doubles objective, Doubles fallback, bool relax) const;

  // Both return the oldest solution first.
  std::vector<Doubles> FeasibleFor(const v1::Milp& milp, bool relax) const;
  std::vector<Doubles> All() const;

 private:
  using Solutions = std::set<std::vector<double>>;

  Solutions solutions_;
  std::deque<Solutions::const_iterator> order_;
  size_t values_ = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_KNOWN_SOLUTIONS_H_
