#ifndef SOLVENT_TRAINER_MODELS_PLAIN_HEADS_H_
#define SOLVENT_TRAINER_MODELS_PLAIN_HEADS_H_

#include <span>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/network.h"

namespace solvent {

// A small linear model as plain loops on the CPU, where LibTorch's dispatch would cost many times
// its arithmetic. `features` are standardized, and outputs and their slopes are [cases, costs].
class PlainHeads : public NetworkBackEnd {
 public:
  static bool Supports(const v1::StoredModel& model);
  explicit PlainHeads(const v1::StoredModel& model);

  Pass Run(const DeviceVector& weights, NetworkInputs inputs, std::span<const Case> cases,
           bool differentiable) const override;

 private:
  std::vector<float> Outputs(std::span<const float> weights, std::span<const float> features,
                             size_t cases) const;
  std::vector<float> Gradient(std::span<const float> features, std::span<const float> slopes) const;
  // Calls visit(output, head, the output's features).
  template <typename Visit>
  void ForEachOutput(std::span<const float> features, size_t cases, Visit visit) const;

  size_t costs_;
  size_t width_;
  size_t heads_;
  bool features_per_cost_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_PLAIN_HEADS_H_
