#include "trainer/files/programs/lp_reader.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/milp.h"
#include "common/status_macros.h"
#include "trainer/files/programs/lp_lexer.h"
#include "trainer/files/programs/lp_sections.h"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

class LpReader {
 public:
  LpReader(const LpHeading& first, const ProgramLimits& limits)
      : limits_(limits), lexer_(first.after), heading_(first) {}

  absl::StatusOr<ParsedProgram> Read() && {
    program_.maximize = heading_.section == LpSection::kMaximize;
    SOLVENT_RETURN_IF_ERROR(ReadObjective());
    while (heading_.section != LpSection::kEnd) {
      if (Is(Kind::kEndOfText)) return CutShort();
      SOLVENT_RETURN_IF_ERROR(program_.CheckSize(limits_, steps_ += 2));
      if (const std::optional<LpHeading> heading = Heading()) {
        if (heading->is_ambiguous)
          return Refuse(Quote(token().text),
                        " may be a heading or a variable; rename the variable");
        heading_ = *heading;
        lexer_ = heading->after;
      } else {
        SOLVENT_RETURN_IF_ERROR(ReadStatement());
      }
    }
    if (!Is(Kind::kEndOfText)) return Refuse("nothing but comments may follow 'End'");
    SOLVENT_RETURN_IF_ERROR(Finish());
    return std::move(program_);
  }

 private:
  using Kind = LpToken::Kind;
  // Stands for the objective where a row's index is expected.
  static constexpr int kObjectiveRow = -1;

  // What is left of a sum once its variables' terms have gone into the program.
  struct Sum {
    double constant = 0;
    bool has_variables = false;
  };

  const LpToken& token() const { return lexer_.token(); }
  bool Is(Kind kind) const { return token().kind == kind; }

  std::optional<LpHeading> HeadingAt(const LpLexer& lexer) const {
    return NextLpHeading(lexer, heading_,
                         [&](std::string_view name) { return columns_.contains(name); });
  }
  std::optional<LpHeading> Heading() const { return HeadingAt(lexer_); }
  bool AtVariable() const { return Is(Kind::kName) && !Heading(); }

  absl::Status RefuseAt(const LpToken& at, std::string_view cause) const {
    constexpr size_t kLongestShown = 80;
    const std::string_view line = lexer_.LineOf(at);
    return BadInput("line ", at.line, line.size() > kLongestShown ? "" : " (" + Quote(line) + ")",
                    ": ", cause);
  }
  template <typename... Parts>
  absl::Status Refuse(const Parts&... parts) const {
    return RefuseAt(token(), absl::StrCat(parts...));
  }
  absl::Status Check(const LpToken& at, const absl::Status& status) const {
    return status.ok() ? status : RefuseAt(at, status.message());
  }
  absl::Status CutShort() const {
    return BadInput("line ", token().line,
                    ": there is no 'End' line, so the file may be cut short");
  }
  absl::Status Expected(std::string_view what) const {
    if (Is(Kind::kEndOfText)) return CutShort();
    if (Is(Kind::kInvalid)) return Refuse(Quote(token().text), ": ", token().cause);
    return Refuse("expected ", what, ", but found ", Quote(token().text));
  }

  // Moves past a variable's name, and returns its index.
  int TakeVariable() {
    const auto [entry, is_new] =
        columns_.try_emplace(token().text, static_cast<int>(program_.variables.size()));
    if (is_new) program_.variables.push_back({token().text});
    lexer_.Advance();
    return entry->second;
  }

  double TakeSigns() {
    double sign = 1;
    for (; Is(Kind::kSign); lexer_.Advance()) sign *= token().value;
    return sign;
  }

  absl::StatusOr<double> TakeConstant(std::string_view what) {
    const double sign = TakeSigns();
    if (!Is(Kind::kNumber) && !Is(Kind::kInfinite)) return Expected(what);
    const double value = sign * token().value;
    lexer_.Advance();
    return value;
  }

  // `c1:x` is a label and a variable, but `buy_08:00` may be one name.
  absl::StatusOr<std::string_view> TakeLabel() {
    const LpToken first = token();
    const std::string_view label = lexer_.TakeLabel().value_or("");
    if (label.empty()) return label;
    if (absl::EqualsIgnoreCase(label, "bounds") && token().starts_line)
      return RefuseAt(first, "the heading 'Bounds' takes no colon");
    if (first.kind != Kind::kName || first.text.size() <= label.size() + 1) return label;
    colon_words_.push_back(first);
    LpLexer ahead = lexer_;
    ahead.Advance();
    const bool looks_like_a_time = absl::ascii_isdigit(label.back()) && Is(Kind::kNumber) &&
                                   (ahead.token().kind != Kind::kName || HeadingAt(ahead));
    if (looks_like_a_time) return AmbiguousColon(first);
    return label;
  }

