#include "trainer/models/checks.h"

#include <algorithm>
#include <cmath>

#include "common/status_macros.h"

namespace solvent {

absl::Status CheckNumbers(std::string_view field, Doubles values, int count, bool positive) {
  if (values.size() != count)
    return BadInput(field, " has ", values.size(), " elements; expected ", count);
  const bool valid = std::ranges::all_of(
      values, [&](double value) { return std::isfinite(value) && (!positive || value > 0); });
  return valid ? absl::OkStatus()
               : BadInput(field, " must be finite", positive ? " and positive" : "");
}

absl::Status CheckFloats(std::string_view field, std::span<const float> values,
                         std::int64_t count) {
  if (values.size() != count)
    return BadInput(field, " has ", values.size(), " elements; expected ", count);
  if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
    return absl::OkStatus();
  return BadInput(field, " must be finite");
}

}  // namespace solvent
