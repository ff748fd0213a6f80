#ifndef SOLVENT_TRAINER_GRAPH_ASSIGNMENT_H_
#define SOLVENT_TRAINER_GRAPH_ASSIGNMENT_H_

#include <span>
#include <vector>

#include "common/milp.h"

namespace solvent {

// Solves assignment problems by shortest augmenting paths, in rows^2 * columns steps at most. It
// keeps its buffers, since most of the problems are tiny.
class Assigner {
 public:
  // `costs` is finite and row-major, with no more rows than columns. Returns the row that each
  // column is assigned to, or -1 for none. The result is valid until the next call.
  std::span<const int> Solve(Doubles costs, int rows, int columns);

 private:
  void Augment(Doubles costs, int row, int columns);

  std::vector<int> row_of_column_;
  std::vector<int> column_of_row_;
  std::vector<double> row_prices_;
  std::vector<double> column_prices_;
  std::vector<double> path_lengths_;
  std::vector<int> reached_from_;
  // The columns that the search has not settled yet, followed by those that it has.
  std::vector<int> order_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_ASSIGNMENT_H_
