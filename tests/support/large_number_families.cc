#include "tests/support/large_number_families.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

namespace solvent {
namespace {

constexpr int kItems = 9;
constexpr int kSwitches = 3;

double Between(KeyedRandom& random, double low, double high) {
  return std::floor(random.Uniform(low, high + 1));
}

std::vector<double> Draws(KeyedRandom& random, int count, double low, double high) {
  std::vector<double> values(count);
  for (double& value : values) value = Between(random, low, high);
  return values;
}

void AddBinaries(const std::vector<double>& costs, v1::Milp& milp) {
  for (const double cost : costs) AddVariable(0, 1, true, cost, milp);
}

// What a row comes to at a random point of zeros and ones.
double SomeActivity(KeyedRandom& random, const std::vector<double>& row) {
  return Dot(row, Draws(random, static_cast<int>(row.size()), 0, 1));
}

KnownProgram Enumerated(const v1::Milp& milp) { return {milp, Enumerate(milp)}; }

// Rows of binaries.

// Weights such as 200,008 under a budget that many choices nearly meet.
KnownProgram CapitalBudget(KeyedRandom& random, double large) {
  v1::Milp milp;
  AddBinaries(Draws(random, kItems + kSwitches, -45, -5), milp);
  for (int row = 0; row < 2; ++row) {
    std::vector<double> weights = Draws(random, kItems + kSwitches, 1, 3);
    for (double& weight : weights) weight = weight * large + Between(random, 0, 20);
    AddDenseRow({-kInfinity, weights, Between(random, 10, 17) * large + Between(random, 30, 90)},
                milp);
  }
  return Enumerated(milp);
}

// The same in thirds, so that the weights are no decimals.
KnownProgram CapitalBudgetInThirds(KeyedRandom& random, double large) {
  KnownProgram program = CapitalBudget(random, large);
  // A point that misses a row must still miss it by more than the check allows.
  const double divisor = 3 * std::min(large, 1e4);
  for (double& value : *program.milp.mutable_matrix()->mutable_values()) value /= divisor;
  for (double& side : *program.milp.mutable_row_upper()) side /= divisor;
  return program;
}

// The same where each unit over a budget costs more than all projects earn.
KnownProgram SoftBudget(KeyedRandom& random, double large) {
  const KnownProgram hard = CapitalBudget(random, large);
  KnownProgram program{.answer = hard.answer};
  AddBinaries({hard.milp.objective().begin(), hard.milp.objective().end()}, program.milp);
  for (int row = 0; row < RowCount(hard.milp); ++row) {
    std::vector<Term> terms;
    ForEachEntry(hard.milp.matrix(), row,
                 [&](int j, double value) { terms.push_back({j, value}); });
    terms.push_back({AddVariable(0, kInfinity, false, 1000, program.milp), -1});
    AddConstraint(-kInfinity, terms, hard.milp.row_upper(row), program.milp);
  }
  return program;
}

// Small entries for the items, and `switches` for the last variables.
std::vector<double> SwitchedRow(KeyedRandom& random, const std::vector<double>& switches) {
  std::vector<double> row = Draws(random, kItems, 0, 25);
  row.insert(row.end(), switches.begin(), switches.end());
  return row;
}

KnownProgram BinaryEqualities(KeyedRandom& random, double large) {
  v1::Milp milp;
  AddBinaries(Draws(random, kItems + kSwitches, -50, 50), milp);
  const std::vector<double> point = Draws(random, kItems + kSwitches, 0, 1);
  for (const auto& switches : {std::vector{-large, 0.0, large}, std::vector{0.0, -large, large}}) {
    const std::vector<double> row = SwitchedRow(random, switches);
    // One row in eight is moved, which leaves many of those programs infeasible.
    const double side = Dot(row, point) + (random.Index(8) == 0 ? 1 : 0);
    AddDenseRow({side, row, side}, milp);
  }
  return Enumerated(milp);
}

// Large and small amounts that must add up exactly.
KnownProgram ExactChange(KeyedRandom& random, double large) {
  v1::Milp milp;
  AddBinaries(Draws(random, kItems + kSwitches, -50, 50), milp);
  std::vector<double> row = Draws(random, 6, large / 2, large);
  while (row.size() < kItems + kSwitches) row.push_back(Between(random, 25, 40));
  const double side = SomeActivity(random, row);
  AddDenseRow({side, row, side}, milp);
  AddDenseRow({-kInfinity, std::vector<double>(row.size(), 1), 7}, milp);
  return Enumerated(milp);
}

v1::Milp ItemsAndSwitches(KeyedRandom& random) {
  v1::Milp milp;
  AddBinaries(Draws(random, kItems, -45, -5), milp);
  AddBinaries(Draws(random, kSwitches, -20, 70), milp);
  return milp;
}

KnownProgram TwoSidedRows(KeyedRandom& random, double large) {
  v1::Milp milp = ItemsAndSwitches(random);
  for (int k = 0; k < kSwitches; ++k) {
    std::vector<double> row(kItems + kSwitches);
    for (int count = 0; count < 3; ++count) row[random.Index(kItems)] = Between(random, 1, 8);
    row[kItems + k] = -large;
    AddDenseRow({Between(random, 0, 3) - large, row, 0}, milp);
  }
  AddDenseRow({-kInfinity, SwitchedRow(random, {}), Between(random, 30, 70)}, milp);
  return Enumerated(milp);
}

KnownProgram TwoSwitches(KeyedRandom& random, double large) {
  v1::Milp milp = ItemsAndSwitches(random);
  for (int row = 0; row < 5; ++row) {
    std::vector<double> switches(kSwitches);
    const int left_out = random.Index(kSwitches);
    double side = Between(random, 30, 60);
    for (int k = 0; k < kSwitches; ++k) {
      if (k != left_out) switches[k] = random.Index(3) == 0 ? -large : large;
      side += std::max(switches[k], 0.0);
    }
    AddDenseRow({-kInfinity, SwitchedRow(random, switches), side}, milp);
  }
  return Enumerated(milp);
}

// Large integers.

// Five integers within 4 of an origin, under one equality and three inequalities.
v1::Milp FewIntegers(KeyedRandom& random, const std::vector<double>& origin) {
  v1::Milp milp;
  std::vector<double> point;
  for (const double lower : origin) {
    AddVariable(lower, lower + 4, true, Between(random, -20, 20), milp);
    point.push_back(lower + Between(random, 0, 4));
  }
  for (int row = 0; row < 4; ++row) {
    const std::vector<double> entries = Draws(random, 5, -9, 9);
    const double side = Dot(entries, point) + (row == 0 ? 0 : Between(random, -1, 12));
    AddDenseRow({row == 0 ? side : -kInfinity, entries, side}, milp);
  }
  return milp;
}

KnownProgram DistantIntegers(KeyedRandom& random, double large) {
  return Enumerated(FewIntegers(random, Draws(random, 5, large / 2, large)));
}

// The same points, held by rows in place of bounds. Each row holds two variables: the next is
// counted from the one before.
KnownProgram HeldByRows(KeyedRandom& random, const std::vector<double>& origin, double bound) {
  const v1::Milp steps = FewIntegers(random, origin);
  KnownProgram program{.answer = Enumerate(steps)};
  // With z[j] as the sum of the steps up to j, step j is z[j] - z[j - 1].
  const auto over_sums = [](std::vector<double> row) {
    for (int j = 0; j + 1 < row.size(); ++j) row[j] -= row[j + 1];
    return row;
  };
  for (const double cost : over_sums({steps.objective().begin(), steps.objective().end()}))
    AddVariable(-bound, bound, true, cost, program.milp);
  for (int row = 0; row < RowCount(steps); ++row) {
    std::vector<double> entries(origin.size());
    ForEachEntry(steps.matrix(), row, [&](int j, double value) { entries[j] = value; });
    AddDenseRow({steps.row_lower(row), over_sums(entries), steps.row_upper(row)}, program.milp);
  }
  for (int j = 0; j < origin.size(); ++j) {
    std::vector<double> entries(origin.size());
    entries[j] = 1;
    AddDenseRow({origin[j], over_sums(entries), origin[j] + 4}, program.milp);
  }
  return program;
}

KnownProgram WideBounds(KeyedRandom& random, double large) {
  return HeldByRows(random, std::vector<double>(5), 1000 * large);
}

KnownProgram DistantFreeIntegers(KeyedRandom& random, double large) {
  return HeldByRows(random, Draws(random, 5, large / 10, large / 5), kInfinity);
}

// Two products on two machines. The optimum lies near the corner where both are full.
KnownProgram LargeQuantities(KeyedRandom& random, double large) {
  const std::array<std::vector<double>, 2> rows = {
      std::vector{Between(random, 40, 60), Between(random, 5, 25)},
      std::vector{Between(random, 5, 25), Between(random, 40, 60)}};
  const std::vector<double> corner = Draws(random, 2, large / 5, large / 2);
  const std::vector<double> prices = Draws(random, 2, 1, 3);
  v1::Milp milp;
  for (int j = 0; j < 2; ++j)
    AddVariable(0, large, true, -prices[0] * rows[0][j] - prices[1] * rows[1][j], milp);
  for (const std::vector<double>& row : rows)
    AddDenseRow({-kInfinity, row, Dot(row, corner) + Between(random, 0, 60)}, milp);
  // The objective is each machine's use at its price, and the corner leaves at most 60 of each. So
  // a better point leaves at most 240, and lies within 25 units of it.
  v1::Milp near = milp;
  for (int j = 0; j < 2; ++j) {
    near.set_variable_lower(j, corner[j] - 25);
    near.set_variable_upper(j, corner[j] + 25);
  }
  return {milp, Enumerate(near)};
}

// Switched quantities.

// Adds rows that let `quantity` exceed zero only where `open` is 1. They do so for any `large`.
using Link = std::function<void(int quantity, int open, double large, v1::Milp& milp)>;

void DirectLink(int quantity, int open, double large, v1::Milp& milp) {
  AddConstraint(-kInfinity, {{{quantity, 1}, {open, -large}}}, 0, milp);
}

// Suppliers with a fixed charge meet a demand.
KnownProgram Suppliers(KeyedRandom& random, double large, const Link& link) {
  const int count = 5 + random.Index(4);
  const std::vector<double> capacities = Draws(random, count, 10, 50);
  const std::vector<double> prices = Draws(random, count, 3, 18);
  const std::vector<double> charges = Draws(random, count, 40, 280);
  const double demand = Between(random, 30, 50 + 10 * count);
  const auto build = [&](const Link& by, double big_m) {
    v1::Milp milp;
    for (int j = 0; j < count; ++j) AddVariable(0, capacities[j], false, prices[j], milp);
    AddBinaries(charges, milp);
    AddDenseRow({demand, std::vector<double>(count, 1), kInfinity}, milp);
    for (int j = 0; j < count; ++j) by(j, count + j, big_m, milp);
    return milp;
  };
  return {build(link, large), SolveWithHighs(build(DirectLink, 50))};
}

KnownProgram AliasedSwitch(KeyedRandom& random, double large) {
  return Suppliers(random, large, [](int quantity, int open, double big_m, v1::Milp& milp) {
    const int alias = AddVariable(0, 1, false, 0, milp);
    AddConstraint(0, {{{open, -1}, {alias, 1}}}, 0, milp);
    DirectLink(quantity, alias, big_m, milp);
  });
}

// x <= M (1 - t) - M s, where t + s >= 1 - y.
KnownProgram SplitComplement(KeyedRandom& random, double large) {
  return Suppliers(random, large, [](int quantity, int open, double big_m, v1::Milp& milp) {
    const int shut = AddVariable(0, 1, false, 0, milp);
    const int idle = AddVariable(0, 1, false, 0, milp);
    AddConstraint(1, {{{open, 1}, {shut, 1}, {idle, 1}}}, kInfinity, milp);
    AddConstraint(-kInfinity, {{{quantity, 1}, {shut, big_m}, {idle, big_m}}}, big_m, milp);
  });
}

// No row has a large number, but three in a chain multiply to one.
KnownProgram ChainOfSwitches(KeyedRandom& random, double large) {
  return Suppliers(random, large, [](int quantity, int open, double big_m, v1::Milp& milp) {
    const double factor = std::round(std::cbrt(big_m));
    const int first = AddVariable(0, kInfinity, false, 0, milp);
    const int second = AddVariable(0, kInfinity, false, 0, milp);
    AddConstraint(-kInfinity, {{{open, -factor}, {first, 1}}}, 0, milp);
    AddConstraint(-kInfinity, {{{first, -factor}, {second, 1}}}, 0, milp);
    DirectLink(quantity, second, factor, milp);
  });
}

// The large number is on the scale of the quantities, which are counted in a small unit.
KnownProgram SuppliersInBulk(KeyedRandom& random, double large) {
  KnownProgram program = Suppliers(random, 1024, DirectLink);
  v1::Milp& milp = program.milp;
  const double factor = std::exp2(std::ilogb(large / 1024));
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (milp.integer(j)) continue;
    milp.set_variable_upper(j, milp.variable_upper(j) * factor);
    milp.set_objective(j, milp.objective(j) / factor);
  }
  milp.set_row_lower(0, milp.row_lower(0) * factor);
  for (double& value : *milp.mutable_matrix()->mutable_values()) value *= value < 0 ? factor : 1;
  return program;
}

// A ring with chords, most of them free to use, so that no cost bounds a flow.
KnownProgram FlowWithCycles(KeyedRandom& random, double large) {
  const int nodes = 6 + random.Index(4);
  std::vector<std::vector<double>> balances(nodes, std::vector<double>(3 * nodes));
  std::vector<double> prices;
  for (int arc = 0; arc < 3 * nodes; ++arc) {
    const int from = arc < nodes ? arc : random.Index(nodes);
    balances[from][arc] = -1;
    balances[(from + 1 + (arc < nodes ? 0 : random.Index(nodes - 1))) % nodes][arc] = 1;
    prices.push_back(random.Index(4) == 0 ? Between(random, 1, 3) : 0);
  }
  const std::vector<double> charges = Draws(random, 3 * nodes, 20, 190);
  std::vector<double> demands = Draws(random, nodes, 1, 9);
  demands[0] -= Dot(demands, std::vector<double>(nodes, 1));
  const bool whole = random.Index(4) == 0;
  const auto build = [&](double big_m) {
    v1::Milp milp;
    for (const double price : prices) AddVariable(0, kInfinity, whole, price, milp);
    AddBinaries(charges, milp);
    for (int node = 0; node < nodes; ++node)
      AddDenseRow({demands[node], balances[node], demands[node]}, milp);
    for (int arc = 0; arc < 3 * nodes; ++arc) DirectLink(arc, 3 * nodes + arc, big_m, milp);
    return milp;
  };
  return {build(large), SolveWithHighs(build(-demands[0]))};
}

constexpr std::array<LargeNumberFamily, 16> kFamilies = {{
    {"CapitalBudget", CapitalBudget},
    {"CapitalBudgetInThirds", CapitalBudgetInThirds},
    {"SoftBudget", SoftBudget},
    {"BinaryEqualities", BinaryEqualities},
    {"ExactChange", ExactChange},
    {"TwoSidedRows", TwoSidedRows},
    {"TwoSwitches", TwoSwitches},
    {"DistantIntegers", DistantIntegers},
    {"WideBounds", WideBounds},
    {"DistantFreeIntegers", DistantFreeIntegers},
    {"LargeQuantities", LargeQuantities},
    {"AliasedSwitch", AliasedSwitch},
    {"SplitComplement", SplitComplement},
    {"ChainOfSwitches", ChainOfSwitches},
    {"SuppliersInBulk", SuppliersInBulk},
    {"FlowWithCycles", FlowWithCycles},
}};

}  // namespace

std::span<const LargeNumberFamily> LargeNumberFamilies() { return kFamilies; }

}  // namespace solvent
