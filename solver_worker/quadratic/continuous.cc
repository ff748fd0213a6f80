#include "solver_worker/quadratic/continuous.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "osqp/osqp.h"
#include "solver_worker/quadratic/active_set.h"
#include "solver_worker/quadratic/convex_program.h"
#include "solver_worker/quadratic/newton.h"

// OSQP calls these around each solve, and its own replace the whole process's handler of SIGINT.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" void osqp_start_interrupt_listener() {}
extern "C" void osqp_end_interrupt_listener() {}
// NOLINTEND(readability-identifier-naming)

namespace solvent {
namespace {

// A matrix by columns, which OSQP copies.
class ByColumns {
 public:
  ByColumns(const std::vector<ConvexProgram::Entry>& entries, int rows, int columns)
      : starts_(columns + 1) {
    rows_.reserve(entries.size());
    values_.reserve(entries.size());
    for (const auto& [i, j, value] : entries) {
      ++starts_[j + 1];
      rows_.push_back(i);
      values_.push_back(value);
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    OSQPCscMatrix_set_data(&matrix_, rows, columns, std::ssize(values_), values_.data(),
                           rows_.data(), starts_.data());
  }

  const OSQPCscMatrix* get() const { return &matrix_; }

 private:
  std::vector<OSQPInt> starts_;
  std::vector<OSQPInt> rows_;
  std::vector<double> values_;
  OSQPCscMatrix matrix_{};
};

class Osqp {
 public:
  // It runs this many iterations at a time, and then looks at the limits.
  static constexpr int kIterations = 75;

  explicit Osqp(const ConvexProgram& program) : program_(program) {
    OSQPSettings settings;
    osqp_set_default_settings(&settings);
    settings.verbose = 0;
    settings.scaling = 0;
    settings.max_iter = kIterations;
    settings.adaptive_rho = OSQP_ADAPTIVE_RHO_UPDATE_ITERATIONS;
    settings.adaptive_rho_interval = kIterations / 3;
    settings.eps_abs = 0;
    settings.eps_rel = 1e-6;
    // Its usual tolerances take some programs with an optimum for unbounded, in so few iterations.
    settings.eps_prim_inf = settings.eps_dual_inf = 1e-7;
    // This covers the curvature that rounding may have taken from a singular matrix.
    settings.sigma = 1e-5;
    const auto finite = [](std::vector<double> sides) {
      for (double& side : sides) side = std::clamp(side, -OSQP_INFTY, OSQP_INFTY);
      return sides;
    };
    OSQPSolver* solver = nullptr;
    const OSQPInt error = osqp_setup(
        &solver, ByColumns(program.hessian, program.variables(), program.variables()).get(),
        program.cost.data(),
        ByColumns(program.matrix, program.constraints(), program.variables()).get(),
        finite(program.lower).data(), finite(program.upper).data(), program.constraints(),
        program.variables(), &settings);
    solver_.reset(solver);
    if (error != 0) solver_.reset();
  }

  // Goes on from where it stopped. Returns nothing if the program seems to have no optimum.
  std::optional<PrimalDual> Run(int times, Limits& limits) {
    if (solver_ == nullptr) return std::nullopt;
    const auto size =
        std::ssize(program_.matrix) + std::ssize(program_.hessian) + 2 * program_.variables();
    for (int i = 0; i < times; ++i) {
      if (limits.Interrupted() || osqp_solve(solver_.get()) != 0) return std::nullopt;
      limits.CountWork(10 + (10 + solver_->info->iter) * size / 250);
      const OSQPInt status = solver_->info->status_val;
      if (status == OSQP_SOLVED) break;
      if (status != OSQP_MAX_ITER_REACHED && status != OSQP_SOLVED_INACCURATE) return std::nullopt;
    }
    const OSQPSolution& solution = *solver_->solution;
    return PrimalDual{{solution.x, solution.x + program_.variables()},
                      {solution.y, solution.y + program_.constraints()}};
  }

 private:
  const ConvexProgram& program_;
  std::unique_ptr<OSQPSolver, decltype(&osqp_cleanup)> solver_{nullptr, osqp_cleanup};
};

}  // namespace

std::optional<ContinuousOptimum> SolveContinuous(const v1::Milp& milp, Doubles coefficients,
                                                 Limits& limits) {
  const ConvexProgram program(milp, coefficients);
  // OSQP would print a complaint about crossed sides.
  if (!std::ranges::equal(program.lower, program.upper, std::less_equal())) return std::nullopt;
  if (const std::optional<PrimalDual> best = SolveByActiveSets(program, limits))
    return ContinuousOptimum{program.PointOf(*best), program.DualsOf(*best), v1::TIER_ACTIVE_SET};
  Osqp osqp(program);
  // Its first iterations find most of the binding constraints, and its last digits come slowly.
  for (const int times : {1, 10, 100}) {
    std::optional<PrimalDual> guess = osqp.Run(times, limits);
    if (!guess) break;
    if (RefineByNewton(program, *guess, limits))
      return ContinuousOptimum{program.PointOf(*guess), program.DualsOf(*guess), v1::TIER_OSQP};
  }
  return std::nullopt;
}

}  // namespace solvent
