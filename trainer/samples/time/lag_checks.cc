#include "trainer/samples/time/lag_checks.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

class HistoryCheck {
 public:
  using Moment = EarlierValues::Moment;

  HistoryCheck(const EarlierValues& earlier, const TableRequest& request, RawSamples& raw)
      : earlier_(earlier),
        raw_(raw),
        trains_(request.use == TableRequest::Use::kTraining),
        decides_(request.use == TableRequest::Use::kDeciding),
        last_known_(earlier.series_count(), INT64_MIN),
        is_given_(data_.cost_count()) {
    for (const Moment& moment : earlier.moments()) {
      by_place_.push_back(&moment);
      if (moment.has_values) last_known_[moment.series] = moment.period.number;
      const Doubles values = earlier.Values(moment);
      for (size_t cost = 0; cost < values.size(); ++cost)
        is_given_[cost] = is_given_[cost] || !std::isnan(values[cost]);
    }
    std::ranges::stable_sort(by_place_, {}, PlaceOf);
  }

  absl::Status Run() {
    size_t left_out = 0;
    const bool can_decide_some = decides_ && std::ranges::any_of(data_.test, [&](int sample) {
                                   return !HasOwnValues(sample) && !Lack(sample);
                                 });
    for (std::vector<int>* split : {&data_.train, &data_.validation, &data_.test}) {
      std::vector<int> kept;
      for (const int sample : *split) {
        const std::optional<std::string> lack = Lack(sample);
        if (!lack) {
          kept.push_back(sample);
        } else if (can_decide_some && !HasOwnValues(sample)) {
          kept.push_back(sample);
          data_.remarks.push_back({.sample = sample, .refuses = true, .text = *lack});
        } else if ((!trains_ && !HasOwnValues(sample)) ||
                   (kept.empty() && sample == split->back() && split != &data_.validation)) {
          return BadInput(raw_.table.Where(raw_.first_rows[sample]), ": ", *lack);
        }
      }
      left_out += split->size() - kept.size();
      *split = std::move(kept);
    }
    NoteLags(left_out);
    if (trains_) {
      NoteGaps();
    } else {
      WarnOfThinHistory();
    }
    return absl::OkStatus();
  }

 private:
  static std::int64_t PlaceOf(const Moment* moment) { return moment->period.place; }

  bool HasOwnValues(int sample) const { return earlier_.Of(sample).has_values; }
  // How many periods lie between the start of all series and a sample.
  std::int64_t Age(int sample) const {
    return earlier_.Of(sample).period.place - PlaceOf(by_place_.front());
  }

  // Says why a sample's lags cannot be made, if they cannot.
  std::optional<std::string> Lack(int sample) const {
    if (const int longest = *lags_.rbegin(); Age(sample) < longest) {
      return absl::StrCat("the model needs the true values of the ",
                          longest == 1 ? "sample" : absl::StrCat(longest, " samples"),
                          " before it, and has ", Age(sample),
                          trains_ ? "; give shorter `lags`"
                                  : ". Give the recent samples with those values as `history`");
    }
    if (trains_) return std::nullopt;
    if (std::optional<std::string> gap = GapBefore(sample)) return gap;
    for (const int lag : lags_) {
      const Moment* const moment = earlier_.Back(sample, lag);
      if (moment == nullptr || moment->earlier >= 0 ||
          moment->period.number <= last_known_[moment->series])
        continue;
      return absl::StrCat("the model needs the true values of ", earlier_.Describe(*moment),
                          ", which is ", lag,
                          " before it. Give them, decide it once they are known ",
                          "or, if there are none, as on a holiday, leave that row out");
    }
    // Only where variables may come and go does a mean stand in for a whole series.
    if (data_.features_per_cost || !raw_.samples.models.empty()) return std::nullopt;
    for (int cost = 0; cost < data_.cost_count(); ++cost) {
      if (data_.Has(sample, cost) && !is_given_[cost])
        return absl::StrCat("the model needs ", Quote(data_.cost_names[cost]),
                            " of the samples before it, and none gives that");
    }
    return std::nullopt;
  }

  // A break that no holiday explains shows a history that is out of date.
  std::optional<std::string> GapBefore(int sample) const {
    if (!earlier_.follows_calendar()) return UnusualStepBefore(sample);
    const Moment& own = earlier_.Of(sample);
    const std::int64_t needed = own.period.place - lags_[0];
    const Moment& latest = **std::prev(std::ranges::upper_bound(by_place_, needed, {}, PlaceOf));
    const bool is_scored = own.has_values && own.earlier < 0 && latest.sample >= 0;
    if (is_scored || needed - latest.period.place <= LongestBreak(data_.schema.calendar()))
      return std::nullopt;
    return absl::StrCat("more samples are missing between ", earlier_.Describe(latest), " and ",
                        earlier_.Describe(own),
                        " than a holiday explains. Give the recent ones as `history` or, if "
                        "there were none, give it a row with empty values for the latest period");
  }

