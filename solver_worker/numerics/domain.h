// Bound propagation that rounding cannot mislead. Whole numbers are taken exactly, whatever their
// size, and every other bound is moved outward by the error that it may have.
#ifndef SOLVENT_SOLVER_WORKER_NUMERICS_DOMAIN_H_
#define SOLVENT_SOLVER_WORKER_NUMERICS_DOMAIN_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "solver_worker/prepared_milp.h"

namespace solvent {

// A row implies sign(term.value) * z <= bound for the term's variable z.
struct ImpliedBound {
  Term term;
  double bound;
  // How far rounding may have moved the bound.
  double error;
  // How much further decimals that were cut short, such as 0.333333333, may have moved it.
  double allowance;
};

// Visits the bounds that terms . z <= limit tightens: each variable can use only the room that the
// others leave at their least. Returns false, with no visit, if the row cannot be met.
bool ForEachImpliedBound(std::span<const Term> terms, double limit, Doubles lower, Doubles upper,
                         absl::FunctionRef<void(const ImpliedBound&)> visit);

// The terms of sign * row, so that either side of a row reads as terms . z <= limit.
void ReadRow(const v1::SparseMatrix& matrix, int row, double sign, std::vector<Term>& terms);

// The bounds of a program's variables as a search narrows them, with a way back.
class Domain {
 public:
  struct Bounds {
    int variable;
    double lower;
    double upper;
  };

  // `program` must outlive this.
  explicit Domain(const PreparedMilp& program);

  Doubles lower() const { return lower_; }
  Doubles upper() const { return upper_; }
  // Whether only rounding errors lie between a variable's bounds.
  bool IsFixed(int variable) const;

  // Narrows a variable to the part of its range that lies within `bounds`.
  void Restrict(const Bounds& bounds);
  // Narrows the variables by a row that is not the program's.
  void Require(std::span<const Term> terms, double limit);
  // Follows up all changes through the rows. Returns false if that shows that no point is left.
  bool Propagate();
  // Fixes the integers at a point's values, and propagates.
  bool FixIntegers(Doubles point);

  // Whether a point lies within the bounds that have changed since a mark.
  bool Admits(Doubles point, size_t mark) const;
  size_t mark() const { return trail_.size(); }
  void UndoTo(size_t mark);

 private:
  void Apply(const ImpliedBound& implied);

  const PreparedMilp& program_;
  std::vector<double> lower_;
  std::vector<double> upper_;
  // The bounds to restore on the way back.
  std::vector<Bounds> trail_;
  std::vector<int> queue_;
  std::vector<std::uint8_t> queued_;
  std::vector<Term> terms_;
  bool empty_ = false;
};

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_NUMERICS_DOMAIN_H_
