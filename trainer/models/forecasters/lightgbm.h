#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_LIGHTGBM_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_LIGHTGBM_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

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
                                        std::uint64_t seed);

  // With held-out rows, it stops early and keeps the number of trees that did best on them.
  absl::StatusOr<v1::TreeSum> Boost(std::span<const float> targets,
                                    std::span<const float> held_out_targets, int most_trees,
                                    const std::function<bool()>& should_stop);

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  Booster(std::string parameters, Handle rows, Handle held_out)
      : parameters_(std::move(parameters)),
        rows_(std::move(rows)),
        held_out_(std::move(held_out)) {}

  std::string parameters_;
  Handle rows_;
  // This is null if there are no held-out rows.
  Handle held_out_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_LIGHTGBM_H_
