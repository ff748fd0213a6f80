#include "trainer/files/programs/lp_lexer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace solvent {
namespace {

using TokenKind = LpToken::Kind;

// Text that was pasted from a web page or a document may hold these in place of plain spaces.
constexpr auto kUnicodeSpaces =
    std::to_array<std::string_view>({"\u00A0", "\u2009", "\u200B", "\u202F", "\u3000", "\uFEFF"});
constexpr auto kTypesetOperators =
    std::to_array<std::string_view>({"\u2212", "\u2013", "\u2014", "\u2264", "\u2265", "\u00D7"});

bool IsRelation(char c) { return c == '<' || c == '>' || c == '='; }
bool IsOperator(char c) { return c == '+' || c == '-' || IsRelation(c); }
bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }
int BracketStep(char c) {
  if (c == '(' || c == '[' || c == '{') return 1;
  return c == ')' || c == ']' || c == '}' ? -1 : 0;
}

// Returns why a word cannot be a variable's name, or nothing if it can. `bare` is the part of the
// word before any brackets.
std::string_view FlawOfName(std::string_view word, std::string_view bare) {
  if (absl::StrContains(bare, '^'))
    return "quadratic terms stand in square brackets, as in + [ 2 x ^ 2 + 4 x * y ] / 2";
  if (word.starts_with('(')) return "terms cannot be grouped in parentheses; multiply them out";
  if (absl::StrContains(bare, '*'))
    return "a coefficient stands before its variable, with no '*', and a product of two variables "
           "in square brackets";
  const size_t slash = bare.find('/');
  if (slash == 0 || (slash != std::string_view::npos && slash + 1 < bare.size() &&
                     absl::ascii_isdigit(bare[slash + 1]))) {
    return "the format has no division, and its comments begin with a backslash";
  }
  if (word.starts_with(';') || word.ends_with(';') || word.starts_with(',') || word.ends_with(','))
    return "spaces and line ends set things apart, with no commas or semicolons";
  if (word.starts_with('#') || word.starts_with('%')) return "comments begin with a backslash";
  if (word.starts_with(':') || word.ends_with(':'))
    return "a label cannot stand here; the row before it is not finished";
  if (absl::EqualsIgnoreCase(word, "nan")) return "it is not a number";
  if (!std::ranges::all_of(bare, absl::ascii_isascii) &&
      std::ranges::any_of(kTypesetOperators,
                          [&](auto one) { return absl::StrContains(bare, one); }))
    return "it holds a typeset sign; write -, <= and >= with the keyboard's characters";
  return {};
}

}  // namespace

// PuLP, Pyomo and GLPK, which put a space after each coefficient, open their files with this kind
// of comment.
LpLexer::LpLexer(std::string_view text) : text_(text), spaces_terms_(text.starts_with("\\*")) {
  Advance();
  token_.starts_line = true;
}

size_t LpLexer::SpaceAt(size_t position) const {
  const char c = At(position);
  if (absl::ascii_isascii(c)) return absl::ascii_isspace(c) && !IsLineEnd(c) ? 1 : 0;
  for (const std::string_view space : kUnicodeSpaces) {
    if (text_.substr(position).starts_with(space)) return space.size();
  }
  return 0;
}

size_t LpLexer::AfterSpaces(size_t position) const {
  while (const size_t length = SpaceAt(position)) position += length;
  return position;
}

bool LpLexer::EndsWord(size_t position) const {
  return IsLineEnd(At(position)) || At(position) == '\\' || SpaceAt(position) > 0;
}

void LpLexer::SkipSpacesAndComments() {
  token_.starts_line = false;
  while ((position_ = AfterSpaces(position_)) < text_.size()) {
    if (At(position_) == '\\') {
      while (!IsLineEnd(At(position_))) ++position_;
    } else if (IsLineEnd(At(position_))) {
      position_ += text_.substr(position_).starts_with("\r\n") ? 2 : 1;
      ++token_.line;
      token_.line_start = position_;
      token_.starts_line = true;
    } else {
      break;
    }
  }
  token_.indent = position_ - token_.line_start;
}

void LpLexer::Advance() {
  SkipSpacesAndComments();
  const char c = At(position_);
  if (position_ == text_.size()) {
    token_.kind = TokenKind::kEndOfText;
    token_.starts_line = true;
  } else if (c == '+' || c == '-') {
    token_.kind = TokenKind::kSign;
    token_.value = c == '+' ? 1 : -1;
    if (At(++position_) == '>') Reject("indicator constraints are not supported; use a big-M row");
  } else if (IsRelation(c)) {
    ReadComparison();
  } else if (absl::ascii_isdigit(c) || (c == '.' && absl::ascii_isdigit(At(position_ + 1)))) {
    ReadNumber();
  } else if (!ReadQuadraticSign()) {
    ReadWord();
  }
  token_.text = text_.substr(TokenStart(), position_ - TokenStart());
}

