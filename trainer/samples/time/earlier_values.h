// The known costs of a table and of its history, laid out by series and period.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_EARLIER_VALUES_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_EARLIER_VALUES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/samples/raw_samples.h"
#include "trainer/samples/time/calendar.h"
#include "trainer/samples/time/cost_history.h"

namespace solvent {

class EarlierValues {
 public:
  // One period of one series. It is in the table, in the history, or in both.
  struct Moment {
    int series = 0;
    // NaN if it is not known.
    double time = kMissing;
    Period period;
    int sample = -1;
    int earlier = -1;
    // Whether it gives any cost, even one that the data set lacks.
    bool has_values = false;
  };

  // Places the samples by the calendar of their schema. They are counted instead if that has no
  // unit, or if a table has no times. The arguments must outlive this, and `history` may be null.
  static absl::StatusOr<EarlierValues> Gather(const RawSamples& raw, const CostHistory* history,
                                              const Zone& zone);

  bool has_times() const { return has_times_; }
  bool follows_calendar() const { return follows_calendar_; }
  int series_count() const { return static_cast<int>(series_starts_.size()) - 1; }
  // By series, and oldest first.
  std::span<const Moment> moments() const { return moments_; }
  const Moment& Of(int sample) const { return moments_[moment_of_[sample]]; }
  // The moments of the sample's series that are before it.
  std::span<const Moment> Before(int sample) const;
  // Returns the moment of the sample's series that is so many open periods before it, or null.
  const Moment* Back(int sample, std::int64_t periods) const;
  // Returns one value for each of the data's costs. NaN is unknown.
  Doubles Values(const Moment& moment) const;

  // Says where a user finds a moment.
  std::string Describe(const Moment& moment) const;

 private:
  EarlierValues(const RawSamples& raw, const CostHistory* history, const Zone& zone);

  void ListMoments();
  int LineOf(const Moment& moment) const;
  void UnfoldRepeatedHours();
  absl::Status Merge();
  absl::Status RefuseTwins(const Moment& first, const Moment& second) const;
  absl::Status CopyValues();

  const RawSamples& raw_;
  const Dataset& data_;
  const CostHistory* history_;
  const Zone& zone_;
  bool has_times_;
  bool follows_calendar_;
  std::vector<Moment> moments_;
  // Where each series' moments start, and then their count.
  std::vector<size_t> series_starts_;
  std::vector<size_t> moment_of_;
  std::vector<double> values_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_EARLIER_VALUES_H_
