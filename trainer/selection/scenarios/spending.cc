#include "trainer/selection/scenarios/spending.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>
#include <utility>

#include "common/disjoint_sets.h"
#include "common/status_macros.h"
#include "trainer/evaluation/quantiles.h"
#include "trainer/evaluation/recourse_batch.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/distribution/standard_errors.h"
#include "trainer/selection/distribution/thinning.h"
#include "trainer/tasks/scenarios/recourse_blocks.h"

namespace solvent {
namespace {

constexpr double kStep = 0.45;

// The normal deviate at a place among `steps` steps that lie around zero.
double DeviateAt(double place, size_t steps) {
  return kStep * (place - static_cast<double>(steps) / 2);
}

double Bell(double distance, double width) {
  return std::exp(-distance * distance / (2 * width * width)) / width;
}

DisjointSets JointColumns(const ProblemData& problem, const v1::Distribution& distribution,
                          std::span<const v1::CostOrder> close_orders) {
  DisjointSets sets(distribution.column_count());
  // A tail is that of the whole objective.
  if (problem.aims.tail_weight > 0) {
    for (int column = 1; column < distribution.column_count(); ++column) sets.Join(0, column);
    return sets;
  }
  const auto join = [&](int one, int other) {
    sets.Join(distribution.columns(one), distribution.columns(other));
  };
  for (const Uncertainty::Origin& origin : problem.uncertainty->origins()) {
    v1::Task task = origin.bare;
    SetPredicted(origin.stages, std::vector<double>(distribution.columns_size(), 1), task);
    for (const RecourseBlock& block : FindBlocks(task, origin.stages)) {
      for (const int k : block.costs) join(block.costs.front(), k);
    }
  }
  // A plan would trade on two prices that had crossed. Two demands that cross gain it nothing.
  const int first_entry = distribution.columns_size() - problem.uncertainty->entry_count();
  for (const v1::CostOrder& order : close_orders) {
    if (std::min(order.lower(), order.upper()) < first_entry) join(order.lower(), order.upper());
  }
  return sets;
}

}  // namespace

Spending::Spending(const ProblemData& problem, const v1::Distribution& distribution,
                   std::span<const v1::CostOrder> close_orders, size_t count)
    : count_(count),
      aims_at_tail_(problem.aims.tail_weight > 0),
      of_entries_(ColumnsOfEntries(distribution, problem.data.schema.uncertain_entries_size())),
      profiles_(distribution.column_count()) {
  DisjointSets sets = JointColumns(problem, distribution, close_orders);
  std::map<int, std::vector<int>> blocks;
  for (int column = 0; column < distribution.column_count(); ++column)
    blocks[sets.Find(column)].push_back(column);
  for (auto& [root, columns] : blocks) blocks_.push_back(std::move(columns));
}

absl::StatusOr<Spending> Spending::Find(const ScenarioSolves& job,
                                        const HeldOutScenarios& scenarios,
                                        std::span<const v1::CostOrder> close_orders, size_t count) {
  constexpr size_t kPilots = 16;
  const HeldOutDistribution& held_out = scenarios.held_out();
  Spending spending(job.problem, held_out.distribution, close_orders, count);
  const std::vector<int> all = job.problem.data.Scorable(held_out.samples);
  std::vector<int> pilots;
  for (const int place :
       KeyedRandom(job.seed, Purpose::kScenarios).Permutation(static_cast<int>(all.size()))) {
    if (pilots.size() < kPilots) pilots.push_back(all[place]);
  }
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Played> plans, spending.Pilot(job, scenarios, pilots));
  for (const Played& plan : plans) spending.work_ += plan.work / std::ssize(plans);
  if (job.problem.uncertainty != nullptr)
    SOLVENT_RETURN_IF_ERROR(spending.Climb(job, held_out, plans));
  return spending;
}

absl::StatusOr<std::vector<Played>> Spending::Pilot(const ScenarioSolves& job,
                                                    const HeldOutScenarios& scenarios,
                                                    std::span<const int> pilots) {
  // A quicker solve would be over before a few rounds of messages are.
  constexpr std::int64_t kLeastWorkToSplit = 200'000;
  const auto work_of = [](const std::vector<Played>& plans) {
    std::int64_t work = 0;
    for (const Played& plan : plans) work += plan.work;
    return work;
  };
  const std::span<const int> first = pilots.first(std::min<size_t>(2, pilots.size()));
  SOLVENT_ASSIGN_OR_RETURN(std::vector<Played> plans, Play(job, Plan(scenarios), first));
  if (work_of(plans) > kLeastWorkToSplit * std::ssize(plans)) {
    splits_ = true;
    SOLVENT_ASSIGN_OR_RETURN(std::vector<Played> in_parts, Play(job, Plan(scenarios), first));
    // Parts go side by side, which is worth a quarter more work in all.
    splits_ = in_parts.size() == plans.size() && 4 * work_of(in_parts) < 5 * work_of(plans);
    if (splits_) plans = std::move(in_parts);
  }
  SOLVENT_ASSIGN_OR_RETURN(std::vector<Played> rest,
                           Play(job, Plan(scenarios), pilots.subspan(first.size())));
  std::ranges::move(rest, std::back_inserter(plans));
  return plans;
}

