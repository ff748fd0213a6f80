#ifndef SOLVENT_TRAINER_EVALUATION_SCORING_H_
#define SOLVENT_TRAINER_EVALUATION_SCORING_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "trainer/evaluation/plans.h"
#include "trainer/evaluation/supervision.h"

namespace solvent {

// The options of the solves that score a model.
struct ScoringSolves {
  v1::SolveOptions optima;
  // These are for the decisions that the predictions lead to.
  v1::SolveOptions decisions;
  // As in Plans.
  bool chains_searches = false;
  // Whether the first policy forgoes the job's common basis, and so breaks ties as `predict` does.
  bool starts_cold = false;
};

// Fails if training has diverged.
absl::Status CheckFinite(const Predictions& predictions);
absl::Status CheckFinite(const Outlook& outlook);

// Gives each sample one task to be validated on. Each round has other tasks, if tasks are drawn.
// Early stopping uses round 0.
absl::StatusOr<std::vector<Case>> ValidationCases(const TaskSource& tasks,
                                                  std::span<const int> samples, std::uint64_t seed,
                                                  int round);

// Says what policies would have earned: it decides cases, and scores the decisions against the
// problem's supervision. Where the problem has recourse or uncertain entries, a decision is first
// completed with its best recourse under the truth.
class PolicyRun {
 public:
  struct Batch {
    // The first policy's decision on a case, after any recourse, once the batch is collected.
    Doubles DecisionOf(size_t index) const { return completed[index]; }

    ReferenceRequest references;
    Plans plans;
    std::vector<std::vector<double>> completed;
  };

  // What becomes of commitments that no recourse can repair.
  enum class Irreparable : std::uint8_t { kIsRefused, kFails };

  // With `remember`, the reference solution of a case that comes again is not solved again.
  PolicyRun(const ProblemData& problem, const ScoringSolves& options, JobSolves& solves,
            bool remember);

  const Supervision& supervision() const { return *supervision_; }

  // The arguments are as for Plans.
  Batch Start(std::vector<Case> cases, std::span<const Outlook> outlooks, Urgency urgency,
              std::span<const WarmStarts::Start> starts = {});
  bool HasEnded(const Batch& batch);
  // Waits, then returns each case's regrets, one for each policy. Batches are collected in order.
  absl::StatusOr<std::vector<CaseRegret>> Collect(
      Batch& batch, Irreparable irreparable = Irreparable::kIsRefused);

 private:
  // An oracle may be a heuristic. Scores a case's policies against the best of them, if that beats
  // it.
  void ReplaceBeatenOptimum(const Batch& batch, size_t index, std::span<CaseRegret> regrets);
  absl::StatusOr<std::vector<CaseRegret>> ScoreAfterRecourse(Batch& batch, Irreparable irreparable);

  const ProblemData& problem_;
  const std::unique_ptr<const Supervision> supervision_;
  const std::unique_ptr<ReferenceSolutions> references_;
  const ScoringSolves options_;
  JobSolves& solves_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_SCORING_H_
