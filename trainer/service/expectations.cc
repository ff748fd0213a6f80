#include "trainer/service/expectations.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "trainer/evaluation/decided_cases.h"
#include "trainer/samples/carried_state.h"

namespace solvent {

absl::Status CompareExpectations(const ModelAndSamples& loaded, const Evaluation& scored,
                                 const v1::SolveOptions& options, PoolLane& lane,
                                 Abandoned abandoned, v1::Staleness& staleness) {
  // Each is decided a second time.
  constexpr size_t kMostSamples = 100;
  const ProblemData& problem = loaded.problem;
  const Dataset& data = problem.data;
  const LoadedModel& model = *loaded.model;
  const auto& tested = scored.tested.all();
  if (model.forecast == nullptr || data.holds_decisions || tested.size() != data.test.size())
    return absl::OkStatus();
  // A run with carried state lists its samples in order of time.
  const std::vector<int> in_order = data.timeline.InOrder(data.test);
  const std::vector<int>& listed = problem.carried.empty() ? data.test : in_order;
  std::vector<const v1::TestedSample*> outcomes(data.sample_count());
  for (int i = 0; i < listed.size(); ++i) outcomes[listed[i]] = &tested[i];

  ForeseenCases foreseen;
  auto& cases = foreseen.cases;
  for (const int sample : std::span(in_order).last(std::min(kMostSamples, in_order.size()))) {
    if (!outcomes[sample]->has_objective()) continue;
    cases.push_back(problem.carried.empty()
                        ? GivenCase(problem, sample)
                        : CaseInState(problem, sample, View(outcomes[sample]->state())));
  }
  foreseen.outlook = model.policy->Foresee(data, cases);
  foreseen.forecast = model.forecast->Foresee(data, cases);
  if (foreseen.outlook.stance) foreseen.distribution = &model.stored.distribution();
  std::optional<Foresight> foresight;
  std::optional<Futures> futures;
  if (const v1::Carrying& carrying = model.stored.carrying(); model.stored.has_carrying())
    futures.emplace(problem, carrying,
                    foresight.emplace(data, data.test, *model.forecast, carrying.ahead()));
  const std::unique_ptr<Future> future =
      futures ? futures->Of(model.stored.carrying().rule()) : nullptr;
  Plans plans(problem, cases, {&foreseen.outlook, 1}, options, lane, Urgency::kNow, {},
              future.get());
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<v1::Decision> decisions,
                           CollectDecisions(problem, foreseen, plans, options, lane, abandoned));
  double expected = 0;
  double realized = 0;
  double count = 0;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (!decisions[i].has_expected_objective()) continue;
    expected += decisions[i].expected_objective();
    realized += outcomes[cases[i].sample]->objective();
    ++count;
  }
  if (count == 0) return absl::OkStatus();
  staleness.set_expected_objective(expected / count);
  staleness.set_realized_objective(realized / count);
  return absl::OkStatus();
}

}  // namespace solvent
