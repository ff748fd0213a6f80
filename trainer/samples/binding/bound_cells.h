// The rows of a bound table that give each name in each period.
#ifndef SOLVENT_TRAINER_SAMPLES_BINDING_BOUND_CELLS_H_
#define SOLVENT_TRAINER_SAMPLES_BINDING_BOUND_CELLS_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/samples/binding/bound_names.h"
#include "trainer/samples/binding/row_periods.h"

namespace solvent {

struct BoundCell {
  int period = 0;
  int name = 0;
  // Where its rows are in BoundCells::rows. It has none where a series lacks a row, and several
  // where one price is repeated for every store, or the clocks were changed.
  int first = 0;
  int count = 0;
  // NaN if it is not known.
  double value = kMissing;
};

struct BoundCells {
  std::span<const int> RowsOf(const BoundCell& cell) const {
    return std::span(rows).subspan(cell.first, cell.count);
  }

  // In order of period, and then of name. A series has none before its first row or after its last.
  std::vector<BoundCell> cells;
  std::vector<int> rows;
};

// A bound table, as far as it has been understood.
struct NamedRows {
  const Table& table;
  const Bindings& bindings;
  const RowPeriods& times;
  const BoundNames& names;
};

// Rows of one cell that differ in their value are refused, or leave it unknown if the request skips
// what is incomplete.
absl::StatusOr<BoundCells> GatherCells(const NamedRows& source, const TableRequest& request,
                                       Diagnostics& notes);

// Returns the mean of a column's numbers in some rows, whatever their order. If none of them has a
// number, it is NaN.
double MeanOfRows(const Column& column, std::span<const int> rows);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BINDING_BOUND_CELLS_H_
