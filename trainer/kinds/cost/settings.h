// Turns a cost job's spec into the plain settings that the folders above this one take.
#ifndef SOLVENT_TRAINER_KINDS_COST_SETTINGS_H_
#define SOLVENT_TRAINER_KINDS_COST_SETTINGS_H_

#include <optional>
#include <vector>

#include "trainer/evaluation/evaluation.h"
#include "trainer/selection/search_space.h"
#include "trainer/solving/solve_strategy.h"

namespace solvent {

struct CostSettings {
  // Returns each network that the job may train side by side. The last is the largest.
  std::vector<ModelSettings> TrainedModels(const ProblemData& problem) const;
  ProbeSettings ForProbe() const;

  ModelSettings model;
  CostTraining training;
  EvaluationSettings evaluation;
  // The limit on the time of training, or 0 for none.
  double max_seconds = 0;
  // A backtest pools each baseline over all its periods, so none may be left out of one.
  bool tests_every_baseline = false;
  // This is set under the auto recipe, which then chooses what `model` and `training` leave open,
  // and for any job that starts from forecasters, which have to be fitted again.
  std::optional<SearchSpace> search;
};

EvaluationSettings EvaluationSettingsOf(const v1::JobSpec& spec);

// ApplyDefaults must have accepted the spec. `earlier` may be null, and must outlive the result.
CostSettings SettingsOf(const v1::JobSpec& spec, const ProblemData& problem,
                        const v1::StoredModel* earlier);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_SETTINGS_H_
