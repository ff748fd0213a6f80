#ifndef SOLVENT_TRAINER_EVALUATION_CARRY_HINDSIGHT_H_
#define SOLVENT_TRAINER_EVALUATION_CARRY_HINDSIGHT_H_

#include <cstdint>
#include <span>
#include <vector>

#include "trainer/evaluation/carry/runs.h"

namespace solvent {

// The best plan for a whole run, by one who knows all that will come true.
struct Hindsight {
  enum class Kind : std::uint8_t {
    kExact,
    // No plan does better. Stretches of the run were solved apart, or integers were relaxed.
    kBound,
    // The whole run has no optimum, so the best of the given runs stands in.
    kBestRun,
  };

  Kind kind = Kind::kExact;
  // One for each sample.
  std::vector<double> objectives;
};

// `runs` went through the same samples, and there is at least one.
absl::StatusOr<Hindsight> SolveHindsight(const ProblemData& problem, std::span<const int> samples,
                                         std::span<const Run> runs, v1::SolveOptions options,
                                         JobSolves& solves);

// Adds the samples as they turned out, and returns the first variable of each.
std::vector<int> AddTruePeriods(const ProblemData& problem, std::span<const int> samples,
                                OpenProgram& program);

// Returns what the duals of a relay's rows say that a further unit of each amount gains.
std::vector<double> WorthsAtRelay(const ProblemData& problem, const v1::SolveResult& result,
                                  int first_row);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_CARRY_HINDSIGHT_H_
