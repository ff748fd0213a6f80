#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_LIGHTGBM_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_LIGHTGBM_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/forecaster.pb.h"
#include "trainer/models/forecasters/design.h"

namespace solvent {

// Boosts trees on the inputs of a design, for one set of targets after another. LightGBM only grows
// the trees. They are then kept, checked and followed in Solvent's own form.
class Booster {
 public:
  // `held_out` may have no rows.
  static absl::StatusOr<Booster> Create(const Design& design, const Design& held_out, bool extra,
                                        const FitRequest& request);

  // With held-out rows, it stops early and keeps the number of trees that did best on them.
  absl::StatusOr<v1::TreeSum> Boost(std::span<const float> targets,
                                    std::span<const float> held_out_targets, int most_trees,
                                    const StopCheck& check);

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  // Sorts each input's values into bins. With `like`, they are that data set's bins.
  static absl::StatusOr<Handle> Bin(std::span<const float> inputs, int width,
                                    const std::string& parameters, void* like);
  // The same in steps, for more values than LightGBM bins in a moment.
  static absl::StatusOr<Handle> BinInBlocks(const Design& design, const std::string& parameters,
                                            void* like, const StopCheck& check);

  Booster(std::string parameters, Handle rows, Handle held_out, std::vector<float> held_out_weights,
          double quantile)
      : parameters_(std::move(parameters)),
        rows_(std::move(rows)),
        held_out_(std::move(held_out)),
        held_out_weights_(std::move(held_out_weights)),
        quantile_(quantile) {}

  std::string parameters_;
  Handle rows_;
  // This is null if there are no held-out rows.
  Handle held_out_;
  std::vector<float> held_out_weights_;
  // As in FitRequest.
  double quantile_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_LIGHTGBM_H_
