#include "trainer/selection/feature_importance.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <utility>

#include "common/keyed_random.h"
#include "common/status_macros.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/samples/feature_encoder.h"
#include "trainer/selection/case_scores.h"

namespace solvent {
namespace {

// Past this many, the features that move the predictions least are not solved for.
constexpr size_t kMostSolvedGroups = 12;
// Nor are more than this many tried at all.
constexpr size_t kMostGroups = 100;

// Features that are shuffled together. With none, it stands for the user's forecast.
struct FeatureGroup {
  std::string name;
  std::vector<int> features;
};

std::vector<FeatureGroup> GroupsOf(const Dataset& data, bool uses_forecast) {
  const auto stem_of = [](const v1::FeatureColumn& column) {
    return column.name().substr(0, column.name().find_last_not_of("0123456789") + 1);
  };
  std::map<std::string, int> columns_with;
  for (const v1::FeatureColumn& column : data.schema.columns()) ++columns_with[stem_of(column)];
  // Columns such as x1 to x50 are all there is to tell apart.
  const bool joins = data.schema.columns_size() > kMostSolvedGroups && columns_with.size() > 1;
  std::vector<FeatureGroup> groups;
  if (uses_forecast) groups.push_back({"your forecast"});
  int next = 0;
  const auto add = [&](const std::string& name, size_t count) {
    auto group = std::ranges::find(groups, name, &FeatureGroup::name);
    if (group == groups.end()) group = groups.insert(group, {name});
    while (count-- > 0) group->features.push_back(next++);
  };
  for (const v1::FeatureColumn& column : data.schema.columns()) {
    const std::string stem = stem_of(column);
    add(joins && columns_with[stem] > 1 ? stem + "*" : column.name(), NamesOf(column).size());
  }
  const v1::TableOptions& options = data.schema.options();
  const std::string_view what = options.uncertain_columns().empty() ? "the costs" : "the values";
  const int block = data.features_per_cost ? 1 : data.cost_count();
  for (const int lag : options.lags()) add(absl::StrCat(what, " ", lag, " before"), block);
  for (int i = 0; i < data.schema.recent_means_size(); ++i)
    add(absl::StrCat(what, "' recent means"), block);
  return groups;
}

// A copy of some samples, numbered from 0, in which one group at a time is shuffled.
class ShuffledSamples {
 public:
  ShuffledSamples(const Dataset& data, std::span<const Case> cases, std::uint64_t seed)
      : data_(data),
        cases_(cases),
        seed_(seed),
        copy_{.feature_names = data.feature_names,
              .cost_names = data.cost_names,
              .features_per_cost = data.features_per_cost},
        rows_(cases.size()) {
    std::vector<double> times;
    for (int i = 0; i < cases.size(); ++i) {
      const int sample = cases[i].sample;
      renumbered_.push_back({i, cases[i].task});
      if (!data.timeline.times().empty()) times.push_back(data.timeline.times()[sample]);
      std::ranges::copy(data.Features(sample), std::back_inserter(copy_.features));
      std::ranges::copy(data.Costs(sample), std::back_inserter(copy_.costs));
      if (!data.forecasts.empty())
        std::ranges::copy(data.Forecast(sample), std::back_inserter(copy_.forecasts));
      for (int k = 0; k < data.cost_count(); ++k) {
        if (!data.absent.empty()) copy_.absent.push_back(!data.Has(sample, k));
        if (data.features_per_cost ? data.Has(sample, k) : k == 0) rows_[i].push_back(k);
      }
    }
    copy_.timeline = Timeline(std::move(times), /*are_dates=*/false, {});
  }

  Outlook Foresee(const Policy& model, const FeatureGroup& group) {
    Fill(group, /*shuffled=*/true);
    Outlook outlook = model.Foresee(copy_, renumbered_);
    Fill(group, /*shuffled=*/false);
    return outlook;
  }

 private:
  // Each sample takes all its values from one other, so a feature that a long table's rows share
  // stays shared. The rows are drawn at random, so one that is fixed for a variable changes too.
  // Earlier values stay within their series, since another's may be of any size.
  void Fill(const FeatureGroup& group, bool shuffled) {
    const bool stays_in_series =
        data_.features_per_cost && !data_.feature_roles.empty() && !group.features.empty() &&
        data_.feature_roles[group.features[0]].kind != FeatureRole::Kind::kColumn;
    KeyedRandom random(seed_, Purpose::kFeatureShuffle);
    const std::vector<int> ring = random.Permutation(static_cast<int>(cases_.size()));
    for (size_t at = 0; at < ring.size(); ++at) {
      const size_t own = ring[at];
      const int donor = ring[(at + (shuffled ? 1 : 0)) % ring.size()];
      const int sample = cases_[donor].sample;
      const std::vector<int>& rows = rows_[donor];
      if (rows.empty()) continue;
      for (const int row : rows_[own]) {
        if (stays_in_series && !data_.Has(sample, row)) continue;
        const int from =
            shuffled && !stays_in_series ? rows[random.Index(static_cast<int>(rows.size()))] : row;
        const size_t first = (own * data_.feature_rows() + row) * data_.feature_count();
        for (const int f : group.features)
          copy_.features[first + f] = data_.FeaturesOfCost(sample, from)[f];
        if (!group.features.empty()) continue;
        std::ranges::copy(
            data_.Forecast(sample).subspan(from, data_.features_per_cost ? 1 : data_.cost_count()),
            &copy_.forecasts[own * data_.cost_count() + row]);
      }
    }
  }

