#include "trainer/models/forecasters/forecaster.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "trainer/models/forecasters/inputs.h"

namespace solvent {
namespace {

void AddLayer(const v1::Layer& layer, std::span<const float> inputs, std::span<float> outputs) {
  const float* biases = layer.biases().data();
  for (size_t k = 0; k < outputs.size(); ++k) outputs[k] += biases[k];
  const float* weights = layer.weights().data();
  for (const float input : inputs) {
    // Most of the features of labels are zero.
    if (input != 0) {
      for (size_t k = 0; k < outputs.size(); ++k) outputs[k] += input * weights[k];
    }
    weights += outputs.size();
  }
}

void AddPerceptron(const v1::Perceptron& model, std::span<const float> inputs,
                   std::optional<int> known_cost, std::span<float> outputs) {
  if (model.has_by_cost() && known_cost) {
    const v1::Layer& layer = model.by_cost();
    outputs[0] += layer.biases(*known_cost);
    for (int i = 0; i < inputs.size(); ++i)
      outputs[0] += inputs[i] * layer.weights(i * layer.biases_size() + *known_cost);
  } else {
    AddLayer(model.linear(), inputs, outputs);
  }
  if (!model.has_hidden()) return;
  std::vector<float> hidden(model.hidden().biases_size());
  AddLayer(model.hidden(), inputs, hidden);
  for (float& unit : hidden) unit /= 1 + std::exp(-unit);
  AddLayer(model.output(), hidden, outputs);
}

float LeafOf(const v1::Tree& tree, std::span<const float> inputs) {
  int node = tree.inputs().empty() ? -1 : 0;
  while (node >= 0)
    node = inputs[tree.inputs(node)] <= tree.thresholds(node) ? tree.left(node) : tree.right(node);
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

class OneForecaster : public CostModel {
 public:
  explicit OneForecaster(const v1::Forecaster& forecaster) : forecaster_(forecaster) {}

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override {
    return PredictGiven(
        forecaster_, data, cases,
        forecaster_.corrects_forecast() ? GivenForecast().Predict(data, cases) : Predictions());
  }

 private:
  const v1::Forecaster& forecaster_;
};

class WeightedMean : public CostModel {
 public:
  explicit WeightedMean(const v1::Average& average) : average_(average) {}

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override {
    Predictions given;
    if (UsesForecast(average_)) {
      given = data.forecasts.empty() ? PredictGiven(average_.stand_in(), data, cases, {})
                                     : GivenForecast().Predict(data, cases);
    }
    return PredictGiven(average_, data, cases, given);
  }

 private:
  const v1::Average& average_;
};

}  // namespace

std::unique_ptr<CostModel> MakeForecaster(const v1::Forecaster& forecaster) {
  return std::make_unique<OneForecaster>(forecaster);
}

std::unique_ptr<CostModel> MakeAverage(const v1::Average& average) {
  return std::make_unique<WeightedMean>(average);
}

Predictions PredictGiven(const v1::Forecaster& forecaster, const Dataset& data,
                         std::span<const Case> cases, const Predictions& given) {
  constexpr size_t kRowsAtOnce = 256;
  const size_t width = data.cost_names.size();
  Predictions predictions{width, std::vector<double>(cases.size() * width)};
  InputRows rows(forecaster, data);
  const RowShape shape = rows.shape();
  std::vector<float> inputs;
  std::vector<float> outputs;
  // Where each row's outputs go among the predictions.
  std::vector<size_t> places;
  for (size_t i = 0; i < cases.size(); ++i) {
    rows.ForEach(cases[i].sample, given[i], [&](const InputRow& row) {
      for (int f = 0; f < shape.inputs; ++f)
        inputs.push_back(static_cast<float>(Scaled(forecaster.inputs(), f, row.inputs[f])));
      outputs.resize(outputs.size() + shape.outputs);
      places.push_back(i * width + row.first_cost);
      if (forecaster.has_trees()) return;
      AddPerceptron(forecaster.perceptron(), std::span(inputs).last(shape.inputs), row.known_cost,
                    std::span(outputs).last(shape.outputs));
    });
    if (places.size() < kRowsAtOnce && i + 1 < cases.size()) continue;
    if (forecaster.has_trees()) AddTrees(forecaster.trees(), shape, inputs, outputs);
    for (size_t n = 0; n < outputs.size(); ++n) {
      const auto column = static_cast<int>(n % shape.outputs);
      const size_t place = places[n / shape.outputs] + column;
      if (!data.Has(cases[place / width].sample, place % width)) continue;
      const double start = forecaster.corrects_forecast()
                               ? Scaled(forecaster.outputs(), column, given.costs[place])
                               : 0;
      predictions.costs[place] = Unscaled(forecaster.outputs(), column, start + outputs[n]);
    }
    inputs.clear();
    outputs.clear();
    places.clear();
  }
  return predictions;
}

Predictions PredictGiven(const v1::Average& average, const Dataset& data,
                         std::span<const Case> cases, const Predictions& given) {
  const size_t width = data.cost_names.size();
  Predictions mean{width, std::vector<double>(cases.size() * width)};
  for (int i = 0; i < average.forecasters_size(); ++i) {
    const Predictions one = PredictGiven(average.forecasters(i), data, cases, given);
    for (size_t k = 0; k < mean.costs.size(); ++k)
      mean.costs[k] += average.weights(i) * one.costs[k];
  }
  return mean;
}

bool UsesForecast(const v1::Average& average) {
  return std::ranges::any_of(average.forecasters(), &v1::Forecaster::corrects_forecast);
}

Predictions GivenForecast::Predict(const Dataset& data, std::span<const Case> cases) const {
  Predictions predictions{data.cost_names.size()};
  for (const Case& one : cases)
    std::ranges::copy(data.Forecast(one.sample), std::back_inserter(predictions.costs));
  return predictions;
}

ForecastTable::ForecastTable(std::span<const int> samples, Predictions forecasts)
    : forecasts_(std::move(forecasts)) {
  for (size_t row = 0; row < samples.size(); ++row) rows_[samples[row]] = row;
}

Predictions ForecastTable::Predict(const Dataset& /*data*/, std::span<const Case> cases) const {
  Predictions predictions{forecasts_.width};
  predictions.costs.reserve(cases.size() * forecasts_.width);
  for (const Case& one : cases)
    std::ranges::copy(forecasts_[rows_.at(one.sample)], std::back_inserter(predictions.costs));
  return predictions;
}

std::vector<Case> WithoutTasks(std::span<const int> samples) {
  std::vector<Case> cases;
  cases.reserve(samples.size());
  for (const int sample : samples) cases.push_back({sample});
  return cases;
}

}  // namespace solvent
