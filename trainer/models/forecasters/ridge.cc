// Ridge regression. In a long table, each cost's own model is drawn towards the one of all costs.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "ATen/TensorOperators.h"
#include "ATen/ops/zeros.h"
#include "common/status_macros.h"
#include "trainer/models/forecasters/design.h"
#include "trainer/models/forecasters/matrices.h"
#include "trainer/models/forecasters/perceptron.h"

namespace solvent {
namespace {

// There is one number for each penalty.
using Penalties = std::array<double, 19>;

// The strongest come first, and win ties.
Penalties PenaltiesToTry() {
  Penalties penalties = {kInfinity};
  for (int i = 1; i < penalties.size(); ++i) penalties[i] = std::pow(10, 6 - i / 2.0);
  return penalties;
}

// Rows of a regression, in doubles.
struct Rows {
  static Rows Of(const Design& design) {
    return {MatrixOf(design.inputs, design.shape.inputs).to(at::kDouble),
            MatrixOf(design.targets, design.shape.outputs).to(at::kDouble),
            MatrixOf(design.weights, 1).to(at::kDouble)};
  }

  // Returns some of the rows, with one of the targets.
  Rows Part(const std::vector<std::int64_t>& rows, std::int64_t target) const {
    const at::Tensor index = at::zeros({std::ssize(rows)}, at::kLong);
    std::ranges::copy(rows, index.mutable_data_ptr<std::int64_t>());
    return {inputs.index_select(0, index), targets.narrow(1, target, 1).index_select(0, index),
            weights.index_select(0, index)};
  }

  at::Tensor inputs;
  at::Tensor targets;
  at::Tensor weights;
};

struct Affine {
  absl::StatusOr<at::Tensor> Outputs(const at::Tensor& inputs, const StopCheck& check) const {
    SOLVENT_ASSIGN_OR_RETURN(const at::Tensor products, MatrixProduct(inputs, slopes, check));
    return products + intercepts;
  }

  at::Tensor slopes;
  at::Tensor intercepts;
};

// The fits of some rows under every penalty. Intercepts have no penalty. One decomposition serves
// all penalties, unless it would be too long a step.
class RidgePath {
 public:
  // `check` must outlive the result.
  static absl::StatusOr<RidgePath> Create(const Rows& rows, bool needs_slopes,
                                          const StopCheck& check) {
    SOLVENT_RETURN_IF_ERROR(check());
    RidgePath path(rows, check);
    if (!needs_slopes) return path;
    SOLVENT_RETURN_IF_ERROR(check());
    const at::Tensor roots = rows.weights.sqrt();
    const at::Tensor inputs = (rows.inputs - path.input_means_).mul_(roots);
    const at::Tensor targets = (rows.targets - path.target_means_).mul_(roots);
    if (!HasFewAxes(inputs)) {
      SOLVENT_ASSIGN_OR_RETURN(path.equations_, NormalEquations::Create(inputs, targets, check));
      return path;
    }
    SOLVENT_ASSIGN_OR_RETURN(path.principal_, PrincipalAxesOf(inputs, check));
    SOLVENT_ASSIGN_OR_RETURN(const at::Tensor products, MatrixProduct(inputs.t(), targets, check));
    SOLVENT_ASSIGN_OR_RETURN(path.moments_,
                             MatrixProduct(path.principal_.axes.t(), products, check));
    return path;
  }

  absl::StatusOr<Affine> Fit(double penalty) const {
    SOLVENT_ASSIGN_OR_RETURN(const at::Tensor slopes, Slopes(penalty));
    return Affine{slopes, target_means_ - input_means_.matmul(slopes)};
  }

  absl::Status AddErrors(const Rows& held_out, Doubles penalties, Penalties& errors) const {
    for (size_t i = 0; i < penalties.size(); ++i) {
      SOLVENT_ASSIGN_OR_RETURN(const Affine fit, Fit(penalties[i]));
      SOLVENT_ASSIGN_OR_RETURN(const at::Tensor outputs, fit.Outputs(held_out.inputs, check_));
      errors[i] += ((outputs - held_out.targets).square() * held_out.weights).sum().item<double>();
    }
    return absl::OkStatus();
  }

 private:
  RidgePath(const Rows& rows, const StopCheck& check)
      : check_(check),
        input_means_((rows.inputs * rows.weights).sum(0) / rows.weights.sum()),
        target_means_((rows.targets * rows.weights).sum(0) / rows.weights.sum()) {}

  absl::StatusOr<at::Tensor> Slopes(double penalty) const {
    if (std::isinf(penalty))
      return at::zeros({input_means_.size(0), target_means_.size(0)}, at::kDouble);
    if (equations_) return equations_->Slopes(penalty, check_);
    return MatrixProduct(principal_.axes, moments_ / (principal_.squares + penalty).unsqueeze(1),
                         check_);
  }

