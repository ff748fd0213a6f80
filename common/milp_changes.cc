#include "common/milp_changes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "common/milp.h"

namespace solvent {
namespace {

constexpr size_t kNumberLists = 6;

// In the order that MilpChanges counts them.
std::array<Doubles, kNumberLists> NumbersOf(const v1::Milp& milp) {
  return {View(milp.variable_lower()), View(milp.variable_upper()), View(milp.objective()),
          View(milp.row_lower()),      View(milp.row_upper()),      View(milp.matrix().values())};
}

// Unlike ==, this tells 0 from -0.
bool SameBits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

template <typename T>
bool SameBytes(const T& a, const T& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(*a.data())) == 0);
}

bool SameButForNumbers(const v1::Milp& a, const v1::Milp& b) {
  return a.sense() == b.sense() && SameBits(a.objective_constant(), b.objective_constant()) &&
         SameBytes(a.integer(), b.integer()) &&
         SameBytes(a.matrix().row_starts(), b.matrix().row_starts()) &&
         SameBytes(a.matrix().columns(), b.matrix().columns()) &&
         a.has_oracle() == b.has_oracle() &&
         (!a.has_oracle() || a.oracle().SerializeAsString() == b.oracle().SerializeAsString()) &&
         a.has_quadratic() == b.has_quadratic() &&
         SameBytes(a.quadratic().firsts(), b.quadratic().firsts()) &&
         SameBytes(a.quadratic().seconds(), b.quadratic().seconds()) &&
         SameBytes(a.quadratic().values(), b.quadratic().values()) &&
         std::ranges::equal(a.variable_names(), b.variable_names()) &&
         std::ranges::equal(a.row_names(), b.row_names());
}

}  // namespace

bool FindChanges(const v1::Milp& from, const v1::Milp& to, v1::MilpChanges& changes) {
  if (!SameButForNumbers(from, to)) return false;
  const auto before = NumbersOf(from);
  const auto after = NumbersOf(to);
  // Gathered apart from `changes`. A list that grows on an arena poisons its old block under ASan,
  // and a libprotobuf built without ASan hands that block out again as it is.
  absl::InlinedVector<std::uint32_t, 64> positions;
  absl::InlinedVector<double, 64> values;
  std::uint32_t position = 0;
  for (size_t list = 0; list < kNumberLists; position += after[list++].size()) {
    if (before[list].size() != after[list].size()) return false;
    if (SameBytes(before[list], after[list])) continue;
    for (std::uint32_t i = 0; i < after[list].size(); ++i) {
      if (SameBits(before[list][i], after[list][i])) continue;
      positions.push_back(position + i);
      values.push_back(after[list][i]);
    }
  }
  if (positions.size() > position / 2) return false;
  changes.mutable_positions()->Add(positions.begin(), positions.end());
  changes.mutable_values()->Add(values.begin(), values.end());
  return true;
}

bool ApplyChanges(const v1::MilpChanges& changes, v1::Milp& milp) {
  if (changes.positions_size() != changes.values_size()) return false;
  const auto lists = NumbersOf(milp);
  for (int i = 0; i < changes.positions_size(); ++i) {
    size_t position = changes.positions(i);
    size_t list = 0;
    while (list < kNumberLists && position >= lists[list].size()) position -= lists[list++].size();
    if (list == kNumberLists) return false;
    // The views are of `milp`, which is not const.
    const_cast<double&>(lists[list][position]) = changes.values(i);
  }
  return true;
}

}  // namespace solvent
