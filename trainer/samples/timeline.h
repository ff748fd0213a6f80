#ifndef SOLVENT_TRAINER_SAMPLES_TIMELINE_H_
#define SOLVENT_TRAINER_SAMPLES_TIMELINE_H_

#include <cstddef>
#include <span>
#include <vector>

#include "common/milp.h"
#include "solvent/v1/history.pb.h"

namespace solvent {

// When the samples of a data set happened, and when their costs became known. Whatever separates
// earlier samples from later ones asks this, so that all agree on order, ties, gaps and delays.
class Timeline {
 public:
  // That of generated samples, which are independent draws.
  Timeline() = default;
  // That of a table. Without `times`, its samples follow each other in the file's order. A period
  // has a sample for each of its `series`.
  Timeline(std::vector<double> times, bool are_dates, const v1::TableOptions& options,
           size_t series = 1);

  // One for each sample, or none.
  Doubles times() const { return times_; }
  // The same in seconds since 1970, or none if the times are not dates.
  Doubles dates() const { return are_dates_ ? times() : Doubles(); }
  // How many samples lie between those that a model learns from and those that it decides.
  size_t gap() const { return gap_; }

  // Returns the samples oldest first. Those of one time keep their order.
  std::vector<int> InOrder(std::vector<int> samples) const;

  // These take samples that are in order, and a place among them or just after them.
  // Returns the first place that has the same time. A cut there keeps that time's samples together.
  size_t StartOfTime(std::span<const int> samples, size_t place) const;
  // Returns the samples that a model may have learned from when it decides the one at `place`.
  std::span<const int> KnownAt(std::span<const int> samples, size_t place) const;
  // Cuts the last `length` samples into `count` periods, and returns the place at which each
  // starts, followed by the samples' count. Where many samples share a time, a period may be empty.
  std::vector<size_t> Periods(std::span<const int> samples, size_t length, size_t count) const;

  // Gives each of some samples, in any order, the number of its block. Neighbours in a history are
  // correlated, but the means of a few long blocks hardly are, and no time is in two blocks. It
  // returns nothing for samples that are independent.
  std::vector<int> Blocks(std::span<const int> samples) const;

 private:
  bool is_history_ = false;
  std::vector<double> times_;
  bool are_dates_ = false;
  size_t gap_ = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIMELINE_H_
