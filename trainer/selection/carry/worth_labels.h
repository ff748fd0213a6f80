// What a further carried unit turned out to be worth, by solves of the periods after it.
#ifndef SOLVENT_TRAINER_SELECTION_CARRY_WORTH_LABELS_H_
#define SOLVENT_TRAINER_SELECTION_CARRY_WORTH_LABELS_H_

#include <span>
#include <vector>

#include "common/keyed_random.h"
#include "trainer/evaluation/carry/runs.h"

namespace solvent {

// A sample that a run has decided.
struct Visit {
  // Its place among the samples that are learned from.
  size_t place = 0;
  RunStep step;
};

struct WorthLabel {
  int visit = 0;
  int amount = 0;
  // The amount that was planned, in its unit. The worth is that of what such a plan would in fact
  // have handed on, so a value that is learned from these allows for the errors of the forecast.
  double share = 0;
  double worth = 0;
};

// The shares of an amount's unit that are tried.
struct ShareRange {
  double low = 0;
  double high = 0;
};

struct WorthLabels {
  std::vector<Visit> visits;
  // Oldest first.
  std::vector<WorthLabel> labels;
  // For each group of amounts.
  std::vector<ShareRange> ranges;
};

struct Labelling {
  const ProblemData& problem;
  // Oldest first. No window goes past the last of them.
  std::span<const int> samples;
  const WorthInputs& inputs;
  const v1::Carrying& carrying;
  // It values what the last period of a window hands on. Without one, windows are longer.
  const Future* beyond;
  // The share of the amounts that are drawn near to what was planned. The others are drawn evenly.
  double near_share;
  // How many labels each group should have, unless their solves would take too long.
  size_t wanted;
  v1::SolveOptions options;
};

// How many solves one labelling takes at most.
inline constexpr size_t kMostWindows = 12'000;

absl::StatusOr<WorthLabels> LabelWorths(const Labelling& labelling, std::vector<Visit> visits,
                                        KeyedRandom random, JobSolves& solves);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CARRY_WORTH_LABELS_H_
