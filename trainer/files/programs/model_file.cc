#include "trainer/files/programs/model_file.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "absl/strings/match.h"
#include "common/milp.h"
#include "common/quadratic.h"
#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/files/programs/lp_reader.h"
#include "trainer/files/programs/mps_reader.h"
#include "trainer/files/programs/oracle_file.h"
#include "trainer/files/quote.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

// Solvers take a smaller coefficient for zero.
constexpr double kSmallestCoefficient = 1e-12;

bool HasModelEnding(std::string_view file_name, std::string_view ending) {
  return absl::EndsWithIgnoreCase(file_name, ending) ||
         absl::EndsWithIgnoreCase(file_name, absl::StrCat(ending, ".gz"));
}

// Puts a row's terms in order of column, adds up those of one column, and drops zeros.
std::span<Term> Consolidate(std::span<Term> terms) {
  if (!std::ranges::is_sorted(terms, {}, &Term::column))
    std::ranges::stable_sort(terms, {}, &Term::column);
  size_t kept = 0;
  for (size_t i = 0; i < terms.size();) {
    Term sum = terms[i];
    for (++i; i < terms.size() && terms[i].column == sum.column; ++i) sum.value += terms[i].value;
    if (sum.value != 0) terms[kept++] = sum;
  }
  return terms.first(kept);
}

double FiniteMagnitude(double lower, double upper) {
  return std::max(std::isinf(lower) ? 0 : std::abs(lower), std::isinf(upper) ? 0 : std::abs(upper));
}

// Drops coefficients that are only rounding errors, such as what a tool leaves of 0.1 + 0.2 - 0.3.
// Such dust is tiny beside the rest of its row. A tiny coefficient that matters to its row comes
// from the model's units, and cannot be dropped.
absl::StatusOr<std::span<Term>> WithoutDust(const ParsedProgram& parsed,
                                            const ParsedProgram::Row& row, std::span<Term> terms,
                                            std::vector<std::string>& dropped) {
  double scale = FiniteMagnitude(row.lower, row.upper);
  for (const Term& term : terms) scale = std::max(scale, std::abs(term.value));
  size_t kept = 0;
  for (const Term& term : terms) {
    if (std::abs(term.value) > kSmallestCoefficient) {
      terms[kept++] = term;
      continue;
    }
    const ParsedProgram::Variable& variable = parsed.variables[term.column];
    const double size = std::abs(term.value);
    if (size > 1e-9 * scale || size * FiniteMagnitude(variable.lower, variable.upper) > 1e-6) {
      return BadInput("line ", row.line, ": the row's coefficient ", term.value, " of ",
                      Quote(variable.name), " is too small for a solver; change the model's units");
    }
    dropped.push_back(absl::StrCat(variable.name, " in the row of line ", row.line));
  }
  return terms.first(kept);
}