  absl::Status AmbiguousColon(const LpToken& word) const {
    return RefuseAt(word, Quote(word.text) + " may be one name, or begin with a label; give the " +
                              "row a label with a space after its colon");
  }

  absl::Status AddTerm(int row, double coefficient) {
    SOLVENT_RETURN_IF_ERROR(Check(token(), CheckCoefficient(coefficient, row == kObjectiveRow)));
    const int column = TakeVariable();
    if (row == kObjectiveRow) {
      program_.variables[column].objective += coefficient;
    } else {
      program_.entries.push_back({row, column, coefficient});
    }
    return absl::OkStatus();
  }

  // Reads `3 x ^ 2` or `3 x * y`, with any signs before it.
  absl::Status ReadProduct() {
    SOLVENT_RETURN_IF_ERROR(program_.CheckSize(limits_, ++steps_));
    double coefficient = TakeSigns();
    if (Is(Kind::kNumber)) {
      coefficient *= token().value;
      SOLVENT_RETURN_IF_ERROR(
          Check(token(), CheckCoefficient(coefficient, /*in_objective=*/false)));
      lexer_.Advance();
    }
    if (!Is(Kind::kName)) return Expected("a variable");
    const int first = TakeVariable();
    const bool is_square = Is(Kind::kPower);
    if (!is_square && !Is(Kind::kTimes))
      return Expected("^ 2, or * and a variable, since only quadratic terms stand in brackets");
    lexer_.Advance();
    if (is_square ? !Is(Kind::kNumber) || token().value != 2 : !Is(Kind::kName))
      return Expected(is_square ? "the power 2" : "a variable");
    if (is_square) lexer_.Advance();
    program_.products.push_back({first, is_square ? first : TakeVariable(), coefficient});
    return absl::OkStatus();
  }

  // Reads `[ ... ] / 2`. Without the division, the terms count as they are written.
  absl::Status ReadBrackets(double factor) {
    const size_t first = program_.products.size();
    lexer_.Advance();
    for (bool more = !Is(Kind::kClose); more; more = Is(Kind::kSign))
      SOLVENT_RETURN_IF_ERROR(ReadProduct());
    if (!Is(Kind::kClose)) return Expected("a sign before the next quadratic term, or ]");
    lexer_.Advance();
    if (Is(Kind::kOver)) {
      lexer_.Advance();
      if (!Is(Kind::kNumber) || token().value != 2) return Expected("2 after the slash");
      lexer_.Advance();
      factor /= 2;
    }
    for (ParsedProgram::Entry& product : std::span(program_.products).subspan(first))
      product.value *= factor;
    return absl::OkStatus();
  }

  // Reads terms for as long as signs join them. There may be none.
  absl::StatusOr<Sum> ReadSum(int row, std::string_view row_name = "") {
    Sum sum;
    if (!Is(Kind::kSign) && !Is(Kind::kNumber) && !Is(Kind::kInfinite) && !Is(Kind::kOpen) &&
        !AtVariable())
      return sum;
    do {
      SOLVENT_RETURN_IF_ERROR(program_.CheckSize(limits_, ++steps_));
      double coefficient = TakeSigns();
      const bool has_number = Is(Kind::kNumber) || Is(Kind::kInfinite);
      if (has_number) {
        coefficient *= token().value;
        lexer_.Advance();
      }
      if (Is(Kind::kOpen)) {
        if (row != kObjectiveRow) return Refuse(DescribeQuadraticRow(row_name));
        SOLVENT_RETURN_IF_ERROR(ReadBrackets(coefficient));
        continue;
      }
      // After a sign alone, a variable must follow, whatever it is called.
      if (has_number ? AtVariable() : Is(Kind::kName)) {
        SOLVENT_RETURN_IF_ERROR(AddTerm(row, coefficient));
        sum.has_variables = true;
      } else if (has_number) {
        sum.constant += coefficient;
      } else {
        return Expected("a number or a variable after the sign");
      }
    } while (Is(Kind::kSign));
    return sum;
  }

  absl::Status ReadObjective() {
    const LpToken first = token();
    if (!Heading()) SOLVENT_RETURN_IF_ERROR(TakeLabel().status());
    SOLVENT_ASSIGN_OR_RETURN(const Sum sum, ReadSum(kObjectiveRow));
    program_.constant = sum.constant;
    SOLVENT_RETURN_IF_ERROR(Check(first, CheckCoefficient(sum.constant, /*in_objective=*/true)));
    if (Heading()) return absl::OkStatus();
    if (LpLexer ahead = lexer_; token().is_comparison() || ahead.TakeLabel())
      return Refuse("there is one objective, and a constraint needs 'Subject To' above it");
    return Expected("a sign before the objective's next term, or 'Subject To' on a new line");
  }

