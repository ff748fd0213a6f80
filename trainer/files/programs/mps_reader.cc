#include "trainer/files/programs/mps_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/milp.h"
#include "common/status_macros.h"
#include "trainer/files/programs/mps_hessian.h"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

using Fields = absl::InlinedVector<std::string_view, 8>;

enum class MpsSection : std::uint8_t {
  kName,
  kSense,
  kObjectiveName,
  kRows,
  kColumns,
  kRhs,
  kRanges,
  kBounds,
  // One triangle of the objective's quadratic terms, and both.
  kTriangle,
  kWholeMatrix,
  kUnsupported,
  kEnd,
};

struct MpsHeading {
  std::string_view word;
  MpsSection section;
  // For a section that is not supported, this says what it holds, for the refusal.
  std::string_view content;
};

constexpr auto kMpsHeadings = std::to_array<MpsHeading>({
    {"NAME", MpsSection::kName},
    {"OBJSENSE", MpsSection::kSense},
    {"OBJSENS", MpsSection::kSense},
    {"OBJNAME", MpsSection::kObjectiveName},
    {"ROWS", MpsSection::kRows},
    {"LAZYCONS", MpsSection::kRows},
    {"USERCUTS", MpsSection::kRows},
    {"COLUMNS", MpsSection::kColumns},
    {"RHS", MpsSection::kRhs},
    {"RANGES", MpsSection::kRanges},
    {"BOUNDS", MpsSection::kBounds},
    {"ENDATA", MpsSection::kEnd},
    {"QUADOBJ", MpsSection::kTriangle},
    {"QSECTION", MpsSection::kTriangle},
    {"QMATRIX", MpsSection::kWholeMatrix},
    {"QCMATRIX", MpsSection::kWholeMatrix},
    {"CSECTION", MpsSection::kUnsupported, "cones"},
    {"SOS", MpsSection::kUnsupported, "special ordered sets"},
    {"SETS", MpsSection::kUnsupported, "special ordered sets"},
    {"INDICATORS", MpsSection::kUnsupported, "indicator constraints"},
    {"GENCONS", MpsSection::kUnsupported, "general constraints"},
    {"PWLOBJ", MpsSection::kUnsupported, "piecewise-linear objectives"},
});

Fields SplitFree(std::string_view line) {
  Fields fields;
  for (size_t end = 0; end < line.size(); ++end) {
    const size_t start = end;
    while (end < line.size() && !absl::ascii_isspace(line[end])) ++end;
    if (end > start) fields.push_back(line.substr(start, end - start));
  }
  return fields;
}

// In the fixed format each field has its columns, and so a name may hold spaces.
absl::StatusOr<Fields> SplitFixed(std::string_view line) {
  constexpr auto kSpans = std::to_array<std::pair<size_t, size_t>>(
      {{1, 3}, {4, 12}, {14, 22}, {24, 36}, {39, 47}, {49, 61}});
  const auto between = [&](size_t from, size_t to) {
    return absl::StripAsciiWhitespace(line.substr(std::min(from, line.size()), to - from));
  };
  Fields fields;
  size_t done = 0;
  bool fits = between(kSpans.back().second, std::string_view::npos).empty();
  for (const auto& [from, to] : kSpans) {
    fits &= between(std::exchange(done, to), from).empty();
    if (!between(from, to).empty()) fields.push_back(between(from, to));
  }
  if (!fits) return BadInput("the fields are not in the columns of the fixed format");
  return fields;
}

absl::StatusOr<double> MpsNumber(std::string_view field) {
  if (const std::optional<double> value = ParseModelNumber(field)) return *value;
  // Fortran writes exponents with a D.
  std::string text = absl::AsciiStrToLower(field);
  std::ranges::replace(text, 'd', 'e');
  if (const std::optional<double> value = ParseModelNumber(text)) return *value;
  return BadInput(Quote(field), " is not a number");
}

// Both write twelve decimals, but PuLP 4 has 5.000000000000e0 where PuLP 3 has 5.000000000000e+00.
bool IsNumberOfPulp4(std::string_view field) {
  const size_t exponent = field.find('e');
  return exponent != std::string_view::npos && exponent == field.find('.') + 13 &&
         field.size() <= exponent + 3;
}

