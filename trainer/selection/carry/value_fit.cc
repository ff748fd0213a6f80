#include "trainer/selection/carry/value_fit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "common/status_macros.h"
#include "trainer/samples/carried_state.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/carry/drivers.h"

namespace solvent {
namespace {

// So few amounts may be unlike each other, as the stages of a pipeline are. Each then has a value
// of its own, which sees all of them. More are pooled by the `carry` that names them.
constexpr size_t kMostUnpooled = 8;
constexpr size_t kFewestLabels = 20;
constexpr int kSegments = 16;

double QuantileOf(Doubles sorted, double share) {
  return sorted[static_cast<size_t>(share * static_cast<double>(sorted.size() - 1))];
}

void SetGroups(Carried carried, v1::Carrying& carrying) {
  const bool is_pooled = carried.size() > kMostUnpooled;
  const int groups = is_pooled ? carried.back().source + 1 : static_cast<int>(carried.size());
  std::map<std::pair<int, std::string>, int> by_series;
  for (int i = 0; i < carried.size(); ++i) by_series[{carried[i].source, carried[i].series}] = i;
  for (int group = 0; group < groups; ++group) carrying.add_values();
  for (int i = 0; i < carried.size(); ++i) {
    v1::AmountScales& amount = *carrying.add_amounts();
    amount.set_group(is_pooled ? carried[i].source : i);
    for (int group = 0; groups > 1 && group < groups; ++group) {
      const auto same = by_series.find({group, carried[i].series});
      const int in_series = same == by_series.end() ? i : same->second;
      amount.add_related(is_pooled ? in_series : group);
    }
  }
}

// Where prices are predicted, they may move to a level that no label has seen.
void SetWorths(std::vector<double> worths, bool follows_prices, v1::AmountScales& amount) {
  std::ranges::sort(worths);
  const double spikes = follows_prices ? 0.05 : 0;
  const double unit = std::max(-QuantileOf(worths, spikes), QuantileOf(worths, 1 - spikes));
  amount.set_worth_unit(unit > 0 ? unit : std::max({-worths.front(), worths.back(), 1e-9}));
  const double reach = follows_prices ? 100 * amount.worth_unit() : 0;
  amount.set_least_worth(worths.front() - reach);
  amount.set_most_worth(worths.back() + reach);
  amount.set_low_worth(QuantileOf(worths, 0.1));
}

// A plan stops at a knot, so they lie closest where most amounts were tried.
void SetKnots(std::vector<double> shares, ShareRange range, v1::LearnedValue& value) {
  std::ranges::sort(shares);
  const double least_length = std::max(1e-3 * (range.high - range.low), 1e-9);
  value.clear_knots();
  value.add_knots(range.low);
  for (int k = 1; k < kSegments; ++k) {
    const double knot = QuantileOf(shares, static_cast<double>(k) / kSegments);
    if (knot > *value.knots().rbegin() + least_length && knot < range.high - least_length)
      value.add_knots(knot);
  }
  value.add_knots(std::max(range.high, range.low + least_length));
}

absl::StatusOr<v1::Forecaster> FitMarginal(Dataset& rows, FitRequest request) {
  const ForecasterSpec spec{.name = "marginal worth", .kind = kMlpKind};
  // A forecast that hardly varies would be scaled up until its noise looked like a signal, and
  // would then mislead once its forecaster is fitted again. Blurring the inputs prevents that.
  constexpr double kBlur = 0.02;
  KeyedRandom random(request.seed, Purpose::kCarriedState);
  for (size_t at = 0; at < rows.features.size(); ++at) {
    if (at % rows.feature_names.size() > 0) rows.features[at] *= random.Normal(1, kBlur);
  }
  rows.train.resize(rows.costs.size());
  std::iota(rows.train.begin(), rows.train.end(), 0);
  const std::span<const int> all = rows.train;
  Tuning tuning;
  request.held_out = all.last(all.size() / 5);
  request.samples = all.first(all.size() - request.held_out.size());
  SOLVENT_RETURN_IF_ERROR(FitForecaster(spec, rows, request, tuning).status());
  request.samples = all;
  request.held_out = {};
  request.networks = 2;
  return FitForecaster(spec, rows, request, tuning);
}

// Returns the worths of each amount's labels or, where it has few, those of its whole group.
std::vector<std::vector<double>> WorthsByAmount(const WorthLabels& labelled,
                                                const v1::Carrying& carrying) {
  std::vector<std::vector<double>> own(carrying.amounts_size());
  std::vector<std::vector<double>> of_group(carrying.values_size());
  for (const WorthLabel& label : labelled.labels) {
    own[label.amount].push_back(label.worth);
    of_group[carrying.amounts(label.amount).group()].push_back(label.worth);
  }
  for (int i = 0; i < own.size(); ++i) {
    if (own[i].size() < kFewestLabels) own[i] = of_group[carrying.amounts(i).group()];
  }
  return own;
}

}  // namespace

void SetAmountUnits(const ProblemData& problem, std::span<const Visit> visits,
                    v1::Carrying& carrying) {
  SetGroups(problem.carried, carrying);
  const std::vector<std::vector<int>> drivers =
      DriversOf(problem.carried, problem.tasks->base()->task(), StagesIfAny(problem));
  for (int i = 0; i < carrying.amounts_size(); ++i) {
    v1::AmountScales& amount = *carrying.mutable_amounts(i);
    for (const int k : drivers[i]) amount.add_drivers(problem.data.cost_names[k]);
    amount.set_follows_drivers(HasUncertainEntries(problem) && !drivers[i].empty());
    double usual = 0;
    for (const Visit& visit : visits)
      usual += std::abs(visit.step.state[i]) / static_cast<double>(visits.size());
    amount.set_unit((amount.follows_drivers() ? 0.1 : 1) * (usual > 1e-9 ? usual : 1));
  }
}

absl::StatusOr<bool> FitValues(const WorthLabels& labelled, std::span<const int> samples,
                               const Foresight& foresight, const FitRequest& request,
                               v1::Carrying& carrying) {
  v1::Carrying fitted = carrying;
  const Dataset& data = foresight.data();
  const WorthInputs inputs(fitted, foresight);
  const std::vector<std::vector<double>> worths = WorthsByAmount(labelled, fitted);
  std::vector<Dataset> rows(fitted.values_size());
  for (int i = 0; i < fitted.amounts_size(); ++i) {
    if (worths[i].size() < kFewestLabels) return false;
    v1::AmountScales& amount = *fitted.mutable_amounts(i);
    SetWorths(worths[i], data.cost_count() > data.schema.uncertain_entries_size(), amount);
    // A constant worth that has been tuned keeps the range that it was tuned with.
    if (amount.constant_worth() == 0) {
      double unit = 0;
      for (const Visit& visit : labelled.visits)
        unit +=
            inputs.UnitOf(samples[visit.place], i) / static_cast<double>(labelled.visits.size());
      amount.set_least_amount(labelled.ranges[amount.group()].low * unit);
      amount.set_most_amount(labelled.ranges[amount.group()].high * unit);
    }
    rows[amount.group()] = EmptyWorthData(WorthInputCount(amount, foresight.periods()));
  }
  std::vector<std::vector<double>> shares(rows.size());
  for (const auto& [index, amount, share, worth] : labelled.labels) {
    const Visit& visit = labelled.visits[index];
    const int group = fitted.amounts(amount).group();
    inputs.AddRows(samples[visit.place], amount, visit.step.state, {&share, 1}, rows[group]);
    rows[group].costs.back() = worth / fitted.amounts(amount).worth_unit();
    shares[group].push_back(share);
  }
  for (int group = 0; group < rows.size(); ++group) {
    v1::LearnedValue& value = *fitted.mutable_values(group);
    SetKnots(std::move(shares[group]), labelled.ranges[group], value);
    SOLVENT_ASSIGN_OR_RETURN(*value.mutable_marginal(), FitMarginal(rows[group], request));
  }
  carrying = std::move(fitted);
  return true;
}

}  // namespace solvent
