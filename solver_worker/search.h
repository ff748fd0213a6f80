#ifndef SOLVENT_SOLVER_WORKER_SEARCH_H_
#define SOLVENT_SOLVER_WORKER_SEARCH_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "common/milp.h"
#include "solvent/v1/solve.pb.h"
#include "solver_worker/basis.h"
#include "solver_worker/prepared_milp.h"

namespace solvent {

// Zero for no values.
double LargestMagnitude(Doubles values);

// The limits of one solve, shared by every search that it makes.
class Limits {
 public:
  Limits(const v1::SolveOptions& options, const std::atomic<bool>& cancelled);

  void CountNodes(std::int64_t count) { nodes_ += count; }
  std::int64_t nodes() const { return nodes_; }
  std::int64_t nodes_left() const { return node_limit_ - nodes_; }
  // In the units of SolveResult.work.
  void CountWork(std::int64_t work) { work_ += work; }
  std::int64_t work() const { return work_; }

  // Whether the clock or a cancellation has ended the solve. Once true, it stays true.
  bool Interrupted();
  // The same, or the nodes have run out.
  bool Reached();
  v1::Limit fired() const { return fired_; }

 private:
  const std::atomic<bool>& cancelled_;
  const std::int64_t node_limit_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  std::int64_t nodes_ = 0;
  std::int64_t work_ = 0;
  v1::Limit fired_ = v1::LIMIT_UNSPECIFIED;
};

// How an engine left a search.
enum class Verdict : std::uint8_t {
  // No point beats the cutoff: the incumbent is optimal or, without one, nothing is feasible.
  kProven,
  // The relaxation has no finite optimum.
  kUnboundedRelaxation,
  // The engine does not apply, spent its budget, met a limit or distrusts its numbers.
  kUndecided,
};

// One objective as the engines see it, with the best point, bound and basis that they hand each
// other. Costs are turned to minimize and scaled by a power of two, because Clp's tolerances are
// absolute: to a maximum near 2^20, or up to 2^26 where that lifts the smallest clear of them. All
// values here are in those units.
class Search {
 public:
  // Objectives closer than this count as tied.
  static constexpr double kTolerance = 1e-6;
  // Costs below this share of the largest come near Clp's tolerances even when scaled.
  static constexpr double kNegligibleShare = 0x1p-34;

  Search(const PreparedMilp& program, Doubles coefficients, const v1::SolveOptions& options,
         Limits& limits);

  // What the engines work on: the caller's program, or the latest that Restrict was given.
  const PreparedMilp& program() const { return *program_; }
  // Goes on with a program of the same shape, which keeps an optimal point. The incumbent
  // need not be in it.
  // Points are still checked against the caller's program.
  void Restrict(v1::Milp tightened);
  Limits& limits() { return limits_; }
  const std::vector<double>& cost() const { return cost_; }
  double ValueOf(Doubles point) const;
  // From the caller's units and sense to those here.
  double scale() const { return scale_; }
  double constant() const { return constant_; }
  double relative_gap() const { return relative_gap_; }
  double absolute_gap() const { return absolute_gap_; }

  // Rounds the integer variables, and keeps the point if it is feasible and the best so far.
  // Returns whether it is feasible. No other way sets the incumbent, so every answer is checked.
  bool Offer(Doubles point);
  // Whether the incumbent is as good as an engine says its own best point is. A point that was only
  // nearly whole can lose its value in rounding, and then the engine's proof is about another one.
  bool Matches(double claimed_value) const;
  bool has_incumbent() const { return !incumbent_.empty(); }
  const std::vector<double>& incumbent() const { return incumbent_; }
  // Infinite without an incumbent.
  double incumbent_value() const { return incumbent_value_; }
  // Only points below this are worth finding.
  double cutoff() const { return cutoff_; }
  // Whether a feasible point of this value would be kept, and the cutoff after it was offered.
  bool Improves(double value) const { return value < incumbent_value_ - kTolerance; }
  double CutoffWith(double value) const;

  // Where the simplex method starts: the request's basis, then that of the relaxation's optimum.
  const Basis& basis() const { return basis_; }
  Basis TakeBasis() { return std::move(basis_); }
  void set_basis(Basis basis) { basis_ = std::move(basis); }

  void RaiseBound(double bound);
  double bound() const { return bound_; }
  // Takes back the bounds of an engine whose claims turn out not to count.
  void LowerBoundTo(double bound) { bound_ = bound; }
  // Whether some engine has shown that the objective cannot fall for ever.
  bool has_bound() const { return bound_ > -kInfinity; }
  // The best bound in the caller's units and sense, given how the search ended.
  double UnscaledBound(Verdict verdict) const;

 private:
  struct Restriction {
    explicit Restriction(v1::Milp tightened) : milp(std::move(tightened)) {}
    const v1::Milp milp;
    const PreparedMilp prepared{milp, /*relax=*/false};
  };

  const PreparedMilp& original_;
  std::unique_ptr<const Restriction> restriction_;
  const PreparedMilp* program_ = &original_;
  Limits& limits_;
  double scale_ = 1;
  std::vector<double> cost_;
  double constant_;
  double relative_gap_;
  double absolute_gap_;
  std::vector<double> incumbent_;
  std::vector<double> candidate_;
  double incumbent_value_ = kInfinity;
  double cutoff_ = kInfinity;
  double bound_ = -kInfinity;
  Basis basis_;
};

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_SEARCH_H_
