// Names the conflicts in a case's programs as its model file would, since they have no names.
#ifndef SOLVENT_TRAINER_SAMPLES_CASE_CONFLICTS_H_
#define SOLVENT_TRAINER_SAMPLES_CASE_CONFLICTS_H_

#include <string>

#include "trainer/samples/problem_data.h"

namespace solvent {

// `milp` is the case's task, with any values for its uncertain entries, and is infeasible.
std::string DescribeConflict(const ProblemData& problem, const Case& where, const v1::Milp& milp);

// The same for the program that decides a case, over one scenario or several.
std::string DescribePredictedConflict(const ProblemData& problem, const Case& where,
                                      std::span<const Doubles> scenarios);

// Names what a decision breaks under the truth. The problem must have an uncertainty.
std::string NameBreach(const ProblemData& problem, const Case& where, Doubles decision);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_CASE_CONFLICTS_H_
