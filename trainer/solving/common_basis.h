// A large linear program has much the same optimal basis under every sample's costs, so one basis
// can spare most of a job's solves their cold start.
#ifndef SOLVENT_TRAINER_SOLVING_COMMON_BASIS_H_
#define SOLVENT_TRAINER_SOLVING_COMMON_BASIS_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "trainer/samples/problem_data.h"
#include "trainer/solving/job_solves.h"

namespace solvent {

// Returns the optimal basis under the mean costs of the earliest samples. It is empty unless the
// problem has one linear task, whose solves are expensive and take far less work from there.
// `options` are those of true optima.
absl::StatusOr<std::string> FindCommonBasis(const ProblemData& problem,
                                            const v1::SolveStrategy& strategy,
                                            v1::SolveOptions options, absl::Time deadline,
                                            JobSolves& solves);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_COMMON_BASIS_H_
