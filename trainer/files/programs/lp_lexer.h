// The tokens of the LP format.
#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_LP_LEXER_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_LP_LEXER_H_

#include <cstdint>
#include <optional>
#include <string_view>

namespace solvent {

struct LpToken {
  enum class Kind : std::uint8_t {
    kEndOfText,
    kName,
    kNumber,
    // The word `inf` or `infinity`.
    kInfinite,
    kSign,
    kAtMost,
    kAtLeast,
    kEquals,
    // The square brackets around quadratic terms, what joins factors there, and a slash after them.
    kOpen,
    kClose,
    kTimes,
    kPower,
    kOver,
    kInvalid,
  };

  bool is_comparison() const {
    return kind == Kind::kAtMost || kind == Kind::kAtLeast || kind == Kind::kEquals;
  }

  Kind kind = Kind::kEndOfText;
  std::string_view text;
  // The value of a number. For a sign it is 1 or -1.
  double value = 0;
  // What is wrong with an invalid token.
  std::string_view cause;
  int line = 1;
  bool starts_line = true;
  // Where the token's line begins, and how many bytes into it the token stands.
  size_t line_start = 0;
  size_t indent = 0;
};

// Reads the text of an LP file a token at a time. To look ahead, advance a copy of the lexer.
class LpLexer {
 public:
  explicit LpLexer(std::string_view text);

  const LpToken& token() const { return token_; }
  void Advance();

  // If the text from the current token on is a label, returns its name and moves past its colon.
  // A label may hold characters that a variable's name may not.
  std::optional<std::string_view> TakeLabel();

  // If the text from the current token on is `words`, in any letter case, moves past them and
  // returns true. A space in `words` matches any number of spaces.
  bool TakeWords(std::string_view words);

  // Returns the whole line on which a token stands.
  std::string_view LineOf(const LpToken& token) const;

 private:
  size_t TokenStart() const { return token_.line_start + token_.indent; }
  char At(size_t position) const { return position < text_.size() ? text_[position] : '\n'; }
  // Returns the length in bytes of the space character at a position, or 0 if there is none.
  size_t SpaceAt(size_t position) const;
  size_t AfterSpaces(size_t position) const;
  bool EndsWord(size_t position) const;
  void SkipSpacesAndComments();
  // Returns false, and reads nothing, unless a sign of quadratic terms comes next.
  bool ReadQuadraticSign();
  void ReadComparison();
  void ReadNumber();
  void ReadWord();
  void Reject(std::string_view cause);

  std::string_view text_;
  // Whether the file's writer always puts a space between a coefficient and its variable.
  bool spaces_terms_;
  bool in_brackets_ = false;
  size_t position_ = 0;
  LpToken token_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_LP_LEXER_H_
