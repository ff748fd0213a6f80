// A regression by one hidden layer beside a linear one. Its size is fixed and small, so its
// gradient and its AdamW are written out: with autograd and the training loop's Adam, fitting all
// the forecasters of a small table takes up to 1.6 times as long.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "ATen/TensorOperators.h"
#include "ATen/ops/addmm.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/mm.h"
#include "ATen/ops/silu.h"
#include "ATen/ops/silu_backward.h"
#include "ATen/ops/sum.h"
#include "ATen/ops/zeros.h"
#include "common/keyed_random.h"
#include "common/parallel.h"
#include "common/process.h"
#include "common/status_macros.h"
#include "trainer/models/forecasters/design.h"
#include "trainer/models/forecasters/matrices.h"
#include "trainer/models/forecasters/perceptron.h"

namespace solvent {
namespace {

constexpr int kUnits = 64;
constexpr float kRate = 0.005F;
constexpr int kStepsBetweenChecks = 50;
constexpr int kMostSteps = 5000;
// Noisy costs want the first, and those that the features all but determine want the second.
constexpr std::array kDecaysToTry = {1.0, 0.003};
// More held-out rows would slow the checks, and not change what they find.
constexpr std::int64_t kMostCheckedRows = 4096;

// Views of one flat vector, in which the biases come last.
struct Weights {
  static std::int64_t Decayed(RowShape shape) {
    return std::int64_t{shape.inputs} * (shape.outputs + kUnits) + kUnits * shape.outputs;
  }

  explicit Weights(RowShape shape)
      : flat(at::zeros({Decayed(shape) + kUnits + shape.outputs}, at::kFloat)) {
    std::int64_t start = 0;
    const auto take = [&](std::int64_t rows, std::int64_t columns) {
      return flat.narrow(0, std::exchange(start, start + rows * columns), rows * columns)
          .view({rows, columns});
    };
    hidden = take(shape.inputs, kUnits);
    linear = take(shape.inputs, shape.outputs);
    output = take(kUnits, shape.outputs);
    hidden_bias = take(1, kUnits)[0];
    bias = take(1, shape.outputs)[0];
  }

  std::span<float> values() const {
    return {flat.mutable_data_ptr<float>(), static_cast<size_t>(flat.numel())};
  }
  at::Tensor Outputs(const at::Tensor& inputs, const at::Tensor& units) const {
    return at::addmm(bias, inputs, linear).addmm_(units, output);
  }

  at::Tensor flat;
  at::Tensor hidden;
  at::Tensor linear;
  at::Tensor output;
  at::Tensor hidden_bias;
  at::Tensor bias;
};

struct Tensors {
  explicit Tensors(const Design& design)
      : inputs(MatrixOf(design.inputs, design.shape.inputs)),
        targets(MatrixOf(design.targets, design.shape.outputs)),
        weights(MatrixOf(design.mask, design.shape.outputs) * MatrixOf(design.weights, 1)) {}

  at::Tensor inputs;
  at::Tensor targets;
  // One for each target.
  at::Tensor weights;
};

// AdamW at a constant rate. The result is a moving mean of the weights, which does what a falling
// rate would, and lets the descent stop at any step.
class Descent {
 public:
  Descent(const Tensors& rows, RowShape shape, double decay, KeyedRandom random)
      : rows_(rows),
        decayed_(Weights::Decayed(shape)),
        keep_(1 - kRate * static_cast<float>(decay)),
        random_(random),
        // A long table has many rows, each with little to tell.
        batch_(
            at::zeros({std::min<std::int64_t>(rows.inputs.size(0), shape.outputs > 1 ? 64 : 256)},
                      at::kLong)),
        now_(shape),
        mean_(shape),
        gradient_(shape),
        first_(now_.values().size()),
        second_(first_.size()) {
    const double bound = std::sqrt(3.0 / shape.inputs);
    for (float& weight : now_.values().first(now_.hidden.numel()))
      weight = static_cast<float>(random_.Uniform(-bound, bound));
    for (float& bias : now_.values().subspan(decayed_, kUnits))
      bias = static_cast<float>(random_.Uniform(-1, 1));
  }

