#include "trainer/models/network.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <utility>

#include "ATen/TensorOperators.h"
#include "ATen/ops/addmm.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/silu.h"
#include "common/status_macros.h"
#include "common/validation.h"
#include "torch/csrc/autograd/autograd.h"
#include "trainer/models/checks.h"
#include "trainer/models/message_passing.h"
#include "trainer/models/task_encoder.h"
#include "trainer/models/transfer.h"

namespace solvent {
namespace {

// What a network sees of some cases, beside their tasks.
struct NetworkInputs {
  bool features_per_cost = false;
  // Standardized, row by row.
  std::vector<float> features;
  // Whether a shared head skips the costs that samples lack. `places` then has each row's place
  // among all the cases' costs.
  bool skips_absent = false;
  std::vector<std::int64_t> places;
  // The predictions that the network corrects, over the output scales, for each case and cost. The
  // task's gain acts on them. It is empty if there are none, or there is no such gain.
  std::vector<float> starts;
};

// Views of the flat weights, by the names that ParameterShapes gives them.
class NamedTensors {
 public:
  NamedTensors(const at::Tensor& weights, const std::vector<ParameterShape>& shapes)
      : shapes_(shapes), tensors_(SplitWeights(weights, shapes)) {}

  const at::Tensor& operator[](std::string_view name) const {
    return tensors_[std::ranges::find(shapes_, name, &ParameterShape::name) - shapes_.begin()];
  }
  // The GNN's come last.
  std::span<const at::Tensor> OfGnn() const {
    return std::span(tensors_).last(std::ranges::count_if(shapes_, IsInGnn, &ParameterShape::name));
  }

 private:
  const std::vector<ParameterShape>& shapes_;
  const std::vector<at::Tensor> tensors_;
};

class TorchNetwork : public DifferentiableModel {
 public:
  TorchNetwork(const v1::Network& network, Device device, NetworkStart start)
      : network_(network),
        device_(device),
        start_(std::move(start.model)),
        shapes_(ParameterShapes(network)),
        scales_(network.output_scales().begin(), network.output_scales().end()),
        stored_weights_(FlattenParameters(network.parameters()), device) {
    if (network.second_head())
      scales_.insert(scales_.end(), network.output_scales().begin(), network.output_scales().end());
    for (double& scale : scales_) scale *= start.share;
  }

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override {
    return PredictWith(stored_weights_, data, cases);
  }

  Predictions PredictWith(const DeviceVector& weights, const Dataset& data,
                          std::span<const Case> cases) const override {
    // The cases go through in parts, so that the graph of many tasks is never held at once.
    const size_t part_size = network_.has_gnn() ? 32 : 1024;
    Predictions all{scales_.size()};
    const Predictions starts = StartsOf(data, cases);
    for (size_t first = 0; first < cases.size(); first += part_size) {
      const auto part = cases.subspan(first, std::min(part_size, cases.size() - first));
      const Doubles start =
          Doubles(starts.costs).subspan(first * starts.width, part.size() * starts.width);
      Tape tape{weights.tensor(), InputsFor(data, part, start)};
      const Predictions some = Rescale(Outputs(part, tape), start);
      all.costs.insert(all.costs.end(), some.costs.begin(), some.costs.end());
    }
    return all;
  }

  Pass Forward(const DeviceVector& weights, const Dataset& data,
               std::span<const Case> cases) const override {
    const Predictions start = StartsOf(data, cases);
    const auto tape = std::make_shared<Tape>(weights.tensor().detach().requires_grad_(),
                                             InputsFor(data, cases, start.costs));
    const at::Tensor outputs = Outputs(cases, *tape);
    Pass pass{Rescale(outputs, start.costs)};
    // The derivative of a cost in its output is its scale or, under the log link, the cost itself.
    pass.backward = [this, tape, outputs,
                     slopes = network_.log_link() ? pass.predictions.costs
                                                  : scales_](Doubles cost_gradient) {
      std::vector<float> gradient(cost_gradient.size());
      for (size_t first = 0; first < gradient.size(); first += slopes.size()) {
        for (size_t k = 0; k < slopes.size(); ++k)
          gradient[first + k] = static_cast<float>(cost_gradient[first + k] * slopes[k]);
      }
      const at::Tensor on_device = Upload({gradient}, device_).front().view(outputs.sizes());
      return DeviceVector(torch::autograd::grad({outputs}, {tape->weights}, {on_device}).front());
    };
    return pass;
  }

