#ifndef SOLVENT_SOLVER_WORKER_ENGINES_ROUNDER_H_
#define SOLVENT_SOLVER_WORKER_ENGINES_ROUNDER_H_

#include <vector>

#include "solver_worker/prepared_milp.h"

namespace solvent {

// Settles the binaries of a program a few at a time, so that those at 1 never overfill a row.
class Rounder {
 public:
  // The program must outlive this.
  explicit Rounder(const PreparedMilp& program);

  // Takes to 1 some binaries that are near it in a point of the relaxation, and to 0 all that then
  // no longer fit. Bulky ones go first, while there is room. Returns whether any was left to
  // settle.
  bool Settle(Doubles point);

  // It is 1 or -1 for a variable that is settled at its upper or its lower bound, and else 0.
  int SideOf(int variable) const { return sides_[variable]; }

 private:
  bool IsBinary(int j) const { return program_.upper[j] - program_.lower[j] == 1; }
  // Settles a variable at 1, or with a direction of -1 takes that back.
  void Move(int j, int direction);
  // Ousts others to make room for a variable, which is then never ousted itself. Returns whether it
  // could.
  bool ForceIn(int j);
  bool Fits(int j) const;
  // It grows with the share of its rows' room that a variable would take.
  double BulkOf(int j) const;

  const PreparedMilp& program_;
  std::vector<int> sides_;
  std::vector<bool> is_forced_;
  // How far each row's least activity is from its upper side.
  std::vector<double> rooms_;
};

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ENGINES_ROUNDER_H_
