#ifndef SOLVENT_TRAINER_LOSSES_FRANK_WOLFE_H_
#define SOLVENT_TRAINER_LOSSES_FRANK_WOLFE_H_

#include <vector>

#include "trainer/losses/loss.h"

namespace solvent {

// Minimizes, over the convex hull of a task's feasible points z,
//
//   sign * predicted objective . z + |image(z)|^2 / 2,   image(z)_k = stretch_k * (M'z)_k,
//
// where stretch_k^2 is the option `regularization` times cost k's scale. Variables without a cost
// are not regularized. The method is fully corrective: solves are expensive, so after each it finds
// the best mixture of all the vertices so far.
class FrankWolfe {
 public:
  struct Vertex {
    Doubles point;
    std::vector<double> image;
  };

  static int MostSolves(const v1::LossOptions& options, bool) { return options.iterations(); }

  // `input` outlives this.
  FrankWolfe(const LossInput& input, const v1::LossOptions& options);

  bool done() const { return solves_left_ == 0; }
  // The objective, linearized at the current point and in the task's sense.
  std::vector<double> NextObjective() const;
  // An optimum of NextObjective(), which outlives this.
  void Add(Doubles point);

  std::vector<double> Point() const;
  // The vertices that Point() mixes.
  std::vector<Vertex> Face() const;
  double ValueAt(Doubles point) const;
  Doubles stretches() const { return stretches_; }

 private:
  std::vector<double> ImageOf(Doubles point) const;
  void Reweigh(double tolerance);

  const LossInput& input_;
  const std::vector<double> predicted_;
  std::vector<double> stretches_;
  int solves_left_;

  std::vector<Vertex> vertices_;
  std::vector<double> weights_;
  // The objective's derivative by each weight.
  std::vector<double> slopes_;
  // The dot products of the images.
  std::vector<std::vector<double>> products_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_LOSSES_FRANK_WOLFE_H_
