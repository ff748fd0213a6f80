#include "trainer/tasks/known_costs.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// Model files may give a coefficient to six digits only.
constexpr double kPriceTolerance = 1e-5;
// A few seconds of multiplications.
constexpr double kMostFittingWork = 2e9;

// "multipliers . prices = coefficient" for each mapped variable of a program, scaled so that each
// row of multipliers has length 1.
struct PriceEquations {
  std::vector<double> Times(Doubles prices) const {
    std::vector<double> products(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      for (const Term& term : rows[i]) products[i] += term.value * prices[term.column];
    }
    return products;
  }

  std::vector<double> TransposeTimes(Doubles by_row) const {
    std::vector<double> products(price_count);
    for (size_t i = 0; i < rows.size(); ++i) {
      for (const Term& term : rows[i]) products[term.column] += term.value * by_row[i];
    }
    return products;
  }

  size_t price_count = 0;
  double nonzeros = 0;
  std::vector<std::vector<Term>> rows;
  std::vector<double> coefficients;
  // Each row's variable, by its index in the program.
  std::vector<int> variables;
};

// An equality over mapped variables alone, such as "each job starts once", makes any multiple of
// its row a constant. Such a part of the objective changes no decision, whether it is a fee or a
// placeholder, so each of these rows may explain coefficients as a price does. Returns their
// number.
int AddEqualitiesAsPrices(const v1::Milp& milp, int first_price,
                          std::vector<std::vector<Term>>& terms) {
  int price = first_price;
  for (int row = 0; row < RowCount(milp); ++row) {
    if (milp.row_lower(row) != milp.row_upper(row)) continue;
    bool all_mapped = true;
    double largest_multiplier = 0;
    double largest_entry = 0;
    ForEachEntry(milp.matrix(), row, [&](int j, double value) {
      all_mapped = all_mapped && !terms[j].empty();
      if (!all_mapped) return;
      largest_multiplier = std::max(largest_multiplier, std::abs(terms[j].front().value));
      largest_entry = std::max(largest_entry, std::abs(value));
    });
    if (!all_mapped || largest_entry == 0) continue;
    // On the scale of the multipliers, so that the fit converges.
    ForEachEntry(milp.matrix(), row, [&](int j, double value) {
      terms[j].push_back({price, value * largest_multiplier / largest_entry});
    });
    ++price;
  }
  return price - first_price;
}

PriceEquations PriceEquationsOf(const NamedProgram& program, const Pricing& pricing) {
  std::vector<std::vector<Term>> terms;
  terms.reserve(program.variables.size());
  for (const int variable : program.variables) terms.push_back(pricing.variables[variable].terms);
  PriceEquations equations{.price_count = pricing.costs.size()};
  equations.price_count +=
      AddEqualitiesAsPrices(program.milp, static_cast<int>(pricing.costs.size()), terms);
  for (int j = 0; j < VariableCount(program.milp); ++j) {
    std::vector<Term>& row = terms[j];
    if (row.empty()) continue;
    double length = 0;
    for (const Term& term : row) length = std::hypot(length, term.value);
    if (length == 0) length = 1;
    for (Term& term : row) term.value /= length;
    equations.nonzeros += static_cast<double>(row.size());
    equations.rows.push_back(std::move(row));
    equations.coefficients.push_back(program.milp.objective(j) / length);
    equations.variables.push_back(j);
  }
  return equations;
}

// What the prices of least squared error leave of each coefficient. They are found by conjugate
// gradients on the normal equations, which needs no more memory than the map itself.
std::vector<double> PriceResiduals(const PriceEquations& equations) {
  std::vector<double> residuals = equations.coefficients;
  std::vector<double> direction = equations.TransposeTimes(residuals);
  double slope = Dot(direction, direction);
  const double flat = 1e-26 * slope;
  const double most_rounds = std::min(100 + 10 * static_cast<double>(equations.price_count),
                                      kMostFittingWork / equations.nonzeros);
  for (int round = 0; round < most_rounds && slope > flat; ++round) {
    const std::vector<double> change = equations.Times(direction);
    const double step = slope / Dot(change, change);
    for (size_t i = 0; i < residuals.size(); ++i) residuals[i] -= step * change[i];
    const std::vector<double> gradient = equations.TransposeTimes(residuals);
    const double before = std::exchange(slope, Dot(gradient, gradient));
    for (size_t k = 0; k < direction.size(); ++k)
      direction[k] = gradient[k] + slope / before * direction[k];
  }
  return residuals;
}

