#include "trainer/solving/split_solves.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "common/status_macros.h"
#include "trainer/solving/job_solves.h"

namespace solvent {
namespace {

constexpr int kMostRounds = 100;

// One program's way through the rounds. The master keeps near the best commitments so far, or its
// first cuts would send it from one far corner to the next.
class SplitSolve {
 public:
  SplitSolve(SplitRequest request, const v1::SolveOptions& options)
      : program_(std::move(request.program)),
        options_(options),
        sign_(MinimizingSign(program_.whole().task->milp())),
        bases_(program_.part_count()),
        point_(std::move(request.start)) {
    if (point_.empty()) {
      next_ = Next::kWhole;
      return;
    }
    const v1::Milp& milp = program_.whole().task->milp();
    for (int j = 0; j < point_.size(); ++j)
      point_[j] = std::max(milp.variable_lower(j), std::min(point_[j], milp.variable_upper(j)));
    double sum = 0;
    for (const double value : point_) sum += std::abs(value);
    const auto used = std::ssize(point_) - std::ranges::count(point_, 0);
    const double usual = used > 0 ? sum / static_cast<double>(used) : 1;
    for (const double value : point_) reaches_.push_back(0.2 * std::max(std::abs(value), usual));
    point_.resize(program_.whole().objective.size());
  }

  bool done() const { return next_ == Next::kNothing; }
  v1::SolveResult TakeResult() { return std::move(result_); }

  void Ask(std::vector<WorkItem>& items) const {
    v1::SolveOptions exact;
    exact.set_engine(options_.engine());
    exact.set_relax(options_.relax());
    exact.set_return_duals(next_ == Next::kParts);
    exact.set_return_basis(next_ == Next::kParts);
    const auto add = [&](const Program& program,
                         const v1::SolveOptions& options) -> v1::Objective& {
      return AddObjective(program.objective, {}, items.emplace_back(program.task, options));
    };
    if (next_ == Next::kWhole) add(program_.whole(), options_);
    if (next_ == Next::kMaster) add(program_.MasterNear(best_, reaches_), exact);
    if (next_ == Next::kProof) add(program_.Master(), exact);
    for (size_t part = 0; next_ == Next::kParts && part < bases_.size(); ++part)
      add(program_.PartAt(part, point_), exact).set_basis(bases_[part]);
  }

  // Takes the answers to all that it asked.
  void Hear(std::span<const Ticket::Entry> answers) {
    for (const Ticket::Entry& answer : answers) {
      // Making, sending and checking a program take about a unit for every 100 bytes.
      work_ += answer.result.results(0).work() +
               (next_ == Next::kWhole ? 0 : answer.item.task->approximate_bytes() / 100);
    }
    const v1::SolveResult& first = answers.front().result.results(0);
    if (next_ == Next::kWhole) {
      result_ = first;
      next_ = Next::kNothing;
    } else {
      next_ = next_ == Next::kParts    ? HearParts(answers)
              : next_ == Next::kMaster ? HearMaster(first)
                                       : HearProof(first);
    }
    result_.set_work(work_);
  }

 private:
  enum class Next : std::uint8_t { kParts, kMaster, kProof, kWhole, kNothing };

  Next HearParts(std::span<const Ticket::Entry> answers) {
    for (size_t part = 0; part < answers.size(); ++part) {
      const v1::SolveResult& optimum = answers[part].result.results(0);
      if (optimum.status() != v1::SOLVE_STATUS_OPTIMAL ||
          optimum.duals_size() != RowCount(answers[part].item.task->milp()))
        return Next::kWhole;
      program_.Learn(part, optimum, point_);
      bases_[part] = optimum.basis();
    }
    const auto& [task, objective] = program_.whole();
    const double value = Dot(objective, point_) + task->milp().objective_constant();
    if (!best_.empty() && sign_ * (value - best_value_) >= 0) return Next::kMaster;
    if (!IsFeasible(task->milp(), point_, options_.relax())) return Next::kWhole;
    if (!best_.empty() && IsAtReach()) Widen(2);
    best_ = point_;
    best_value_ = value;
    return Next::kMaster;
  }

  Next HearMaster(const v1::SolveResult& master) {
    if (master.status() != v1::SOLVE_STATUS_OPTIMAL || ++rounds_ > kMostRounds) return Next::kWhole;
    if (Closes(master)) return Next::kProof;
    std::copy_n(master.values().begin(), program_.commitments(), point_.begin());
    return Next::kParts;
  }

  Next HearProof(const v1::SolveResult& master) {
    if (master.status() != v1::SOLVE_STATUS_OPTIMAL || !Closes(master)) {
      Widen(8);
      return Next::kMaster;
    }
    result_.set_status(v1::SOLVE_STATUS_OPTIMAL);
    result_.set_tier(master.tier());
    result_.mutable_values()->Assign(best_.begin(), best_.end());
    result_.set_objective(best_value_);
    result_.set_bound(sign_ * std::min(sign_ * master.objective(), sign_ * best_value_));
    return Next::kNothing;
  }

  bool Closes(const v1::SolveResult& master) const {
    const double gap = std::max({1e-9, options_.absolute_gap(),
                                 std::max(options_.relative_gap(), 1e-7) * std::abs(best_value_)});
    return sign_ * (best_value_ - master.objective()) <= gap;
  }

  bool IsAtReach() const {
    for (size_t j = 0; j < reaches_.size(); ++j) {
      if (std::abs(point_[j] - best_[j]) > (1 - 1e-6) * reaches_[j]) return true;
    }
    return false;
  }

  void Widen(double factor) {
    for (double& reach : reaches_) reach *= factor;
  }

  SplitProgram program_;
  v1::SolveOptions options_;
  double sign_;
  std::vector<std::string> bases_;
  // These two are points of the whole program: the one on trial, and the best so far.
  std::vector<double> point_;
  std::vector<double> best_;
  double best_value_ = 0;
  std::vector<double> reaches_;
  Next next_ = Next::kParts;
  int rounds_ = 0;
  std::int64_t work_ = 0;
  v1::SolveResult result_;
};

}  // namespace

absl::StatusOr<std::vector<v1::SolveResult>> SolveInParts(std::vector<SplitRequest> requests,
                                                          const v1::SolveOptions& options,
                                                          PoolLane& lane, AwaitTicket await) {
  std::vector<SplitSolve> solves;
  solves.reserve(requests.size());
  for (SplitRequest& request : requests) solves.emplace_back(std::move(request), options);
  while (!std::ranges::all_of(solves, &SplitSolve::done)) {
    std::vector<WorkItem> items;
    std::vector<size_t> starts = {0};
    for (const SplitSolve& solve : solves) {
      solve.Ask(items);
      starts.push_back(items.size());
    }
    const std::shared_ptr<Ticket> ticket = lane.Submit(std::move(items), Urgency::kNow);
    SOLVENT_RETURN_IF_ERROR(await(*ticket));
    for (size_t i = 0; i < solves.size(); ++i) {
      if (!solves[i].done())
        solves[i].Hear(std::span(ticket->entries).subspan(starts[i], starts[i + 1] - starts[i]));
    }
  }
  std::vector<v1::SolveResult> results(solves.size());
  std::ranges::transform(solves, results.begin(), &SplitSolve::TakeResult);
  return results;
}

}  // namespace solvent
