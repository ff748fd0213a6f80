#include "trainer/files/programs/lp_sections.h"

#include <array>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace solvent {
namespace {

using enum LpSection;

struct Keyword {
  std::string_view words;
  LpSection section;
};

constexpr auto kSenseKeywords = std::to_array<Keyword>({
    {"minimize", kMinimize},
    {"minimise", kMinimize},
    {"minimum", kMinimize},
    {"min", kMinimize},
    {"maximize", kMaximize},
    {"maximise", kMaximize},
    {"maximum", kMaximize},
    {"max", kMaximize},
    {"minimize:", kMinimize},
    {"min:", kMinimize},
    {"maximize:", kMaximize},
    {"max:", kMaximize},
});

// Lazy constraints and cuts differ from other rows only in when a solver looks at them.
constexpr auto kSectionKeywords = std::to_array<Keyword>({
    {"subject to", kConstraints},
    {"subject to:", kConstraints},
    {"such that", kConstraints},
    {"st", kConstraints},
    {"st.", kConstraints},
    {"s.t.", kConstraints},
    {"lazy constraints", kConstraints},
    {"user cuts", kConstraints},
    {"delayed rows", kConstraints},
    {"model cuts", kConstraints},
    {"bounds", kBounds},
    {"bound", kBounds},
    {"general constraints", kNonlinear},
    {"pwlobj", kNonlinear},
    {"generals", kGenerals},
    {"general", kGenerals},
    {"gen", kGenerals},
    {"integers", kGenerals},
    {"integer", kGenerals},
    {"binaries", kBinaries},
    {"binary", kBinaries},
    {"bin", kBinaries},
    {"semi-continuous", kSemiContinuous},
    {"semis", kSemiContinuous},
    {"semi", kSemiContinuous},
    {"sos", kSpecialOrderedSets},
    {"end", kEnd},
});

std::optional<LpHeading> MatchKeyword(const LpLexer& lexer, std::span<const Keyword> keywords) {
  const std::string_view word = lexer.token().text;
  for (const auto& [words, section] : keywords) {
    if (word.empty() || absl::ascii_tolower(word[0]) != words[0]) continue;
    if (LpLexer after = lexer; after.TakeWords(words))
      return LpHeading{section, lexer.token(), after};
  }
  return std::nullopt;
}

// Whether what follows a word on its line makes it a variable or a label.
bool ContinuesStatement(const LpToken& next) {
  return !next.starts_line &&
         (next.is_comparison() || next.kind == LpToken::Kind::kSign || next.text.starts_with(':') ||
          absl::EqualsIgnoreCase(next.text, "free"));
}

}  // namespace

std::optional<LpHeading> FirstLpHeading(const LpLexer& lexer) {
  return MatchKeyword(lexer, kSenseKeywords);
}

std::optional<LpHeading> NextLpHeading(const LpLexer& lexer, const LpHeading& previous,
                                       absl::FunctionRef<bool(std::string_view)> is_variable) {
  const LpToken& word = lexer.token();
  if (!word.starts_line || word.kind != LpToken::Kind::kName) return std::nullopt;
  std::optional<LpHeading> heading = MatchKeyword(lexer, kSectionKeywords);
  if (!heading) return heading;
  const LpToken next = heading->after.token();
  LpLexer second = lexer;
  second.Advance();
  const bool is_one_word = second.token().text.data() == next.text.data();
  if (!is_one_word) {
    // Gurobi writes how lazy the constraints are after their heading.
    LpLexer after_level = heading->after;
    after_level.Advance();
    if (absl::EqualsIgnoreCase(word.text, "lazy") && next.kind == LpToken::Kind::kNumber &&
        !next.starts_line && after_level.token().starts_line) {
      heading->after = after_level;
    }
    return heading;
  }
  const bool is_indented = word.indent > previous.token.indent;
  if (ContinuesStatement(next) || (is_indented && !next.starts_line)) return std::nullopt;
  if (!is_variable(word.text)) return heading;
  if (heading->section == kEnd && next.kind == LpToken::Kind::kEndOfText) return heading;

  // A file writes all its headings alike: at one margin, alone on their lines, and in one letter
  // case. A word that breaks the pattern is more likely a variable.
  if (is_indented || !next.starts_line ||
      absl::ascii_isupper(word.text[0]) != absl::ascii_isupper(previous.token.text[0])) {
    return std::nullopt;
  }
  const bool in_list = previous.section == kGenerals || previous.section == kBinaries;
  heading->is_ambiguous = in_list && next.indent <= word.indent;
  return heading;
}

}  // namespace solvent
