#ifndef SOLVENT_SOLVER_WORKER_SEARCH_H_
#define SOLVENT_SOLVER_WORKER_SEARCH_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/milp.h"
#include "solvent/v1/solve.pb.h"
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

// One objective as the engines see it, with the best point and bound that they hand each other.
// Costs are turned to minimize and scaled by a power of two to a maximum near 2^20, because Clp's
// tolerances are absolute. All values here are in those units.
class Search {
 public:
  // Objectives closer than this count as tied.
  static constexpr double kTolerance = 1e-6;

  Search(const PreparedMilp& program, Doubles coefficients, const v1::SolveOptions& options,
         Limits& limits);

  const PreparedMilp& program() const { return program_; }
  Limits& limits() { return limits_; }
  const std::vector<double>& cost() const { return cost_; }
  double ValueOf(Doubles point) const;
  double constant() const { return constant_; }
  double relative_gap() const { return relative_gap_; }
  double absolute_gap() const { return absolute_gap_; }

  // Rounds the integer variables, and keeps the point if it is feasible and the best so far.
  // Returns whether it is feasible. No other way sets the incumbent, so every answer is checked.
  bool Offer(Doubles point);
  bool has_incumbent() const { return !incumbent_.empty(); }
  const std::vector<double>& incumbent() const { return incumbent_; }
  // Infinite without an incumbent.
  double incumbent_value() const { return incumbent_value_; }
  // Only points below this are worth finding.
  double cutoff() const { return cutoff_; }
  // Whether a feasible point of this value would be kept, and the cutoff after it was offered.
  bool Improves(double value) const { return value < incumbent_value_ - kTolerance; }
  double CutoffWith(double value) const;

  void RaiseBound(double bound);
  // The best bound in the caller's units and sense, given how the search ended.
  double UnscaledBound(Verdict verdict) const;

 private:
  const PreparedMilp& program_;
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
};

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_SEARCH_H_
