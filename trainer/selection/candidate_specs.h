// What the auto recipe tries.
#ifndef SOLVENT_TRAINER_SELECTION_CANDIDATE_SPECS_H_
#define SOLVENT_TRAINER_SELECTION_CANDIDATE_SPECS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "trainer/models/initial_model.h"
#include "trainer/training/cost_training.h"

namespace solvent {

// The choices that a job leaves to the auto recipe, and those that it has made itself.
struct SearchSpace {
  // The heads, the link and the hidden layer may be left open. A fine-tuned candidate has a GNN if
  // `model.sees_task` is set.
  ModelSettings model;
  // How candidates are fine-tuned. The learning rate is zero if it is left open.
  CostTraining training;
  // The model that the job starts from, or null.
  const v1::StoredModel* earlier = nullptr;
  // Whether the networks are corrections to an average of forecasters.
  bool averages = false;
  // Whether the job asks for a plain regression, which leaves nothing to fine-tune.
  bool regression_alone = false;
  // Whether the job names a method or a loss, so that only a candidate trained so may be chosen.
  bool must_be_tuned = false;
  // Whether the job has a time limit.
  bool timed = false;
};

// A model that needs no solver, and that fine-tuning may start from.
struct CandidateSpec {
  enum class Fit : std::uint8_t {
    kLeastSquares,
    kRegression,
    // It is the job's `initial_model`, unchanged.
    kEarlier,
    // It keeps its random weights, since the data has no costs to fit.
    kNone,
  };

  std::string name;
  Fit fit;
  ModelSettings model;
};

// The kinds of head that suit the data, unless the job gives one. A shared head comes first.
std::vector<v1::Heads> HeadsToTry(const Dataset& data, v1::Heads given);

// Returns at least one candidate. The simplest come first, which settles ties.
std::vector<CandidateSpec> StartingCandidates(const ProblemData& problem, const SearchSpace& space);

// The best start of each kind of head is fine-tuned at each of these rates.
std::vector<double> FineTuningRates(const ProblemData& problem, const SearchSpace& space);
// How many candidates are fine-tuned. It is zero where the job asks for regression alone.
int FineTuningCount(const ProblemData& problem, const SearchSpace& space);

// Returns how a candidate of Fit::kRegression is trained.
CostTraining RegressionTraining(const ProblemData& problem, const SearchSpace& space,
                                const CandidateSpec& candidate);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CANDIDATE_SPECS_H_
