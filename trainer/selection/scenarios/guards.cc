#include "trainer/selection/scenarios/guards.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "common/status_macros.h"
#include "trainer/evaluation/quantiles.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/distribution/thinning.h"
#include "trainer/tasks/names.h"
#include "trainer/tasks/scenarios/recourse_blocks.h"

namespace solvent {
namespace {

// Guards are first moved either way, and then only outwards.
constexpr int kRoundsEitherWay = 4;
constexpr int kMostRounds = 9;

std::string Percent(double share) { return absl::StrFormat("%.4g%%", 100 * share); }

// One served variable, in whichever tasks have it.
struct Tracked {
  double samples() const { return static_cast<double>(outcomes.size()); }
  double reached() const {
    return static_cast<double>(std::ranges::count_if(outcomes, IsServed, &Outcome::value)) /
           samples();
  }
  // With this share of the samples, a further one is served with a chance of the level itself.
  double Goal(double level) const {
    return std::min(std::ceil((samples() + 1) * level - 1e-9) / samples(), 1.0);
  }

  struct Outcome {
    // The sample's row among the held-out errors.
    size_t row;
    double value;
  };

  std::string name;
  int level = 0;
  // The columns of its block, and the errors that raise it most for their size. It has no guard
  // while it has no direction.
  std::vector<int> columns;
  std::vector<double> direction;
  // How far each sample's errors went in that direction.
  Marginal reaches = Marginal({});
  // The guard stands at this normal deviate's quantile of those.
  double deviate = 0;
  // Under the latest plans.
  std::vector<Outcome> outcomes;
};

class Calibration {
 public:
  Calibration(const ScenarioSolves& job, const HeldOutScenarios& scenarios)
      : job_(job),
        service_(job.problem.aims.service),
        scenarios_(scenarios),
        held_out_(scenarios.held_out()) {
    for (size_t row = 0; row < held_out_.samples.size(); ++row) rows_[held_out_.samples[row]] = row;
    for (const Uncertainty::Origin& origin : job.problem.uncertainty->origins()) Track(origin);
  }

  absl::StatusOr<Guarded> Run(std::span<const int> samples) && {
    std::optional<Guarded> best;
    double least_shortfall = kInfinity;
    for (int round = 0; round < kMostRounds; ++round) {
      const HeldOutScenarios guarded = WithGuards();
      SOLVENT_RETURN_IF_ERROR(Observe(guarded, samples));
      const auto [shortfall, status] = WorstShortfall();
      // Of plans that reach every level, the later ones have been moved to cost less.
      if (shortfall <= least_shortfall) best = {guarded, status};
      least_shortfall = std::min(least_shortfall, shortfall);
      bool has_moved = false;
      for (auto& [key, variable] : variables_) has_moved |= Move(round, variable);
      if (!has_moved) break;
    }
    return best.value_or(Guarded{scenarios_});
  }

 private:
  void Track(const Uncertainty::Origin& origin) {
    for (const RecourseBlock& block : FindBlocks(origin.bare, origin.stages)) {
      std::set<int> columns;
      for (const int k : block.costs) columns.insert(held_out_.distribution.columns(k));
      for (const Served& served : origin.stages.served) {
        if (!std::ranges::binary_search(block.variables, served.variable)) continue;
        variables_.try_emplace(
            FoldName(served.name),
            Tracked{served.name, served.level, {columns.begin(), columns.end()}});
      }
    }
  }

  absl::Status Observe(const Policy& policy, std::span<const int> samples) {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<Played> all, Play(job_, policy, samples));
    has_begun_ = true;
    for (auto& [key, variable] : variables_) variable.outcomes.clear();
    for (const Played& played : all) {
      for (const Served& served : StagesOf(job_.problem, played.where).served) {
        variables_.at(FoldName(served.name))
            .outcomes.push_back({rows_.at(played.where.sample), played.values[served.variable]});
      }
    }
    return absl::OkStatus();
  }

  double ErrorAt(size_t row, int column) const {
    const double error = held_out_.errors[row][column];
    return std::isnan(error) ? 0 : error;
  }

  // The direction is that of the variable's covariance with the errors.
  void Aim(Tracked& variable) const {
    double mean = 0;
    for (const Tracked::Outcome& one : variable.outcomes) mean += one.value / variable.samples();
    std::vector<double> direction(variable.columns.size());
    for (const auto& [row, value] : variable.outcomes) {
      for (size_t i = 0; i < direction.size(); ++i)
        direction[i] += (value - mean) * ErrorAt(row, variable.columns[i]);
    }
    const double length = std::sqrt(Dot(direction, direction));
    // A variable that is always short by as much needs a guard all the same.
    for (double& part : direction) part = length > 0 ? part / length : 0;
    std::vector<double> reaches(variable.outcomes.size());
    for (size_t at = 0; at < reaches.size(); ++at) {
      for (size_t i = 0; i < direction.size(); ++i)
        reaches[at] += direction[i] * ErrorAt(variable.outcomes[at].row, variable.columns[i]);
    }
    variable.direction = std::move(direction);
    variable.reaches = Marginal(std::move(reaches));
  }

