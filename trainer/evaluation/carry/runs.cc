#include "trainer/evaluation/carry/runs.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "common/quadratic.h"
#include "common/status_macros.h"
#include "trainer/samples/carried_state.h"
#include "trainer/samples/case_conflicts.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/recourse_program.h"

namespace solvent {
namespace {

struct RunContext {
  const ProblemData& problem;
  const ScoringSolves& options;
  RunStarts starts;
  JobSolves& solves;
};

// Takes one run through a sample in three moves, each of which waits for the solve of the one
// before.
class Runner {
 public:
  Runner(const RunContext& context, const RunRequest& request)
      : context_(context),
        problem_(context.problem),
        stages_(StagesIfAny(context.problem)),
        request_(request) {}

  size_t steps() const { return run_.steps.size(); }
  bool done() const { return steps() == request_.samples.size(); }
  // The solve that its next move needs. It is null between samples.
  Ticket* awaited() const {
    if (recourse_ != nullptr) return recourse_.get();
    return plans_ == nullptr ? nullptr : &plans_->ticket();
  }
  int sample() const { return request_.samples[run_.steps.size()]; }
  const Policy& policy() const { return *request_.policy; }
  Run TakeRun() { return std::move(run_); }

  void Decide(std::shared_ptr<const Outlook> outlook) {
    const bool goes_on = !run_.steps.empty() && !run_.steps.back().failed;
    step_ = {.state = goes_on
                          ? run_.steps.back().handed_on
                          : StateOf(problem_.carried, GivenCase(problem_, sample()).task->milp())};
    where_ = CaseInState(problem_, sample(), step_.state);
    outlook_ = std::move(outlook);
    plans_ =
        std::make_unique<Plans>(problem_, std::span(&where_, 1), std::span(outlook_.get(), 1),
                                context_.options.decisions, context_.solves.lane(), Urgency::kNow,
                                std::span(&start_, is_warm() ? 1 : 0), request_.future);
  }

  absl::Status Move() {
    if (recourse_ != nullptr) return HandOn();
    SOLVENT_RETURN_IF_ERROR(MeetTruth());
    return recourse_ == nullptr ? HandOn() : absl::OkStatus();
  }

 private:
  absl::Status MeetTruth() {
    SOLVENT_RETURN_IF_ERROR(
        plans_->Await(context_.solves.lane(), [&](Ticket& ticket) { return Await(ticket); }));
    const auto start = std::make_shared<v1::WarmStart>();
    start->set_basis(plans_->SolveOf(0).basis());
    start_ = start;
    step_.decision = plans_->ValuesOf(0);
    if (step_.decision.empty()) {
      FailToPlan();
      return absl::OkStatus();
    }
    step_.planned = HandedOnBy(problem_.carried, where_.task->milp(), step_.decision);
    truth_ = TrueProgram(problem_, where_);
    if (stages_ == nullptr) return absl::OkStatus();
    const v1::Milp& milp = truth_.task->milp();
    if (BrokenBound(milp, *stages_, step_.decision) || BrokenRow(milp, *stages_, step_.decision)) {
      FailToRepair();
    } else if (!stages_->recourse.empty()) {
      SubmitRecourse(request_.future);
    }
    return absl::OkStatus();
  }

  absl::Status HandOn() {
    if (recourse_ != nullptr) SOLVENT_RETURN_IF_ERROR(TakeRecourse());
    if (!step_.failed) {
      const v1::Milp& milp = truth_.task->milp();
      step_.objective = ObjectiveAt(milp, truth_.objective, step_.decision);
      step_.handed_on = HandedOnBy(problem_.carried, milp, step_.decision);
    }
    if (step_.failed || !request_.is_detailed) step_.decision = std::vector<double>();
    run_.steps.push_back(std::move(step_));
    plans_.reset();
    return absl::OkStatus();
  }

  bool is_warm() const { return context_.starts == RunStarts::kWarm; }

  absl::Status Await(Ticket& ticket) {
    SOLVENT_RETURN_IF_ERROR(context_.solves.CollectDecisions(ticket, /*may_be_infeasible=*/true));
    run_.work += ticket.entries.front().result.results(0).work();
    return absl::OkStatus();
  }

  // The recourse weighs what it keeps as the plan did.
  void SubmitRecourse(const Future* future) {
    Program rest = RecourseProgram(truth_, *stages_, step_.decision);
    const auto is_recourse = [&](const auto& amount) {
      return stages_->is_recourse[amount.variable];
    };
    if (future != nullptr && std::ranges::any_of(problem_.carried, is_recourse)) {
      OpenProgram open = OpenProgram::OfRecourse(rest, problem_.carried, *stages_, step_.decision);
      future->AddTo(where_, open);
      rest = std::move(open).Close();
    }
    std::vector<WorkItem> items;
    WorkItem& item = items.emplace_back(rest.task, context_.options.optima);
    item.options.clear_first_tier();
    item.options.set_return_basis(is_warm());
    AddObjective(rest.objective, {}, item).set_basis(recourse_basis_);
    recourse_ = context_.solves.lane().Submit(std::move(items), Urgency::kNow);
  }

