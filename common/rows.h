#ifndef SOLVENT_COMMON_ROWS_H_
#define SOLVENT_COMMON_ROWS_H_

#include "common/milp.h"

namespace solvent {

// The part of IsFeasible that is left to check once a point is rounded and within its bounds.
bool MeetsRows(const v1::Milp& milp, Doubles point);

}  // namespace solvent

#endif  // SOLVENT_COMMON_ROWS_H_
