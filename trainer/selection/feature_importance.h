#ifndef SOLVENT_TRAINER_SELECTION_FEATURE_IMPORTANCE_H_
#define SOLVENT_TRAINER_SELECTION_FEATURE_IMPORTANCE_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/job.pb.h"
#include "trainer/evaluation/scoring.h"

namespace solvent {

struct ShuffleSettings {
  ScoringSolves solves;
  // The counted work of one of those solves.
  std::int64_t work = 0;
  std::uint64_t seed = 0;
};

// Measures how much a model's mean regret rises when each feature of a table is shuffled among the
// test samples, and returns the most important first. Columns whose names differ only in a number
// at the end are shuffled together where there are many, since each would stand in for the others.
// It takes few enough samples to cost a second or two, and returns nothing if those are too few.
absl::StatusOr<std::vector<v1::FeatureImportance>> MeasureImportances(
    const ProblemData& problem, const Policy& model, bool uses_forecast,
    const ShuffleSettings& settings, JobSolves& solves);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_FEATURE_IMPORTANCE_H_
