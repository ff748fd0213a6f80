#include "trainer/files/tables/units_row.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "trainer/files/tables/dates.h"

namespace solvent {
namespace {

// Whether a cell's digits are a quantity, as in 12°C, and not part of a unit, as in m3 or 1/h.
bool HoldsQuantity(std::string_view text) {
  const size_t digit = text.find_first_of("0123456789");
  if (digit == std::string_view::npos) return ParseNumber(text).has_value();
  if (text.substr(digit).starts_with("1/") && digit + 2 < text.size() &&
      absl::ascii_isalpha(text[digit + 2])) {
    return false;
  }
  const std::string_view before = text.substr(0, digit);
  const size_t last = before.find_last_not_of("-^/");
  return last == std::string_view::npos ||
         !(absl::ascii_isalpha(before[last]) || before.ends_with('/'));
}

}  // namespace

bool StartsWithUnits(std::span<const ColumnBuilder> builders) {
  // Words where numbers or dates belong speak for units, and words among labels for a sample.
  int misplaced_words = 0;
  int labels = 0;
  bool has_id = false;
  bool has_dash_or_no_date = false;
  for (const ColumnBuilder& builder : builders) {
    if (builder.skips()) continue;
    if (!builder.first_text() || HoldsQuantity(*builder.first_text())) return false;
    const std::string& text = *builder.first_text();
    const bool has_dates = HoldsDates(builder.column());
    if (SaysMissing(text)) {
      has_dash_or_no_date |= has_dates || IsDash(text);
    } else if (has_dates || !builder.column().has_labels()) {
      ++misplaced_words;
    } else if (builder.takes_ids()) {
      has_id = true;
    } else if (!absl::StrContains("[(", text[0]) && !absl::StartsWithIgnoreCase(text, "unit")) {
      ++labels;
    }
  }
  return misplaced_words > labels || (has_dash_or_no_date && labels == 0 && !has_id);
}

}  // namespace solvent
