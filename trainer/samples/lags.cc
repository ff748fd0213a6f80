#include "trainer/samples/lags.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/str_join.h"
#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/samples/cost_history.h"
#include "trainer/samples/feature_encoder.h"
#include "trainer/samples/time_order.h"

namespace solvent {
namespace {

constexpr int kLongestLag = 10'000;

// The table's samples and those of the history before it, as one series.
class CostSeries {
 public:
  CostSeries(const RawSamples& raw, const TableRequest& request)
      : raw_(raw), data_(raw.samples.data), request_(request), history_(request.history) {}

  absl::Status PutInOrder() {
    const auto append = [&](size_t count, Doubles times, int Moment::* field) {
      const auto first = std::ssize(moments_);
      for (int i = 0; i < count; ++i) {
        moments_.push_back({.time = times.empty() ? kMissing : times[i]});
        moments_.back().*field = i;
      }
      if (times.empty()) return absl::OkStatus();
      std::ranges::stable_sort(moments_.begin() + first, moments_.end(), {}, &Moment::time);
      const auto twin =
          std::ranges::adjacent_find(moments_.begin() + first, moments_.end(), {}, &Moment::time);
      if (twin == moments_.end()) return absl::OkStatus();
      return BadInput(Describe(twin[0]), " and ", Describe(twin[1]), " have the same time, but ",
                      "`lags` needs one sample for each; give earlier values as columns instead");
    };
    if (history_ != nullptr)
      SOLVENT_RETURN_IF_ERROR(append(history_->places.size(), history_->times, &Moment::earlier));
    SOLVENT_RETURN_IF_ERROR(append(data_.sample_count(), data_.timeline.times(), &Moment::sample));
    if (history_ != nullptr && !history_->times.empty() && !data_.timeline.times().empty())
      MergeByTime();
    place_of_.resize(data_.sample_count());
    for (int place = 0; place < moments_.size(); ++place) {
      if (moments_[place].sample >= 0) place_of_[moments_[place].sample] = place;
    }
    return absl::OkStatus();
  }

  // NaN if it is not known.
  double CostBefore(int sample, int lag, int cost) const {
    if (lag > place_of_[sample]) return kMissing;
    const Moment& moment = moments_[place_of_[sample] - lag];
    const double own =
        moment.sample < 0 ? kMissing
                          : raw_.known_costs[size_t{1} * moment.sample * data_.cost_count() + cost];
    if (!std::isnan(own) || moment.earlier < 0) return own;
    return history_
        ->costs[moment.earlier * request_.possible_costs.size() + raw_.samples.costs[cost]];
  }

  bool HasCostsBefore(int sample, int lag) const {
    for (int cost = 0; cost < data_.cost_count(); ++cost) {
      if (!std::isnan(CostBefore(sample, lag, cost))) return true;
    }
    return false;
  }

  // The time since the sample before. NaN if that is not known.
  double StepTo(int sample) const { return StepAt(place_of_[sample]); }

  // The sample must have one before it.
  std::string DescribeStepTo(int sample) const {
    const int place = place_of_[sample];
    return absl::StrCat(Describe(moments_[place]), " is taken to follow ",
                        Describe(moments_[place - 1]));
  }

  // Says why a sample's lags cannot be made, if they cannot. No step may be longer than a positive
  // `longest_step`, or samples are missing, and each lag would reach further back than in training.
  std::optional<std::string> Lack(int sample, double longest_step) const {
    const auto& lags = request_.options.lags();
    const int place = place_of_[sample];
    const int longest = *lags.rbegin();
    if (place < longest) {
      return absl::StrCat("the model needs the true values of the ",
                          longest == 1 ? "sample" : absl::StrCat(longest, " samples"),
                          " before it, and has ", place,
                          request_.use == TableRequest::Use::kTraining
                              ? "; give shorter `lags`"
                              : ". Give the recent samples with those values as `history`");
    }
    for (int at = place; longest_step > 0 && at > place - longest; --at) {
      if (!(StepAt(at) > longest_step * (1 + 1e-9))) continue;
      return absl::StrCat("samples are missing between ", Describe(moments_[at - 1]), " and ",
                          Describe(moments_[at]), ", since none were so far apart in training. ",
                          "One whose values are not yet known needs a row with those cells empty");
    }
    for (const int lag : lags) {
      const Moment& moment = moments_[place - lag];
      if (!HasCostsBefore(sample, lag) &&
          (moment.earlier < 0 || !history_->has_other_costs[moment.earlier])) {
        return absl::StrCat("the model needs the true values of ", Describe(moment), ", which is ",
                            lag, " before it. Give them, or decide it once they are known");
      }
      // Only where variables may come and go does a mean stand in for a cost.
      if (data_.features_per_cost || !raw_.samples.models.empty()) continue;
      for (int cost = 0; cost < data_.cost_count(); ++cost) {
        if (data_.Has(sample, cost) && std::isnan(CostBefore(sample, lag, cost)))
          return absl::StrCat("the model needs ", Quote(data_.cost_names[cost]), " of ",
                              Describe(moment), ", which is not given");
      }
    }
    return std::nullopt;
  }

