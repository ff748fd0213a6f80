#ifndef SOLVENT_TRAINER_SELECTION_CARRY_AHEAD_H_
#define SOLVENT_TRAINER_SELECTION_CARRY_AHEAD_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/carrying.pb.h"
#include "solvent/v1/job.pb.h"
#include "trainer/models/forecasters/fit.h"
#include "trainer/selection/averaging/time_folds.h"

namespace solvent {

// Fits a mixture of forecasters for each of the coming periods, from a sample's features to the
// costs of the sample that many after it.
class AheadForecasters {
 public:
  // `weighed` are the job's forecasters, of which those with the most weight are fitted here too.
  // The data set must outlive this.
  AheadForecasters(const Dataset& data, std::span<const v1::Candidate> weighed, FitRequest request);

  // Tunes them on the fold before the last, and fits them to the samples before that one.
  absl::Status FitOnTrial(v1::Carrying& carrying);
  // These fit them as they were tuned, to the samples before the last fold and to all.
  absl::Status FitForJudging(v1::Carrying& carrying);
  absl::Status FitToAll(v1::Carrying& carrying);

 private:
  struct Member {
    // 1 for the next period.
    size_t lead;
    ForecasterSpec spec;
    double weight;
    Tuning tuning;
  };

  absl::Status Fit(std::span<const int> samples, std::span<const int> held_out,
                   v1::Carrying& carrying);

  const Dataset& data_;
  const TimeFolds folds_;
  const FitRequest request_;
  std::vector<Member> members_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CARRY_AHEAD_H_