  const Weights& result() const { return mean_; }
  int steps() const { return steps_; }

  absl::Status Advance(int steps, const StopCheck& check) {
    for (int i = 0; i < steps; ++i) {
      SOLVENT_RETURN_IF_ERROR(check());
      DrawBatch();
      Differentiate();
      Update();
    }
    return absl::OkStatus();
  }

  absl::StatusOr<double> ErrorOn(const Tensors& rows, const StopCheck& check) const {
    const std::int64_t block = 1 + kProductsInAStep / now_.flat.numel();
    double error = 0;
    for (std::int64_t first = 0; first < rows.inputs.size(0); first += block) {
      SOLVENT_RETURN_IF_ERROR(check());
      const auto some = [&](const at::Tensor& all) { return all.slice(0, first, first + block); };
      const at::Tensor inputs = some(rows.inputs);
      const at::Tensor units = at::silu(at::addmm(mean_.hidden_bias, inputs, mean_.hidden));
      const at::Tensor errors = mean_.Outputs(inputs, units) - some(rows.targets);
      error += (errors.square() * some(rows.weights)).sum().item<double>();
    }
    return error;
  }

 private:
  void DrawBatch() {
    for (std::int64_t& row : std::span(batch_.mutable_data_ptr<std::int64_t>(), batch_.numel())) {
      if (order_.empty()) order_ = random_.Permutation(static_cast<int>(rows_.inputs.size(0)));
      row = order_.back();
      order_.pop_back();
    }
  }

  void Differentiate() {
    const at::Tensor inputs = rows_.inputs.index_select(0, batch_);
    const at::Tensor sums = at::addmm(now_.hidden_bias, inputs, now_.hidden);
    const at::Tensor units = at::silu(sums);
    const at::Tensor slopes = now_.Outputs(inputs, units)
                                  .sub_(rows_.targets.index_select(0, batch_))
                                  .mul_(rows_.weights.index_select(0, batch_));
    const at::Tensor unit_slopes = at::silu_backward(slopes.mm(now_.output.t()), sums);
    at::mm_out(gradient_.hidden, inputs.t(), unit_slopes);
    at::mm_out(gradient_.linear, inputs.t(), slopes);
    at::mm_out(gradient_.output, units.t(), slopes);
    at::sum_out(gradient_.hidden_bias, unit_slopes, {0});
    at::sum_out(gradient_.bias, slopes, {0});
  }

  void Update() {
    ++steps_;
    const auto rate = static_cast<float>(kRate * std::sqrt(1 - std::pow(0.99, steps_)) /
                                         (1 - std::pow(0.9, steps_)));
    // The mean covers about the latest tenth of the steps.
    const float share = 10.0F / static_cast<float>(steps_ + 9);
    // A slope that stays zero, as that of an unused label does, would take the moments through the
    // subnormal numbers, on which processors are slow.
    constexpr float kTiny = 1e-18F;
    float* now = now_.values().data();
    float* mean = mean_.values().data();
    const float* gradient = gradient_.values().data();
    for (size_t i = 0; i < first_.size(); ++i) {
      first_[i] = 0.9F * first_[i] + 0.1F * gradient[i] + kTiny;
      second_[i] = 0.99F * second_[i] + 0.01F * gradient[i] * gradient[i] + kTiny;
      // `abs` tells the compiler that the root cannot fail, so that it vectorizes the loop.
      now[i] = now[i] * (i < decayed_ ? keep_ : 1) -
               rate * first_[i] / (std::sqrt(std::abs(second_[i])) + 1e-6F);
      mean[i] += share * (now[i] - mean[i]);
    }
  }