class MpsReader {
 public:
  MpsReader(bool is_fixed, const ProgramLimits& limits) : is_fixed_(is_fixed), limits_(limits) {}

  int line() const { return line_; }
  bool is_too_large() const { return is_too_large_; }

  absl::StatusOr<ParsedProgram> Read(std::string_view text) {
    while (!text.empty() && section_ != MpsSection::kEnd) {
      const size_t length =
          std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
      const std::string_view line = text.substr(0, length);
      text.remove_prefix(length);
      text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
      ++line_;
      // A line's fields take up to a step's bytes for each of its own. Rows of type N leave nothing
      // in the program, so the reader's own rows are counted too.
      if (absl::Status size = program_.CheckSize(
              limits_, line_ + line.size() + rows_.size() * kStepsInARow + 3 * hessian_.size());
          !size.ok()) {
        is_too_large_ = true;
        return size;
      }
      if (const absl::Status status = ReadLine(line); !status.ok())
        return Within(absl::StrCat("line ", line_), status);
    }
    if (section_ != MpsSection::kEnd) {
      return BadInput(
          "line ", line_,
          ": there is no ENDATA line, so the file is cut short or is not in MPS format");
    }
    if (!absl::StripAsciiWhitespace(text).empty())
      program_.notes.push_back(
          absl::StrCat("the text after ENDATA, on line ", line_, ", is not read"));
    SOLVENT_RETURN_IF_ERROR(CheckLateColumns());
    SOLVENT_RETURN_IF_ERROR(FinishRows());
    FinishColumns();
    SOLVENT_RETURN_IF_ERROR(std::move(hessian_).MoveTo(program_));
    RestoreObjectiveOfPulp4();
    program_.sense_is_lost = !states_sense_ && (is_from_glpk_ || objective_name_ == "OBJROW");
    return std::move(program_);
  }

 private:
  static constexpr size_t kStepsInARow = 12;

  struct RowState {
    std::string_view name;
    char type;
    int line;
    // Its index in the program, or -1 for a row of type N.
    int index = -1;
    int last_column = -1;
    std::optional<double> rhs;
    std::optional<double> range;
  };
  struct ColumnState {
    std::optional<double> lower;
    std::optional<double> upper;
    bool is_binary = false;
    bool has_square = false;
    // If COLUMNS lacks it, the line that first names it.
    int late_line = 0;
  };

  absl::Status ReadLine(std::string_view line) {
    if (line.starts_with('*')) {
      ReadComment(line);
      return absl::OkStatus();
    }
    Fields fields = SplitFree(line);
    if (fields.empty()) return absl::OkStatus();
    if (const MpsHeading* heading = HeadingOf(fields, absl::ascii_isspace(line[0]))) {
      SOLVENT_RETURN_IF_ERROR(Enter(*heading));
      fields.erase(fields.begin());
      if (fields.empty() || section_ == MpsSection::kName) return absl::OkStatus();
      if (section_ == MpsSection::kTriangle || section_ == MpsSection::kWholeMatrix)
        return fields[0] == objective_name_ ? absl::OkStatus()
                                            : BadInput(DescribeQuadraticRow(fields[0]));
    } else if (is_fixed_ && section_ >= MpsSection::kRows) {
      SOLVENT_ASSIGN_OR_RETURN(fields, SplitFixed(line));
    }
    switch (section_) {
      case MpsSection::kSense:
        return ReadSense(fields);
      case MpsSection::kObjectiveName:
        if (fields.size() != 1 || !objective_name_.empty())
          return BadInput("OBJNAME takes one name");
        objective_name_ = fields[0];
        return absl::OkStatus();
      case MpsSection::kRows:
        return ReadRow(fields);
      case MpsSection::kColumns:
        return ReadColumn(fields);
      case MpsSection::kRhs:
      case MpsSection::kRanges:
        return ReadSides(fields);
      case MpsSection::kBounds:
        return ReadBound(fields);
      case MpsSection::kTriangle:
      case MpsSection::kWholeMatrix:
        return ReadProducts(fields);
      case MpsSection::kUnsupported:
        return BadInput(unsupported_,
                        " are not supported; Solvent solves programs with linear rows");
      default:
        return BadInput(Quote(fields[0]),
                        " is no section of the MPS format; a comment begins with *");
    }
  }

