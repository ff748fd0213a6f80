#include "trainer/graph/assignment.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace solvent {

std::span<const int> Assigner::Solve(Doubles costs, int rows, int columns) {
  row_of_column_.assign(columns, -1);
  column_of_row_.assign(rows, -1);
  row_prices_.resize(rows);
  column_prices_.assign(columns, 0);
  // Most rows can simply have their cheapest column.
  for (int row = 0; row < rows; ++row) {
    const Doubles line = costs.subspan(static_cast<size_t>(row) * columns, columns);
    row_prices_[row] = std::ranges::min(line);
    for (int column = 0; column < columns; ++column) {
      if (line[column] != row_prices_[row] || row_of_column_[column] >= 0) continue;
      row_of_column_[column] = row;
      column_of_row_[row] = column;
      break;
    }
  }
  for (int row = 0; row < rows; ++row) {
    if (column_of_row_[row] < 0) Augment(costs, row, columns);
  }
  return row_of_column_;
}

void Assigner::Augment(Doubles costs, int row, int columns) {
  path_lengths_.assign(columns, kInfinity);
  reached_from_.resize(columns);
  order_.resize(columns);
  std::iota(order_.begin(), order_.end(), 0);
  int open = columns;
  double length = 0;
  for (int from = row; from >= 0; from = row_of_column_[order_[open]]) {
    const Doubles line = costs.subspan(static_cast<size_t>(from) * columns, columns);
    const double start = length - row_prices_[from];
    int nearest = 0;
    length = kInfinity;
    for (int i = 0; i < open; ++i) {
      const int column = order_[i];
      const double through = start + line[column] - column_prices_[column];
      double& known = path_lengths_[column];
      if (through < known) {
        known = through;
        reached_from_[column] = from;
      }
      // Among ties, a free column ends the search.
      if (known < length || (known == length && row_of_column_[column] < 0)) {
        length = known;
        nearest = i;
      }
    }
    std::swap(order_[nearest], order_[--open]);
  }
  row_prices_[row] += length;
  for (const int column : std::span(order_).subspan(open + 1)) {
    row_prices_[row_of_column_[column]] += length - path_lengths_[column];
    column_prices_[column] -= length - path_lengths_[column];
  }
  for (int column = order_[open]; column >= 0;) {
    const int from = reached_from_[column];
    row_of_column_[column] = from;
    column = std::exchange(column_of_row_[from], column);
  }
}

}  // namespace solvent