  absl::Status TakeRecourse() {
    const auto result = [&]() -> const auto& {
      return recourse_->entries.front().result.results(0);
    };
    SOLVENT_RETURN_IF_ERROR(Await(*recourse_));
    if (result().values().empty() && request_.future != nullptr) {
      SubmitRecourse(nullptr);
      SOLVENT_RETURN_IF_ERROR(Await(*recourse_));
    }
    recourse_basis_ = result().basis();
    if (result().values().empty()) FailToRepair();
    for (int i = 0; !step_.failed && i < stages_->recourse.size(); ++i)
      step_.decision[stages_->recourse[i]] = result().values(i);
    recourse_.reset();
    return absl::OkStatus();
  }

  void FailToPlan() {
    const bool is_infeasible = plans_->SolveOf(0).status() != v1::SOLVE_STATUS_UNBOUNDED;
    if (!Fail(is_infeasible)) return;
    run_.first_failure += is_infeasible
                              ? "in the state that it received, no plan keeps to " +
                                    DescribePredictedConflict(problem_, where_, outlook_->Of(0))
                              : "its predictions left it unbounded";
  }

  void FailToRepair() {
    if (!Fail(/*is_infeasible=*/true)) return;
    absl::StrAppend(&run_.first_failure, "under what came true its plan breaks ",
                    NameBreach(problem_, where_, step_.decision),
                    ", and no recourse can repair it");
  }

  // Returns whether the cause has to be added to `first_failure`.
  bool Fail(bool is_infeasible) {
    step_.failed = true;
    step_.infeasible = is_infeasible;
    if (!request_.is_detailed || !run_.first_failure.empty()) return false;
    run_.first_failure = problem_.data.Describe(where_.sample) + ": ";
    return true;
  }

  const RunContext& context_;
  const ProblemData& problem_;
  const Stages* const stages_;
  const RunRequest& request_;
  Run run_;
  // The sample in hand.
  RunStep step_;
  Case where_;
  std::shared_ptr<const Outlook> outlook_;
  std::unique_ptr<Plans> plans_;
  Program truth_;
  std::shared_ptr<Ticket> recourse_;
  // Where the last sample's solves ended.
  WarmStarts::Start start_;
  std::string recourse_basis_;
};

// Runs that follow one policy through a sample share its outlook, which is kept for the last of
// them.
class Outlooks {
 public:
  Outlooks(const Dataset& data, std::span<const RunRequest> requests) : data_(data) {
    for (const RunRequest& request : requests) {
      for (const int sample : request.samples) ++shared_[{request.policy, sample}].takers;
    }
  }

  absl::StatusOr<std::shared_ptr<const Outlook>> Take(const Policy& policy, int sample) {
    auto& [takers, outlook] = shared_.at({&policy, sample});
    if (outlook == nullptr) {
      const Case where{sample};
      outlook = std::make_shared<Outlook>(policy.Foresee(data_, {&where, 1}));
      SOLVENT_RETURN_IF_ERROR(CheckFinite(*outlook));
    }
    return --takers == 0 ? std::move(outlook) : outlook;
  }

 private:
  struct Shared {
    int takers = 0;
    std::shared_ptr<const Outlook> outlook;
  };

  const Dataset& data_;
  absl::flat_hash_map<std::pair<const Policy*, int>, Shared> shared_;
};

// How many samples one run may be ahead of another. This bounds the outlooks that are kept.
constexpr size_t kLongestLead = 32;

}  // namespace

absl::StatusOr<std::vector<Run>> RunSideBySide(const ProblemData& problem,
                                               std::span<const RunRequest> requests,
                                               const ScoringSolves& options, RunStarts starts,
                                               JobSolves& solves) {
  const RunContext context{problem, options, starts, solves};
  std::deque<Runner> runners;
  std::vector<Runner*> running;
  for (const RunRequest& request : requests)
    running.push_back(&runners.emplace_back(context, request));
  Outlooks outlooks(problem.data, requests);
  while (true) {
    std::erase_if(running, [](const Runner* runner) { return runner->done(); });
    if (running.empty()) break;
    const size_t slowest = std::ranges::min(running, {}, &Runner::steps)->steps();
    std::vector<Ticket*> awaited;
    for (Runner* runner : running) {
      if (runner->awaited() == nullptr && runner->steps() < slowest + kLongestLead) {
        SOLVENT_ASSIGN_OR_RETURN(auto outlook, outlooks.Take(runner->policy(), runner->sample()));
        runner->Decide(std::move(outlook));
      }
      if (runner->awaited() != nullptr) awaited.push_back(runner->awaited());
    }
    SOLVENT_RETURN_IF_ERROR(solves.lane().WaitForAny(awaited));
    for (Runner* runner : running) {
      if (runner->awaited() != nullptr && solves.lane().HasEnded(*runner->awaited()))
        SOLVENT_RETURN_IF_ERROR(runner->Move());
    }
  }
  std::vector<Run> runs;
  runs.reserve(runners.size());
  for (Runner& runner : runners) runs.push_back(runner.TakeRun());
  return runs;
}

std::vector<CaseRegret> RegretsOfRun(const ProblemData& problem, const Run& run,
                                     Doubles hindsight) {
  const double sign = MinimizingSign(problem.tasks->base()->milp());
  std::vector<CaseRegret> regrets;
  regrets.reserve(run.steps.size());
  for (size_t i = 0; i < run.steps.size(); ++i) {
    const RunStep& step = run.steps[i];
    const double regret = sign * (step.objective - hindsight[i]);
    regrets.push_back({.failed = step.failed,
                       .infeasible = step.infeasible,
                       .objective = step.objective,
                       .optimum = hindsight[i],
                       .absolute = regret,
                       .shortfall = regret});
  }
  return regrets;
}

}  // namespace solvent
