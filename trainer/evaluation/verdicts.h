// Comparisons as sentences that a planner can read aloud.
#ifndef SOLVENT_TRAINER_EVALUATION_VERDICTS_H_
#define SOLVENT_TRAINER_EVALUATION_VERDICTS_H_

#include <cstdint>
#include <string>

#include "solvent/v1/job.pb.h"
#include "trainer/evaluation/comparison.h"

namespace solvent {

// Says who is better, by how much, and whether that is within the noise, in rounded numbers.
std::string VerdictOf(const v1::Comparison& comparison);

// What a job can add to a plain forecast.
enum class Refinement : std::uint8_t { kDecisionFocus, kUncertainty, kTuning };

// Compares the best candidate that has a refinement with the best that lacks it, under names of its
// own. The verdict first says whether the refinement helped.
v1::Comparison JudgeRefinement(Refinement refinement, TestScores with, TestScores without,
                               const TestDesign& design);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_VERDICTS_H_
