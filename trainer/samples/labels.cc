#include "trainer/samples/labels.h"

#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

// pandas writes 1.0 for 1 in a column with gaps.
std::string SpelledAlike(std::string_view label, bool folds_case) {
  if (const std::optional<double> number = ParseNumber(label))
    return absl::StrFormat("%.15g", *number);
  return folds_case ? FoldCase(label) : LowerCase(label);
}

}  // namespace

std::string CategoryOf(std::string_view label) { return SpelledAlike(label, /*folds_case=*/true); }

std::vector<int> FindLabels(const Column& cells,
                            const google::protobuf::RepeatedPtrField<std::string>& known,
                            bool folds_case) {
  absl::flat_hash_map<std::string, int> places;
  for (int i = 0; i < known.size(); ++i) places[known[i]] = i;
  // An older model may hold a label in several spellings, each with a feature of its own.
  for (int i = 0; i < known.size() && !folds_case; ++i) places.try_emplace(LowerCase(known[i]), i);
  std::vector<int> found;
  found.reserve(cells.labels.size());
  for (const std::string& label : cells.labels) {
    auto place = places.find(absl::AsciiStrToLower(label));
    if (place == places.end()) place = places.find(SpelledAlike(label, folds_case));
    found.push_back(place == places.end() ? kUnknownLabel : place->second);
  }
  return found;
}

bool SaysNone(std::string_view label) {
  return SaysMissing(label) || ParseNumber(label) == 0 || absl::EqualsIgnoreCase(label, "no") ||
         absl::EqualsIgnoreCase(label, "n");
}

}  // namespace solvent