 private:
  // What has to outlive a forward pass until the backward one.
  struct Tape {
    at::Tensor weights;
    NetworkInputs inputs;
    std::optional<TaskEncoder> tasks;
  };

  Predictions StartsOf(const Dataset& data, std::span<const Case> cases) const {
    return start_ != nullptr ? start_->Predict(data, cases) : Predictions();
  }

  NetworkInputs InputsFor(const Dataset& data, std::span<const Case> cases, Doubles start) const {
    const Doubles means = View(network_.feature_means());
    const Doubles scales = View(network_.feature_scales());
    NetworkInputs inputs{
        .features_per_cost = data.features_per_cost,
        .skips_absent = network_.shared_head() && data.features_per_cost && !data.absent.empty()};
    for (size_t i = 0; i < cases.size(); ++i) {
      for (int row = 0; row < data.feature_rows(); ++row) {
        if (inputs.skips_absent) {
          if (!data.Has(cases[i].sample, row)) continue;
          inputs.places.push_back(static_cast<std::int64_t>(i) * data.cost_count() + row);
        }
        const Doubles raw = data.FeaturesOfCost(cases[i].sample, row);
        for (int f = 0; f < raw.size(); ++f)
          inputs.features.push_back(static_cast<float>((raw[f] - means[f]) / scales[f]));
      }
    }
    const Doubles output_scales = View(network_.output_scales());
    for (size_t at = 0; network_.gnn().film() && at < start.size(); ++at)
      inputs.starts.push_back(static_cast<float>(start[at] / output_scales[at % scales_.size()]));
    return inputs;
  }

  // Returns the rows that the heads see: the features, and then any hidden layer.
  at::Tensor HeadInputs(const at::Tensor& features, const NamedTensors& parameters) const {
    at::Tensor rows = features.view({-1, network_.feature_means_size()});
    if (network_.hidden_units() == 0) return rows;
    const at::Tensor hidden =
        at::addmm(parameters["hidden.bias"], rows, parameters["hidden.weight"]);
    return at::cat({rows, at::silu(hidden)}, 1);
  }

  // Returns [cases, costs], or [cases, 1] where one head sees one row of features.
  at::Tensor Heads(const NetworkInputs& inputs, const at::Tensor& rows, const at::Tensor& places,
                   std::int64_t cases, const at::Tensor& weight, const at::Tensor& bias) const {
    if (!inputs.features_per_cost) return at::addmm(bias, rows, weight.t());
    if (!inputs.skips_absent)
      return (rows.view({cases, -1, weight.size(1)}) * weight).sum(2) + bias;
    return rows.new_zeros({cases * network_.output_scales_size()})
        .index_add(0, places, rows.mv(weight[0]) + bias)
        .view({cases, -1});
  }

  // Returns [cases, outputs], before the link and the scales.
  at::Tensor Outputs(std::span<const Case> cases, Tape& tape) const {
    const NamedTensors parameters(tape.weights, shapes_);
    const NetworkInputs& inputs = tape.inputs;
    const std::int64_t costs = network_.output_scales_size();
    std::vector<HostArray> arrays;
    if (network_.has_gnn()) arrays = tape.tasks.emplace(cases, network_.gnn()).Arrays();
    arrays.insert(arrays.end(), {inputs.features, inputs.places, inputs.starts});
    const std::vector<at::Tensor> tensors = Upload(arrays, device_);
    const auto own = std::span(tensors).last(3);
    const at::Tensor rows = HeadInputs(own[0], parameters);
    const auto head = [&](std::string_view weight, std::string_view bias) {
      const at::Tensor outputs =
          Heads(inputs, rows, own[1], std::ssize(cases), parameters[weight], parameters[bias]);
      return outputs.size(1) == costs ? outputs : outputs.expand({std::ssize(cases), costs});
    };
    at::Tensor outputs = head("head.weight", "head.bias");
    at::Tensor second;
    if (network_.second_head()) second = head("head.second.weight", "head.second.bias");
    if (!tape.tasks) return second.defined() ? at::cat({outputs, second}, 1) : outputs;

    const TaskEncoder& tasks = *tape.tasks;
    const at::Tensor variables = tasks.Embed(tensors, parameters.OfGnn());
    // Where most costs are absent, a shared head projects the few variables, and not all the costs.
    const at::Tensor embeddings =
        inputs.skips_absent ? variables : tasks.ByCost(tensors, variables, costs);
    const auto project = [&](std::string_view name) {
      const at::Tensor& onto = parameters[name];
      return tasks.ByCase(tensors,
                          inputs.skips_absent
                              ? tasks.ByCost(tensors, variables.mm(onto.t()), costs).squeeze(2)
                              : (embeddings * onto).sum(2));
    };
    if (network_.gnn().film()) {
      const at::Tensor gain = project(kGainWeight);
      outputs = outputs * (gain + 1);
      if (!inputs.starts.empty()) outputs = outputs + own[2].view({-1, costs}) * gain;
    }
    outputs = outputs + project("head.embedding_weight");
    if (!second.defined()) return outputs;
    return at::cat({outputs, second + project("head.second.embedding_weight")}, 1);
  }

