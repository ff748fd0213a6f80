#include "trainer/tasks/carry/open_program.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "common/quadratic.h"

namespace solvent {
namespace {

int PlaceAmongRecourse(const Stages& stages, int variable) {
  return static_cast<int>(std::ranges::lower_bound(stages.recourse, variable) -
                          stages.recourse.begin());
}

// The sides of a row that holds, or of one that stands for a bound, once the entry is moved left.
std::pair<double, double> SidesOf(const Place& place) {
  using Field = Place::Field;
  const bool is_lower = place.field == Field::kRowLower || place.field == Field::kVariableLower;
  const bool is_upper = place.field == Field::kRowUpper || place.field == Field::kVariableUpper;
  return {is_upper ? -kInfinity : 0, is_lower ? kInfinity : 0};
}

}  // namespace

double ValueCurve::WorthAt(double amount) const {
  // A solve leaves an amount on a knot only to within its tolerance.
  const double after = amount + 1e-6 * (knots.back() - knots.front());
  const auto next = std::ranges::upper_bound(knots, after);
  if (next == knots.begin()) return std::max(worths.front(), 0.0);
  if (next == knots.end()) return std::min(worths.back(), 0.0);
  return worths[next - knots.begin() - 1];
}

OpenProgram::OpenProgram(const Program& program, Carried carried)
    : carried_(carried), milp_(program.task->milp()), objective_(program.objective) {
  milp_.clear_variable_names();
  milp_.clear_row_names();
}

OpenProgram::OpenProgram(v1::Sense sense, Carried carried) : carried_(carried) {
  milp_.set_sense(sense);
}

OpenProgram OpenProgram::OfDecision(const Program& program, Carried carried, const Stages* stages,
                                    size_t scenarios) {
  OpenProgram open(program, carried);
  for (const CarriedAmount& amount : carried) {
    const int j = amount.variable;
    const int copies =
        stages != nullptr && stages->is_recourse[j] ? static_cast<int>(scenarios) : 1;
    std::vector<Term>& terms = open.amounts_.emplace_back().terms;
    terms.push_back({j, 1.0 / copies});
    for (int copy = 1; stages != nullptr && copy < copies; ++copy) {
      const size_t first = stages->is_recourse.size() + (copy - 1) * stages->recourse.size();
      terms.push_back({static_cast<int>(first) + PlaceAmongRecourse(*stages, j), 1.0 / copies});
    }
  }
  return open;
}

OpenProgram OpenProgram::OfRecourse(const Program& rest, Carried carried, const Stages& stages,
                                    Doubles decision) {
  OpenProgram open(rest, carried);
  for (const CarriedAmount& amount : carried) {
    const int j = amount.variable;
    open.amounts_.push_back(stages.is_recourse[j] ? Expression{{{PlaceAmongRecourse(stages, j), 1}}}
                                                  : Expression{.constant = decision[j]});
  }
  return open;
}

OpenProgram OpenProgram::OfFreeState(const v1::Milp& task, Carried carried) {
  OpenProgram open(task.sense(), carried);
  for (const CarriedAmount& amount : carried) {
    const int j = amount.variable;
    open.amounts_.push_back(
        {{{open.Add(task.variable_lower(j), task.variable_upper(j), /*integer=*/false, 0), 1}}});
  }
  return open;
}

OpenProgram OpenProgram::OfState(const v1::Milp& task, Carried carried, Doubles state) {
  OpenProgram open(task.sense(), carried);
  for (const double amount : state) open.amounts_.push_back({.constant = amount});
  return open;
}

int OpenProgram::Add(double lower, double upper, bool integer, double objective) {
  objective_.push_back(objective);
  return AddVariable(lower, upper, integer, 0, milp_);
}

void OpenProgram::AddRowLess(const Expression& amount, double lower, std::span<const Term> terms,
                             double upper) {
  std::vector<Term> all = amount.terms;
  for (Term& term : all) term.value = -term.value;
  all.insert(all.end(), terms.begin(), terms.end());
  AddConstraint(lower + amount.constant, all, upper + amount.constant, milp_);
}

void OpenProgram::AddRowsOf(const v1::Milp& next, int first) {
  absl::flat_hash_map<int, std::vector<size_t>> amounts_of_row;
  for (size_t i = 0; i < carried_.size(); ++i) amounts_of_row[carried_[i].place.row].push_back(i);
  std::vector<Term> terms;
  for (int row = 0; row < RowCount(next); ++row) {
    terms.clear();
    ForEachEntry(next.matrix(), row,
                 [&](int j, double value) { terms.push_back({first + j, value}); });
    double lower = next.row_lower(row);
    double upper = next.row_upper(row);
    if (const auto found = amounts_of_row.find(row); found != amounts_of_row.end()) {
      for (const size_t i : found->second) {
        const auto [low, high] = SidesOf(carried_[i].place);
        AddRowLess(amounts_[i], low, terms, high);
        if (low == 0) lower = -kInfinity;
        if (high == 0) upper = kInfinity;
      }
    }
    if (lower > -kInfiniteBound || upper < kInfiniteBound)
      AddConstraint(lower, terms, upper, milp_);
  }
}

int OpenProgram::AddPeriod(const Program& next) {
  const v1::Milp& milp = next.task->milp();
  const int first = VariableCount(milp_);
  for (int j = 0; j < VariableCount(milp); ++j)
    Add(milp.variable_lower(j), milp.variable_upper(j), milp.integer(j), next.objective[j]);
  ForEachProduct(
      milp, [&](int i, int j, double value) { AddProduct(first + i, first + j, value, milp_); });
  AddRowsOf(milp, first);
  for (size_t i = 0; i < carried_.size(); ++i) {
    if (const Place& place = carried_[i].place; place.row < 0) {
      const int j = first + place.variable;
      const auto [low, high] = SidesOf(place);
      AddRowLess(amounts_[i], low, {{{j, 1}}}, high);
      if (low == 0) milp_.set_variable_lower(j, -kInfinity);
      if (high == 0) milp_.set_variable_upper(j, kInfinity);
    }
    amounts_[i] = {{{first + carried_[i].variable, 1}}};
  }
  return first;
}

int OpenProgram::AddRelay() {
  const int first = RowCount(milp_);
  for (Expression& amount : amounts_) {
    Expression relayed{{{Add(-kInfinity, kInfinity, /*integer=*/false, 0), 1}}};
    AddRowLess(amount, 0, relayed.terms, 0);
    amount = std::move(relayed);
  }
  return first;
}

void OpenProgram::AddValues(std::span<const ValueCurve> curves) {
  const double sign = -MinimizingSign(milp_);
  std::vector<Term> pieces;
  for (size_t i = 0; i < curves.size(); ++i) {
    if (amounts_[i].terms.empty()) continue;
    const auto& [knots, worths] = curves[i];
    const auto add = [&](double length, double direction, double worth) {
      pieces.push_back({Add(0, length, /*integer=*/false, sign * direction * worth), direction});
    };
    pieces.clear();
    add(kInfinity, -1, std::max(worths.front(), 0.0));
    for (size_t k = 0; k < worths.size(); ++k) add(knots[k + 1] - knots[k], 1, worths[k]);
    add(kInfinity, 1, std::min(worths.back(), 0.0));
    AddRowLess(amounts_[i], -knots.front(), pieces, -knots.front());
  }
}

void OpenProgram::AddWorths(Doubles worths) {
  for (size_t i = 0; i < worths.size(); ++i) {
    for (const Term& term : amounts_[i].terms)
      objective_[term.column] -= MinimizingSign(milp_) * worths[i] * term.value;
  }
}

Program OpenProgram::Close() && {
  v1::Task task;
  *task.mutable_milp() = std::move(milp_);
  return {Share(std::move(task)), std::move(objective_)};
}

}  // namespace solvent
