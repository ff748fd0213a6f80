#include "trainer/solving/solve_strategy.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "common/status_macros.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/solving/true_optima.h"

namespace solvent {
namespace {

struct Measurement {
  std::int64_t work = 0;
  double seconds = 0;
  v1::Tier first_tier = v1::TIER_UNSPECIFIED;
  std::int64_t solves = 0;
};

// A tier's budget is a fraction of what the next one takes, so it pays as long as it ends a quarter
// of the solves. The tiers before CBC are too cheap to be worth skipping by themselves.
v1::Tier FirstTierFor(const std::vector<Ticket::Entry>& entries) {
  const auto ended_by = [&](v1::Tier tier) {
    return std::ranges::count_if(entries, [&](const Ticket::Entry& entry) {
      return entry.result.results(0).tier() == tier;
    });
  };
  const std::int64_t by_highs = ended_by(v1::TIER_HIGHS);
  if (4 * by_highs > 3 * std::ssize(entries)) return v1::TIER_HIGHS;
  if (4 * (by_highs + ended_by(v1::TIER_FULL_CBC)) > 3 * std::ssize(entries))
    return v1::TIER_FULL_CBC;
  return v1::TIER_UNSPECIFIED;
}

// The cases' true optima under some options, on their way through the pool.
struct Trial {
  v1::Engine engine;
  std::shared_ptr<Ticket> ticket;
};

Trial StartTrial(const ProblemData& problem, const std::vector<Case>& cases,
                 const v1::SolveOptions& options, PoolLane& lane) {
  std::vector<WorkItem> items;
  for (const Case& one : cases) {
    const Program truth = TrueProgram(problem, one);
    AddObjective(truth.objective, {}, items.emplace_back(truth.task, options));
    OfferCosts(problem.data.Costs(one.sample), items.back());
  }
  return {options.engine(), lane.Submit(std::move(items), Urgency::kNow)};
}

absl::StatusOr<Measurement> Measure(const ProblemData& problem, const std::vector<Case>& cases,
                                    const Trial& trial, PoolLane& lane, absl::Time deadline,
                                    absl::FunctionRef<absl::Status(double)> on_delay) {
  const auto& [engine, ticket] = trial;
  const auto count = static_cast<double>(cases.size());
  const absl::Time start = absl::Now();
  absl::Status status;
  while (absl::IsDeadlineExceeded(
      status = lane.Wait(*ticket, std::min(deadline, absl::Now() + absl::Seconds(1))))) {
    const double seconds = absl::ToDoubleSeconds(absl::Now() - start) *
                           std::min<double>(lane.pool_threads(), count) / count;
    SOLVENT_RETURN_IF_ERROR(on_delay(seconds));
    if (absl::Now() < deadline) continue;
    lane.DropWork();
    return Measurement{.work = kUnfinishedWork, .seconds = seconds};
  }
  SOLVENT_RETURN_IF_ERROR(status);
  Measurement mean{.solves = std::ssize(cases)};
  for (size_t i = 0; i < cases.size(); ++i) {
    const v1::ItemResult& answer = ticket->entries[i].result;
    SOLVENT_RETURN_IF_ERROR(CheckHasOptimum(problem, cases[i], answer.results(0)));
    mean.work += answer.results(0).work();
    mean.seconds += answer.seconds() / count;
  }
  mean.work /= std::ssize(cases);
  const bool escalates = engine != v1::ENGINE_CBC && engine != v1::ENGINE_HIGHS;
  if (escalates && mean.work >= kDearWork) mean.first_tier = FirstTierFor(ticket->entries);
  return mean;
}

std::string Summary(const v1::SolveStrategy& strategy) {
  std::vector<std::string> choices;
  if (strategy.relaxed()) {
    choices.emplace_back("trained and stopped early on the relaxation");
    choices.emplace_back("solved exactly only to choose among the last candidates and to test");
  }
  if (strategy.dear()) choices.emplace_back("dropped losing candidates early");
  if (strategy.first_tier() != v1::TIER_UNSPECIFIED) {
    choices.push_back(absl::StrCat("sent cold solves straight to ",
                                   strategy.first_tier() == v1::TIER_HIGHS ? "HiGHS" : "CBC"));
  }
  if (choices.empty()) return "";
  if (choices.size() > 1) choices.back() = "and " + choices.back();
  return absl::StrCat("Solves of this task are expensive, so the job ",
                      absl::StrJoin(choices, ", "), ".");
}

}  // namespace

absl::StatusOr<std::vector<Case>> SpreadCases(const ProblemData& problem, std::uint64_t seed,
                                              size_t count) {
  const std::vector<int> train = problem.data.Scorable(problem.data.train);
  count = std::min(count, train.size());
  std::vector<Case> cases;
  for (size_t i = 0; i < count; ++i) {
    const int sample = train[i * train.size() / count];
    SOLVENT_ASSIGN_OR_RETURN(TaskPtr task,
                             problem.tasks->ForTraining(sample, {seed, Purpose::kTestTask, 0, i}));
    cases.push_back({sample, std::move(task)});
  }
  return cases;
}

absl::StatusOr<Probe> ProbeSolves(const ProblemData& problem, const ProbeSettings& settings,
                                  PoolLane& lane, absl::Time deadline,
                                  absl::FunctionRef<absl::Status(double)> on_delay) {
  Probe probe;
  if (problem.data.holds_decisions) return probe;
  // Solves of so large a program are expensive whatever their costs, so fewer tell as much.
  constexpr int kHugeNonzeros = 1'000'000;
  const bool is_huge = problem.tasks->base()->milp().matrix().values_size() >= kHugeNonzeros;
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases,
                           SpreadCases(problem, settings.seed, is_huge ? 2 : kProbedCases));
  const Trial exact_trial = StartTrial(problem, cases, settings.exact, lane);
  const v1::SolveOptions& given = settings.training;
  const bool may_relax = (given.has_relax() ? given.relax() : settings.has_candidates) &&
                         HasIntegers(cases.front().task->milp(), settings.exact);
  v1::SolveOptions relaxed_options = given;
  relaxed_options.set_relax(true);
  // Threads that would be idle start on the relaxations before it is known whether they matter.
  std::optional<Trial> relaxed_trial;
  if (may_relax && lane.pool_threads() >= 2 * std::ssize(cases))
    relaxed_trial = StartTrial(problem, cases, relaxed_options, lane);
  SOLVENT_ASSIGN_OR_RETURN(const Measurement exact,
                           Measure(problem, cases, exact_trial, lane, deadline, on_delay));
  probe.solves = exact.solves;
  v1::SolveStrategy& strategy = probe.strategy;
  strategy.set_work(exact.work);
  strategy.set_first_tier(exact.first_tier);
  strategy.set_dear(exact.work >= kDearWork && settings.has_candidates);
  probe.exact_seconds = probe.training_seconds = exact.seconds;