absl::Status AddParsedRows(ParsedProgram& parsed, v1::Milp& milp) {
  // A counting sort by row, after which `ends[i]` is where row i ends.
  std::vector<size_t> ends(parsed.rows.size() + 1);
  for (const ParsedProgram::Entry& entry : parsed.entries) ++ends[entry.row + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Term> all(parsed.entries.size());
  for (const ParsedProgram::Entry& entry : std::exchange(parsed.entries, {}))
    all[ends[entry.row]++] = {entry.column, entry.value};

  milp.mutable_matrix()->mutable_columns()->Reserve(static_cast<int>(all.size()));
  milp.mutable_matrix()->mutable_values()->Reserve(static_cast<int>(all.size()));
  const bool has_names =
      std::ranges::any_of(parsed.rows, [](auto& row) { return !row.name.empty(); });
  std::vector<std::string> dust;
  for (size_t i = 0, start = 0; i < parsed.rows.size(); start = ends[i++]) {
    const ParsedProgram::Row& row = parsed.rows[i];
    SOLVENT_ASSIGN_OR_RETURN(
        const std::span<Term> terms,
        WithoutDust(parsed, row, Consolidate(std::span(all).subspan(start, ends[i] - start)),
                    dust));
    AddConstraint(row.lower, terms, row.upper, milp);
    if (!has_names) continue;
    milp.add_row_names(row.name.empty() ? absl::StrCat("(row ", i + 1, ")")
                                        : std::string(row.name));
  }
  if (parsed.rows.empty()) milp.clear_matrix();
  parsed.NoteNames("coefficients of 1e-12 or less are rounding errors, and are dropped", dust);
  return absl::OkStatus();
}

// Each product is stored once, so that the same objective gives the same program from any tool.
void AddParsedProducts(std::vector<ParsedProgram::Entry> products, v1::Milp& milp) {
  const auto place = [](const ParsedProgram::Entry& one) -> std::pair<int, int> {
    return std::minmax(one.row, one.column);
  };
  std::ranges::stable_sort(products, {}, place);
  double sum = 0;
  for (size_t k = 0; k < products.size(); ++k) {
    sum += products[k].value;
    if (k + 1 < products.size() && place(products[k + 1]) == place(products[k])) continue;
    AddProduct(place(products[k]).first, place(products[k]).second, std::exchange(sum, 0), milp);
  }
}

absl::StatusOr<ModelFile> ParseByName(const std::string& file_name, std::string_view bytes,
                                      ProgramLimits limits) {
  if (!NamesModelFile(file_name))
    return BadInput(
        "a model file's name must end in .lp or .mps, with or without .gz, or in .oracle");
  // The program gets its own copy of the names, which may be most of the text.
  SOLVENT_RETURN_IF_ERROR(limits.budget.Hold(bytes.size(), 2));
  SOLVENT_ASSIGN_OR_RETURN(const std::string_view text, Utf8Text(bytes));
  if (HasModelEnding(file_name, ".oracle")) {
    SOLVENT_ASSIGN_OR_RETURN(v1::Milp milp, ParseOracleFile(text, limits));
    return ModelFile{.milp = std::move(milp)};
  }
  SOLVENT_ASSIGN_OR_RETURN(ParsedProgram parsed, HasModelEnding(file_name, ".lp")
                                                     ? ParseLp(text, limits)
                                                     : ParseMps(text, limits));
  ModelFile file{.sense_is_lost = parsed.sense_is_lost};
  v1::Milp& milp = file.milp;
  milp.set_sense(parsed.maximize ? v1::SENSE_MAXIMIZE : v1::SENSE_MINIMIZE);
  milp.set_objective_constant(parsed.constant);
  for (const ParsedProgram::Variable& variable : parsed.variables) {
    AddVariable(variable.lower, variable.upper, variable.integer, variable.objective, milp);
    milp.add_variable_names(variable.name);
  }
  SOLVENT_RETURN_IF_ERROR(AddParsedRows(parsed, milp));
  AddParsedProducts(std::move(parsed.products), milp);
  SOLVENT_RETURN_IF_ERROR(ValidateMilp(milp));
  for (const std::string& note : parsed.notes)
    file.notes.push_back(absl::StrCat(file_name, ": ", note));
  return file;
}

}  // namespace

bool NamesModelFile(std::string_view file_name) {
  return HasModelEnding(file_name, ".lp") || HasModelEnding(file_name, ".mps") ||
         HasModelEnding(file_name, ".oracle");
}

absl::StatusOr<ModelFile> ParseModelFile(const std::string& file_name, std::string_view text,
                                         const ProgramLimits& limits) {
  return Within(file_name, ParseByName(file_name, text, limits));
}

absl::StatusOr<v1::Milp> ReadModelFile(const std::string& file_name, std::string_view text) {
  SOLVENT_ASSIGN_OR_RETURN(ModelFile file, ParseModelFile(file_name, text));
  return std::move(file.milp);
}

}  // namespace solvent
