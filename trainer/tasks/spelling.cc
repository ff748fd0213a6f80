#include "trainer/tasks/spelling.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "trainer/tasks/dated_names.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

using Words = std::span<const std::string_view>;

// Longer names are left as they are.
constexpr size_t kMostWords = 16;

std::vector<std::string_view> WordsOf(std::string_view name) {
  return absl::StrSplit(name, absl::ByAnyChar("_(),'"), absl::SkipEmpty());
}

class Speller {
 public:
  void Learn(std::string_view name) {
    const size_t open = name.find('[');
    if (open == std::string_view::npos || !name.ends_with(']')) return;
    for (std::string_view index :
         absl::StrSplit(name.substr(open + 1, name.size() - open - 2), ',')) {
      if (index.starts_with(' ')) comma_ = ", ";
      index = absl::StripAsciiWhitespace(index);
      if (index.starts_with('-')) continue;
      indices_.try_emplace(FoldName(index), index);
      indices_.try_emplace(FoldName(PyomoName(index)), index);
      indices_.try_emplace(FoldName(WithPlainDates(index)), index);
    }
  }

  std::string Spell(const std::string& name) const {
    const size_t open = name.find('(');
    const bool bracketed = open != std::string::npos && name.find(')') == name.size() - 1;
    const std::vector<std::string_view> words =
        WordsOf(std::string_view(name).substr(bracketed ? open : 0));
    if (indices_.empty() || words.empty() || words.size() > kMostWords) return name;
    // A sign or some other character was lost on export.
    if (absl::StrContains(name, "__") || absl::StrContains(name, "(_")) return name;
    if (bracketed) return Join(absl::StripSuffix(name.substr(0, open), "_"), Listed(name, open));
    // Only known indices tell where PuLP's name ends.
    for (size_t head = 1; head < words.size() && open == std::string::npos; ++head) {
      const std::vector<std::string> indices = Indices(Words(words).subspan(head), false);
      if (!indices.empty()) return Join(absl::StrJoin(Words(words).first(head), "_"), indices);
    }
    return name;
  }

 private:
  std::string Join(std::string_view head, const std::vector<std::string>& indices) const {
    return absl::StrCat(head, "[", absl::StrJoin(indices, comma_), "]");
  }

  // Where an export has kept the commas, they end an index for certain.
  std::vector<std::string> Listed(std::string_view name, size_t open) const {
    std::vector<std::string> indices;
    for (const std::string_view part : absl::StrSplit(name.substr(open), ','))
      std::ranges::move(Indices(WordsOf(part), true), std::back_inserter(indices));
    return indices;
  }

  // Returns the user's spelling of the index that some words make up, or null.
  const std::string* Known(Words words) const {
    const std::string index = absl::StrJoin(words, "_");
    auto known = indices_.find(FoldName(index));
    if (known == indices_.end()) known = indices_.find(FoldName(WithPlainDates(index)));
    return known == indices_.end() ? nullptr : &known->second;
  }

  // Unknown words in a row stay one index. Without `allow_unknown`, they give no indices.
  std::vector<std::string> Indices(Words words, bool allow_unknown) const {
    std::vector<std::string> indices;
    for (bool last_is_unknown = false; !words.empty();) {
      size_t count = words.size();
      const std::string* known = nullptr;
      while (count > 0 && (known = Known(words.first(count))) == nullptr) --count;
      const bool is_unknown = count == 0 && !std::ranges::all_of(words[0], absl::ascii_isdigit);
      if (is_unknown && !allow_unknown) return {};
      if (is_unknown && last_is_unknown) {
        absl::StrAppend(&indices.back(), "_", words[0]);
      } else {
        indices.emplace_back(count > 0 ? *known : words[0]);
      }
      last_is_unknown = is_unknown;
      words = words.subspan(std::max<size_t>(count, 1));
    }
    return indices;
  }

  // As the user writes them, by their folded names.
  absl::flat_hash_map<std::string, std::string> indices_;
  std::string_view comma_ = ",";
};

}  // namespace

void SpellTheRest(std::span<const std::string> examples, Pricing& pricing) {
  const auto is_spelled = [](const Pricing::Variable& one) { return !one.spelling.empty(); };
  if (std::ranges::all_of(pricing.variables, is_spelled)) return;
  Speller speller;
  absl::flat_hash_set<std::string> taken;
  for (const Pricing::Variable& variable : pricing.variables) {
    if (variable.spelling != variable.name) speller.Learn(variable.spelling);
    taken.insert({variable.name, variable.spelling});
  }
  for (const std::string& example : examples) speller.Learn(example);
  const NameIndex names(pricing.VariableNames());
  for (Pricing::Variable& variable : pricing.variables) {
    if (is_spelled(variable)) continue;
    const std::string stem(WithoutExportNumber(variable.name));
    variable.spelling = speller.Spell(names.FindExactly(stem) ? stem : variable.name);
    if (!taken.insert(variable.spelling).second) variable.spelling = variable.name;
  }
}

}  // namespace solvent
