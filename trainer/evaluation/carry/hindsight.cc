#include "trainer/evaluation/carry/hindsight.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/quadratic.h"
#include "common/status_macros.h"
#include "trainer/samples/carried_state.h"
#include "trainer/samples/uncertainty.h"

namespace solvent {
namespace {

// Each stretch buys its first state and sells its last at the same prices as its neighbours do. Any
// prices give a bound, and those of the whole run's duals give the optimum of a linear program.
class HindsightSolver {
 public:
  HindsightSolver(const ProblemData& problem, std::span<const int> samples,
                  v1::SolveOptions options, JobSolves& solves)
      : problem_(problem),
        milp_(problem.tasks->base()->milp()),
        samples_(samples),
        options_(std::move(options)),
        solves_(solves) {
    // The variables, rows and nonzeros of one program, which then takes a few seconds.
    constexpr std::int64_t kMostNumbers = 400'000;
    constexpr std::int64_t kMostIntegers = 32;
    constexpr std::int64_t kFewestPeriods = 8;
    constexpr std::int64_t kMostNodes = 2000;
    const std::int64_t integers = std::ranges::count(milp_.integer(), true);
    std::int64_t length =
        kMostNumbers / (VariableCount(milp_) + RowCount(milp_) + NonzeroCount(milp_));
    options_.clear_first_tier();
    options_.set_node_limit(kMostNodes);
    options_.set_relax(integers * kFewestPeriods > kMostIntegers);
    if (HasIntegers(milp_, options_)) length = std::min(length, kMostIntegers / integers);
    const size_t count = 1 + (samples.size() - 1) / std::max(length, kFewestPeriods);
    for (size_t i = 0; i <= count; ++i) cuts_.push_back(i * samples.size() / count);
  }

  // Returns no objectives if some stretch has no optimum.
  absl::StatusOr<Hindsight> Solve() {
    SOLVENT_RETURN_IF_ERROR(PriceCuts());
    SOLVENT_ASSIGN_OR_RETURN(Hindsight hindsight, SolveStretches());
    if (!hindsight.objectives.empty() || cuts_.size() <= 3) return hindsight;
    // A stretch may buy without limit at one cut to sell at the next. Equal prices prevent that.
    std::fill(prices_.begin() + 2, prices_.end() - 1, prices_[1]);
    return SolveStretches();
  }

 private:
  absl::StatusOr<Hindsight> SolveStretches() {
    std::vector<WorkItem> items;
    std::vector<std::vector<int>> firsts;
    for (size_t i = 0; i + 1 < cuts_.size(); ++i) {
      OpenProgram open = i == 0 ? FromGivenState(0) : FromAnyState(cuts_[i]);
      std::vector<double> paid = prices_[i];
      for (double& price : paid) price = -price;
      open.AddWorths(paid);
      firsts.push_back(AddTruePeriods(problem_, Between(cuts_[i], cuts_[i + 1]), open));
      open.AddWorths(prices_[i + 1]);
      const Program program = std::move(open).Close();
      AddObjective(program.objective, {}, items.emplace_back(program.task, options_));
    }
    SOLVENT_ASSIGN_OR_RETURN(const std::shared_ptr<Ticket> ticket, SolveAll(std::move(items)));
    Hindsight hindsight;
    if (cuts_.size() > 2 || options_.relax()) hindsight.kind = Hindsight::Kind::kBound;
    for (size_t i = 0; i < firsts.size(); ++i) {
      const v1::SolveResult& result = ticket->entries[i].result.results(0);
      if (result.values().empty() || !std::isfinite(result.bound())) return Hindsight();
      if (result.bound() != result.objective()) hindsight.kind = Hindsight::Kind::kBound;
      AddObjectives(Between(cuts_[i], cuts_[i + 1]), firsts[i], result, hindsight.objectives);
    }
    return hindsight;
  }

  std::span<const int> Between(size_t first, size_t end) const {
    return samples_.subspan(first, std::min(end, samples_.size()) - first);
  }

  OpenProgram FromGivenState(size_t place) const {
    return OpenProgram::OfState(
        milp_, problem_.carried,
        StateOf(problem_.carried, GivenCase(problem_, samples_[place]).task->milp()));
  }

  OpenProgram FromAnyState(size_t place) const {
    const Program before = TrueProgram(problem_, GivenCase(problem_, samples_[place - 1]));
    return OpenProgram::OfFreeState(before.task->milp(), problem_.carried);
  }

