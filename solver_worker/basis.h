#ifndef SOLVENT_SOLVER_WORKER_BASIS_H_
#define SOLVENT_SOLVER_WORKER_BASIS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace solvent {

// The values are those of SolveResult.basis.
enum class BasisStatus : std::uint8_t { kBetween = 0, kBasic = 1, kAtUpper = 2, kAtLower = 3 };

// The status of each variable, then of each row's activity. Empty stands for no basis.
using Basis = std::vector<BasisStatus>;

std::string PackBasis(std::span<const BasisStatus> basis);
// Empty unless the bytes have the right length, and as many basic entries as there are rows.
Basis UnpackBasis(std::string_view bytes, int variables, int rows);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_BASIS_H_
