#include "trainer/models/carry/worth_inputs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace solvent {
namespace {

// The drivers, the mean of the entries, and the mean, the least and the greatest of the costs.
constexpr int kInputsForPeriod = 5;

double MeanOf(Doubles values) {
  return std::accumulate(values.begin(), values.end(), 0.0) /
         std::max(1.0, static_cast<double>(values.size()));
}

}  // namespace

int WorthInputCount(const v1::AmountScales& amount, int periods) {
  return 3 + kInputsForPeriod * periods + amount.related_size();
}

Dataset EmptyWorthData(int inputs) {
  Dataset rows{.cost_names = {"worth"}};
  for (int i = 0; i < inputs; ++i) rows.feature_names.push_back(absl::StrCat("input ", i));
  return rows;
}

WorthInputs::WorthInputs(const v1::Carrying& carrying, const Foresight& foresight)
    : carrying_(carrying), foresight_(foresight) {
  absl::flat_hash_map<std::string_view, int> costs;
  for (int k = 0; k < foresight.data().cost_count(); ++k) costs[foresight.data().cost_names[k]] = k;
  for (const v1::AmountScales& amount : carrying.amounts()) {
    std::vector<int>& drivers = drivers_.emplace_back();
    for (const std::string& name : amount.drivers()) {
      if (const auto found = costs.find(name); found != costs.end())
        drivers.push_back(found->second);
    }
  }
}

double WorthInputs::OfDrivers(int sample, int amount, int period) const {
  double sum = 0;
  for (const int k : drivers_[amount]) sum += foresight_.Costs(sample, period)[k];
  return sum;
}

double WorthInputs::UnitOf(int sample, int amount) const {
  const v1::AmountScales& scales = carrying_.amounts(amount);
  if (!scales.follows_drivers()) return scales.unit();
  // Before a day on which a store is closed, its stock is still worth something to the days after.
  constexpr double kShareOfUsual = 0.7;
  double usual = 0;
  for (int period = 1; period < foresight_.periods(); ++period)
    usual += std::abs(OfDrivers(sample, amount, period)) / (foresight_.periods() - 1);
  return scales.unit() + std::max(std::abs(OfDrivers(sample, amount, 1)), kShareOfUsual * usual);
}

void WorthInputs::AddSummary(int sample, int period, double worth_unit,
                             std::vector<double>& inputs) const {
  const Doubles all = foresight_.Costs(sample, period);
  const Doubles entries = all.last(foresight_.data().schema.uncertain_entries_size());
  const Doubles costs = all.first(all.size() - entries.size());
  const double least = costs.empty() ? 0 : std::ranges::min(costs);
  const double most = costs.empty() ? 0 : std::ranges::max(costs);
  inputs.insert(inputs.end(), {MeanOf(entries), MeanOf(costs) / worth_unit, least / worth_unit,
                               most / worth_unit});
}

void WorthInputs::AddRows(int sample, int amount, Doubles state, Doubles shares,
                          Dataset& rows) const {
  const v1::AmountScales& scales = carrying_.amounts(amount);
  const double unit = UnitOf(sample, amount);
  std::vector<double> known = {std::log1p(unit), scales.low_worth() / scales.worth_unit()};
  for (int period = 0; period < foresight_.periods(); ++period) {
    known.push_back(OfDrivers(sample, amount, period) /
                    (scales.follows_drivers() ? unit : scales.worth_unit()));
    AddSummary(sample, period, scales.worth_unit(), known);
  }
  for (const int other : scales.related()) known.push_back(state[other] / unit);
  for (const double share : shares) {
    rows.features.push_back(share);
    rows.features.insert(rows.features.end(), known.begin(), known.end());
    rows.costs.push_back(0);
  }
}

}  // namespace solvent