bool LpLexer::ReadQuadraticSign() {
  const char c = At(position_);
  if (c == (in_brackets_ ? ']' : '[')) {
    in_brackets_ = !in_brackets_;
    token_.kind = in_brackets_ ? TokenKind::kOpen : TokenKind::kClose;
  } else if (in_brackets_ && (c == '*' || c == '^')) {
    token_.kind = c == '*' ? TokenKind::kTimes : TokenKind::kPower;
  } else if (c == '/' && token_.kind == TokenKind::kClose) {
    token_.kind = TokenKind::kOver;
  } else {
    return false;
  }
  ++position_;
  return true;
}

void LpLexer::ReadComparison() {
  while (IsRelation(At(position_))) ++position_;
  const std::string_view text = text_.substr(TokenStart(), position_ - TokenStart());
  if (text == "<=" || text == "<" || text == "=<") {
    token_.kind = TokenKind::kAtMost;
  } else if (text == ">=" || text == ">" || text == "=>") {
    token_.kind = TokenKind::kAtLeast;
  } else if (text == "=" || text == "==") {
    token_.kind = TokenKind::kEquals;
  } else {
    Reject("a comparison is <=, >= or =");
  }
}

void LpLexer::ReadNumber() {
  token_.kind = TokenKind::kNumber;
  const auto [stop, error] =
      std::from_chars(text_.data() + position_, text_.data() + text_.size(), token_.value);
  position_ = stop - text_.data();
  const char next = At(position_);
  if (error != std::errc()) {
    Reject("the number is out of range");
  } else if (next == ',' || next == '.') {
    Reject("numbers take one decimal point, and no commas");
  } else if (next == '_' || next == ':' || (spaces_terms_ && absl::ascii_isalpha(next))) {
    Reject("a variable's name cannot begin with a digit, and a space follows a coefficient");
  }
}

// Operators and colons belong to a name within its brackets, as in x[-1] or buy(08:00).
void LpLexer::ReadWord() {
  int depth = 0;
  size_t bare_length = std::string_view::npos;
  bool is_plain = true;
  for (;; ++position_) {
    const char c = At(position_);
    if (absl::ascii_isalnum(c) || c == '_') continue;
    if (EndsWord(position_) || (depth <= 0 && IsOperator(c))) break;
    if (in_brackets_ && depth <= 0 && (c == '*' || c == '^' || c == ']')) break;
    if (BracketStep(c) > 0) bare_length = std::min(bare_length, position_ - TokenStart());
    depth += BracketStep(c);
    is_plain = false;
  }
  const std::string_view word = text_.substr(TokenStart(), position_ - TokenStart());
  token_.kind = TokenKind::kName;
  if (absl::EqualsIgnoreCase(word, "inf") || absl::EqualsIgnoreCase(word, "infinity")) {
    token_.kind = TokenKind::kInfinite;
    token_.value = std::numeric_limits<double>::infinity();
  } else if (is_plain && word.size() != 3) {
    return;
  } else if (const auto flaw = FlawOfName(word, word.substr(0, bare_length)); !flaw.empty()) {
    Reject(flaw);
  } else if (depth != 0) {
    Reject("its brackets do not match; a name cannot hold a space");
  }
}

void LpLexer::Reject(std::string_view cause) {
  while (!EndsWord(position_)) ++position_;
  token_.kind = TokenKind::kInvalid;
  token_.cause = cause;
}

std::optional<std::string_view> LpLexer::TakeLabel() {
  const size_t start = TokenStart();
  size_t end = start;
  size_t first_colon = std::string_view::npos;
  bool has_sign = false;
  for (int depth = 0; !EndsWord(end) && (depth > 0 || !IsRelation(At(end))); ++end) {
    depth += BracketStep(At(end));
    has_sign |= depth <= 0 && IsOperator(At(end));
    if (depth <= 0 && !has_sign && At(end) == ':') first_colon = std::min(first_colon, end);
  }
  if (end == start) return std::nullopt;
  size_t colon = AfterSpaces(end);
  if (At(end - 1) == ':') {
    colon = --end;
  } else if (At(colon) != ':') {
    if (first_colon == std::string_view::npos) return std::nullopt;
    colon = end = first_colon;
  }
  position_ = colon + 1;
  in_brackets_ = false;
  Advance();
  return text_.substr(start, end - start);
}

bool LpLexer::TakeWords(std::string_view words) {
  size_t end = TokenStart();
  for (const char c : words) {
    if (c == ' ' ? SpaceAt(end) == 0 : absl::ascii_tolower(At(end)) != c) return false;
    end = c == ' ' ? AfterSpaces(end) : end + 1;
  }
  if (!EndsWord(end)) return false;
  position_ = end;
  Advance();
  return true;
}

std::string_view LpLexer::LineOf(const LpToken& token) const {
  const std::string_view rest = text_.substr(token.line_start);
  return absl::StripAsciiWhitespace(rest.substr(0, rest.find_first_of("\r\n")));
}

}  // namespace solvent
