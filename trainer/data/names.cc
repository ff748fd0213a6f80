#include "trainer/data/names.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace solvent {

NameIndex::NameIndex(std::span<const std::string> names) {
  for (int i = 0; i < names.size(); ++i) {
    exact_.emplace(names[i], i);
    const auto [entry, is_new] = lower_case_.emplace(absl::AsciiStrToLower(names[i]), i);
    if (!is_new) entry->second.reset();
  }
}

std::optional<int> NameIndex::Find(std::string_view name) const {
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  const auto found = lower_case_.find(absl::AsciiStrToLower(name));
  return found == lower_case_.end() ? std::nullopt : found->second;
}

std::string ListSome(std::span<const std::string> names) {
  constexpr size_t kShown = 10;
  if (names.size() <= kShown) return absl::StrJoin(names, ", ");
  return absl::StrCat(absl::StrJoin(names.first(kShown), ", "), " and ", names.size() - kShown,
                      " more");
}

}  // namespace solvent
