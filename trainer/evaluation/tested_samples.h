#ifndef SOLVENT_TRAINER_EVALUATION_TESTED_SAMPLES_H_
#define SOLVENT_TRAINER_EVALUATION_TESTED_SAMPLES_H_

#include <cstdint>
#include <vector>

#include "solvent/v1/report.pb.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/evaluation/regret.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// Keeps what a model decided for each test sample, and what came of it.
class TestedSamples {
 public:
  // `decision` is a point of the sample's own task, or else of the base task.
  void Add(const ProblemData& problem, int sample, const CaseRegret& regret, Doubles decision,
           Doubles state = {});
  // Works out where the objectives of some of them fell among the model's own scenarios, if it has
  // a distribution.
  absl::Status AddRanks(const ProblemData& problem, const v1::StoredModel& model,
                        const v1::SolveOptions& options, PoolLane& lane);
  const google::protobuf::RepeatedPtrField<v1::TestedSample>& all() const { return samples_; }
  void MoveTo(const ProblemData& problem, v1::JobReport& report) &&;

 private:
  google::protobuf::RepeatedPtrField<v1::TestedSample> samples_;
  // The index of each in the data set.
  std::vector<int> indices_;
  std::int64_t values_ = 0;
  const SharedTask* last_named_ = nullptr;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_TESTED_SAMPLES_H_
