// What the auto recipe tries.
#ifndef SOLVENT_TRAINER_SELECTION_SEARCH_SPACE_H_
#define SOLVENT_TRAINER_SELECTION_SEARCH_SPACE_H_

#include <vector>

#include "trainer/models/initial_model.h"
#include "trainer/training/cost_training.h"

namespace solvent {

// The choices that a job leaves to the auto recipe, and those that it has made itself.
struct SearchSpace {
  // The heads and the hidden layer may be left open.
  ModelSettings model;
  // How networks are trained. The learning rate is zero if it is left open.
  CostTraining training;
  // The model whose network is trained further, or null if networks start afresh.
  const v1::StoredModel* earlier = nullptr;
  // Whether decisions rest on an average of forecasters, and not on the best one alone.
  bool averages = true;
  // Whether only the forecasters of the costs' logarithms may be used.
  bool logarithms_alone = false;
  // Whether the job asks for a plain regression, which leaves no network to train.
  bool regression_alone = false;
  // Whether the job names a method or a loss, so that only a network trained so may be chosen.
  bool must_be_tuned = false;
  // What its networks are for. They tune scenarios only if the job has made some.
  enum class Networks : std::uint8_t { kCorrect, kTuneScenarios, kNone };
  Networks networks = Networks::kCorrect;
  // Whether the job has a time limit.
  bool timed = false;
};

// A network to train for decisions.
struct NetworkPlan {
  ModelSettings model;
  double learning_rate = 0;
  // Whether it corrects the forecast. If not, its outputs are the costs.
  bool corrects = false;
};

// The kinds of head that suit the data, unless the job gives one. A shared head comes first.
std::vector<v1::Heads> HeadsToTry(const Dataset& data, v1::Heads given);

// The simplest come first, which settles ties, and the last is the largest.
std::vector<NetworkPlan> NetworksToTrain(const Dataset& data, const SearchSpace& space);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SEARCH_SPACE_H_
