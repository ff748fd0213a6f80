#include "common/symmetric_system.h"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <utility>

namespace solvent {

struct SymmetricSystem::Parts {
  using Matrix = Eigen::SparseMatrix<double>;

  // From the order of elimination to the rows as they were given.
  Eigen::PermutationMatrix<Eigen::Dynamic> order;
  // It is held in that order, or Eigen would permute it again at each factoring.
  Matrix upper;
  // Where each entry's value is in the matrix.
  std::vector<double*> places;
  Eigen::SimplicialLDLT<Matrix, Eigen::Upper, Eigen::NaturalOrdering<int>> factors;
};

SymmetricSystem::SymmetricSystem(int size, std::span<const Entry> entries)
    : parts_(std::make_unique<Parts>()) {
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(entries.size());
  for (const Entry& entry : entries)
    triplets.emplace_back(std::min(entry.row, entry.column), std::max(entry.row, entry.column), 0);
  Parts::Matrix& upper = parts_->upper;
  upper.resize(size, size);
  upper.setFromTriplets(triplets.begin(), triplets.end());
  Eigen::AMDOrdering<int>()(upper.selfadjointView<Eigen::Upper>(), parts_->order);
  const Eigen::PermutationMatrix<Eigen::Dynamic> ranks = parts_->order.inverse();
  for (auto& triplet : triplets) {
    const auto [row, column] =
        std::minmax(ranks.indices()[triplet.row()], ranks.indices()[triplet.col()]);
    triplet = {row, column, 0};
  }
  upper.setFromTriplets(triplets.begin(), triplets.end());
  parts_->places.reserve(entries.size());
  for (const auto& triplet : triplets)
    parts_->places.push_back(&upper.coeffRef(triplet.row(), triplet.col()));
  parts_->factors.analyzePattern(upper);
}

SymmetricSystem::~SymmetricSystem() = default;

bool SymmetricSystem::Factor(std::span<const Entry> entries) {
  parts_->upper.coeffs().setZero();
  for (size_t k = 0; k < entries.size(); ++k) *parts_->places[k] += entries[k].value;
  parts_->factors.factorize(parts_->upper);
  return parts_->factors.info() == Eigen::Success;
}

std::vector<double> SymmetricSystem::Solve(Doubles right_side) const {
  std::vector<double> solution(right_side.size());
  Eigen::VectorXd::Map(solution.data(), std::ssize(solution)) =
      parts_->order *
      parts_->factors.solve(parts_->order.transpose() *
                            Eigen::VectorXd::Map(right_side.data(), std::ssize(right_side)));
  return solution;
}

std::vector<SymmetricSystem::Column> SymmetricSystem::Columns() const {
  const Parts::Matrix& lower = parts_->factors.matrixL().nestedExpression();
  const auto& rows = parts_->order.indices();
  const Eigen::VectorXd pivots = parts_->factors.vectorD();
  std::vector<Column> columns;
  for (int k = 0; k < lower.cols(); ++k) {
    std::vector<Term> terms = {{rows[k], 1}};
    for (Parts::Matrix::InnerIterator entry(lower, k); entry; ++entry)
      terms.push_back({rows[entry.row()], entry.value()});
    std::ranges::sort(terms, {}, &Term::column);
    columns.push_back({rows[k], pivots[k], std::move(terms)});
  }
  return columns;
}

bool SymmetricSystem::HasPositivePivots() const {
  return (parts_->factors.vectorD().array() > 0).all();
}

double SymmetricSystem::FactoringSteps() const {
  const Parts::Matrix& lower = parts_->factors.matrixL().nestedExpression();
  double steps = 0;
  for (int k = 0; k < lower.cols(); ++k) {
    const auto length = static_cast<double>(lower.col(k).nonZeros() + 1);
    steps += length * length / 2;
  }
  return steps;
}

}  // namespace solvent