  const Dataset& data_;
  const std::span<const Case> cases_;
  const std::uint64_t seed_;
  Dataset copy_;
  std::vector<Case> renumbered_;
  // The rows of features that each sample has.
  std::vector<std::vector<int>> rows_;
};

std::vector<int> SpreadTestSamples(const Dataset& data, size_t groups, std::int64_t work) {
  constexpr std::int64_t kBudget = 1'500'000;
  constexpr std::int64_t kMostSamples = 256;
  const auto solves_each = static_cast<std::int64_t>(std::min(groups, kMostSolvedGroups) + 2);
  // A prediction costs about a unit of work for each cost that a sample has.
  const std::int64_t predicting = static_cast<std::int64_t>(groups) * data.cost_count() / 4;
  const auto count = std::min(
      {kMostSamples, std::ssize(data.test), kBudget / (1 + solves_each * work + predicting)});
  std::vector<int> samples(count);
  for (size_t i = 0; i < samples.size(); ++i) samples[i] = data.test[i * data.test.size() / count];
  return samples;
}

double DistanceBetween(const Outlook& a, const Outlook& b) {
  double distance = 0;
  for (size_t s = 0; s < a.scenarios.size(); ++s) {
    for (size_t at = 0; at < a.scenarios[s].costs.size(); ++at)
      distance += std::abs(a.scenarios[s].costs[at] - b.scenarios[s].costs[at]);
  }
  return distance;
}

}  // namespace

absl::StatusOr<std::vector<v1::FeatureImportance>> MeasureImportances(
    const ProblemData& problem, const Policy& model, bool uses_forecast,
    const ShuffleSettings& settings, JobSolves& solves) {
  constexpr size_t kFewestSamples = 8;
  const Dataset& data = problem.data;
  std::vector<v1::FeatureImportance> importances;
  const std::vector<FeatureGroup> groups = GroupsOf(data, uses_forecast);
  const std::vector<int> samples = SpreadTestSamples(data, groups.size(), settings.work);
  if (samples.size() < kFewestSamples || groups.size() > kMostGroups) return importances;
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases,
                           ValidationCases(*problem.tasks, samples, settings.seed, /*round=*/2));

  struct Shuffled {
    std::string name;
    Outlook outlook;
    double moved;
  };
  const Outlook plain = model.Foresee(data, cases);
  ShuffledSamples copy(data, cases, settings.seed);
  std::vector<Shuffled> most;
  for (const FeatureGroup& group : groups) {
    Outlook outlook = copy.Foresee(model, group);
    const double moved = DistanceBetween(outlook, plain);
    // An unlikely mix of features may overflow a model of logarithms.
    if (!CheckFinite(outlook).ok()) continue;
    most.push_back({group.name, std::move(outlook), moved});
    std::ranges::stable_sort(most, std::greater(), &Shuffled::moved);
    if (most.size() > kMostSolvedGroups) most.pop_back();
  }
  std::vector<std::unique_ptr<Policy>> models;
  models.push_back(std::make_unique<OutlookTable>(samples, plain));
  for (Shuffled& one : most)
    models.push_back(std::make_unique<OutlookTable>(samples, std::move(one.outlook)));
  const absl::StatusOr<std::vector<CaseScores>> scores = ScoreCases(
      problem, settings.solves, std::move(models), cases, absl::InfiniteFuture(), solves);
  // Shuffled features may lead to a plan that cannot be scored, which must not fail a trained job.
  if (absl::IsInvalidArgument(scores.status())) return importances;
  SOLVENT_RETURN_IF_ERROR(scores.status());

  for (size_t i = 0; i < most.size(); ++i) {
    double sum = 0;
    double count = 0;
    for (size_t k = 0; k < cases.size(); ++k) {
      const CaseRegret& before = scores->front()[k];
      const CaseRegret& after = (*scores)[i + 1][k];
      if (before.failed || after.failed) continue;
      sum += after.shortfall - before.shortfall;
      ++count;
    }
    if (count == 0) continue;
    v1::FeatureImportance& importance = importances.emplace_back();
    importance.set_feature(most[i].name);
    importance.set_regret_increase(sum / count);
  }
  std::ranges::stable_sort(importances, std::greater(), &v1::FeatureImportance::regret_increase);
  return importances;
}

}  // namespace solvent
