// How much a model relies on each column, which says what a missing cell costs it.
#ifndef SOLVENT_TRAINER_EVALUATION_LIVE_RELIANCE_H_
#define SOLVENT_TRAINER_EVALUATION_LIVE_RELIANCE_H_

#include <optional>
#include <span>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// Returns Provenance's `reliances`, or none if the table has too many columns to try.
std::vector<float> MeasureReliances(const ProblemData& problem, const Policy& model);

// Returns a remark on a sample whose missing cells matter. It refuses one that lacks most of what
// the model relies on.
std::optional<Remark> CheckMissingCells(const v1::Provenance& provenance, const Dataset& data,
                                        int sample);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_LIVE_RELIANCE_H_
