#include "trainer/evaluation/live/reliance.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <numeric>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "trainer/files/quote.h"
#include "trainer/samples/carried_state.h"
#include "trainer/samples/feature_encoder.h"

namespace solvent {
namespace {

// Returns the samples as a data set of their own, with what a model reads of them.
Dataset CopyOfSamples(const Dataset& data, std::span<const int> samples) {
  Dataset copy{.feature_names = data.feature_names,
               .cost_names = data.cost_names,
               .features_per_cost = data.features_per_cost};
  std::vector<double> times;
  for (const int sample : samples) {
    if (!data.timeline.times().empty()) times.push_back(data.timeline.times()[sample]);
    std::ranges::copy(data.Features(sample), std::back_inserter(copy.features));
    std::ranges::copy(data.Costs(sample), std::back_inserter(copy.costs));
    if (!data.forecasts.empty())
      std::ranges::copy(data.Forecast(sample), std::back_inserter(copy.forecasts));
    for (int k = 0; k < data.cost_count() && !data.absent.empty(); ++k)
      copy.absent.push_back(!data.Has(sample, k));
  }
  copy.timeline = Timeline(std::move(times), /*are_dates=*/false, {});
  return copy;
}

// Returns the share of some samples' rows that lack each column. The features of a cost that is
// certain are not needed.
std::vector<double> MissingShares(const Dataset& data, std::span<const int> samples) {
  const size_t width = data.schema.columns_size();
  std::vector<double> shares(width);
  double rows = 0;
  for (const size_t sample : data.missing_cells.empty() ? std::span<const int>() : samples) {
    for (int row = 0; row < data.feature_rows(); ++row) {
      if (data.features_per_cost && (!data.Has(sample, row) || data.IsCertain(sample, row)))
        continue;
      ++rows;
      for (size_t i = 0; i < width; ++i)
        shares[i] += data.missing_cells[(sample * data.feature_rows() + row) * width + i] ? 1 : 0;
    }
  }
  for (double& share : shares) share /= std::max(rows, 1.0);
  return shares;
}

bool IsAllCertain(const Dataset& data, int sample) {
  for (int k = 0; k < data.cost_count(); ++k) {
    if (data.Has(sample, k) && !data.IsCertain(sample, k)) return false;
  }
  return true;
}

}  // namespace

std::vector<float> MeasureReliances(const ProblemData& problem, const Policy& model) {
  // These bound the samples and the rows that are predicted, over all the columns.
  constexpr size_t kMostPredictions = 2000;
  constexpr size_t kMostRows = 40'000;
  constexpr size_t kFewestSamples = 4;
  const Dataset& data = problem.data;
  const auto& columns = data.schema.columns();
  const std::vector<int> fitted = data.Fitted();
  const size_t affordable = std::min(kMostPredictions, std::max(kMostRows / data.cost_names.size(),
                                                                16 * kFewestSamples)) /
                            (columns.size() + 2);
  if (affordable < kFewestSamples || data.schema.fills_size() != data.feature_count()) return {};
  std::vector<int> samples(std::min({affordable, fitted.size(), size_t{100}}));
  std::vector<Case> cases;
  for (int i = 0; i < samples.size(); ++i) {
    samples[i] = fitted[(2 * i + 1) * fitted.size() / (2 * samples.size())];
    cases.push_back({i, GivenCase(problem, samples[i]).task});
  }
  Dataset copy = CopyOfSamples(data, samples);
  const std::vector<double> features = copy.features;
  const std::vector<double> plain = model.Foresee(copy, cases).scenarios.front().costs;
  const auto present =
      static_cast<double>(std::ssize(plain) - std::ranges::count(copy.absent, true));
  const auto move_without = [&](int first, int end) {
    for (size_t row = 0; row < features.size(); row += data.feature_count()) {
      std::copy(data.schema.fills().begin() + first, data.schema.fills().begin() + end,
                copy.features.data() + row + first);
    }
    const std::vector<double> moved = model.Foresee(copy, cases).scenarios.front().costs;
    copy.features = features;
    double sum = 0;
    for (size_t i = 0; i < plain.size(); ++i)
      sum += copy.absent.empty() || !copy.absent[i] ? std::abs(moved[i] - plain[i]) : 0;
    return std::isfinite(sum) ? sum / present : 0;
  };
  std::vector<double> moves;
  int first = 0;
  for (const v1::FeatureColumn& column : columns) {
    const int end = first + static_cast<int>(NamesOf(column).size());
    moves.push_back(move_without(std::exchange(first, end), end));
  }
  const double of_lags =
      first < data.feature_count() ? move_without(first, data.feature_count()) : 0;
  // The user's forecast has no fill, so each sample takes another's.
  if (!copy.forecasts.empty())
    std::ranges::rotate(copy.forecasts, copy.forecasts.begin() + data.cost_count());
  const double of_forecast = copy.forecasts.empty() ? 0 : move_without(0, 0);
  const double total = std::accumulate(moves.begin(), moves.end(), of_lags + of_forecast);
  const std::vector<double> missing = MissingShares(data, fitted);
  std::vector<float> reliances(moves.size());
  for (size_t i = 0; i < moves.size(); ++i) {
    // The model has learned to do without a column that training often lacked.
    constexpr double kOftenMissing = 0.05;
    if (total > 0 && missing[i] < kOftenMissing)
      reliances[i] = static_cast<float>(moves[i] / total);
  }
  return reliances;
}

std::optional<Remark> CheckMissingCells(const v1::Provenance& provenance, const Dataset& data,
                                        int sample) {
  if (data.missing_cells.empty() || IsAllCertain(data, sample)) return std::nullopt;
  const std::vector<double> shares = MissingShares(data, {{sample}});
  const bool is_measured = provenance.reliances_size() == shares.size();
  std::vector<std::pair<double, std::string>> losses;
  double lost = 0;
  for (int i = 0; i < shares.size(); ++i) {
    const double loss = shares[i] * (is_measured ? provenance.reliances(i)
                                                 : 1 / static_cast<double>(shares.size()));
    if (shares[i] > 0) losses.emplace_back(loss, data.schema.columns(i).name());
    lost += loss;
  }
  // With most of its evidence left, a decision is still better than none.
  constexpr double kLeastNoted = 0.125;
  constexpr double kMostDecided = 0.5;
  if (!(lost > kLeastNoted)) return std::nullopt;
  std::ranges::stable_sort(losses, std::greater(), [](const auto& one) { return one.first; });
  std::vector<std::string> names;
  names.reserve(losses.size());
  for (auto& [loss, name] : losses) names.push_back(std::move(name));
  return Remark{sample, lost > kMostDecided,
                absl::StrFormat("it lacks %.0f%% of what the model relies on: %s", 100 * lost,
                                ListSome(names))};
}

}  // namespace solvent
