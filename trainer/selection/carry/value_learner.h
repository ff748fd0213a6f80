#ifndef SOLVENT_TRAINER_SELECTION_CARRY_VALUE_LEARNER_H_
#define SOLVENT_TRAINER_SELECTION_CARRY_VALUE_LEARNER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "trainer/selection/carry/worth_labels.h"
#include "trainer/selection/case_scores.h"
#include "trainer/selection/recipe_context.h"

namespace solvent {

// Learns the value of what is carried, in rounds. Each runs the latest policy, solves the periods
// that follow states near to those that it reached, and fits the worths that those solves show.
class ValueLearner {
 public:
  // `policy` and `foresight` know each of `samples`, which are held out and in order. All must
  // outlive this.
  ValueLearner(const RecipeContext& job, std::span<const int> samples, const Policy& policy,
               const Foresight& foresight)
      : job_(job), samples_(samples), policy_(policy), foresight_(foresight) {}

  // Learns from the first `count` samples. It leaves `carrying` with no amounts if they are too
  // few.
  absl::Status Learn(size_t count, v1::Carrying& carrying);
  // Sets the best constant worths, and tunes the learned ones, on whole runs over the same samples.
  absl::Status Tune(size_t count, v1::Carrying& carrying);
  // Takes one more round, over all the samples. It keeps the earlier values if they do better on
  // the latest samples, under the forecasts that the model will have, which are `kept`.
  absl::Status LearnFromAll(const Foresight& kept, v1::Carrying& carrying);

 private:
  // Runs the latest of the first `count` samples that can be afforded, in stretches side by side.
  absl::StatusOr<std::vector<Visit>> Explore(const Future* future, size_t count, size_t most);
  // Returns whether there were enough labels.
  absl::StatusOr<bool> TakeRound(std::vector<Visit> visits, size_t count, v1::Carrying& carrying);
  absl::StatusOr<std::vector<CaseScores>> Try(std::span<const std::unique_ptr<Future>> futures,
                                              std::span<const int> samples);

  const RecipeContext& job_;
  const std::span<const int> samples_;
  const Policy& policy_;
  const Foresight& foresight_;
  std::uint64_t round_ = 0;
  // The counted work of a step of the latest run.
  std::int64_t work_ = 0;
};

// The most solves that Learn and Tune take, and that LearnFromAll takes.
double ValueLearningSolves(size_t samples);
double LastRoundSolves(size_t samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CARRY_VALUE_LEARNER_H_
