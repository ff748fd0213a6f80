#include "trainer/tasks/near_names.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"

namespace solvent {
namespace {

// The fewest characters to add, drop or change for a name to match the pattern.
size_t SlipsBetween(std::string_view pattern, std::string_view name) {
  std::vector<size_t> slips(name.size() + 1);
  std::iota(slips.begin(), slips.end(), 0);
  for (const char wanted : pattern) {
    size_t diagonal = slips[0];
    if (wanted != '*') ++slips[0];
    for (size_t i = 1; i <= name.size(); ++i) {
      const size_t change = absl::ascii_tolower(wanted) == absl::ascii_tolower(name[i - 1]) ? 0 : 1;
      const size_t least = wanted == '*'
                               ? std::min(slips[i], slips[i - 1])
                               : std::min({diagonal + change, slips[i] + 1, slips[i - 1] + 1});
      diagonal = std::exchange(slips[i], least);
    }
  }
  return slips.back();
}

}  // namespace

std::vector<std::string> NearNames(std::string_view pattern, std::span<const std::string> names) {
  constexpr size_t kMostNames = 3;
  // Keeps the search quick among very many long names.
  constexpr size_t kMostCharacters = 48;
  std::vector<std::pair<size_t, size_t>> ranks;
  ranks.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    ranks.emplace_back(SlipsBetween(pattern.substr(0, kMostCharacters),
                                    std::string_view(names[i]).substr(0, kMostCharacters)),
                       i);
  }
  std::ranges::sort(ranks);
  ranks.resize(std::min(ranks.size(), kMostNames));
  std::vector<std::string> nearest;
  nearest.reserve(ranks.size());
  for (const auto& [slips, i] : ranks) nearest.push_back(names[i]);
  return nearest;
}

}  // namespace solvent