  // PuLP gives the sense in a comment. GLPK, like COIN-OR with its OBJROW, gives it nowhere.
  void ReadComment(std::string_view line) {
    if (section_ >= MpsSection::kRows) return;
    is_from_glpk_ |= line.starts_with("* Class: ");
    if (states_sense_ || !absl::StartsWithIgnoreCase(line, "*SENSE:")) return;
    states_sense_ = true;
    program_.maximize = absl::StrContainsIgnoreCase(line, "max");
  }

  // Under its comment that says to maximize, PuLP 4 writes the objective negated.
  void RestoreObjectiveOfPulp4() {
    if (!is_from_pulp4_ || !program_.maximize) return;
    for (ParsedProgram::Variable& variable : program_.variables)
      variable.objective = 0 - variable.objective;
    program_.constant = 0 - program_.constant;
    program_.notes.emplace_back("PuLP 4 negates an objective that is maximized; this is undone");
  }

  // A column may be called NAME or RHS, but its lines are indented or have three fields.
  const MpsHeading* HeadingOf(const Fields& fields, bool is_indented) const {
    const bool in_preamble = section_ < MpsSection::kRows;
    if (fields.size() > 1 && !in_preamble && (is_indented || fields.size() > 2)) return nullptr;
    if (is_indented && section_ == MpsSection::kObjectiveName && objective_name_.empty())
      return nullptr;
    const auto* const found = std::ranges::find_if(kMpsHeadings, [&](const MpsHeading& heading) {
      return absl::EqualsIgnoreCase(fields[0], heading.word);
    });
    if (found == kMpsHeadings.end()) return nullptr;
    const bool takes_a_word =
        found->section < MpsSection::kRows ||
        (found->section > MpsSection::kBounds && found->section != MpsSection::kEnd);
    return fields.size() == 1 || takes_a_word ? &*found : nullptr;
  }

  absl::Status Enter(const MpsHeading& heading) {
    if (section_ == MpsSection::kSense && !has_read_sense_)
      return BadInput("OBJSENSE needs MIN or MAX");
    if (heading.section == MpsSection::kObjectiveName && !rows_.empty())
      return BadInput("OBJNAME must come before ROWS");
    section_ = heading.section;
    unsupported_ = heading.content;
    set_name_.reset();
    return absl::OkStatus();
  }

  absl::Status ReadSense(const Fields& fields) {
    const std::string word = absl::AsciiStrToUpper(fields[0]);
    program_.maximize = word == "MAX" || word == "MAXIMIZE" || word == "MAXIMISE";
    const bool minimize = word == "MIN" || word == "MINIMIZE" || word == "MINIMISE";
    if (std::exchange(has_read_sense_, true) || fields.size() > 1 ||
        !(minimize || program_.maximize))
      return BadInput("OBJSENSE takes one word, MIN or MAX; this is ", Quote(fields[0]));
    states_sense_ = true;
    return absl::OkStatus();
  }

  absl::Status ReadRow(const Fields& fields) {
    const char type = fields[0].size() == 1 ? absl::ascii_toupper(fields[0][0]) : '?';
    const bool has_two = fields.size() == 2 || (fields.size() > 2 && fields[2].starts_with('$'));
    if (!has_two || !absl::StrContains("NLGE", type))
      return BadInput("a line of ROWS has a type, which is N, L, G or E, and one name");
    const std::string_view name = fields[1];
    if (!row_indices_.try_emplace(name, static_cast<int>(rows_.size())).second)
      return BadInput("two rows are named ", Quote(name));
    RowState& row = rows_.emplace_back(RowState{name, type, line_});
    if (type == 'N') {
      if (objective_name_.empty()) objective_name_ = name;
    } else {
      row.index = static_cast<int>(program_.rows.size());
      program_.rows.push_back({.name = name, .line = line_});
    }
    return absl::OkStatus();
  }

