#include "solver_worker/basis.h"

#include <algorithm>

namespace solvent {
namespace {

constexpr size_t kStatusesInByte = 4;

size_t PackedSize(size_t statuses) { return (statuses + kStatusesInByte - 1) / kStatusesInByte; }
size_t ShiftOf(size_t index) { return 2 * (index % kStatusesInByte); }

}  // namespace

std::string PackBasis(std::span<const BasisStatus> basis) {
  std::string bytes(PackedSize(basis.size()), 0);
  for (size_t i = 0; i < basis.size(); ++i) {
    char& byte = bytes[i / kStatusesInByte];
    byte = static_cast<char>(byte | static_cast<int>(basis[i]) << ShiftOf(i));
  }
  return bytes;
}

Basis UnpackBasis(std::string_view bytes, int variables, int rows) {
  if (bytes.size() != PackedSize(variables + rows)) return {};
  Basis basis(variables + rows);
  for (size_t i = 0; i < basis.size(); ++i)
    basis[i] = static_cast<BasisStatus>(bytes[i / kStatusesInByte] >> ShiftOf(i) & 3);
  return std::ranges::count(basis, BasisStatus::kBasic) == rows ? basis : Basis();
}

}  // namespace solvent
