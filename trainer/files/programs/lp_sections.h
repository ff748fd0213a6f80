// The headings of an LP file's sections. No word is reserved in practice: tools write a variable
// called `gen` or `end` as it is, so a heading is told from a name by where and how it stands.
#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_LP_SECTIONS_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_LP_SECTIONS_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "trainer/files/programs/lp_lexer.h"

namespace solvent {

enum class LpSection : std::uint8_t {
  kMinimize,
  kMaximize,
  kConstraints,
  kBounds,
  kGenerals,
  kBinaries,
  kSemiContinuous,
  kSpecialOrderedSets,
  kNonlinear,
  kEnd,
};

struct LpHeading {
  LpSection section;
  // `token` is the heading's first word, and `after` is the position after its last word.
  LpToken token;
  LpLexer after;
  // Whether the word could just as well be a variable of the same name.
  bool is_ambiguous = false;
};

// Returns the heading that opens a file, if one stands at the lexer's position.
std::optional<LpHeading> FirstLpHeading(const LpLexer& lexer);

// Returns the heading at the lexer's position, if there is one. `previous` is the heading that
// opened the current section.
std::optional<LpHeading> NextLpHeading(const LpLexer& lexer, const LpHeading& previous,
                                       absl::FunctionRef<bool(std::string_view)> is_variable);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_LP_SECTIONS_H_
