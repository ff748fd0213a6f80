// Boosted trees. A tree has one output, so several costs are fitted through their principal
// components. That bounds the work, and leaves out directions that are mostly noise.

#include <algorithm>

#include "ATen/TensorOperators.h"
#include "common/status_macros.h"
#include "trainer/models/forecasters/design.h"
#include "trainer/models/forecasters/lightgbm.h"
#include "trainer/models/forecasters/matrices.h"
#include "trainer/models/transfer.h"

namespace solvent {

absl::StatusOr<v1::BoostedTrees> FitTrees(const Design& design, const Design& held_out, bool extra,
                                          const FitRequest& request, Tuning& tuning) {
  constexpr std::int64_t kMostComponents = 16;
  // Where the features all but determine the costs, more trees would gain for ever.
  constexpr int kMostTrees = 2000;
  constexpr int kMostTreesInComponent = 600;
  const int outputs = design.shape.outputs;
  const at::Tensor weights = MatrixOf(design.mask, outputs) * MatrixOf(design.weights, 1);
  const at::Tensor means =
      (MatrixOf(design.targets, outputs) * weights).sum(0) / weights.sum(0).clamp_min(1e-30);
  const auto centred = [&](const Design& some) {
    return ((MatrixOf(some.targets, outputs) - means) * MatrixOf(some.mask, outputs))
        .to(at::kDouble);
  };
  SOLVENT_RETURN_IF_ERROR(request.check());
  const at::Tensor centred_targets = centred(design);
  SOLVENT_ASSIGN_OR_RETURN(const PrincipalAxes principal,
                           PrincipalAxesOf(centred_targets, request.check));
  at::Tensor axes = principal.axes;
  const bool tunes = held_out.rows() > 0;
  const std::int64_t components =
      std::min(axes.size(1), tunes ? kMostComponents : std::ssize(tuning.rounds));
  axes = axes.narrow(1, 0, components);
  if (tunes)
    tuning.rounds.assign(
        components, std::min(kMostTreesInComponent, kMostTrees / static_cast<int>(components + 1)));

  v1::BoostedTrees model;
  *model.mutable_loadings() = LayerOf(axes.t(), means);
  SOLVENT_ASSIGN_OR_RETURN(Booster booster, Booster::Create(design, held_out, extra, request));
  const at::Tensor targets = centred_targets.mm(axes).t().to(at::kFloat).contiguous();
  const at::Tensor held_out_targets = centred(held_out).mm(axes).t().to(at::kFloat).contiguous();
  for (int component = 0; component < components; ++component) {
    int& rounds = tuning.rounds[component];
    SOLVENT_ASSIGN_OR_RETURN(
        *model.add_components(),
        booster.Boost(FloatsOf(targets[component]), FloatsOf(held_out_targets[component]), rounds,
                      request.check));
    if (tunes) rounds = model.components(component).trees_size();
  }
  return model;
}

}  // namespace solvent
