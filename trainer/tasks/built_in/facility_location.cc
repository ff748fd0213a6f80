#include <numeric>

#include "common/validation.h"
#include "trainer/tasks/built_in/families.h"
#include "trainer/tasks/built_in/task_builder.h"

namespace solvent {
namespace {

constexpr int kMostDraws = 1000;
// Opening a facility costs this much more than shipping a unit.
constexpr double kOpeningScale = 100;

struct Sites {
  std::vector<double> capacities;
  std::vector<double> demands;
};

// A positive mean makes at least every second draw count.
void DrawPositive(const v1::Normal& normal, KeyedRandom& random, std::vector<double>& values) {
  for (double& value : values) {
    do {
      value = random.Normal(normal.mean(), normal.stddev());
    } while (value <= 0);
  }
}

// Draws again whichever has a distribution, until the demand can be met.
absl::StatusOr<Sites> DrawFeasible(Sites sites, const v1::Normal* capacities,
                                   const v1::Normal* demands, KeyedRandom& random) {
  for (int draw = 0; draw < kMostDraws; ++draw) {
    if (capacities != nullptr) DrawPositive(*capacities, random, sites.capacities);
    if (demands != nullptr) DrawPositive(*demands, random, sites.demands);
    if (std::accumulate(sites.capacities.begin(), sites.capacities.end(), 0.0) >=
        std::accumulate(sites.demands.begin(), sites.demands.end(), 0.0)) {
      return sites;
    }
  }
  return BadInput("demand exceeded capacity in ", kMostDraws,
                  " draws, so the task is infeasible; raise the capacities or lower the demands");
}

// Variables and costs share one order: each facility's opening, then each facility's shares of
// each customer's demand.
v1::Task BuildTask(const Sites& sites) {
  const int facilities = static_cast<int>(sites.capacities.size());
  const int customers = static_cast<int>(sites.demands.size());
  const auto share = [&](int facility, int customer) {
    return facilities + facility * customers + customer;
  };
  const int variables = share(facilities, 0);
  v1::Task task = NewTask(variables, variables, 2 * variables);
  for (int i = 0; i < facilities; ++i) AddPricedVariable(1, /*integer=*/true, {i, 1}, task);
  for (int i = 0; i < facilities; ++i) {
    for (int j = 0; j < customers; ++j) {
      AddPricedVariable(kInfinity, /*integer=*/false, {share(i, j), sites.demands[j]}, task);
    }
  }
  std::vector<Term> row;
  for (int j = 0; j < customers; ++j) {
    row.clear();
    for (int i = 0; i < facilities; ++i) row.push_back({share(i, j), 1});
    AddConstraint(1, row, 1, *task.mutable_milp());
  }
  for (int i = 0; i < facilities; ++i) {
    row.assign(1, {i, -sites.capacities[i]});
    for (int j = 0; j < customers; ++j) row.push_back({share(i, j), sites.demands[j]});
    AddConstraint(-kInfinity, row, 0, *task.mutable_milp());
  }
  return task;
}

absl::Status CheckPositive(std::string_view field, const v1::Normal& normal) {
  SOLVENT_RETURN_IF_ERROR(CheckNormal(field, normal));
  if (normal.mean() > 0) return absl::OkStatus();
  return BadInput(field, ".mean is ", normal.mean(), "; it must be positive");
}

absl::Status Complete(v1::FacilityLocation& spec) {
  if (!spec.has_facilities()) spec.set_facilities(5);
  if (!spec.has_customers()) spec.set_customers(10);
  SOLVENT_RETURN_IF_ERROR(CheckRange("facilities", spec.facilities(), 1, 1000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("customers", spec.customers(), 1, 1000));
  if (!spec.has_demands()) *spec.mutable_demands() = MakeNormal(2.5, 1.25);
  SOLVENT_RETURN_IF_ERROR(CheckPositive("demands", spec.demands()));
  if (!spec.has_capacities()) {
    const double mean = 2 * spec.demands().mean() * spec.customers() / spec.facilities();
    *spec.mutable_capacities() = MakeNormal(mean, mean / 2);
  }
  SOLVENT_RETURN_IF_ERROR(CheckPositive("capacities", spec.capacities()));
  if (spec.has_task_capacities()) {
    SOLVENT_RETURN_IF_ERROR(CheckPositive("task_capacities", spec.task_capacities()));
  }
  return spec.has_task_demands() ? CheckPositive("task_demands", spec.task_demands())
                                 : absl::OkStatus();
}

}  // namespace

absl::StatusOr<TaskFamily> MakeFacilityLocation(v1::FacilityLocation& spec,
                                                const FamilyOptions& options) {
  SOLVENT_RETURN_IF_ERROR(Complete(spec));
  SOLVENT_RETURN_IF_ERROR(
      CheckNonzeros(spec.facilities() * (2LL * spec.customers() + 1), options.max_nonzeros));
  KeyedRandom base_random(options.seed, Purpose::kBaseTask);
  SOLVENT_ASSIGN_OR_RETURN(
      const Sites base,
      DrawFeasible({std::vector<double>(spec.facilities()), std::vector<double>(spec.customers())},
                   &spec.capacities(), &spec.demands(), base_random));
  std::vector<std::string> names;
  names.reserve(spec.facilities() * (spec.customers() + 1LL));
  for (int i = 0; i < spec.facilities(); ++i) names.push_back(absl::StrCat("open", i));
  for (int i = 0; i < spec.facilities(); ++i) {
    for (int j = 0; j < spec.customers(); ++j) names.push_back(absl::StrCat("ship", i, "_", j));
  }

  TaskFamily family = FamilyOf(BuildTask(base), names, names);
  family.synthetic_scales.assign(spec.facilities(), kOpeningScale);
  family.synthetic_scales.resize(names.size(), 1);
  if (!spec.has_task_capacities() && !spec.has_task_demands()) return family;
  family.generate = [spec, base](KeyedRandom& random) -> absl::StatusOr<v1::Task> {
    SOLVENT_ASSIGN_OR_RETURN(
        const Sites sites,
        DrawFeasible(base, spec.has_task_capacities() ? &spec.task_capacities() : nullptr,
                     spec.has_task_demands() ? &spec.task_demands() : nullptr, random));
    return BuildTask(sites);
  };
  return family;
}

}  // namespace solvent