  // Where lags count samples, one that is missing makes them reach further back than in training.
  std::optional<std::string> UnusualStepBefore(int sample) const {
    const double longest_step = data_.schema.longest_time_step();
    const Moment* later = &earlier_.Of(sample);
    for (int lag = 0; longest_step > 0 && lag < *lags_.rbegin(); ++lag, --later) {
      const Moment& before = *std::prev(later);
      if (!(later->time - before.time > longest_step * (1 + 1e-9))) continue;
      return absl::StrCat("samples are missing between ", earlier_.Describe(before), " and ",
                          earlier_.Describe(*later),
                          ", and this model's lags count samples. Give a ",
                          "row for each, with empty values if need be, or train it again");
    }
    return std::nullopt;
  }

  void NoteLags(size_t left_out) {
    const std::vector<std::string>& header = raw_.table.header;
    std::string note = absl::StrCat(
        "earlier samples give features, with `lags` ", absl::StrJoin(lags_, ","), " counted in ",
        earlier_.follows_calendar() ? DescribePeriods(data_.schema.calendar()) : "samples",
        raw_.layout.time ? ", by " + Quote(header[*raw_.layout.time]) : ", in file order");
    for (const int& column : raw_.layout.series) {
      absl::StrAppend(&note, &column == raw_.layout.series.data() ? ", within each " : " and ",
                      Quote(header[column]));
    }
    if (left_out > 0) {
      absl::StrAppend(&note, "; ", left_out, left_out == 1 ? " sample serves" : " samples serve",
                      " only as history for later ones");
    }
    if (const int first = trains_ ? 0 : data_.test.front();
        !trains_ && !earlier_.Before(first).empty()) {
      absl::StrAppend(&note, "; ", earlier_.Describe(earlier_.Of(first)), " is taken to follow ",
                      earlier_.Describe(earlier_.Before(first).back()));
    }
    notes_.Note("lags", std::move(note), "lags");
  }

  void NoteGaps() {
    std::int64_t missing = 0;
    const Moment* first = nullptr;
    const Moment* closed = nullptr;
    const std::span<const Moment> moments = earlier_.moments();
    for (size_t i = 0; i < moments.size(); ++i) {
      const Period& period = moments[i].period;
      if (!period.is_open && closed == nullptr) closed = &moments[i];
      if (i + 1 == moments.size() || moments[i + 1].series != moments[i].series) continue;
      missing += moments[i + 1].period.place - period.place - (period.is_open ? 1 : 0);
      if (missing > 0 && first == nullptr) first = &moments[i];
    }
    if (missing > 0) {
      notes_.Note("missing-periods",
                  absl::StrCat(missing, missing == 1 ? " period has" : " periods have",
                               " no sample, the first of them after ", earlier_.Describe(*first),
                               "; `lags` still count them"));
    }
    if (closed == nullptr) return;
    notes_.Note("unusual-periods",
                absl::StrCat("some samples, such as ", earlier_.Describe(*closed),
                             ", fall outside ", "the usual periods, so no lag lands on them"));
  }

  void WarnOfThinHistory() {
    const std::string& time_column = data_.schema.options().time_column();
    if (!earlier_.has_times() && !time_column.empty()) {
      notes_.Warn("untimed-lags", absl::StrCat("without the column ", Quote(time_column),
                                               " in each table, nothing ",
                                               "shows that the earlier samples are the latest"));
    }
    const auto lacks_latest = [&](int sample) {
      const Moment* const latest = earlier_.Back(sample, lags_[0]);
      return !HasOwnValues(sample) && (latest == nullptr || !latest->has_values);
    };
    if (const auto late = std::ranges::find_if(data_.test, lacks_latest);
        late != data_.test.end()) {
      notes_.Warn("missing-latest",
                  absl::StrCat("no values are given for lag ", lags_[0], " of ",
                               earlier_.Describe(earlier_.Of(*late)), ", so older ones stand in. ",
                               "That suits a holiday; otherwise bring `history` up to date"),
                  "history");
    }
    std::int64_t wanted = 0;
    for (const v1::RecentMean& mean : data_.schema.recent_means())
      wanted = std::max(wanted, std::int64_t{mean.step()} * mean.count());
    const int first = *std::ranges::min_element(data_.test, {}, [&](int one) { return Age(one); });
    if (Age(first) >= wanted) return;
    notes_.Note("short-history",
                absl::StrCat("recent means take ", wanted, " periods, and ",
                             earlier_.Describe(earlier_.Of(first)), " has ", Age(first),
                             " before it; a longer `history` may give better decisions"),
                "history");
  }

  const EarlierValues& earlier_;
  RawSamples& raw_;
  Dataset& data_ = raw_.samples.data;
  Diagnostics& notes_ = raw_.samples.notes;
  const google::protobuf::RepeatedField<int>& lags_ = data_.schema.options().lags();
  const bool trains_;
  const bool decides_;
  // The moments of all series, oldest first.
  std::vector<const Moment*> by_place_;
  // For each series, the number of its last period that has values.
  std::vector<std::int64_t> last_known_;
  // For each cost, whether any moment gives it.
  std::vector<bool> is_given_;
};

}  // namespace

absl::Status CheckHistory(const EarlierValues& earlier, const TableRequest& request,
                          RawSamples& raw) {
  return HistoryCheck(earlier, request, raw).Run();
}

}  // namespace solvent