// Each plan meets a ladder of scenarios, on each rung of which all errors are at one quantile.
absl::Status Spending::Climb(const ScenarioSolves& job, const HeldOutDistribution& held_out,
                             std::span<const Played> plans) {
  const ProblemData& problem = job.problem;
  std::array<std::vector<double>, kSteps + 1> rungs;
  for (size_t column = 0; column < profiles_.size(); ++column) {
    const Marginal marginal(held_out.errors, column);
    for (size_t rung = 0; rung < rungs.size(); ++rung)
      rungs[rung].push_back(
          marginal.Quantile(NormalCdf(DeviateAt(static_cast<double>(rung), kSteps))));
  }
  RecourseBatch recourse(ForDuals(job.options.optima));
  std::vector<Spread> spreads;
  for (const Played& plan : plans) {
    const Spread& spread = spreads.emplace_back(held_out.SpreadOf(problem.data, {&plan.where, 1}));
    for (const std::vector<double>& errors : rungs) {
      const std::vector<double> costs =
          CostsAt(held_out.distribution, problem.data, plan.where.sample, spread, 0, errors);
      recourse.Add(ProgramToDecide(problem, plan.where, costs), StagesOf(problem, plan.where),
                   plan.values);
    }
  }
  SOLVENT_RETURN_IF_ERROR(
      job.solves.CollectDecisions(recourse.Submit(job.solves.lane()), /*may_be_infeasible=*/true));
  for (size_t i = 0; i < plans.size(); ++i) {
    for (size_t step = 0; step < kSteps; ++step) {
      const auto below = recourse.SensitivityOf(i * rungs.size() + step);
      const auto above = recourse.SensitivityOf(i * rungs.size() + step + 1);
      if (!below || !above) continue;
      for (int k = 0; k < problem.data.cost_count(); ++k) {
        const double change = std::abs(above->marginals[k] - below->marginals[k]);
        if (change > 1e-9 * std::abs(above->marginals[k]))
          profiles_[held_out.distribution.columns(k)][step] += change * spreads[i].spreads.costs[k];
      }
    }
  }
  // Shared columns serve series that are yet to come, so they take after all the others.
  Profile all = {};
  for (const Profile& profile : profiles_)
    std::ranges::transform(all, profile, all.begin(), std::plus());
  std::fill_n(profiles_.begin(), held_out.distribution.shared_columns(), all);
  return absl::OkStatus();
}

// The scenarios' ranges are cut evenly by a density over normal deviates. A part of it is a bell
// that is wider than the errors' own, so that any tail has a few, and the rest follows the profile.
std::vector<double> Spending::ChancesFor(std::span<const int> columns, size_t rows) const {
  // Joint scenarios are real samples, so very unequal chances would leave few that count.
  const bool is_single = columns.size() == 1;
  const double width = is_single ? 1.7 : 1.25;
  Profile profile = {};
  for (const int column : columns)
    std::ranges::transform(profile, profiles_[column], profile.begin(), std::plus());
  const double total = std::accumulate(profile.begin(), profile.end(), 0.0);
  const double focus = total > 0 && is_single && !aims_at_tail_ ? 0.65 : 0;

  constexpr int kGrid = 400;
  const double reach = NormalQuantile(1 - 0.25 / static_cast<double>(rows));
  const auto deviate_at = [&](double place) { return reach * (2 * place / kGrid - 1); };
  std::vector<double> sums = {0};
  for (int at = 0; at < kGrid; ++at) {
    const double deviate = deviate_at(at + 0.5);
    double density = (1 - focus) * Bell(deviate, width);
    for (size_t step = 0; step < kSteps && focus > 0; ++step) {
      density += focus * profile[step] / total *
                 Bell(deviate - DeviateAt(static_cast<double>(step) + 0.5, kSteps), kStep / 1.5);
    }
    sums.push_back(sums.back() + density);
  }
  std::vector<double> chances;
  double below = 0;
  for (size_t s = 1; s < count_; ++s) {
    const double sum = sums.back() * static_cast<double>(s) / static_cast<double>(count_);
    const auto after = std::ranges::upper_bound(sums, sum);
    const double place =
        static_cast<double>(after - sums.begin()) - (*after - sum) / (*after - *(after - 1));
    const double level = NormalCdf(deviate_at(place));
    chances.push_back(level - std::exchange(below, level));
  }
  chances.push_back(1 - below);
  return chances;
}

HeldOutScenarios Spending::Plan(const HeldOutScenarios& scenarios) const {
  const Predictions& errors = scenarios.held_out().errors;
  const size_t width = errors.width;
  v1::Planning planning;
  planning.set_splits(splits_);
  Predictions thinned{width, std::vector<double>(count_ * width)};
  planning.mutable_chances()->Resize(static_cast<int>(thinned.costs.size()), 0);
  planning.mutable_blocks()->Resize(static_cast<int>(width), 0);
  for (int block = 0; block < blocks_.size(); ++block) {
    const std::vector<double> chances = ChancesFor(blocks_[block], errors.costs.size() / width);
    ThinErrors(errors, blocks_[block], chances, thinned);
    for (const int column : blocks_[block]) {
      planning.set_blocks(column, block);
      for (size_t s = 0; s < count_; ++s)
        planning.set_chances(static_cast<int>(s * width) + column, chances[s]);
    }
  }
  planning.mutable_errors()->Assign(thinned.costs.begin(), thinned.costs.end());
  planning.mutable_of_entries()->Assign(of_entries_.begin(), of_entries_.end());
  for (size_t column = 0; column < width; ++column) {
    const Profile& profile = profiles_[column];
    double sum = 0;
    for (size_t step = 0; step < kSteps; ++step)
      sum += profile[step] * DeviateAt(static_cast<double>(step) + 0.5, kSteps);
    const double total = std::accumulate(profile.begin(), profile.end(), 0.0);
    planning.add_pivots(total > 0 ? Marginal(errors, column).Quantile(NormalCdf(sum / total)) : 0);
  }
  return scenarios.With(std::move(planning));
}

}  // namespace solvent
