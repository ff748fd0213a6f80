#include "trainer/files/programs/model_text.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

using Words = std::vector<std::string_view>;

Words Split(std::string_view line, std::string_view separators = " \t") {
  return absl::StrSplit(line, absl::ByAnyChar(separators), absl::SkipEmpty());
}

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices,
                             [&](auto choice) { return absl::EqualsIgnoreCase(word, choice); });
}

std::string_view WithoutLpComment(std::string_view line) { return line.substr(0, line.find('\\')); }

std::string ShortLine(std::string_view line) {
  constexpr size_t kLongest = 100;
  line = absl::StripAsciiWhitespace(line);
  return line.size() > kLongest ? "" : absl::StrCat(" ('", line, "')");
}

bool IsMpsNumber(std::string_view word) {
  // Fortran writes exponents with a D.
  std::string text = absl::AsciiStrToLower(word);
  std::ranges::replace(text, 'd', 'e');
  double value = 0;
  return absl::SimpleAtod(text, &value) && !std::isnan(value);
}

// The words of a data line that have to be numbers. Names may hold spaces in the fixed format, so
// only the last is certain unless the line has the usual count.
Words MpsNumbers(std::string_view section, const Words& words) {
  if (section == "BOUNDS") {
    return IsOneOf(words.front(), {"FR", "MI", "PL", "BV"}) ? Words() : Words{words.back()};
  }
  if (!IsOneOf(section, {"COLUMNS", "RHS", "RANGES"}) ||
      std::ranges::count(words, "'MARKER'") > 0) {
    return {};
  }
  return words.size() == 5 ? Words{words[2], words[4]} : Words{words.back()};
}

// Follows the terms of an LP file across its lines.
class TermChecker {
 public:
  absl::Status Check(std::string_view code, bool in_objective, bool in_constraints) {
    while (!(code = absl::StripLeadingAsciiWhitespace(code)).empty()) {
      double value = 0;
      const bool is_sign = code[0] == '+' || code[0] == '-';
      const bool is_comparison = absl::StrContains("<>=", code[0]);
      size_t length = 1;
      if (is_sign || is_comparison) {
        // HiGHS drops such a constant.
        if (bare_number_ && in_constraints)
          return BadInput("a constraint's constant belongs on its right");
        on_right_ |= is_comparison;
      } else if (const auto number = absl::from_chars(code.begin(), code.end(), value);
                 number.ptr != code.begin()) {
        length = number.ptr - code.begin();
        if (std::isnan(value))
          return BadInput("a word that begins with 'nan' reads as NaN, which is not a number");
        if (code.substr(length).starts_with(','))
          return BadInput("numbers take a decimal point, and no commas");
        bare_number_ = !std::exchange(on_right_, false) && value != 0;
      } else {
        length = std::min(code.find_first_of(" \t+-<>=:", 1), code.size());
        bare_number_ = on_right_ = false;
        quadratic_ |= code[0] == '[';
        // HiGHS keeps only the last of a variable's terms there.
        const std::string_view name = code.substr(0, length);
        if (in_objective && !quadratic_ && !code.substr(length).starts_with(':') &&
            !objective_names_.insert(name).second) {
          return BadInput("'", name, "' stands twice in the objective; add its terms up");
        }
      }
      if (code.substr(length).starts_with(':')) {
        bare_number_ = false;
        ++length;
      }
      code.remove_prefix(length);
    }
    return absl::OkStatus();
  }

 private:
  // The last term so far is a number that no variable has followed.
  bool bare_number_ = false;
  bool on_right_ = false;
  bool quadratic_ = false;
  std::set<std::string_view> objective_names_;
};

}  // namespace