  if (may_relax && exact.work >= kDearWork) {
    // Where the exact solves used up the time, nothing could take longer than they did.
    Measurement relaxed{.work = kVeryDearWork};
    if (absl::Now() < deadline) {
      if (!relaxed_trial) relaxed_trial = StartTrial(problem, cases, relaxed_options, lane);
      SOLVENT_ASSIGN_OR_RETURN(relaxed, Measure(problem, cases, *relaxed_trial, lane, deadline,
                                                [&](double) { return on_delay(0); }));
    }
    probe.solves += relaxed.solves;
    strategy.set_relaxed_work(std::max<std::int64_t>(relaxed.work, 1));
    strategy.set_relaxed_first_tier(relaxed.first_tier);
    // Warm starts cut a huge relaxation's work several times over, but not that of the search after
    // it.
    const bool pays = RelaxingPays(strategy) || (is_huge && relaxed.work < exact.work);
    strategy.set_relaxed(strategy.dear() && (given.relax() || pays));
    if (strategy.relaxed() || given.relax()) probe.training_seconds = relaxed.seconds;
  }
  lane.DropWork();
  strategy.set_summary(Summary(strategy));
  return probe;
}

void SetFirstTier(const v1::SolveStrategy& strategy, v1::Engine probed, v1::SolveOptions& options) {
  if (options.first_tier() != v1::TIER_UNSPECIFIED || options.engine() != probed) return;
  options.set_first_tier(options.relax() ? strategy.relaxed_first_tier() : strategy.first_tier());
}

void Relax(const v1::SolveStrategy& strategy, v1::SolveOptions& options) {
  options.set_relax(true);
  options.set_first_tier(strategy.relaxed_first_tier());
}

}  // namespace solvent