  absl::StatusOr<std::shared_ptr<Ticket>> SolveAll(std::vector<WorkItem> items) {
    solves_.counts().set_solved(solves_.counts().solved() + std::ssize(items));
    std::shared_ptr<Ticket> ticket = solves_.lane().Submit(std::move(items), Urgency::kNow);
    SOLVENT_RETURN_IF_ERROR(solves_.lane().Wait(*ticket));
    return ticket;
  }

  // Takes the prices from the relaxation of a few periods on either side of each cut.
  absl::Status PriceCuts() {
    constexpr size_t kReach = 7;
    v1::SolveOptions relaxed = options_;
    relaxed.set_relax(true);
    relaxed.set_return_duals(true);
    std::vector<WorkItem> items;
    std::vector<int> relays;
    for (const size_t cut : std::span(cuts_).subspan(1, cuts_.size() - 2)) {
      const size_t first = cut - std::min(cut, kReach);
      OpenProgram open = FromGivenState(first);
      AddTruePeriods(problem_, Between(first, cut), open);
      relays.push_back(open.AddRelay());
      AddTruePeriods(problem_, Between(cut, cut + kReach), open);
      const Program program = std::move(open).Close();
      AddObjective(program.objective, {}, items.emplace_back(program.task, relaxed));
    }
    SOLVENT_ASSIGN_OR_RETURN(const std::shared_ptr<Ticket> ticket, SolveAll(std::move(items)));
    prices_.resize(cuts_.size());
    for (size_t i = 0; i < relays.size(); ++i)
      prices_[i + 1] = WorthsAtRelay(problem_, ticket->entries[i].result.results(0), relays[i]);
    return absl::OkStatus();
  }

  // What a stretch pays and is paid, and its gap, are spread over its samples.
  void AddObjectives(std::span<const int> samples, std::span<const int> firsts,
                     const v1::SolveResult& result, std::vector<double>& objectives) const {
    double rest = result.bound();
    for (size_t i = 0; i < samples.size(); ++i) {
      const auto [task, objective] = TrueProgram(problem_, GivenCase(problem_, samples[i]));
      objectives.push_back(VaryingPartAt(
          task->milp(), objective, View(result.values()).subspan(firsts[i], objective.size())));
      rest -= objectives.back();
    }
    for (double& objective : std::span(objectives).last(samples.size()))
      objective += milp_.objective_constant() + rest / static_cast<double>(samples.size());
  }

  const ProblemData& problem_;
  const v1::Milp& milp_;
  const std::span<const int> samples_;
  v1::SolveOptions options_;
  JobSolves& solves_;
  // Where each stretch starts, and then the samples' count.
  std::vector<size_t> cuts_;
  // The amounts' prices at each cut. Where there are none, they are zero.
  std::vector<std::vector<double>> prices_;
};

std::vector<double> ObjectivesOfBest(const ProblemData& problem, std::span<const Run> runs) {
  const auto score = [&](const Run& run) {
    ValidationScore sum{.regret = 0};
    for (const RunStep& step : run.steps) {
      sum.failures += step.failed ? 1 : 0;
      sum.regret += MinimizingSign(problem.tasks->base()->milp()) * step.objective;
    }
    return sum;
  };
  std::vector<double> objectives;
  for (const RunStep& step : std::ranges::min_element(runs, {}, score)->steps)
    objectives.push_back(step.objective);
  return objectives;
}

}  // namespace

absl::StatusOr<Hindsight> SolveHindsight(const ProblemData& problem, std::span<const int> samples,
                                         std::span<const Run> runs, v1::SolveOptions options,
                                         JobSolves& solves) {
  if (samples.empty()) return Hindsight();
  SOLVENT_ASSIGN_OR_RETURN(Hindsight hindsight,
                           HindsightSolver(problem, samples, std::move(options), solves).Solve());
  if (!hindsight.objectives.empty()) return hindsight;
  return Hindsight{Hindsight::Kind::kBestRun, ObjectivesOfBest(problem, runs)};
}

std::vector<int> AddTruePeriods(const ProblemData& problem, std::span<const int> samples,
                                OpenProgram& program) {
  std::vector<int> firsts;
  firsts.reserve(samples.size());
  for (const int sample : samples)
    firsts.push_back(program.AddPeriod(TrueProgram(problem, GivenCase(problem, sample))));
  return firsts;
}

std::vector<double> WorthsAtRelay(const ProblemData& problem, const v1::SolveResult& result,
                                  int first_row) {
  std::vector<double> worths;
  if (result.duals().empty()) return worths;
  for (const double dual : View(result.duals()).subspan(first_row, problem.carried.size()))
    worths.push_back(-MinimizingSign(problem.tasks->base()->milp()) * dual);
  return worths;
}

}  // namespace solvent