  bool IsObjective(const RowState& row) const {
    return row.type == 'N' && row.name == objective_name_;
  }

  // Where a row's name could stand, a '$' begins a comment.
  std::span<const std::string_view> WithoutComment(std::span<const std::string_view> pairs) const {
    for (size_t i = 0; i < pairs.size(); i += 2) {
      if (pairs[i].starts_with('$') && !row_indices_.contains(pairs[i])) return pairs.first(i);
    }
    return pairs;
  }

  // Calls visit(row, value) for each pair of a row's name and a number.
  template <typename Visit>
  absl::Status ForEachPair(std::span<const std::string_view> pairs, Visit visit) {
    if (pairs.empty() || pairs.size() % 2 != 0)
      return BadInput("expected a name, and then pairs of a row and a number");
    for (size_t i = 0; i < pairs.size(); i += 2) {
      const auto found = row_indices_.find(pairs[i]);
      if (found == row_indices_.end()) return BadInput("ROWS has no row ", Quote(pairs[i]));
      SOLVENT_ASSIGN_OR_RETURN(const double value, MpsNumber(pairs[i + 1]));
      is_from_pulp4_ |= states_sense_ && !has_read_sense_ && IsNumberOfPulp4(pairs[i + 1]);
      SOLVENT_RETURN_IF_ERROR(visit(rows_[found->second], value));
    }
    return absl::OkStatus();
  }

  absl::Status ReadColumn(const Fields& fields) {
    if (fields.size() == 3 && fields[1] == "'MARKER'") {
      in_integers_ = fields[2] == "'INTORG'";
      if (in_integers_ || fields[2] == "'INTEND'") return absl::OkStatus();
      return BadInput("the marker ", fields[2],
                      " is not supported; there are 'INTORG' and 'INTEND'");
    }
    std::vector<ParsedProgram::Variable>& variables = program_.variables;
    if (variables.empty() || variables.back().name != fields[0]) {
      if (!column_indices_.try_emplace(fields[0], static_cast<int>(variables.size())).second)
        return BadInput("column ", Quote(fields[0]),
                        " began earlier; its lines must stand together");
      variables.push_back({.name = fields[0], .integer = in_integers_});
      columns_.emplace_back();
    }
    const int column = static_cast<int>(variables.size()) - 1;
    const auto add = [&](RowState& row, double value) {
      if (std::exchange(row.last_column, column) == column)
        return BadInput("column ", Quote(fields[0]), " has two entries in row ", Quote(row.name));
      if (row.index >= 0) program_.entries.push_back({row.index, column, value});
      if (IsObjective(row)) variables.back().objective = value;
      return CheckCoefficient(value, row.type == 'N');
    };
    return ForEachPair(WithoutComment(std::span(fields).subspan(1)), add);
  }

  // Some solvers read only the first set of a section, and others read all of them as one.
  absl::Status CheckSet(std::string_view name) {
    if (!set_name_) set_name_ = name;
    if (name == *set_name_) return absl::OkStatus();
    return BadInput(Quote(name), " begins a second set after ", Quote(*set_name_),
                    ", and solvers differ on which to use; give the section's lines one name");
  }

  // The name of the set may be left out.
  absl::Status ReadSides(const Fields& fields) {
    std::span<const std::string_view> pairs = WithoutComment(std::span(fields).subspan(1));
    if (pairs.size() % 2 == 0) {
      SOLVENT_RETURN_IF_ERROR(CheckSet(fields[0]));
    } else {
      pairs = fields;
    }
    return ForEachPair(pairs, [&](RowState& row, double value) {
      std::optional<double>& side = section_ == MpsSection::kRhs ? row.rhs : row.range;
      if (std::exchange(side, value).value_or(value) != value)
        return BadInput("row ", Quote(row.name), " has had another number in this section");
      if (!IsObjective(row)) return absl::OkStatus();
      if (section_ == MpsSection::kRanges) return BadInput("the objective cannot have a range");
      program_.constant = 0 - value;
      return CheckCoefficient(value, /*in_objective=*/true);
    });
  }

