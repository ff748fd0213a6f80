// Policies as they would be run: sample after sample, each from the state that the last one left.
#ifndef SOLVENT_TRAINER_EVALUATION_CARRY_RUNS_H_
#define SOLVENT_TRAINER_EVALUATION_CARRY_RUNS_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "trainer/evaluation/scoring.h"

namespace solvent {

struct RunRequest {
  const Policy* policy;
  // It is null for the program as it stands.
  const Future* future;
  // Oldest first. The run starts from the state that the first one's table or model file gives.
  std::span<const int> samples;
  // Whether it keeps its decisions, and says why the first that fails does.
  bool is_detailed = false;
};

struct RunStep {
  // As in CaseRegret. The run then starts again at the next sample, and only `state` is set here.
  bool failed = false;
  bool infeasible = false;
  // The user's own objective, under what came true.
  double objective = 0;
  // What the sample received, what its plan expected to hand on, and what it did hand on.
  std::vector<double> state;
  std::vector<double> planned;
  std::vector<double> handed_on;
  // After any recourse. It is empty unless the run is detailed.
  std::vector<double> decision;
};

struct Run {
  // One for each sample.
  std::vector<RunStep> steps;
  // The counted work of all its solves.
  std::int64_t work = 0;
  std::string first_failure;
};

// A warm start may choose among tied optima, so only a cold run decides just as `predict` does.
enum class RunStarts : std::uint8_t { kCold, kWarm };

// Each run is serial, so the pool is given a solve of every run at once. No run waits for another's
// solve, and none depends on the order in which they end.
absl::StatusOr<std::vector<Run>> RunSideBySide(const ProblemData& problem,
                                               std::span<const RunRequest> requests,
                                               const ScoringSolves& options, RunStarts starts,
                                               JobSolves& solves);

// Sets each step against an objective in hindsight. One step's regret may be negative, since a plan
// can gain today what it loses tomorrow.
std::vector<CaseRegret> RegretsOfRun(const ProblemData& problem, const Run& run, Doubles hindsight);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_CARRY_RUNS_H_
