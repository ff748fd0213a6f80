#ifndef SOLVENT_TRAINER_SAMPLES_TABLE_LAYOUT_H_
#define SOLVENT_TRAINER_SAMPLES_TABLE_LAYOUT_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/history.pb.h"
#include "trainer/files/tables/table.h"
#include "trainer/tasks/names.h"

namespace solvent {

struct Bindings;

inline constexpr std::string_view kKnownPrefix = "known:";

// Returns the NAME of a column known:NAME.
std::optional<std::string_view> KnownName(std::string_view column);

// Which column of a table of samples plays which part.
struct Layout {
  bool is_long() const { return variable.has_value(); }
  // A wide or bound table's columns of costs, or a long table's one.
  std::vector<int> CostColumns() const;

  std::optional<int> sample;
  std::optional<int> variable;
  // A long table's column of costs, or of decisions if it holds those.
  std::optional<int> cost;
  std::optional<int> forecast;
  std::optional<int> split;
  std::optional<int> model;
  std::optional<int> time;
  // The times of day that complete the dates in `time`.
  std::optional<int> clock;
  // The columns whose labels divide the samples into series.
  std::vector<int> series;
  // The column of row names that pandas and R write, unless it has become a feature.
  std::optional<int> index;
  bool holds_decisions = false;
  // A bound table is rewritten as a long one. This column then says which of the user's columns
  // each row's cost came from.
  std::optional<int> bound_column;
  // The columns that tell a bound table's series apart, which are the fields of its templates.
  std::vector<int> keys;
  // Until it is rewritten, its columns of values.
  std::set<int> bound_values;
  // A wide table's columns of costs and of forecasts, by the index of the possible cost.
  std::map<int, int> costs;
  std::map<int, int> forecasts;
  // The columns known:NAME, which give values that are certain before the decision. A wide table's
  // are by the index of the possible cost, and a long table has one.
  std::map<int, int> certain_costs;
  std::optional<int> certain;
  // Whether the forecasts are features that only look like forecasts.
  bool forecasts_are_features = false;
  // The features are in the schema's order if there is one, and otherwise in order of name.
  std::vector<int> features;
  // The columns that the user declared to be features.
  std::set<int> named_features;
  std::vector<int> ids;
  std::vector<int> entries;
  std::vector<int> ignored;
  // What each column is read as.
  std::vector<Cells> cells;
};

// An index of dates has no name. It becomes the feature `date`, in training and after.
void NameIndexOfDates(const v1::TableSchema* schema, Table& table, Layout& layout);

// Works out a table's layout from its header.
class LayoutFinder {
 public:
  // With a `schema`, which may be null, the features are its columns. The arguments must outlive
  // this.
  LayoutFinder(const NameIndex& costs, const v1::TableOptions& options,
               const v1::TableSchema* schema, bool with_costs, bool with_forecasts);

  bool IsExpected(std::string_view name) const;
  absl::StatusOr<Layout> Find(const std::vector<std::string>& header) const;
  // The same for a bound table, whose header the bindings have lengthened.
  absl::StatusOr<Layout> Find(const Bindings& bindings) const;

 private:
  class Search;

  const NameIndex& costs_;
  const v1::TableOptions& options_;
  const v1::TableSchema* const schema_;
  const bool with_costs_;
  const bool with_forecasts_;
  const NameIndex known_features_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TABLE_LAYOUT_H_