  const Tensors& rows_;
  const size_t decayed_;
  const float keep_;
  KeyedRandom random_;
  // The rows that this pass over the data has yet to take.
  std::vector<int> order_;
  const at::Tensor batch_;
  Weights now_;
  Weights mean_;
  Weights gradient_;
  std::vector<float> first_;
  std::vector<float> second_;
  int steps_ = 0;
};

// Returns the weights of least held-out error over all decays and steps, and sets the tuning.
absl::StatusOr<Weights> Tune(const Tensors& rows, const Design& held_out, const FitRequest& request,
                             Tuning& tuning) {
  Tensors checked(held_out);
  for (at::Tensor* part : {&checked.inputs, &checked.targets, &checked.weights})
    *part = part->slice(0, 0, held_out.rows(), 1 + held_out.rows() / kMostCheckedRows).contiguous();
  Weights best(held_out.shape);
  double least = kInfinity;
  for (const double decay : kDecaysToTry) {
    Descent descent(rows, held_out.shape, decay, {request.seed, Purpose::kForecaster});
    double its_least = kInfinity;
    // It stops once half as many steps again have not gained a little.
    for (int gained = 0; descent.steps() < std::min(kMostSteps, gained + gained / 2 + 200);) {
      SOLVENT_RETURN_IF_ERROR(descent.Advance(kStepsBetweenChecks, request.check));
      SOLVENT_ASSIGN_OR_RETURN(const double error, descent.ErrorOn(checked, request.check));
      if (error < 0.997 * its_least) {
        its_least = error;
        gained = descent.steps();
      }
      if (!(error < least)) continue;
      least = error;
      best.flat.copy_(descent.result().flat);
      tuning = {.penalty = decay, .steps = descent.steps()};
    }
  }
  return best;
}

// The mean of several networks is one network with all their hidden units.
v1::Perceptron MeanOfNetworks(const std::vector<Weights>& networks) {
  const auto join = [&](at::Tensor Weights::* part, int dimension) {
    std::vector<at::Tensor> parts;
    parts.reserve(networks.size());
    for (const Weights& network : networks) parts.push_back(network.*part);
    return at::cat(parts, dimension);
  };
  const auto count = std::ssize(networks);
  const Weights& first = networks.front();
  v1::Perceptron model;
  *model.mutable_linear() = LayerOf(join(&Weights::linear, 0).view({count, -1}).mean(0),
                                    join(&Weights::bias, 0).view({count, -1}).mean(0));
  *model.mutable_hidden() = LayerOf(join(&Weights::hidden, 1), join(&Weights::hidden_bias, 0));
  *model.mutable_output() = LayerOf(join(&Weights::output, 0) / count, first.bias * 0);
  return model;
}

absl::Status FitMlp(const FitRows& fit, Tuning& tuning, v1::Forecaster& forecaster) {
  const auto& [design, held_out, request] = fit;
  const Tensors rows(design);
  std::vector<Weights> networks;
  if (held_out.rows() > 0) {
    SOLVENT_ASSIGN_OR_RETURN(const Weights best, Tune(rows, held_out, request, tuning));
    networks.push_back(best);
  }
  if (held_out.rows() == 0) {
    networks.assign(request.networks, Weights(design.shape));
    SOLVENT_RETURN_IF_ERROR(
        ForEachInParallel(networks.size(), AvailableCpus(), [&](size_t network) {
          Descent descent(rows, fit.design.shape, tuning.penalty,
                          {fit.request.seed, Purpose::kForecaster, network});
          while (descent.steps() < tuning.steps)
            SOLVENT_RETURN_IF_ERROR(descent.Advance(kStepsBetweenChecks, fit.request.check));
          networks[network] = descent.result();
          return absl::OkStatus();
        }));
  }
  *forecaster.mutable_perceptron() = MeanOfNetworks(networks);
  return absl::OkStatus();
}

}  // namespace

ForecasterKind MlpKind() {
  return PerceptronKind(kMlpKind, ForecasterKind::Response::kSmooth, FitMlp);
}

}  // namespace solvent
