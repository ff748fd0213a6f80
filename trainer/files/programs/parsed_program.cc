#include "trainer/files/programs/parsed_program.h"

#include <charconv>
#include <cmath>
#include <utility>

#include "common/status_macros.h"
#include "trainer/files/quote.h"

namespace solvent {

absl::Status ParsedProgram::CheckSize(const ProgramLimits& limits, size_t steps) const {
  // Terms may add up or be zero, so the nonzeros are counted exactly once the matrix is in order.
  constexpr std::int64_t kSpareTerms = 1'000'000;
  const size_t terms = entries.size() + products.size();
  if (std::cmp_greater(terms, limits.max_nonzeros + kSpareTerms)) {
    return BadInput(products.empty() ? "the rows have" : "the program has", " over ", terms - 1,
                    " terms; the trainer's --max-nonzeros is ", limits.max_nonzeros);
  }
  // These include the checked program, and the indices by which a job finds its names.
  constexpr size_t kVariableBytes = 1024;
  constexpr size_t kRowBytes = 192;
  constexpr size_t kEntryBytes = 16;
  constexpr size_t kStepBytes = 16;
  return limits.budget.CheckRoom(variables.size() * kVariableBytes + rows.size() * kRowBytes +
                                 terms * kEntryBytes + steps * kStepBytes);
}

void ParsedProgram::NoteNames(std::string_view what, const std::vector<std::string>& names) {
  if (!names.empty()) notes.push_back(absl::StrCat(what, ": ", ListSome(names)));
}

std::optional<double> ParseModelNumber(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || stop != word.data() + word.size() || std::isnan(value))
    return std::nullopt;
  return value;
}

absl::Status CheckCoefficient(double value, bool in_objective) {
  if (std::abs(value) <= (in_objective ? 1e100 : 1e15)) return absl::OkStatus();
  return BadInput(value, " is too large; a coefficient may be at most ",
                  in_objective ? "1e100" : "1e15", " in magnitude");
}

std::string DescribeQuadraticRow(std::string_view name) {
  return absl::StrCat(name.empty() ? "this row" : "row " + Quote(name),
                      " is quadratic; Solvent takes quadratic terms only in the objective");
}

absl::Status CheckSides(double lower, double upper) {
  if (lower < ParsedProgram::kNoBound && upper > -ParsedProgram::kNoBound) return absl::OkStatus();
  return BadInput("nothing can be at least infinity, or at most minus infinity; numbers from 1e20 ",
                  "on count as infinite");
}

}  // namespace solvent
