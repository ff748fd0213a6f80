#include "trainer/losses/frank_wolfe.h"

#include <algorithm>
#include <cmath>

#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// A gap below this share of the objective's terms is convergence.
constexpr double kNegligibleGap = 1e-10;
// Weights are improved until their own gap is this share of the one that the new vertex opened.
constexpr double kGapShareLeft = 1e-3;
constexpr int kMostMovesPerVertex = 30;

}  // namespace

FrankWolfe::FrankWolfe(const LossInput& input, const v1::LossOptions& options)
    : input_(input), predicted_(input.PredictedObjective()), solves_left_(options.iterations()) {
  for (const double scale : input.cost_scales)
    stretches_.push_back(std::sqrt(options.regularization() * scale));
}

std::vector<double> FrankWolfe::NextObjective() const {
  std::vector<double> costs(stretches_.size());
  for (int i = 0; i < vertices_.size(); ++i) AddMultiple(weights_[i], vertices_[i].image, costs);
  const double sign = input_.sign();
  for (int k = 0; k < costs.size(); ++k)
    costs[k] = input_.predicted_costs[k] + sign * stretches_[k] * costs[k];
  return ObjectiveFor(input_.task, costs);
}

void FrankWolfe::Add(Doubles point) {
  --solves_left_;
  Vertex vertex{point, ImageOf(point)};
  const double linear = input_.sign() * Dot(predicted_, point);
  const double square = Dot(vertex.image, vertex.image);
  if (vertices_.empty()) {
    vertices_.push_back(std::move(vertex));
    weights_ = {1};
    slopes_ = {linear + square};
    products_ = {{square}};
    return;
  }
  std::vector<double> products(vertices_.size());
  for (int i = 0; i < products.size(); ++i) products[i] = Dot(vertex.image, vertices_[i].image);
  const double slope = linear + Dot(weights_, products);
  const double gap = Dot(weights_, slopes_) - slope;
  if (gap <= kNegligibleGap * (std::abs(linear) + square)) {
    solves_left_ = 0;
    return;
  }
  const auto is_same = [&](const Vertex& known) { return std::ranges::equal(known.point, point); };
  if (std::ranges::none_of(vertices_, is_same)) {
    for (int i = 0; i < products.size(); ++i) products_[i].push_back(products[i]);
    products_.emplace_back(std::move(products)).push_back(square);
    vertices_.push_back(std::move(vertex));
    weights_.push_back(0);
    slopes_.push_back(slope);
  }
  Reweigh(kGapShareLeft * gap);
}

// Moves weight from the worst vertex in use to the best, as far as that helps.
void FrankWolfe::Reweigh(double tolerance) {
  const int count = static_cast<int>(vertices_.size());
  for (int move = 0; move < kMostMovesPerVertex * count; ++move) {
    int best = 0;
    int worst = -1;
    for (int i = 0; i < count; ++i) {
      if (slopes_[i] < slopes_[best]) best = i;
      if (weights_[i] > 0 && (worst < 0 || slopes_[i] > slopes_[worst])) worst = i;
    }
    const double gap = slopes_[worst] - slopes_[best];
    if (!(gap > tolerance)) return;
    const double curvature =
        products_[best][best] - 2 * products_[best][worst] + products_[worst][worst];
    const double moved = gap < curvature * weights_[worst] ? gap / curvature : weights_[worst];
    weights_[best] += moved;
    weights_[worst] -= moved;
    for (int i = 0; i < count; ++i)
      slopes_[i] += moved * (products_[best][i] - products_[worst][i]);
  }
}

std::vector<double> FrankWolfe::Point() const {
  // The weights sum to 1 only roughly, and a variable on which all vertices agree must keep its
  // value.
  const Doubles first = vertices_[0].point;
  std::vector<double> point(first.begin(), first.end());
  for (int i = 1; i < vertices_.size(); ++i)
    AddMultiple(weights_[i], Difference(1, vertices_[i].point, first), point);
  return point;
}

std::vector<FrankWolfe::Vertex> FrankWolfe::Face() const {
  std::vector<Vertex> face;
  for (int i = 0; i < vertices_.size(); ++i) {
    if (weights_[i] > 0) face.push_back(vertices_[i]);
  }
  return face;
}

double FrankWolfe::ValueAt(Doubles point) const {
  const std::vector<double> image = ImageOf(point);
  return input_.sign() * Dot(predicted_, point) + Dot(image, image) / 2;
}

std::vector<double> FrankWolfe::ImageOf(Doubles point) const {
  std::vector<double> image = PullBack(input_.task, point);
  for (int k = 0; k < image.size(); ++k) image[k] *= stretches_[k];
  return image;
}

}  // namespace solvent
