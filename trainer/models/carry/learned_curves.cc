#include "trainer/models/carry/learned_curves.h"

#include <algorithm>
#include <numeric>

namespace solvent {

std::vector<double> NeverRising(Doubles values, Doubles weights) {
  struct Pool {
    double mean;
    double weight;
    size_t count;
  };
  std::vector<Pool> pools;
  for (size_t i = 0; i < values.size(); ++i) {
    Pool pool{values[i], weights[i], 1};
    for (; !pools.empty() && pools.back().mean < pool.mean; pools.pop_back()) {
      const Pool& before = pools.back();
      const double weight = before.weight + pool.weight;
      pool = {(before.mean * before.weight + pool.mean * pool.weight) / weight, weight,
              before.count + pool.count};
    }
    pools.push_back(pool);
  }
  std::vector<double> falling;
  for (const Pool& pool : pools) falling.insert(falling.end(), pool.count, pool.mean);
  return falling;
}

LearnedCurves::LearnedCurves(const v1::Carrying& carrying, const Foresight& foresight)
    : carrying_(carrying),
      periods_(foresight.periods()),
      inputs_(carrying, foresight),
      depends_on_state_(std::ranges::any_of(
          carrying.amounts(), [](const v1::AmountScales& one) { return one.related_size() > 0; })) {
}

std::vector<std::vector<double>> LearnedCurves::Predict(int sample, Doubles state) const {
  std::vector<std::vector<double>> worths(carrying_.amounts_size());
  for (int group = 0; group < carrying_.values_size(); ++group) {
    const v1::LearnedValue& value = carrying_.values(group);
    std::vector<double> middles;
    std::vector<double> lengths;
    for (int k = 1; k < value.knots_size(); ++k) {
      middles.push_back(std::midpoint(value.knots(k - 1), value.knots(k)));
      lengths.push_back(value.knots(k) - value.knots(k - 1));
    }
    std::vector<int> members;
    for (int amount = 0; amount < carrying_.amounts_size(); ++amount) {
      if (carrying_.amounts(amount).group() == group) members.push_back(amount);
    }
    if (members.empty()) continue;
    Dataset rows = EmptyWorthData(WorthInputCount(carrying_.amounts(members.front()), periods_));
    for (const int amount : members) inputs_.AddRows(sample, amount, state, middles, rows);
    std::vector<int> all(rows.costs.size());
    std::iota(all.begin(), all.end(), 0);
    const Predictions predicted =
        MakeForecaster(value.marginal())->Predict(rows, WithoutTasks(all));
    for (size_t i = 0; i < members.size(); ++i) {
      worths[members[i]] = NeverRising(
          Doubles(predicted.costs).subspan(i * middles.size(), middles.size()), lengths);
    }
  }
  return worths;
}

std::vector<ValueCurve> LearnedCurves::For(int sample, Doubles state, Tuning tuning) const {
  if (sample != last_sample_ || (depends_on_state_ && !std::ranges::equal(state, last_state_))) {
    last_worths_ = Predict(sample, state);
    last_sample_ = sample;
    last_state_.assign(state.begin(), state.end());
  }
  std::vector<ValueCurve> curves(carrying_.amounts_size());
  for (int amount = 0; amount < carrying_.amounts_size(); ++amount) {
    const v1::AmountScales& scales = carrying_.amounts(amount);
    const double unit = inputs_.UnitOf(sample, amount) * (1 + tuning.stretch);
    for (const double knot : carrying_.values(scales.group()).knots())
      curves[amount].knots.push_back(knot * unit);
    for (const double worth : last_worths_[amount]) {
      curves[amount].worths.push_back(std::clamp((worth + tuning.shift) * scales.worth_unit(),
                                                 scales.least_worth(), scales.most_worth()));
    }
  }
  return curves;
}

}  // namespace solvent
