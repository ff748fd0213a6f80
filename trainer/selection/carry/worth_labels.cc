#include "trainer/selection/carry/worth_labels.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/status_macros.h"
#include "trainer/evaluation/carry/hindsight.h"
#include "trainer/samples/carried_state.h"

namespace solvent {
namespace {

// The counted work of one labelling, which is about eight seconds.
constexpr std::int64_t kMostWork = 8'000'000;

// One state to solve from. The amounts of one group are moved, and the others stay as they were.
struct Probe {
  std::vector<WorthLabel> labels;
  std::vector<double> state;
  // Where integers are kept, how far the one amount is moved for a second solve.
  double step = 0;
};

struct WeightedShare {
  double share;
  double weight;
};

// Returns the range that leaves out a hundredth of the weight at either end.
ShareRange WithoutExtremes(std::vector<WeightedShare> shares) {
  std::ranges::stable_sort(shares, {}, &WeightedShare::share);
  double total = 0;
  for (const WeightedShare& one : shares) total += one.weight;
  ShareRange range;
  double below = 0;
  for (const auto& [share, weight] : shares) {
    if (below <= 0.01 * total) range.low = share;
    if (below <= 0.99 * total) range.high = share;
    below += weight;
  }
  return range;
}

class Labeller {
 public:
  Labeller(const Labelling& labelling, std::vector<Visit> visits, KeyedRandom random,
           JobSolves& solves)
      : job_(labelling),
        carried_(labelling.problem.carried),
        milp_(labelling.problem.tasks->base()->milp()),
        members_(labelling.carrying.values_size()),
        random_(random),
        solves_(solves),
        found_{.visits = std::move(visits)} {
    for (int amount = 0; amount < carried_.size(); ++amount)
      members_[job_.carrying.amounts(amount).group()].push_back(amount);
    // A pipeline's last amount takes a period for each of the others to be of any use.
    window_ = job_.beyond != nullptr ? 4 : std::max<size_t>(6, members_.size() + 4);
    window_ = std::min(window_, job_.samples.size() / 2);
    // A relaxation makes a fixed cost look all but free. Two exact solves give one amount's worth.
    constexpr std::int64_t kMostIntegers = 64;
    const std::int64_t integers = std::ranges::count(milp_.integer(), true);
    is_exact_ = integers > 0 && integers * static_cast<std::int64_t>(window_) <= kMostIntegers &&
                members_.size() == carried_.size();
    std::erase_if(found_.visits, [&](const Visit& visit) {
      return visit.step.failed || visit.place + window_ >= job_.samples.size();
    });
    for (size_t amount = 0; amount < carried_.size(); ++amount) {
      is_whole_.push_back(is_exact_ && std::ranges::all_of(found_.visits, [&](const Visit& visit) {
                            return std::abs(std::remainder(visit.step.handed_on[amount], 1)) < 1e-6;
                          }));
    }
  }

  absl::StatusOr<WorthLabels> Run() && {
    if (found_.visits.empty()) return std::move(found_);
    for (const std::vector<int>& members : members_) found_.ranges.push_back(RangeOf(members));
    const size_t smallest = std::ranges::min(members_, {}, &std::vector<int>::size).size();
    const size_t count =
        std::min(kMostWindows / (is_exact_ ? 2 : 1),
                 members_.size() * std::max(found_.visits.size(), job_.wanted / smallest));
    const std::vector<int> order = random_.Permutation(static_cast<int>(found_.visits.size()));
    // The batches grow, so that slow solves overrun the budget by little and quick ones fill a
    // pool.
    for (size_t next = 0; next < count && (work_ < kMostWork || next < 64);) {
      std::vector<Probe> probes;
      for (const size_t end = std::min(count, next + 32 + next / 4); next < end; ++next)
        probes.push_back(
            Draw(order[next / members_.size() % order.size()], next % members_.size()));
      SOLVENT_RETURN_IF_ERROR(Label(probes));
    }
    std::ranges::stable_sort(found_.labels, {},
                             [&](const WorthLabel& one) { return found_.visits[one.visit].place; });
    return std::move(found_);
  }

 private:
  double UnitAt(const Visit& visit, int amount) const {
    return job_.inputs.UnitOf(job_.samples[visit.place], amount);
  }
  // Task columns may give each sample bounds of its own.
  std::pair<double, double> BoundsAt(const Visit& visit, int amount) const {
    const v1::Milp& milp = GivenCase(job_.problem, job_.samples[visit.place]).task->milp();
    const int j = carried_[amount].variable;
    return {milp.variable_lower(j), milp.variable_upper(j)};
  }

  // A better policy may carry less or more than this one did, so the range reaches beyond it. Each
  // share counts by its unit, since a small store may start with the stock of a month.
  ShareRange RangeOf(std::span<const int> members) const {
    std::vector<WeightedShare> shares;
    ShareRange possible{kInfinity, -kInfinity};
    for (const Visit& visit : found_.visits) {
      for (const int amount : members) {
        const double unit = UnitAt(visit, amount);
        shares.push_back({visit.step.planned[amount] / unit, unit});
        shares.push_back({visit.step.handed_on[amount] / unit, unit});
        const auto [lower, upper] = BoundsAt(visit, amount);
        possible = {std::min(possible.low, lower / unit), std::max(possible.high, upper / unit)};
      }
    }
    const auto [low, high] = WithoutExtremes(std::move(shares));
    const double width = std::max(high - low, 1.0);
    return {std::max(possible.low, low - width / 4), std::min(possible.high, high + width / 3)};
  }