  absl::Status ReadStatement() {
    switch (heading_.section) {
      case LpSection::kConstraints:
        return ReadRow();
      case LpSection::kBounds:
        return ReadBound();
      case LpSection::kGenerals:
      case LpSection::kBinaries:
        return ReadInteger();
      case LpSection::kSemiContinuous:
        return Refuse("variable ", Quote(token().text), " is semi-continuous, which Solvent does ",
                      "not support; model it with a binary variable");
      case LpSection::kSpecialOrderedSets:
        return Refuse("special ordered sets are not supported");
      default:
        return Refuse("general constraints and piecewise-linear objectives are not supported");
    }
  }

  // Sets the bound that "expression comparison value" states or, with `value_is_first`, the bound
  // that "value comparison expression" states.
  static void SetSide(Kind comparison, bool value_is_first, double value, double& lower,
                      double& upper) {
    const bool sets_upper = (comparison == Kind::kAtMost) != value_is_first;
    if (comparison == Kind::kEquals || sets_upper) upper = AsBound(value);
    if (comparison == Kind::kEquals || !sets_upper) lower = AsBound(value);
  }

  absl::StatusOr<Kind> TakeComparison(std::string_view otherwise) {
    if (!token().is_comparison()) return Expected(otherwise);
    const Kind kind = token().kind;
    lexer_.Advance();
    return kind;
  }

  absl::Status TakeSecondComparison(Kind first) {
    if (!Is(first) || first == Kind::kEquals)
      return Refuse("two comparisons must both be <=, or both be >=");
    lexer_.Advance();
    return absl::OkStatus();
  }

  // Whether a lone number comes next and ends its row, as in an empty row such as `c: 0 <= 5`.
  bool AtLastNumber() const {
    LpLexer ahead = lexer_;
    while (ahead.token().kind == Kind::kSign) ahead.Advance();
    if (ahead.token().kind != Kind::kNumber && ahead.token().kind != Kind::kInfinite) return false;
    ahead.Advance();
    return ahead.token().starts_line &&
           (ahead.token().kind != Kind::kName || HeadingAt(ahead) || ahead.TakeLabel());
  }

  absl::Status ReadRow() {
    const LpToken first = token();
    const int index = static_cast<int>(program_.rows.size());
    ParsedProgram::Row row{.line = first.line};
    SOLVENT_ASSIGN_OR_RETURN(row.name, TakeLabel());
    const bool starts_with_comparison = token().is_comparison();
    if (starts_with_comparison && row.name.empty()) return Expected("a row");
    SOLVENT_ASSIGN_OR_RETURN(Sum sum, ReadSum(index, row.name));
    SOLVENT_ASSIGN_OR_RETURN(const Kind comparison, TakeComparison("a sign, <=, >= or ="));
    bool has_right_side = true;
    if (!sum.has_variables && !starts_with_comparison && !AtLastNumber()) {
      const double left = sum.constant;
      SOLVENT_ASSIGN_OR_RETURN(sum, ReadSum(index, row.name));
      if (!sum.has_variables && !token().is_comparison()) return Expected("a variable");
      SetSide(comparison, /*value_is_first=*/true, left - sum.constant, row.lower, row.upper);
      has_right_side = token().is_comparison();
      if (has_right_side) SOLVENT_RETURN_IF_ERROR(TakeSecondComparison(comparison));
    }
    SOLVENT_RETURN_IF_ERROR(Check(first, CheckCoefficient(sum.constant, /*in_objective=*/true)));
    if (has_right_side) {
      SOLVENT_ASSIGN_OR_RETURN(const double right,
                               TakeConstant("a number, since variables belong on the left"));
      SetSide(comparison, /*value_is_first=*/false, right - sum.constant, row.lower, row.upper);
    }
    // Only a label may follow a row on its line. Otherwise the `b` of `a <= 2 b` would silently
    // begin the next row.
    if (LpLexer ahead = lexer_; !token().starts_line && !ahead.TakeLabel())
      return Expected("the end of the line, since a row's right side is one number");
    program_.rows.push_back(row);
    return Check(first, CheckSides(row.lower, row.upper));
  }