  Predictions Rescale(const at::Tensor& on_device, Doubles start) const {
    // Far outside the training range, an exponential would overflow.
    constexpr double kMostLogarithm = 40;
    const at::Tensor on_host = Download(on_device);
    const std::span<const float> outputs = FloatsOf(on_host);
    Predictions predictions{scales_.size(), std::vector<double>(outputs.size())};
    for (size_t first = 0; first < outputs.size(); first += scales_.size()) {
      for (size_t k = 0; k < scales_.size(); ++k) {
        const double output = outputs[first + k];
        predictions.costs[first + k] =
            (network_.log_link() ? std::exp(std::min(output, kMostLogarithm)) : output) *
            scales_[k];
      }
    }
    for (size_t i = 0; i < start.size(); ++i) predictions.costs[i] += start[i];
    return predictions;
  }

  const v1::Network& network_;
  const Device device_;
  const std::shared_ptr<const CostModel> start_;
  const std::vector<ParameterShape> shapes_;
  // What each output is multiplied by.
  std::vector<double> scales_;
  const DeviceVector stored_weights_;
};

}  // namespace

std::unique_ptr<DifferentiableModel> MakeNetwork(const v1::Network& network, Device device,
                                                 NetworkStart start) {
  return std::make_unique<TorchNetwork>(network, device, std::move(start));
}

absl::Status CheckLayerChoice(v1::GnnLayer layer, v1::Aggregation aggregation) {
  if (!v1::GnnLayer_IsValid(layer)) return BadInput("unknown gnn_layer ", layer);
  if (!v1::Aggregation_IsValid(aggregation)) return BadInput("unknown aggregation ", aggregation);
  return absl::OkStatus();
}

absl::Status CheckNetwork(const v1::Network& network, const v1::Inputs& inputs,
                          bool needs_second_head) {
  if (network.second_head() != needs_second_head)
    return BadInput("a network has a second head if it tunes scenarios, and only then");
  const int features = inputs.feature_names_size();
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("feature_means", View(network.feature_means()), features, false));
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("feature_scales", View(network.feature_scales()), features, true));
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("output_scales", View(network.output_scales()), inputs.cost_names_size(), true));
  SOLVENT_RETURN_IF_ERROR(CheckRange("hidden_units", network.hidden_units(), 0, kMostHiddenUnits));
  if (network.has_gnn()) {
    SOLVENT_RETURN_IF_ERROR(
        CheckRange("gnn.embedding_size", network.gnn().embedding_size(), 1, 1024));
    SOLVENT_RETURN_IF_ERROR(CheckRange("gnn.layers", network.gnn().layers(), 1, 16));
    SOLVENT_RETURN_IF_ERROR(CheckLayerChoice(network.gnn().layer(), network.gnn().aggregation()));
  }
  if (TakesAnyCosts(inputs) && !network.shared_head())
    return BadInput("it needs a shared head, since the model takes any costs");
  return CheckParameters(network.parameters(), ParameterShapes(network));
}

}  // namespace solvent
