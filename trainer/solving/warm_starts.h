#ifndef SOLVENT_TRAINER_SOLVING_WARM_STARTS_H_
#define SOLVENT_TRAINER_SOLVING_WARM_STARTS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "solvent/v1/solve.pb.h"
#include "solvent/v1/storage.pb.h"

namespace solvent {

// Where each sample's latest solves ended. Training solves a sample again every epoch under nearly
// the same objective, so its last basis and point are the best start that there is.
//
// Starts decide among tied optima, so they are part of a job's state. A step sees only the starts
// of steps that were sure to have ended when it began, whether or not later ones have.
class WarmStarts {
 public:
  using Start = std::shared_ptr<const v1::WarmStart>;
  using Stored = google::protobuf::RepeatedPtrField<v1::WarmStart>;

  // Step t begins once the steps before t - `staleness` have ended.
  WarmStarts(int staleness, std::int64_t steps_per_epoch);

  // Returns null if the sample has no start that this step may see.
  Start Find(int sample, std::int64_t step) const;
  // Does nothing for a result with no basis, or for a new sample once the memory is spent. Steps
  // must come in order.
  void Add(int sample, std::int64_t step, const v1::SolveResult& result, bool keep_point);

  void Save(Stored& stored) const;
  void Restore(const Stored& stored);

 private:
  const int staleness_;
  // The most starts that one sample can have at a time.
  const std::int64_t depth_;
  // Each sample's starts, oldest first.
  std::map<int, std::vector<Start>> by_sample_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_WARM_STARTS_H_
