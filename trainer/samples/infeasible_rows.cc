#include "trainer/samples/infeasible_rows.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "trainer/files/quote.h"

namespace solvent {

void LeaveOutInfeasibleRows(std::span<const int> lines, const Layout& layout, Table& table,
                            Diagnostics& notes) {
  if (lines.empty()) return;
  const Column* names = layout.is_long() ? &table.columns[*layout.sample] : nullptr;
  const auto sample_of = [&](int row) { return names != nullptr ? names->codes[row] : row; };
  std::vector<bool> is_infeasible(names != nullptr ? names->labels.size() : table.lines.size());
  std::vector<std::string> places;
  std::vector<bool> keeps(table.row_count());
  for (int row = 0; row < table.row_count(); ++row) {
    if (!is_infeasible[sample_of(row)] && std::ranges::binary_search(lines, table.lines[row])) {
      is_infeasible[sample_of(row)] = true;
      places.push_back(names != nullptr ? names->Label(row) : table.Where(row));
    }
    keeps[row] = !is_infeasible[sample_of(row)];
  }
  NoteInfeasibleSamples(places, is_infeasible.size(), notes);
  table.KeepRows(keeps);
}

void NoteInfeasibleSamples(std::span<const std::string> places, size_t total, Diagnostics& notes) {
  notes.Note("infeasible-samples",
             absl::StrCat(places.size(), " of ", total,
                          " samples are infeasible, and left out: ", ListSome(places)),
             "skip_incomplete");
}

}  // namespace solvent