  Probe Draw(int index, size_t group) {
    const Visit& visit = found_.visits[index];
    const auto [low, high] = found_.ranges[group];
    Probe probe{.state = visit.step.handed_on};
    for (const int amount : members_[group]) {
      const double unit = UnitAt(visit, amount);
      const double planned = visit.step.planned[amount];
      const auto [lower, upper] = BoundsAt(visit, amount);
      const double least = std::max(low, lower / unit);
      const double most = std::max(least, std::min(high, upper / unit));
      double share = random_.Normal(planned / unit, (high - low) / 10);
      if (random_.Uniform(0, 1) >= job_.near_share || share < least || share > most)
        share = random_.Uniform(least, most);
      if (is_exact_) probe.step = std::min((high - low) * unit / 24, upper - lower);
      if (is_whole_[amount]) probe.step = std::ceil(probe.step);
      double& carried = probe.state[amount];
      carried += share * unit - planned - probe.step / 2;
      if (is_whole_[amount]) {
        share += (std::round(carried) - carried) / unit;
        carried = std::round(carried);
      }
      carried = std::max(lower, std::min(carried, upper - probe.step));
      probe.labels.push_back({index, amount, share});
    }
    return probe;
  }

  void AddWindow(const Probe& probe, Doubles state, std::vector<WorkItem>& items) const {
    constexpr std::int64_t kMostNodes = 1000;
    const std::span<const int> window =
        job_.samples.subspan(found_.visits[probe.labels.front().visit].place + 1, window_);
    OpenProgram open = OpenProgram::OfState(milp_, carried_, state);
    open.AddRelay();
    AddTruePeriods(job_.problem, window, open);
    if (job_.beyond != nullptr) job_.beyond->AddTo(GivenCase(job_.problem, window.back()), open);
    const Program program = std::move(open).Close();
    WorkItem& item = items.emplace_back(program.task, job_.options);
    item.options.clear_first_tier();
    item.options.set_node_limit(kMostNodes);
    item.options.set_relax(!is_exact_);
    item.options.set_return_duals(!is_exact_);
    AddObjective(program.objective, {}, item);
  }

  // A state from which the window has no optimum gives no label.
  absl::Status Label(std::span<Probe> probes) {
    std::vector<WorkItem> items;
    for (const Probe& probe : probes) {
      AddWindow(probe, probe.state, items);
      if (!is_exact_) continue;
      std::vector<double> more = probe.state;
      more[probe.labels.front().amount] += probe.step;
      AddWindow(probe, more, items);
    }
    solves_.counts().set_solved(solves_.counts().solved() + std::ssize(items));
    const std::shared_ptr<Ticket> ticket = solves_.lane().Submit(std::move(items), Urgency::kNow);
    SOLVENT_RETURN_IF_ERROR(solves_.lane().Wait(*ticket));
    for (const Ticket::Entry& entry : ticket->entries) work_ += entry.result.results(0).work();
    const auto result = [&](size_t i) -> const auto& {
      return ticket->entries[i].result.results(0);
    };
    for (size_t i = 0; i < probes.size(); ++i) {
      const std::vector<double> worths =
          is_exact_ ? Difference(probes[i], result(2 * i), result(2 * i + 1))
                    : WorthsAtRelay(job_.problem, result(i), /*first_row=*/0);
      if (worths.empty()) continue;
      for (WorthLabel& label : probes[i].labels) {
        label.worth = worths[label.amount];
        found_.labels.push_back(label);
      }
    }
    return absl::OkStatus();
  }

  std::vector<double> Difference(const Probe& probe, const v1::SolveResult& less,
                                 const v1::SolveResult& more) const {
    std::vector<double> worths;
    if (less.values().empty() || more.values().empty() || probe.step == 0) return worths;
    worths.resize(carried_.size());
    worths[probe.labels.front().amount] =
        MinimizingSign(milp_) * (less.objective() - more.objective()) / probe.step;
    return worths;
  }

  const Labelling& job_;
  const Carried carried_;
  const v1::Milp& milp_;
  // The amounts of each group.
  std::vector<std::vector<int>> members_;
  size_t window_;
  bool is_exact_;
  // The amounts that have always been whole. A row of integers could not take a fraction of one.
  std::vector<bool> is_whole_;
  KeyedRandom random_;
  JobSolves& solves_;
  std::int64_t work_ = 0;
  WorthLabels found_;
};

}  // namespace

absl::StatusOr<WorthLabels> LabelWorths(const Labelling& labelling, std::vector<Visit> visits,
                                        KeyedRandom random, JobSolves& solves) {
  return Labeller(labelling, std::move(visits), random, solves).Run();
}

}  // namespace solvent
