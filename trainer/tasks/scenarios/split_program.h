#ifndef SOLVENT_TRAINER_TASKS_SCENARIOS_SPLIT_PROGRAM_H_
#define SOLVENT_TRAINER_TASKS_SCENARIOS_SPLIT_PROGRAM_H_

#include <optional>
#include <span>
#include <vector>

#include "solvent/v1/solve.pb.h"
#include "trainer/tasks/stages.h"

namespace solvent {

// A program whose first variables are commitments. Once those are fixed, the rest falls into linear
// programs that have nothing in common: its parts. This is the algebra of the L-shaped method (Van
// Slyke and Wets 1969), with a cut for each part (Birge and Louveaux 1988).
class SplitProgram {
 public:
  // Returns nothing if there would be under two parts, or one with an integer that has to be whole.
  static std::optional<SplitProgram> Of(Program whole, int commitments, bool relax);

  const Program& whole() const { return whole_; }
  int commitments() const { return commitments_; }
  size_t part_count() const { return parts_.size(); }

  // Returns what is left of a part once the commitments have these values.
  Program PartAt(size_t part, Doubles commitments) const;

  // Takes the optimum of that, with its duals. It tells the master how good the part can be at any
  // commitments, and puts the part's values into `point`, which is one of the whole program.
  void Learn(size_t part, const v1::SolveResult& optimum, std::span<double> point);

  // Returns the program over the commitments, with a variable after them for each part's objective.
  // Its optimum bounds that of the whole. Every part must have been learned from.
  Program Master() const;

  // The same, but each commitment stays within its reach of the centre. An integer's is rounded up.
  Program MasterNear(Doubles centre, Doubles reaches) const;

 private:
  struct Part {
    std::vector<int> variables;
    std::vector<int> rows;
    // Without the commitments' terms.
    v1::Milp milp;
  };

  SplitProgram(Program whole, int commitments);

  Program whole_;
  int commitments_;
  std::vector<Part> parts_;
  v1::Milp master_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_SCENARIOS_SPLIT_PROGRAM_H_