absl::Status CheckLpText(std::string_view text) {
  enum class Section : std::uint8_t { kNone, kObjective, kConstraints, kLater };
  Section section = Section::kNone;
  TermChecker terms;
  int number = 0;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    const auto refuse = [&](std::string_view cause) {
      return BadInput("line ", number, ShortLine(line), ": ", cause);
    };
    const std::string_view code = WithoutLpComment(line);
    const Words words = Split(code);
    if (words.empty()) continue;
    if (section == Section::kNone) {
      // HiGHS skips whatever stands before the first keyword that it knows.
      if (!IsOneOf(words[0], {"min", "minimize", "minimum", "max", "maximize", "maximum"})) {
        return refuse("an LP file starts with Minimize or Maximize");
      }
      section = Section::kObjective;
    }
    if (IsOneOf(words[0], {"subject", "such", "st", "s.t."})) section = Section::kConstraints;
    if (IsOneOf(words[0], {"bounds", "bound"})) section = Section::kLater;
    if (words.size() == 1 && IsOneOf(words[0], {"end"})) return absl::OkStatus();
    if (words.size() == 1 && IsOneOf(words[0], {"sos"}))
      return refuse("special ordered sets are not supported");
    if (section == Section::kObjective && code.find_first_of("<>=") != std::string_view::npos) {
      return refuse("a constraint needs 'Subject To' above it");
    }
    const absl::Status checked =
        terms.Check(code, section == Section::kObjective, section == Section::kConstraints);
    if (!checked.ok()) return refuse(checked.message());
  }
  return BadInput(section == Section::kNone
                      ? "the file is empty"
                      : "there is no 'End' line, so the file may be cut short");
}

absl::Status CheckMpsText(std::string_view text) {
  std::string section;
  int number = 0;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    const Words words = Split(line);
    if (words.empty() || line.starts_with('*')) continue;
    if (words.size() == 1 || (!absl::ascii_isspace(line[0]) && words.size() == 2)) {
      section = absl::AsciiStrToUpper(words[0]);
      if (section == "ENDATA") return absl::OkStatus();
      continue;
    }
    // HiGHS takes what is not a number for zero.
    for (const std::string_view word : MpsNumbers(section, words)) {
      if (!IsMpsNumber(word)) return BadInput("line ", number, ": '", word, "' is not a number");
    }
  }
  return BadInput("there is no ENDATA line, so the file is cut short or is not in MPS format");
}

absl::Status LocateLpError(std::string_view text,
                           absl::FunctionRef<bool(std::string_view)> parses) {
  // A beginning can stand alone where a labelled row or a section follows it, or where it ends in
  // a line with a comparison.
  const Words lines = absl::StrSplit(text, '\n');
  std::vector<int> cuts;
  for (int i = 1; i < lines.size(); ++i) {
    const std::string_view before = WithoutLpComment(lines[i - 1]);
    const std::string_view code = WithoutLpComment(lines[i]);
    const Words words = Split(code);
    if (absl::StrContains(code, ':') || before.find_first_of("<>=") != std::string_view::npos ||
        (!words.empty() && IsOneOf(words[0], {"subject", "st", "s.t.", "bounds", "binary",
                                              "binaries", "general", "generals", "end"}))) {
      cuts.push_back(i);
    }
  }
  const auto first_bad = std::ranges::partition_point(cuts, [&](int cut) {
    return parses(absl::StrCat(text.substr(0, lines[cut].data() - text.data()), "End\n"));
  });
  const int from = first_bad == cuts.begin() ? 0 : *(first_bad - 1);
  const int to = first_bad == cuts.end() ? static_cast<int>(lines.size()) : *first_bad;
  return BadInput(to > from + 1 ? absl::StrCat("lines ", from + 1, " to ", to)
                                : absl::StrCat("line ", to, ShortLine(lines[from])),
                  ": this is not linear LP syntax");
}

bool MpsSaysMaximize(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    rest = absl::StripLeadingAsciiWhitespace(rest);
    if (absl::StartsWithIgnoreCase(rest, "*SENSE:Maximize")) return true;
    if (absl::StartsWithIgnoreCase(rest, "ROWS")) return false;
    constexpr std::string_view kSection = "OBJSENSE";
    if (absl::StartsWithIgnoreCase(rest, kSection)) {
      return absl::StartsWithIgnoreCase(
          absl::StripLeadingAsciiWhitespace(rest.substr(kSection.size())), "MAX");
    }
    rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
  }
  return false;
}

}  // namespace solvent
