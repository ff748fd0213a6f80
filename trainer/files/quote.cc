#include "trainer/files/quote.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace solvent {

std::string ListSome(std::span<const std::string> names) {
  constexpr size_t kShown = 10;
  if (names.size() <= kShown) return absl::StrJoin(names, ", ");
  return absl::StrCat(absl::StrJoin(names.first(kShown), ", "), " and ", names.size() - kShown,
                      " more");
}

std::string Quote(std::string_view text) {
  size_t shown = 80;
  if (text.size() <= shown) return absl::StrCat("'", text, "'");
  while (shown > 0 && ContinuesCharacter(text[shown])) --shown;
  return absl::StrCat("'", text.substr(0, shown), "...'");
}

}  // namespace solvent