  absl::Status ReadBound(const Fields& fields) {
    const std::string type = absl::AsciiStrToUpper(fields[0]);
    const bool sets_lower = type == "LO" || type == "LI" || type == "FX";
    const bool sets_upper = type == "UP" || type == "UI" || type == "FX";
    const bool needs_value = sets_lower || sets_upper;
    if (type == "SC" || type == "SI")
      return BadInput("semi-continuous variables are not supported; model them with a binary one");
    if (!needs_value && type != "FR" && type != "MI" && type != "PL" && type != "BV")
      return BadInput(Quote(fields[0]), " is no type of bound");
    if (fields.size() < (needs_value ? 3 : 2) || fields.size() > 4)
      return BadInput("a bound has a type, the name of its set, a column and a number");
    // The name of the set may be left out, and some writers put a number where none is needed.
    const bool has_set =
        fields.size() == 4 || (fields.size() == 3 && !needs_value &&
                               (column_indices_.contains(fields[2]) || !MpsNumber(fields[2]).ok()));
    if (has_set) SOLVENT_RETURN_IF_ERROR(CheckSet(fields[1]));
    const size_t at = has_set ? 2 : 1;
    SOLVENT_ASSIGN_OR_RETURN(const double value,
                             at + 1 < fields.size() ? MpsNumber(fields[at + 1]) : 0.0);
    const int index = ColumnNamed(fields[at]);

    ColumnState& column = columns_[index];
    bool conflicts = false;
    const auto set = [&](std::optional<double>& side, double bound) {
      conflicts |= std::exchange(side, bound).value_or(bound) != bound;
    };
    if (sets_lower) set(column.lower, AsBound(value));
    if (sets_upper) set(column.upper, AsBound(value));
    if (type == "FR" || type == "MI") set(column.lower, -ParsedProgram::kNoBound);
    if (type == "FR" || type == "PL") set(column.upper, ParsedProgram::kNoBound);
    column.is_binary |= type == "BV";
    program_.variables[index].integer |= type == "BV" || type == "LI" || type == "UI";
    if (conflicts)
      return BadInput("column ", Quote(fields[at]), " has had another bound on this side");
    return CheckSides(column.lower.value_or(0), column.upper.value_or(0));
  }

  int ColumnNamed(std::string_view name) {
    const auto [found, is_new] = column_indices_.try_emplace(name, columns_.size());
    if (is_new) {
      program_.variables.push_back({.name = name});
      columns_.push_back({.late_line = line_});
    }
    return found->second;
  }

  absl::Status ReadProducts(const Fields& fields) {
    if (fields.size() != 3 && fields.size() != 5)
      return BadInput("a quadratic term has two columns and a number");
    const int first = ColumnNamed(fields[0]);
    for (size_t at = 1; at < fields.size(); at += 2) {
      const int second = ColumnNamed(fields[at]);
      columns_[first].has_square |= first == second;
      SOLVENT_ASSIGN_OR_RETURN(const double value, MpsNumber(fields[at + 1]));
      SOLVENT_RETURN_IF_ERROR(CheckCoefficient(value, /*in_objective=*/false));
      hessian_.Add(first, second, value, line_, section_ == MpsSection::kWholeMatrix);
    }
    return absl::OkStatus();
  }

  // HiGHS leaves a variable out of COLUMNS if it is only in quadratic terms. Any other name that is
  // missing there is a slip.
  absl::Status CheckLateColumns() {
    std::vector<std::string> late;
    for (size_t j = 0; j < columns_.size(); ++j) {
      if (columns_[j].late_line == 0) continue;
      late.emplace_back(program_.variables[j].name);
      if (columns_[j].has_square) continue;
      line_ = columns_[j].late_line;
      return BadInput("line ", line_, ": COLUMNS has no column ", Quote(late.back()));
    }
    program_.NoteNames("these are not in COLUMNS, and are new variables with a square", late);
    return absl::OkStatus();
  }