  // Returns whether the variable's guard has moved.
  bool Move(int round, Tracked& variable) const {
    // Whole units and neighbours' guards may serve a variable for free, but not on every new day.
    constexpr double kMostInwards = 0.6;
    if (variable.outcomes.empty() || variable.columns.empty()) return false;
    const double one = 1 / variable.samples();
    const auto deviate_of = [&](double share) {
      return NormalQuantile(std::clamp(share, one / 4, 1 - one / 4));
    };
    const double goal = variable.Goal(service_[variable.level].level);
    const double excess = variable.reached() - goal;
    if (variable.direction.empty()) {
      if (excess > -one / 2) return false;
      Aim(variable);
      variable.deviate = deviate_of(goal);
      return true;
    }
    const double step = deviate_of(goal) - deviate_of(variable.reached());
    const double before = variable.deviate;
    if (excess < -one / 2) {
      variable.deviate += std::max(step, 0.04) * std::max(1, round + 1 - kRoundsEitherWay);
    } else if (round < kRoundsEitherWay && excess > std::max(1.5 * one, (1 - goal) / 10)) {
      variable.deviate = std::max(before + 0.7 * step, deviate_of(goal) - kMostInwards);
    }
    return variable.deviate != before;
  }

  // Beyond the farthest sample, a deviate counts as one mean error.
  static double ReachOf(const Tracked& variable) {
    const double farthest = NormalQuantile(1 - 0.5 / std::max(variable.samples(), 1.0));
    return variable.reaches.Quantile(NormalCdf(variable.deviate)) +
           std::max(variable.deviate - farthest, 0.0);
  }

  HeldOutScenarios WithGuards() const {
    v1::Planning planning = *scenarios_.planning();
    std::vector<double> sums(service_.size());
    std::vector<double> counts(service_.size());
    for (const auto& [key, variable] : variables_) {
      // One that no held-out sample had is left to the guard of all others.
      if (has_begun_ && variable.outcomes.empty()) continue;
      v1::Guard& guard = *planning.add_guards();
      guard.set_variable(key);
      for (size_t i = 0; i < variable.direction.size(); ++i) {
        guard.add_columns(variable.columns[i]);
        guard.add_errors(variable.direction[i] * ReachOf(variable));
        sums[variable.level] += guard.errors(guard.errors_size() - 1);
        ++counts[variable.level];
      }
    }
    for (size_t level = 0; level < sums.size(); ++level)
      planning.add_other_guards(sums[level] / std::max(counts[level], 1.0));
    return scenarios_.With(std::move(planning));
  }

  // Returns by how much the worst variable misses its goal, and an error if it misses its level by
  // more than chance.
  std::pair<double, absl::Status> WorstShortfall() const {
    double worst = 0;
    absl::Status status;
    for (const auto& [key, variable] : variables_) {
      if (variable.outcomes.empty()) continue;
      const auto& [pattern, level] = service_[variable.level];
      const double shortfall = variable.Goal(level) - variable.reached();
      if (shortfall <= worst + 1e-9) continue;
      worst = shortfall;
      if (variable.reached() >= level - std::sqrt(level * (1 - level) / variable.samples()) / 2)
        continue;
      status =
          BadInput("`service`: the constraints do not let ", Quote(variable.name), " be zero on ",
                   Percent(level), " of the samples. The best that can be had is ",
                   Percent(std::floor(1000 * variable.reached()) / 1000), ", on ",
                   variable.outcomes.size(), " held-out samples");
    }
    return {worst, status};
  }

  const ScenarioSolves& job_;
  const std::span<const Aims::Service> service_;
  const HeldOutScenarios& scenarios_;
  const HeldOutDistribution& held_out_;
  absl::flat_hash_map<int, size_t> rows_;
  // By their folded names.
  std::map<std::string, Tracked> variables_;
  bool has_begun_ = false;
};

}  // namespace

absl::Status CheckEnoughSamples(const Aims& aims, size_t samples) {
  const double most = static_cast<double>(samples) / static_cast<double>(samples + 1);
  for (const auto& [variables, level] : aims.service) {
    if (level <= most) continue;
    return BadInput("`service`: the history is too short to show that ", Quote(variables),
                    " is zero on ", Percent(level), " of the samples. The best that its ", samples,
                    " held-out samples can show is ", Percent(std::floor(1000 * most) / 1000));
  }
  return absl::OkStatus();
}

absl::StatusOr<Guarded> GuardService(const ScenarioSolves& job, const HeldOutScenarios& scenarios,
                                     std::span<const int> samples) {
  return Calibration(job, scenarios).Run(samples);
}

}  // namespace solvent
