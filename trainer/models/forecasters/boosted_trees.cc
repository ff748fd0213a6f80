// Boosted trees. A tree has one output, so several costs are fitted through their principal
// components. That bounds the work, and leaves out directions that are mostly noise.

#include <algorithm>

#include "ATen/TensorOperators.h"
#include "common/status_macros.h"
#include "trainer/models/checks.h"
#include "trainer/models/forecasters/design.h"
#include "trainer/models/forecasters/lightgbm.h"
#include "trainer/models/forecasters/matrices.h"
#include "trainer/models/forecasters/perceptron.h"
#include "trainer/models/transfer.h"

namespace solvent {
namespace {

// With `kExtra` the thresholds are random (Geurts et al. 2006), so the trees follow noise less.
template <bool kExtra>
absl::Status FitTrees(const FitRows& rows, Tuning& tuning, v1::Forecaster& forecaster) {
  const auto& [design, held_out, request] = rows;
  constexpr std::int64_t kMostComponents = 16;
  // Where the features all but determine the costs, more trees would gain for ever.
  constexpr int kMostTrees = 2000;
  constexpr int kMostTreesInComponent = 600;
  const int outputs = design.shape.outputs;
  const at::Tensor weights = MatrixOf(design.mask, outputs) * MatrixOf(design.weights, 1);
  const at::Tensor all = MatrixOf(design.targets, outputs);
  const at::Tensor means = request.quantile > 0
                               ? all.quantile(request.quantile, /*dim=*/0)
                               : (all * weights).sum(0) / weights.sum(0).clamp_min(1e-30);
  const auto centred = [&](const Design& some) {
    return ((MatrixOf(some.targets, outputs) - means) * MatrixOf(some.mask, outputs))
        .to(at::kDouble);
  };
  SOLVENT_RETURN_IF_ERROR(request.check());
  const at::Tensor centred_targets = centred(design);
  SOLVENT_ASSIGN_OR_RETURN(const PrincipalAxes principal,
                           PrincipalAxesOf(centred_targets, request.check));
  // An axis has no sign of its own, and the other one would give the opposite quantile.
  at::Tensor axes = request.quantile > 0 ? principal.axes.abs() : principal.axes;
  const bool tunes = held_out.rows() > 0;
  const std::int64_t components =
      std::min(axes.size(1), tunes ? kMostComponents : std::ssize(tuning.rounds));
  axes = axes.narrow(1, 0, components);
  if (tunes)
    tuning.rounds.assign(
        components, std::min(kMostTreesInComponent, kMostTrees / static_cast<int>(components + 1)));

  v1::BoostedTrees& model = *forecaster.mutable_trees();
  *model.mutable_loadings() = LayerOf(axes.t(), means);
  SOLVENT_ASSIGN_OR_RETURN(Booster booster, Booster::Create(design, held_out, kExtra, request));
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
  return absl::OkStatus();
}

bool GoesLeft(const v1::Tree& tree, int node, float input) {
  if (tree.label_ends().empty()) return input <= tree.thresholds(node);
  const int* first = tree.labels().data() + (node == 0 ? 0 : tree.label_ends(node - 1));
  const int* end = tree.labels().data() + tree.label_ends(node);
  if (first == end) return input <= tree.thresholds(node);
  return std::any_of(first, end, [&](int label) { return static_cast<float>(label) == input; });
}

float LeafOf(const v1::Tree& tree, std::span<const float> inputs) {
  int node = tree.inputs().empty() ? -1 : 0;
  while (node >= 0)
    node = GoesLeft(tree, node, inputs[tree.inputs(node)]) ? tree.left(node) : tree.right(node);
  return tree.leaves(-node - 1);
}

// The rows go through one tree at a time, which keeps that tree in the cache.
void AddTrees(const v1::BoostedTrees& model, RowShape shape, std::span<const float> inputs,
              std::span<float> outputs) {
  const size_t rows = outputs.size() / shape.outputs;
  const size_t width = model.components_size();
  std::vector<float> sums(rows * width);
  for (int component = 0; component < width; ++component) {
    for (const v1::Tree& tree : model.components(component).trees()) {
      for (size_t row = 0; row < rows; ++row)
        sums[row * width + component] += LeafOf(tree, inputs.subspan(row * shape.inputs));
    }
  }
  for (size_t row = 0; row < rows; ++row) {
    AddLayer(model.loadings(), std::span(sums).subspan(row * width, width),
             outputs.subspan(row * shape.outputs, shape.outputs));
  }
}

Predictions PredictByTrees(const v1::Forecaster& forecaster, const Dataset& data,
                           std::span<const Case> cases, const Predictions& given) {
  return PredictRows(forecaster, data, cases, given,
                     [&](const ScaledRows& rows, std::span<float> outputs) {
                       AddTrees(forecaster.trees(), rows.shape, rows.inputs, outputs);
                     });
}

absl::Status CheckTree(const v1::Tree& tree, int inputs) {
  const int nodes = tree.inputs_size();
  SOLVENT_RETURN_IF_ERROR(CheckFloats("thresholds", tree.thresholds(), nodes));
  SOLVENT_RETURN_IF_ERROR(CheckFloats("leaves", tree.leaves(), nodes + 1));
  if (tree.left_size() != nodes || tree.right_size() != nodes)
    return BadInput("each of its ", nodes, " nodes needs two children");
  if (const auto& ends = tree.label_ends();
      !ends.empty() && (ends.size() != nodes || !std::ranges::is_sorted(ends) || ends[0] < 0 ||
                        ends[nodes - 1] != tree.labels_size()))
    return BadInput("label_ends must rise from node to node, up to the number of labels");
  for (int node = 0; node < nodes; ++node) {
    if (tree.inputs(node) < 0 || tree.inputs(node) >= inputs)
      return BadInput("node ", node, " looks at input ", tree.inputs(node), " of ", inputs);
    // Since children come after their parents, every walk ends.
    for (const int child : {tree.left(node), tree.right(node)}) {
      if (child < -nodes - 1 || (child >= 0 && child <= node) || child >= nodes)
        return BadInput("node ", node, " has child ", child, ", which is no later node or leaf");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckTrees(const v1::Forecaster& forecaster, const v1::Inputs& inputs) {
  SOLVENT_ASSIGN_OR_RETURN(const RowShape shape, CheckRows(forecaster, inputs));
  const v1::BoostedTrees& model = forecaster.trees();
  for (const v1::TreeSum& component : model.components()) {
    for (int i = 0; i < component.trees_size(); ++i) {
      if (const absl::Status status = CheckTree(component.trees(i), shape.inputs); !status.ok())
        return Within(absl::StrCat("tree ", i), status);
    }
  }
  return CheckLayer("loadings", model.loadings(), model.components_size(), shape.outputs);
}

ForecasterKind TreesKind(std::string_view name, decltype(ForecasterKind::fit) fit) {
  return {name,       ForecasterKind::Response::kOrdinal,
          fit,        v1::Forecaster::kTrees,
          CheckTrees, PredictByTrees};
}

}  // namespace

ForecasterKind BoostedTreesKind() { return TreesKind(kTreesKind, FitTrees<false>); }
ForecasterKind ExtraTreesKind() { return TreesKind(kExtraTreesKind, FitTrees<true>); }

}  // namespace solvent
