#include <algorithm>
#include <cmath>

#include "common/validation.h"
#include "trainer/tasks/built_in/families.h"
#include "trainer/tasks/built_in/task_builder.h"

namespace solvent {
namespace {

constexpr double kMeanDemand = 100;
constexpr double kMeanSetupTime = 30;
// The share of a period's capacity that making everything in every period would take.
constexpr double kUtilization = 0.95;
constexpr double kOvertimeCost = 5;
// Shelf life: a lot covers at most this many periods.
constexpr int kLongestCover = 4;

struct Product {
  double setup_cost;
  double setup_time;
  double holding_cost;
};

// For each product and period: set up, make, keep. Then each period's overtime.
v1::Task BuildTask(const std::vector<Product>& products, int periods, KeyedRandom& random) {
  const int count = static_cast<int>(products.size());
  v1::Task task;
  v1::Milp& milp = *task.mutable_milp();
  task.mutable_cost_map()->set_cost_count(count * periods);
  std::vector<std::vector<Term>> usage(periods);
  std::vector<double> demand(periods);
  for (int i = 0; i < count; ++i) {
    for (double& amount : demand) amount = std::round(random.Uniform(0.2, 1.8) * kMeanDemand);
    for (int t = 0; t < periods; ++t) {
      const int setup = AddKnownVariable(1, /*integer=*/true, products[i].setup_cost, task);
      const int make = AddPricedVariable(kInfinity, /*integer=*/false, {i * periods + t, 1}, task);
      const int keep = AddKnownVariable(t + 1 < periods ? kInfinity : 0, /*integer=*/false,
                                        products[i].holding_cost, task);
      std::vector<Term> balance = {{make, 1}, {keep, -1}};
      if (t > 0) balance.insert(balance.begin(), {setup - 1, 1});
      AddConstraint(demand[t], balance, demand[t], milp);
      double largest_lot = 0;
      for (int u = t; u < std::min(periods, t + kLongestCover); ++u) largest_lot += demand[u];
      AddConstraint(-kInfinity, {{{setup, -largest_lot}, {make, 1}}}, 0, milp);
      // With no set-up, stock must cover the demand. This is implied, but tightens the relaxation.
      if (t > 0) AddConstraint(demand[t], {{{setup - 1, 1}, {setup, demand[t]}}}, kInfinity, milp);
      usage[t].insert(usage[t].end(), {{setup, products[i].setup_time}, {make, 1}});
    }
  }
  for (std::vector<Term>& row : usage) {
    row.push_back({AddKnownVariable(kInfinity, /*integer=*/false, kOvertimeCost, task), -1});
    AddConstraint(-kInfinity, row, count * (kMeanDemand + kMeanSetupTime) / kUtilization, milp);
  }
  return task;
}

}  // namespace

absl::StatusOr<TaskFamily> MakeLotSizing(v1::LotSizing& spec, const FamilyOptions& options) {
  if (!spec.has_products()) spec.set_products(70);
  if (!spec.has_periods()) spec.set_periods(24);
  SOLVENT_RETURN_IF_ERROR(CheckRange("products", spec.products(), 1, 1000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("periods", spec.periods(), 1, 200));
  const int periods = spec.periods();
  SOLVENT_RETURN_IF_ERROR(
      CheckNonzeros(spec.products() * (9LL * periods - 3) + periods, options.max_nonzeros));

  KeyedRandom random(options.seed, Purpose::kBaseTask);
  std::vector<Product> products;
  std::vector<std::string> variable_names;
  std::vector<std::string> cost_names;
  for (int i = 0; i < spec.products(); ++i) {
    products.push_back({.setup_cost = random.Uniform(20, 60),
                        .setup_time = std::round(random.Uniform(0.5, 1.5) * kMeanSetupTime),
                        .holding_cost = random.Uniform(0.2, 0.6)});
    for (int t = 0; t < periods; ++t) {
      for (const char* kind : {"setup", "make", "keep"}) {
        variable_names.push_back(absl::StrCat(kind, i, "_", t));
      }
      cost_names.push_back(absl::StrCat("make", i, "_", t));
    }
  }
  for (int t = 0; t < periods; ++t) variable_names.push_back(absl::StrCat("overtime", t));

  TaskFamily family = FamilyOf(BuildTask(products, periods, random), variable_names, cost_names);
  if (spec.vary_demands()) {
    family.generate = [products, periods](KeyedRandom& draws) {
      return BuildTask(products, periods, draws);
    };
  }
  return family;
}

}  // namespace solvent
