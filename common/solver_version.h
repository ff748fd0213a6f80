#ifndef SOLVENT_COMMON_SOLVER_VERSION_H_
#define SOLVENT_COMMON_SOLVER_VERSION_H_

namespace solvent {

// Raise this with any change, in the engines or in the libraries under them, that can answer some
// request differently. Trainers then set aside older workers, and ignore older stored optima.
inline constexpr int kSolverVersion = 4;

}  // namespace solvent

#endif  // SOLVENT_COMMON_SOLVER_VERSION_H_
