#include "trainer/selection/search_space.h"

#include "trainer/models/policies/policy.h"

namespace solvent {
namespace {

constexpr int kHiddenUnits = 64;
// A start that is nearly right wants small steps, and one that is wrong for decisions large ones.
constexpr double kGentleRate = 0.001;
constexpr double kBoldRate = 0.01;
// Its steps are in units of the spread, and each takes plans over many scenarios, so one rate is
// tried.
constexpr double kTuningRate = 0.003;

std::vector<double> RatesToTry(const Dataset& data, const SearchSpace& space) {
  if (space.training.loop.learning_rate > 0) return {space.training.loop.learning_rate};
  if (space.networks == SearchSpace::Networks::kTuneScenarios) return {kTuningRate};
  if (data.holds_decisions && space.earlier == nullptr) return {kBoldRate};
  return {kGentleRate, kBoldRate};
}

}  // namespace

std::vector<v1::Heads> HeadsToTry(const Dataset& data, v1::Heads given) {
  if (given != v1::HEADS_UNSPECIFIED) return {given};
  if (!data.features_per_cost) return {v1::HEADS_PER_COST};
  // Only a shared head can price variables that it was not trained on.
  if (!data.absent.empty() || !data.bound_columns.empty()) return {v1::HEADS_SHARED};
  return {v1::HEADS_SHARED, v1::HEADS_PER_COST};
}

std::vector<NetworkPlan> NetworksToTrain(const Dataset& data, const SearchSpace& space) {
  if (space.regression_alone || space.networks == SearchSpace::Networks::kNone) return {};
  const v1::NetworkSpec& given = space.model.network;
  NetworkPlan plan{.model = space.model,
                   .corrects = space.earlier != nullptr ? PartsOf(*space.earlier).mixture != nullptr
                                                        : !data.holds_decisions};
  if (plan.corrects) plan.model.network.set_link(v1::LINK_IDENTITY);
  std::vector<NetworkPlan> plans;
  for (const int width : given.has_hidden_units() ? std::vector{given.hidden_units()}
                                                  : std::vector{0, kHiddenUnits}) {
    plan.model.network.set_hidden_units(width);
    for (const v1::Heads heads : HeadsToTry(data, given.heads())) {
      plan.model.network.set_heads(heads);
      for (const double rate : RatesToTry(data, space))
        plans.emplace_back(plan).learning_rate = rate;
      // The scenarios' own model has the first kind of head.
      if (space.networks == SearchSpace::Networks::kTuneScenarios) return plans;
    }
  }
  return plans;
}

}  // namespace solvent
