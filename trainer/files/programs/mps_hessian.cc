#include "trainer/files/programs/mps_hessian.h"

#include <algorithm>

#include "common/status_macros.h"
#include "trainer/files/quote.h"

namespace solvent {

void MpsHessian::Add(int row, int column, double value, int line, bool lists_both_triangles) {
  entries_.push_back(
      {std::minmax(row, column), row > column, lists_both_triangles && row != column, value, line});
}

absl::Status MpsHessian::MoveTo(ParsedProgram& program) && {
  std::ranges::stable_sort(entries_, {}, &Entry::place);
  for (auto first = entries_.begin(); first != entries_.end();) {
    const auto [i, j] = first->place;
    const auto end = std::find_if(first, entries_.end(),
                                  [&](const Entry& one) { return one.place != first->place; });
    const Entry& last = *(end - 1);
    const auto refuse = [&](std::string_view cause) {
      return BadInput("line ", last.line, ": the product of ", Quote(program.variables[i].name),
                      " and ", Quote(program.variables[j].name), cause);
    };
    if (end - first > (first->is_mirrored == last.is_mirrored ? 1 : 2))
      return refuse(" is given twice");
    if (first->value != last.value) return refuse(" has another coefficient in the other order");
    if (end - first == 1 && last.needs_mirror && last.value != 0)
      return refuse(" is missing in the other order; QMATRIX lists both, and QUADOBJ one");
    program.products.push_back({i, j, i == j ? last.value / 2 : last.value});
    first = end;
  }
  return absl::OkStatus();
}

}  // namespace solvent
