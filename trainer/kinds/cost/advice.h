// What a job tells its user about its time, and about the workers that would shorten it.
#ifndef SOLVENT_TRAINER_KINDS_COST_ADVICE_H_
#define SOLVENT_TRAINER_KINDS_COST_ADVICE_H_

#include <cstdint>
#include <string>

#include "trainer/files/diagnostics.h"
#include "trainer/kinds/cost/settings.h"

namespace solvent {

// Says so if the pool has more threads than the job can keep busy.
Diagnostics NoteOversizedPool(const CostTraining& training, int pool_threads);

// Says what would shorten the job, as the end of a warning that it is long.
std::string Remedies(const ProblemData& problem, const CostSettings& settings);

// Estimates how long the job's solves will take, from the first of them.
double EstimatedSeconds(const ProblemData& problem, const CostSettings& settings,
                        const Probe& probe, int pool_threads);

// Splits the `seconds` that training took, from its candidates' `effort` and the job's own lane.
v1::Timing TrainingTiming(const v1::Timing& effort, PoolLane& lane, double seconds);

// Adds to a finished job's timing whether more workers would have helped. The test's seconds of
// waiting and solving count too, since its exact solves can take far longer than training did.
void AdviseOnWorkers(const ProblemData& problem, std::int64_t samples_in_flight,
                     double test_waiting, double test_solving, v1::Timing& timing);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_ADVICE_H_