 private:
  // It is in the table, in the history, or in both.
  struct Moment {
    double time;
    int sample = -1;
    int earlier = -1;
  };

  void MergeByTime() {
    std::ranges::stable_sort(moments_, {}, &Moment::time);
    std::vector<Moment> merged;
    for (const Moment& moment : moments_) {
      if (merged.empty() || merged.back().time != moment.time) merged.push_back(moment);
      merged.back().sample = moment.sample;
    }
    moments_ = std::move(merged);
  }

  double StepAt(int place) const {
    return place > 0 ? moments_[place].time - moments_[place - 1].time : kMissing;
  }

  std::string Describe(const Moment& moment) const {
    return moment.sample >= 0
               ? WhereAndWhen(raw_.table, raw_.layout, raw_.first_rows[moment.sample])
               : history_->places[moment.earlier];
  }

  const RawSamples& raw_;
  const Dataset& data_;
  const TableRequest& request_;
  const CostHistory* const history_;
  std::vector<Moment> moments_;
  std::vector<int> place_of_;
};

absl::Status LeaveOutTheEarliest(const CostSeries& series, const TableRequest& request,
                                 RawSamples& raw) {
  Dataset& data = raw.samples.data;
  const bool trains = request.use == TableRequest::Use::kTraining;
  const double longest_step = trains ? 0 : request.schema->longest_time_step();
  size_t left_out = 0;
  for (std::vector<int>* split : {&data.train, &data.validation, &data.test}) {
    std::vector<int> kept;
    for (const int sample : *split) {
      const std::optional<std::string> lack = series.Lack(sample, longest_step);
      if (!lack) {
        kept.push_back(sample);
      } else if (!series.HasCostsBefore(sample, 0) ||
                 (kept.empty() && sample == split->back() && split != &data.validation)) {
        return BadInput(raw.table.Where(raw.first_rows[sample]), ": ", *lack);
      }
    }
    left_out += split->size() - kept.size();
    *split = std::move(kept);
  }
  std::string note = absl::StrCat(
      "earlier samples give features, with `lags` ", absl::StrJoin(request.options.lags(), ","),
      " in ",
      raw.layout.time ? "order of " + Quote(raw.table.header[*raw.layout.time]) : "file order");
  if (left_out > 0)
    absl::StrAppend(&note, "; ", left_out, left_out == 1 ? " sample serves" : " samples serve",
                    " only as history for later ones");
  if (!trains) absl::StrAppend(&note, "; ", series.DescribeStepTo(data.test.front()));
  raw.samples.notes.Note("lags", std::move(note), "lags");
  if (longest_step > 0 && (data.timeline.times().empty() ||
                           (request.history != nullptr && request.history->times.empty()))) {
    raw.samples.notes.Warn(
        "untimed-lags",
        absl::StrCat("without the column ", Quote(request.options.time_column()),
                     " in each table, nothing shows that the earlier samples are the latest"));
  }
  return absl::OkStatus();
}

// Calls visit(row of features, feature among the lags', value) for each cost that a sample has.
template <typename Visit>
void ForEachLag(const CostSeries& series, const Dataset& data, int sample, Visit visit) {
  const auto& lags = data.schema.options().lags();
  for (int i = 0; i < lags.size(); ++i) {
    for (int cost = 0; cost < data.cost_count(); ++cost) {
      const double value = series.CostBefore(sample, lags[i], cost);
      if (!data.features_per_cost) {
        visit(sample, i * data.cost_count() + cost, value);
      } else if (data.Has(sample, cost)) {
        visit(size_t{1} * sample * data.cost_count() + cost, i, value);
      }
    }
  }
}

void FitLags(const CostSeries& series, std::span<const int> fitted, int added, RawSamples& raw) {
  Dataset& data = raw.samples.data;
  std::vector<double> sums(added);
  std::vector<double> counts(added);
  double longest_step = 0;
  for (const int sample : fitted) {
    longest_step = std::fmax(longest_step, series.StepTo(sample));
    ForEachLag(series, data, sample, [&](size_t /*row*/, int feature, double value) {
      if (std::isnan(value)) return;
      sums[feature] += value;
      ++counts[feature];
    });
  }
  for (int f = 0; f < added; ++f) data.schema.add_fills(sums[f] / std::max(counts[f], 1.0));
  data.schema.set_longest_time_step(longest_step);
  // New samples are put in order by the same column, even if the user did not name it.
  if (raw.layout.time)
    data.schema.mutable_options()->set_time_column(raw.table.header[*raw.layout.time]);
}

}  // namespace

absl::Status SettleLags(v1::TableOptions& options) {
  SOLVENT_RETURN_IF_ERROR(CheckRange("`cost_delay`", options.cost_delay(), 0, kLongestLag));
  auto& lags = *options.mutable_lags();
  for (const int lag : lags) {
    SOLVENT_RETURN_IF_ERROR(CheckRange("each of `lags`", lag, 1, kLongestLag));
    if (lag >= options.cost_delay()) continue;
    return BadInput("`lags` has ", lag, ", but with a `cost_delay` of ", options.cost_delay(),
                    " the values of so recent a sample are not known in time");
  }
  std::ranges::sort(lags);
  lags.erase(std::unique(lags.begin(), lags.end()), lags.end());
  return absl::OkStatus();
}

int LagFeatureCount(const v1::TableOptions& options, int costs, bool is_long) {
  return static_cast<int>(std::min<std::int64_t>(
      std::int64_t{options.lags_size()} * (is_long ? 1 : costs), INT32_MAX / 2));
}

absl::Status AddLags(const TableRequest& request, std::span<const int> fitted, RawSamples& raw) {
  Dataset& data = raw.samples.data;
  if (data.holds_decisions) return BadInput("`lags` needs true costs, and the table has decisions");
  const size_t before = data.feature_names.size();
  const int added = LagFeatureCount(request.options, data.cost_count(), data.features_per_cost);
  const size_t stride = before + added;
  const size_t rows = raw.feature_rows().size();
  SOLVENT_RETURN_IF_ERROR(CheckFeatureCount(raw, stride, request.max_values));
  CostSeries series(raw, request);
  SOLVENT_RETURN_IF_ERROR(series.PutInOrder());
  if (request.schema == nullptr) {
    FitLags(series, fitted, added, raw);
  } else if (data.schema.fills_size() == stride) {
    data.schema.set_longest_time_step(request.schema->longest_time_step());
  } else {
    return BadInput("the model was not trained with these `lags`, or not on this shape of table");
  }
  SOLVENT_RETURN_IF_ERROR(LeaveOutTheEarliest(series, request, raw));

  std::vector<double> features(rows * stride);
  for (size_t row = 0; row < rows; ++row)
    std::copy_n(data.features.data() + row * before, before, &features[row * stride]);
  data.features = std::move(features);
  std::int64_t filled = 0;
  for (const std::vector<int>* split : {&data.train, &data.validation, &data.test}) {
    for (const int sample : *split) {
      ForEachLag(series, data, sample, [&](size_t row, int feature, double value) {
        const auto column = static_cast<int>(before + feature);
        data.features[row * stride + column] =
            std::isnan(value) ? data.schema.fills(column) : value;
        filled += std::isnan(value) ? 1 : 0;
      });
    }
  }
  if (filled > 0) {
    raw.samples.notes.Note(
        "missing-lags",
        absl::StrCat(filled, " earlier values are missing, and take the training mean"));
  }
  for (const int lag : request.options.lags()) {
    for (int cost = 0; cost < (data.features_per_cost ? 1 : data.cost_count()); ++cost) {
      data.feature_names.push_back(absl::StrCat(
          data.features_per_cost ? "cost" : data.cost_names[cost], ", ", lag, " before"));
    }
  }
  return absl::OkStatus();
}

}  // namespace solvent