  const StopCheck& check_;
  at::Tensor input_means_;
  at::Tensor target_means_;
  // It has either these two, or the equations.
  PrincipalAxes principal_;
  at::Tensor moments_;
  std::optional<NormalEquations> equations_;
};

double BestPenalty(Doubles penalties, const Penalties& errors) {
  return penalties[std::ranges::min_element(errors) - errors.begin()];
}

absl::StatusOr<Affine> FitTogether(const Rows& rows, const Rows& held_out, const StopCheck& check,
                                   double& penalty) {
  const bool tunes = held_out.inputs.size(0) > 0;
  SOLVENT_ASSIGN_OR_RETURN(const RidgePath path,
                           RidgePath::Create(rows, tunes || !std::isinf(penalty), check));
  if (tunes) {
    const Penalties penalties = PenaltiesToTry();
    Penalties errors{};
    SOLVENT_RETURN_IF_ERROR(path.AddErrors(held_out, penalties, errors));
    penalty = BestPenalty(penalties, errors);
  }
  return path.Fit(penalty);
}

// For each cost, the indices of the rows that have it.
using RowsByCost = std::vector<std::vector<std::int64_t>>;

RowsByCost GroupByCost(const Design& design, int costs) {
  RowsByCost groups(costs);
  for (std::int64_t row = 0; row < design.rows(); ++row) {
    if (design.known_costs[row] >= 0) {
      groups[design.known_costs[row]].push_back(row);
      continue;
    }
    for (int k = 0; k < costs && design.shape.outputs > 1; ++k) {
      if (design.mask[row * costs + k] > 0) groups[k].push_back(row);
    }
  }
  return groups;
}

// Fits each cost to its own rows, with one penalty for all.
absl::StatusOr<Affine> FitApart(const Rows& rows, const RowsByCost& groups, const Rows& held_out,
                                const RowsByCost& held_out_groups, const StopCheck& check,
                                double& penalty) {
  const auto costs = static_cast<int>(groups.size());
  const auto target_of = [&](int cost) { return rows.targets.size(1) > 1 ? cost : 0; };
  if (held_out.inputs.size(0) > 0) {
    const Penalties penalties = PenaltiesToTry();
    Penalties errors{};
    // A few hundred costs are enough to choose by.
    for (int k = 0; k < costs; k += 1 + costs / 256) {
      if (groups[k].empty()) continue;
      SOLVENT_ASSIGN_OR_RETURN(
          const RidgePath path,
          RidgePath::Create(rows.Part(groups[k], target_of(k)), /*needs_slopes=*/true, check));
      SOLVENT_RETURN_IF_ERROR(
          path.AddErrors(held_out.Part(held_out_groups[k], target_of(k)), penalties, errors));
    }
    penalty = BestPenalty(penalties, errors);
  }
  Affine all{at::zeros({rows.inputs.size(1), costs}, at::kDouble), at::zeros({costs}, at::kDouble)};
  for (int k = 0; k < costs; ++k) {
    if (groups[k].empty()) continue;
    SOLVENT_ASSIGN_OR_RETURN(
        const RidgePath path,
        RidgePath::Create(rows.Part(groups[k], target_of(k)), !std::isinf(penalty), check));
    SOLVENT_ASSIGN_OR_RETURN(const Affine one, path.Fit(penalty));
    all.slopes.narrow(1, k, 1).copy_(one.slopes);
    all.intercepts.narrow(0, k, 1).copy_(one.intercepts);
  }
  return all;
}

}  // namespace

absl::StatusOr<v1::Perceptron> FitRidge(const Design& design, const Design& held_out,
                                        int known_costs, const StopCheck& check, Tuning& tuning) {
  Rows rows = Rows::Of(design);
  Rows held_rows = Rows::Of(held_out);
  const auto fit_apart = [&](int costs, double& penalty) {
    return FitApart(rows, GroupByCost(design, costs), held_rows, GroupByCost(held_out, costs),
                    check, penalty);
  };
  const bool has_gaps =
      std::ranges::count(design.mask, 0) + std::ranges::count(held_out.mask, 0) > 0;
  SOLVENT_ASSIGN_OR_RETURN(const Affine common,
                           has_gaps&& design.shape.outputs > 1
                               ? fit_apart(design.shape.outputs, tuning.penalty)
                               : FitTogether(rows, held_rows, check, tuning.penalty));
  v1::Perceptron model;
  *model.mutable_linear() = LayerOf(common.slopes, common.intercepts);
  if (known_costs == 0) return model;
  for (Rows* some : {&rows, &held_rows}) {
    SOLVENT_ASSIGN_OR_RETURN(const at::Tensor outputs, common.Outputs(some->inputs, check));
    some->targets = some->targets - outputs;
  }
  SOLVENT_ASSIGN_OR_RETURN(const Affine own, fit_apart(known_costs, tuning.cost_penalty));
  *model.mutable_by_cost() =
      LayerOf(own.slopes + common.slopes, own.intercepts + common.intercepts);
  return model;
}

ForecasterKind RidgeKind() {
  return PerceptronKind(
      kRidgeKind, ForecasterKind::Response::kLinear,
      [](const FitRows& rows, Tuning& tuning, v1::Forecaster& forecaster) -> absl::Status {
        SOLVENT_ASSIGN_OR_RETURN(*forecaster.mutable_perceptron(),
                                 FitRidge(rows.design, rows.held_out, rows.design.known_cost_count,
                                          rows.request.check, tuning));
        return absl::OkStatus();
      });
}

}  // namespace solvent
