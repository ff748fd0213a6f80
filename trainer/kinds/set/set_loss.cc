#include "trainer/kinds/set/set_loss.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace solvent {
namespace {

Extended AtSoftmax(const AttributedGraph& graph, const SetRule& rule, Doubles logits,
                   int set_size) {
  const double largest = std::ranges::max(logits);
  std::vector<double> x;
  for (const double logit : logits) x.push_back(std::exp(logit - largest));
  const double sum = std::accumulate(x.begin(), x.end(), 0.0);
  for (double& share : x) share /= sum;
  Extended extended = BoundedExtension(graph, rule, x, set_size);
  const double mean = Dot(x, extended.gradient);
  for (size_t i = 0; i < x.size(); ++i) extended.gradient[i] = x[i] * (extended.gradient[i] - mean);
  return extended;
}

// The gradient is over the logits.
Extended AtLogits(const v1::SetPrediction& job, const AttributedGraph& graph, const SetRule& rule,
                  Doubles logits, KeyedRandom& random) {
  if (job.extension() == v1::EXTENSION_BOUNDED_CARDINALITY)
    return AtSoftmax(graph, rule, logits, job.set_size());
  std::vector<double> x;
  for (const double logit : logits) x.push_back(1 / (1 + std::exp(-logit)));
  if (job.extension() == v1::EXTENSION_REINFORCE) return Reinforce(graph, rule, x, random);
  Extended extended = job.extension() == v1::EXTENSION_SINGLETON
                          ? SingletonExtension(graph, rule, x)
                          : LovaszExtension(graph, rule, x);
  for (size_t i = 0; i < x.size(); ++i) extended.gradient[i] *= x[i] * (1 - x[i]);
  return extended;
}

}  // namespace

SetLoss SetLossOf(const v1::SetPrediction& job, GraphBatch graphs, Doubles outputs,
                  std::span<KeyedRandom> randoms) {
  SetLoss loss{.gradient = std::vector<double>(outputs.size()),
               .sets = std::vector<std::vector<int>>(graphs.size())};
  const auto add = [&](size_t graph, size_t start, double weight, Extended extended) {
    loss.value += weight * extended.value;
    for (size_t i = 0; i < extended.gradient.size(); ++i)
      loss.gradient[start + i] = weight * extended.gradient[i];
    if (extended.best_set.size() > loss.sets[graph].size())
      loss.sets[graph] = std::move(extended.best_set);
  };
  size_t first = 0;
  for (size_t g = 0; g < graphs.size(); first += graphs[g++]->nodes()) {
    const AttributedGraph& graph = *graphs[g];
    const SetRule rule{job.graphs().problem(), job.set_function(), graph.nodes()};
    if (job.extension() != v1::EXTENSION_MATRIX) {
      add(g, first, 1,
          AtLogits(job, graph, rule, outputs.subspan(first, graph.nodes()), randoms[g]));
      continue;
    }
    const size_t all_nodes = outputs.size() / kEigenpairs - graphs.size();
    for (int pair = 0; pair < kEigenpairs; ++pair) {
      const size_t start = pair * all_nodes + first;
      const size_t weight = kEigenpairs * (all_nodes + g) + pair;
      Extended extended = LovaszExtension(graph, rule, outputs.subspan(start, graph.nodes()));
      loss.gradient[weight] = extended.value;
      add(g, start, outputs[weight], std::move(extended));
    }
  }
  return loss;
}

}  // namespace solvent
