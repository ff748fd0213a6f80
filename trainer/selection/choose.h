#ifndef SOLVENT_TRAINER_SELECTION_CHOOSE_H_
#define SOLVENT_TRAINER_SELECTION_CHOOSE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "trainer/selection/case_scores.h"

namespace solvent {

// Each policy's regrets on the same samples, which chose none of their settings or weights. A
// policy that the job does not have is absent, and one that it could not judge has no regrets.
struct Trials {
  CaseScores point;
  std::optional<CaseScores> scenarios;
  std::optional<CaseScores> network;
  // Whether the network tunes the scenarios. If not, it corrects the point forecast.
  bool tunes_scenarios = false;
  // As in TestDesign.
  std::vector<int> blocks;
};

struct Choice {
  enum class Policy : std::uint8_t { kPoint, kScenarios, kNetwork };

  bool operator==(const Choice&) const = default;

  Policy policy = Policy::kPoint;
  // How much of the network's correction the evidence supports, from 0 to 1.
  double share = 0;
};

// Returns the policy that the evidence supports. Without any, that is the scenarios if there are
// some, and otherwise the point forecast.
Choice Choose(const Trials& trials);

// Returns how much of a change some evidence supports: none for a lead that luck often gives, and
// all for one that a verdict would call clear.
double SupportedShare(double evidence);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CHOOSE_H_