  absl::Status FinishRows() {
    if (!objective_name_.empty() &&
        std::ranges::none_of(rows_, [&](const RowState& row) { return IsObjective(row); })) {
      return BadInput("line ", line_, ": OBJNAME named ", Quote(objective_name_),
                      ", but ROWS had no such row of type N");
    }
    std::vector<std::string> free_rows;
    for (const RowState& state : rows_) {
      if (state.type == 'N') {
        if (!IsObjective(state)) free_rows.emplace_back(state.name);
        continue;
      }
      ParsedProgram::Row& row = program_.rows[state.index];
      const double rhs = AsBound(state.rhs.value_or(0));
      const double range =
          AsBound(state.range.value_or(state.type == 'E' ? 0 : ParsedProgram::kNoBound));
      const bool reaches_down = state.type == 'L' || (state.type == 'E' && range < 0);
      const double reach = reaches_down ? -std::abs(range) : std::abs(range);
      const double other_side = std::isinf(reach) ? reach : AsBound(rhs + reach);
      row.lower = reaches_down ? other_side : rhs;
      row.upper = reaches_down ? rhs : other_side;
      if (const absl::Status sides = CheckSides(row.lower, row.upper); !sides.ok())
        return Within(absl::StrCat("line ", state.line, ", row ", Quote(state.name)), sides);
    }
    program_.NoteNames(absl::StrCat("the objective is ", Quote(objective_name_),
                                    ", and the other rows of type N are left out"),
                       free_rows);
    return absl::OkStatus();
  }

  void FinishColumns() {
    std::vector<std::string> unbounded_below;
    std::vector<std::string> binary_by_default;
    for (size_t j = 0; j < columns_.size(); ++j) {
      const ColumnState& column = columns_[j];
      ParsedProgram::Variable& variable = program_.variables[j];
      variable.lower = column.lower.value_or(0);
      variable.upper = column.upper.value_or(ParsedProgram::kNoBound);
      if (column.is_binary) {
        variable.lower = std::max(variable.lower, 0.0);
        variable.upper = std::min(variable.upper, 1.0);
      } else if (variable.integer && !column.lower && !column.upper) {
        variable.upper = 1;
        binary_by_default.emplace_back(variable.name);
      } else if (!column.lower && variable.upper < 0) {
        variable.lower = -ParsedProgram::kNoBound;
        unbounded_below.emplace_back(variable.name);
      }
    }
    program_.NoteNames("these integer columns have no bounds, which makes them binary",
                       binary_by_default);
    program_.NoteNames("these columns have only a negative upper bound, so they have no lower one",
                       unbounded_below);
  }

  const bool is_fixed_;
  const ProgramLimits& limits_;
  bool is_too_large_ = false;
  int line_ = 0;
  MpsSection section_ = MpsSection::kName;
  std::string_view unsupported_;
  std::optional<std::string_view> set_name_;
  std::string_view objective_name_;
  bool has_read_sense_ = false;
  bool states_sense_ = false;
  bool is_from_glpk_ = false;
  bool is_from_pulp4_ = false;
  bool in_integers_ = false;
  ParsedProgram program_;
  MpsHessian hessian_;
  std::vector<RowState> rows_;
  std::vector<ColumnState> columns_;
  absl::flat_hash_map<std::string_view, int> row_indices_;
  absl::flat_hash_map<std::string_view, int> column_indices_;
};

}  // namespace

absl::StatusOr<ParsedProgram> ParseMps(std::string_view text, const ProgramLimits& limits) {
  if (absl::StripAsciiWhitespace(text).empty()) return BadInput("the file is empty");
  std::optional<MpsReader> reader(std::in_place, /*is_fixed=*/false, limits);
  absl::StatusOr<ParsedProgram> as_free = reader->Read(text);
  if (as_free.ok() || reader->is_too_large()) return as_free;
  // Only a file with spaces in its names needs the fixed format, so that is tried second. If both
  // fail, the error comes from the reading that got further.
  const int free_line = reader->line();
  absl::StatusOr<ParsedProgram> as_fixed = reader.emplace(/*is_fixed=*/true, limits).Read(text);
  return reader->line() > free_line ? std::move(as_fixed) : std::move(as_free);
}

}  // namespace solvent
