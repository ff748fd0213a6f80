#include "trainer/models/distribution/planning.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// Whether the costs that a task's recourse ties together all have joint scenarios.
bool SuitsBlocks(const Stance& stance, std::span<const RecourseBlock> blocks) {
  const auto block_of = [&](int k) {
    return stance.planning->blocks(stance.distribution->columns(k));
  };
  return std::ranges::all_of(blocks, [&](const RecourseBlock& block) {
    return std::ranges::all_of(block.costs,
                               [&](int k) { return block_of(k) == block_of(block.costs[0]); });
  });
}

// The first served variable of each block shares one case, the second another, and so on.
std::vector<GuardCase> GuardCases(const Stance& stance, const Dataset& data, int sample,
                                  size_t index, const Stages& stages,
                                  std::span<const RecourseBlock> blocks) {
  const v1::Planning& planning = *stance.planning;
  if (planning.other_guards().empty()) return {};
  absl::flat_hash_map<std::string_view, const v1::Guard*> guards;
  for (const v1::Guard& guard : planning.guards()) guards[guard.variable()] = &guard;
  absl::flat_hash_map<int, size_t> block_of_variable;
  for (size_t b = 0; b < blocks.size(); ++b) {
    for (const int j : blocks[b].variables) block_of_variable[j] = b;
  }
  std::vector<GuardCase> cases;
  std::vector<std::vector<double>> errors;
  std::vector<size_t> guarded(blocks.size());
  for (const Served& served : stages.served) {
    const auto found = guards.find(FoldName(served.name));
    if (found != guards.end() ? found->second->columns().empty()
                              : served.level >= planning.other_guards_size())
      continue;
    const size_t block = block_of_variable.at(served.variable);
    const size_t place = guarded[block]++;
    if (place == cases.size()) {
      cases.emplace_back();
      errors.emplace_back(stance.distribution->column_count());
    }
    cases[place].variables.push_back(served.variable);
    if (found == guards.end()) {
      for (const int k : blocks[block].costs)
        errors[place][stance.distribution->columns(k)] = planning.other_guards(served.level);
      continue;
    }
    const v1::Guard& guard = *found->second;
    for (int i = 0; i < guard.columns_size(); ++i)
      errors[place][guard.columns(i)] = guard.errors(i);
  }
  for (size_t place = 0; place < cases.size(); ++place) {
    cases[place].costs = AsKnown(data, sample,
                                 CostsAt(*stance.distribution, data, sample, stance.spread, index,
                                         errors[place], planning.blocks()));
  }
  return cases;
}

}  // namespace

WeightedScenario ScenarioOf(const Stance& stance, const Dataset& data, int sample, size_t index,
                            size_t scenario) {
  const auto& [distribution, planning, spread] = stance;
  const size_t columns = distribution->column_count();
  const Doubles errors = View(planning->errors()).subspan(scenario * columns, columns);
  const Doubles chances = View(planning->chances()).subspan(scenario * columns, columns);
  WeightedScenario weighted{
      AsKnown(data, sample,
              CostsAt(*distribution, data, sample, spread, index, errors, planning->blocks()))};
  weighted.chances.reserve(weighted.costs.size());
  for (const int column : distribution->columns()) weighted.chances.push_back(chances[column]);
  return weighted;
}

std::optional<TailAim> TailAimOf(const Aims& aims, const v1::Planning& planning) {
  if (!planning.has_threshold() || aims.tail_weight == 0) return std::nullopt;
  return TailAim{aims.tail_share, aims.tail_weight, planning.threshold()};
}

Program ProgramToDecide(const ProblemData& problem, const Case& where, const Outlook& outlook,
                        size_t index) {
  if (!outlook.stance) return ProgramToDecide(problem, where, outlook.Of(index));
  const Stance& stance = *outlook.stance;
  const Dataset& data = problem.data;
  const bool has_stages = problem.uncertainty != nullptr;
  const Stages alone = has_stages ? Stages() : OneStage(where.task->milp());
  const Stages& stages = has_stages ? StagesOf(problem, where) : alone;
  v1::Task task = BareTaskOf(problem, where);
  // An uncertain coefficient that the task lacks as yet ties its variable to its row.
  SetPredicted(stages, stance.spread.centres[index], task);
  const std::vector<RecourseBlock> blocks = FindBlocks(task, stages);
  WeightedPlan plan{.tail = TailAimOf(problem.aims, *stance.planning),
                    .guards = GuardCases(stance, data, where.sample, index, stages, blocks)};
  if (SuitsBlocks(stance, blocks)) {
    for (int s = 0; s < ScenarioCount(*stance.planning); ++s)
      plan.scenarios.push_back(ScenarioOf(stance, data, where.sample, index, s));
  } else {
    const double chance = 1 / static_cast<double>(outlook.scenarios.size());
    for (const Doubles costs : outlook.Of(index))
      plan.scenarios.push_back(
          {AsKnown(data, where.sample, costs), std::vector(costs.size(), chance)});
  }
  return WeightedProgram(std::move(task), stages, blocks, plan);
}

void Tune(const Predictions& outputs, Stance& stance) {
  // A feature far from those of training must not make a plan for the absurd.
  constexpr double kMostShift = 3;
  constexpr double kMostLogarithm = 1;
  const size_t width = stance.spread.spreads.width;
  for (size_t at = 0; at < stance.spread.spreads.costs.size(); ++at) {
    const size_t k = at % width;
    if (!stance.planning->of_entries(stance.distribution->columns(static_cast<int>(k)))) continue;
    const Doubles own = outputs[at / width];
    double& spread = stance.spread.spreads.costs[at];
    stance.spread.locations.costs[at] += spread * std::clamp(own[k], -kMostShift, kMostShift);
    spread *= std::exp(std::clamp(own[width + k], -kMostLogarithm, kMostLogarithm));
  }
}

}  // namespace solvent
