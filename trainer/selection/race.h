#ifndef SOLVENT_TRAINER_SELECTION_RACE_H_
#define SOLVENT_TRAINER_SELECTION_RACE_H_

#include <optional>

#include "solvent/v1/job.pb.h"
#include "trainer/evaluation/regret.h"

namespace solvent {

// A candidate that has to gain with each doubling seldom gets past this epoch.
inline constexpr int kUsualRaceEpochs = 8;
// No correction is given up for trailing its start before this epoch.
inline constexpr int kFirstHopelessEpoch = 4;

// How candidates are thinned out where solves are expensive. They are compared after `first_epoch`,
// and again each time that the epoch has doubled. Each time, the worse half is dropped.
struct Race {
  // How many of `candidates` go on after a comparison.
  size_t Survivors(size_t candidates) const;
  // Whether the remaining candidates can run to their end, with nothing more to be decided.
  bool IsSettled(size_t candidates) const {
    return candidates <= finalists && !needs_gains && !start;
  }
  // Whether a correction with this best score after that epoch gains too little on its start for
  // the evidence ever to keep it.
  bool CannotBeKept(int epoch, const ValidationScore& best) const;
  // Whether a candidate stops because the epochs since the last comparison gained too little.
  bool Stops(const ValidationScore& before, const ValidationScore& after) const;

  int first_epoch = 0;
  // No candidate is dropped once this few are left.
  int finalists = 0;
  // Whether a candidate also has to gain each time that its epochs double.
  bool needs_gains = false;
  // The score of the forecast that the candidates correct, if they are kept only by beating it.
  std::optional<ValidationScore> start;
};

// Returns a race that drops no candidate for trailing another.
Race RaceWithoutLosers();

// Returns nothing where solves are cheap, and every candidate runs to its end.
std::optional<Race> RaceOf(const v1::SolveStrategy& strategy);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_RACE_H_