  // A variable that no row and no objective has used may be a slip of the keyboard.
  absl::StatusOr<int> TakeDeclaredVariable() {
    if (!Is(Kind::kName)) return Expected("a variable");
    const std::string_view name = token().text;
    if (!columns_.contains(name)) {
      if (name.substr(0, name.find_first_of("([{")).find_first_of(",;") != std::string_view::npos)
        return Refuse(Quote(name), " is no variable of the rows; spaces set names apart");
      unused_.emplace_back(name);
    }
    return TakeVariable();
  }

  absl::Status ReadBound() {
    const LpToken first = token();
    std::optional<std::pair<double, Kind>> left;
    if (!Is(Kind::kName)) {
      SOLVENT_ASSIGN_OR_RETURN(const double value, TakeConstant("a bound"));
      SOLVENT_ASSIGN_OR_RETURN(const Kind comparison,
                               TakeComparison("<=, >= or =, since a bound has no coefficient"));
      left = {value, comparison};
    }
    SOLVENT_ASSIGN_OR_RETURN(const int column, TakeDeclaredVariable());
    double& lower = program_.variables[column].lower;
    double& upper = program_.variables[column].upper;
    if (left) SetSide(left->second, /*value_is_first=*/true, left->first, lower, upper);
    if (!left && lexer_.TakeWords("free")) {
      lower = -ParsedProgram::kNoBound;
      upper = ParsedProgram::kNoBound;
    } else if (!left || token().is_comparison()) {
      const Kind comparison = token().kind;
      SOLVENT_RETURN_IF_ERROR(left ? TakeSecondComparison(left->second)
                                   : TakeComparison("<=, >=, = or 'free'").status());
      SOLVENT_ASSIGN_OR_RETURN(const double value, TakeConstant("a number"));
      SetSide(comparison, /*value_is_first=*/false, value, lower, upper);
    }
    return Check(first, CheckSides(lower, upper));
  }

  absl::Status ReadInteger() {
    const LpToken name = token();
    const size_t unused_before = unused_.size();
    SOLVENT_ASSIGN_OR_RETURN(const int column, TakeDeclaredVariable());
    const bool stands_like_a_heading = name.starts_line && token().starts_line &&
                                       name.indent <= heading_.token.indent &&
                                       token().indent > name.indent;
    if (stands_like_a_heading && unused_.size() > unused_before)
      return RefuseAt(name, "this is neither a heading nor a variable of the rows");
    program_.variables[column].integer = true;
    if (heading_.section == LpSection::kBinaries) binaries_.push_back(column);
    return absl::OkStatus();
  }

  absl::Status Finish() {
    for (const LpToken& word : colon_words_) {
      if (columns_.contains(word.text)) return AmbiguousColon(word);
    }
    // Bounds may fix a binary variable, but never widen it.
    for (const int column : binaries_) {
      ParsedProgram::Variable& variable = program_.variables[column];
      variable.lower = std::max(variable.lower, 0.0);
      variable.upper = std::min(variable.upper, 1.0);
    }
    std::vector<std::string> negative;
    for (const ParsedProgram::Variable& variable : program_.variables) {
      if (variable.lower == 0 && variable.upper < 0) negative.emplace_back(variable.name);
    }
    program_.NoteNames("a negative upper bound leaves the lower bound at 0, so no value fits",
                       negative);
    program_.NoteNames("these variables are in no row and not in the objective", unused_);
    return absl::OkStatus();
  }

  const ProgramLimits& limits_;
  size_t steps_ = 0;
  LpLexer lexer_;
  LpHeading heading_;
  ParsedProgram program_;
  absl::flat_hash_map<std::string_view, int> columns_;
  std::vector<int> binaries_;
  std::vector<std::string> unused_;
  // Words that were split at a colon into a label and a term.
  std::vector<LpToken> colon_words_;
};

}  // namespace

absl::StatusOr<ParsedProgram> ParseLp(std::string_view text, ProgramLimits limits) {
  // Nearly every term has a sign, so this refuses a file of countless terms before any is parsed.
  constexpr size_t kSignBytes = 8;
  SOLVENT_RETURN_IF_ERROR(limits.budget.Hold(
      std::ranges::count_if(text, [](char c) { return c == '+' || c == '-'; }), kSignBytes));
  const LpLexer lexer(text);
  if (const std::optional<LpHeading> first = FirstLpHeading(lexer))
    return LpReader(*first, limits).Read();
  if (lexer.token().kind == LpToken::Kind::kEndOfText) return BadInput("the file is empty");
  return BadInput("line ", lexer.token().line, " (", Quote(lexer.LineOf(lexer.token())),
                  "): an LP file starts with Minimize or Maximize");
}

}  // namespace solvent