// A variable whose coefficient no prices explain, by its index in the program. One with a nonzero
// coefficient comes first, since that is where a user would look for a fee.
std::optional<int> UnexplainedVariable(const NamedProgram& program, const Pricing& pricing) {
  const PriceEquations equations = PriceEquationsOf(program, pricing);
  // The rounding of one coefficient spreads to all that share a price with it.
  std::vector<double> price_sizes(equations.price_count);
  double largest = 0;
  for (size_t i = 0; i < equations.rows.size(); ++i) {
    const double size = std::abs(equations.coefficients[i]);
    largest = std::max(largest, size);
    for (const Term& term : equations.rows[i])
      price_sizes[term.column] = std::max(price_sizes[term.column], size);
  }
  if (largest == 0) return std::nullopt;
  const std::vector<double> residuals = PriceResiduals(equations);
  std::optional<int> found;
  std::pair<bool, double> worst;
  for (size_t i = 0; i < residuals.size(); ++i) {
    double size = kPriceTolerance * largest;
    for (const Term& term : equations.rows[i])
      size += std::abs(term.value) * price_sizes[term.column];
    const std::pair misfit(equations.coefficients[i] != 0, std::abs(residuals[i]) / size);
    if (misfit.second <= kPriceTolerance || misfit <= worst) continue;
    worst = misfit;
    found = equations.variables[i];
  }
  return found;
}

// Each variable with a predicted cost and a nonzero coefficient, with the first such coefficient.
std::vector<std::string> NonzeroCoefficients(const Pricing& pricing,
                                             std::span<const NamedProgram> programs) {
  std::vector<std::string> found;
  std::vector<bool> listed(pricing.variables.size());
  for (const NamedProgram& program : programs) {
    for (int j = 0; j < VariableCount(program.milp) && !program.keeps_objective; ++j) {
      const int index = program.variables[j];
      const Pricing::Variable& variable = pricing.variables[index];
      if (variable.terms.empty() || program.milp.objective(j) == 0 || listed[index]) continue;
      listed[index] = true;
      found.push_back(absl::StrCat(variable.spelling, " (", program.milp.objective(j), ")"));
    }
  }
  return found;
}

}  // namespace

absl::Status ApplyKnownCosts(v1::KnownCosts choice, const Pricing& pricing,
                             std::span<NamedProgram> programs, Diagnostics& notes) {
  if (!v1::KnownCosts_IsValid(choice)) return BadInput("unknown known_costs ", choice);
  const std::vector<std::string> nonzero = NonzeroCoefficients(pricing, programs);
  if (nonzero.empty()) return absl::OkStatus();
  if (choice == v1::KNOWN_COSTS_KEEP) {
    for (NamedProgram& program : programs) program.keeps_objective = true;
    notes.Note("known-costs-kept",
               "the predicted costs add to these coefficients of the model: " + ListSome(nonzero),
               "known_costs");
    return absl::OkStatus();
  }
  if (!pricing.has_cost_map) return absl::OkStatus();
  for (const NamedProgram& program : programs) {
    if (choice == v1::KNOWN_COSTS_REPLACE || program.keeps_objective) continue;
    const std::optional<int> j = UnexplainedVariable(program, pricing);
    if (!j) continue;
    return BadInput(program.name, ": no prices under the cost map explain its objective, in which ",
                    Quote(pricing.variables[program.variables[*j]].spelling),
                    " has the coefficient ", program.milp.objective(*j),
                    ". If such coefficients are known costs, such as a fee, give `known_costs` ",
                    "keep; if they are placeholders, give `known_costs` replace");
  }
  notes.Note("known-costs-replaced",
             "the cost map replaces these coefficients of the model: " + ListSome(nonzero),
             "known_costs");
  return absl::OkStatus();
}

}  // namespace solvent
