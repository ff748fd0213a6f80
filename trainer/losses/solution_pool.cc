#include "trainer/losses/solution_pool.h"

#include "trainer/losses/perturbations.h"

namespace solvent {

ObjectiveList NearbyObjectives(const LossInput& input, const v1::LossOptions& options) {
  ObjectiveList objectives;
  if (input.task_changes) objectives = Perturbations(input, options).objectives();
  objectives.push_back(input.PredictedObjective());
  return objectives;
}

int NearbySolves(const v1::LossOptions& options, bool task_changes) {
  return 1 + (task_changes ? options.draws() : 0);
}

std::vector<double> Excesses(const LossInput& input, Doubles objective, const SolutionList& pool) {
  const double reference = input.ValueOf(objective, input.true_solution);
  std::vector<double> excesses(pool.size());
  for (int i = 0; i < pool.size(); ++i)
    excesses[i] = input.sign() * (input.ValueOf(objective, pool[i]) - reference);
  return excesses;
}

std::vector<double> GradientOfExcesses(const LossInput& input, const SolutionList& pool,
                                       Doubles slopes) {
  const Doubles truth = input.true_solution;
  std::vector<double> sum(truth.size());
  for (int i = 0; i < pool.size(); ++i) {
    const double slope = input.sign() * slopes[i];
    if (slope == 0) continue;
    for (int j = 0; j < sum.size(); ++j) sum[j] += slope * (pool[i][j] - truth[j]);
  }
  return PullBack(input.task, sum);
}

}  // namespace solvent
