#include "trainer/losses/frank_wolfe.h"
#include "trainer/losses/loss.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// An edge that keeps no more of its length than this lies in the span of the others.
constexpr double kDependent = 1e-7;

struct Edge {
  std::vector<double> direction;
  double rise;
};

// The regret of an optimizer with a quadratic regularizer (Dalle et al., 2022). A small change in
// the costs moves the regularized optimum within the face that it lies on, so the gradient is the
// true objective projected onto that face.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  FrankWolfe search(input, options);
  while (!search.done()) search.Add((co_await Solve(search.NextObjective()))[0]);

  const std::vector<double> truth = input.TrueObjective();
  const std::vector<FrankWolfe::Vertex> face = search.Face();
  // Gram-Schmidt on the face's edges. Each carries the change of the true objective along it.
  std::vector<Edge> basis;
  std::vector<double> projection(input.predicted_costs.size());
  for (const FrankWolfe::Vertex& vertex : face) {
    Edge edge{Difference(1, vertex.image, face[0].image),
              Dot(truth, Difference(1, vertex.point, face[0].point))};
    const double full_length = Length(edge.direction);
    for (const Edge& earlier : basis) {
      const double overlap = Dot(edge.direction, earlier.direction);
      AddMultiple(-overlap, earlier.direction, edge.direction);
      edge.rise -= overlap * earlier.rise;
    }
    const double length = Length(edge.direction);
    if (length <= kDependent * full_length) continue;
    basis.push_back({Scaled(1 / length, std::move(edge.direction)), edge.rise / length});
    AddMultiple(basis.back().rise, basis.back().direction, projection);
  }
  for (int k = 0; k < projection.size(); ++k) projection[k] /= -search.stretches()[k];
  co_return {.value = input.Excess(truth, search.Point()), .gradient = std::move(projection)};
}

}  // namespace

LossDefinition RegularizedFrankWolfeLoss() {
  return {.name = "regularized-frank-wolfe",
          .defaults = "regularization: 0.3 iterations: 10",
          .run = Run,
          .solves = FrankWolfe::MostSolves};
}

}  // namespace solvent
