#ifndef SOLVENT_SOLVER_WORKER_NUMERICS_EXACT_SUM_H_
#define SOLVENT_SOLVER_WORKER_NUMERICS_EXACT_SUM_H_

#include <cmath>

namespace solvent {

// The relative error of a decimal that was stored in binary, with room for a few more roundings.
inline constexpr double kRoundingError = 5e-16;

inline bool IsWhole(double value) { return value == std::rint(value); }

// A sum of finite terms that keeps its rounding errors apart (Neumaier, 1974), and so has about 32
// digits. A big-M and a right-hand side of the same size cancel without taking the small terms'
// digits with them.
class ExactSum {
 public:
  void Add(double term) {
    const double sum = sum_ + term;
    error_ += std::abs(sum_) >= std::abs(term) ? sum_ - sum + term : term - sum + sum_;
    sum_ = sum;
  }
  void AddProduct(double a, double b) {
    if (b == 0) return;
    const double product = a * b;
    Add(product);
    // This is the product's rounding error, exactly and on every processor.
    if (b != 1) error_ += std::fma(a, b, -product);
  }
  void AddProduct(const ExactSum& a, double b) {
    AddProduct(a.sum_, b);
    AddProduct(a.error_, b);
  }
  double value() const { return sum_ + error_; }

 private:
  double sum_ = 0;
  double error_ = 0;
};

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_NUMERICS_EXACT_SUM_H_
