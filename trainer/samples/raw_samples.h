// The first stages of loading a table: reading it, binding its columns to their parts, and
// gathering its rows into samples. Nothing here depends on which samples will be trained on.
#ifndef SOLVENT_TRAINER_SAMPLES_RAW_SAMPLES_H_
#define SOLVENT_TRAINER_SAMPLES_RAW_SAMPLES_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/files/diagnostics.h"
#include "trainer/files/tables/table.h"
#include "trainer/samples/dataset.h"
#include "trainer/samples/table_layout.h"

namespace solvent {

struct CostHistory;
struct History;

// What a table of samples is read for.
struct TableRequest {
  enum class Use : std::uint8_t { kTraining, kScoring, kDeciding };
  struct Model {
    std::string name;
    // Whether its objective uses each of the possible costs.
    std::vector<bool> uses;
    // It tells which uncertain entries the model has. It may be null.
    const v1::Milp* program = nullptr;
  };
  // One of the periods of a backtest, by its index from 0.
  struct Fold {
    int index = 0;
    int count = 1;
    // How many samples each period has. With 0, together they have the later half.
    int period = 0;
  };

  // Whether the table's column `split` says which samples are tested.
  bool follows_split_column() const { return !fold && !options.no_test(); }

  Use use = Use::kTraining;
  // The data set's costs are those that the table gives or must give, in this order.
  std::vector<std::string> possible_costs;
  // The table must give this many of the first possible costs, wherever a sample's model uses them.
  int needed_costs = 0;
  // Whether those needed costs are among the data set's costs even if no model uses them.
  bool keep_unused_costs = false;
  // Whether a cost map named the costs, for messages.
  bool has_cost_map = false;
  // The model files. With none, there is one task, which uses every cost.
  std::vector<Model> models;
  v1::TableOptions options;
  // The schema of a stored model. Without one, the features are fitted to the training samples.
  const v1::TableSchema* schema = nullptr;
  std::int64_t max_values = 0;
  // If this is set, the period's samples are tested, and those after it are in no split.
  std::optional<Fold> fold;
  // Whether training has a use for validation samples. If not, `no_test` leaves none.
  bool validates = true;
  // Whether the model is in the end fitted to the validation samples too, so that the encoder has
  // to know their labels.
  bool fits_validation = false;
  // Whether the user's forecasts are read even for deciding.
  bool wants_forecasts = false;
  // The samples before these, for a stored model's lags. It may be null.
  const CostHistory* history = nullptr;
  // Whether the table's job has been accepted, perhaps by a release that made fewer checks.
  bool is_accepted = false;
  // The rising lines on which samples start that are to be left out as infeasible.
  std::vector<int> infeasible_lines;
};

// A column that sets an entry of each sample's task.
struct EntryColumn {
  std::string name;
  // There is a value for each sample. NaN keeps the number in the model file.
  std::vector<double> values;
  // The table's column that they come from, which may give many entries.
  std::string source;
  // In a bound table, marks the samples before the series' first row and after its last.
  std::vector<bool> has_no_series;
};

// A data set, and what else its table said about the samples.
struct TableSamples {
  Dataset data;
  // For each of the data's costs, its index among the possible costs.
  std::vector<int> costs;
  // For each sample, the index of its model. It is empty without a column `model`.
  std::vector<int> models;
  std::vector<EntryColumn> entries;
  // The columns that play no part.
  std::vector<std::string> ignored;
  // Prices that the table gives and the cost map does not use.
  std::vector<std::string> unused_costs;
  Diagnostics notes;
  // As in ProblemData.
  std::shared_ptr<const History> history;
};

// Stands for the row of a cost that a sample lacks.
inline constexpr int kNoRow = -1;

// Samples whose features are still in the table's cells. They can be split, and their features
// fitted and encoded, any number of times.
struct RawSamples {
  // The table's row for each of a sample's rows of features, sample by sample. It may be kNoRow.
  const std::vector<int>& feature_rows() const { return layout.is_long() ? long_rows : first_rows; }

  Table table;
  Layout layout;
  // The samples' times, costs, forecasts, models and entries. It has no features, ids or splits
  // yet, and a blank forecast is NaN.
  TableSamples samples;
  // The row on which each sample starts. For training, samples are in order of time if they have
  // one.
  std::vector<int> first_rows;
  // In a long table, the row of each sample and cost.
  std::vector<int> long_rows;
  // With lags, the costs that the table gives. It is laid out like Dataset::costs, with NaN for the
  // others.
  std::vector<double> known_costs;
};

// The file is taken so that its bytes can be freed once they are parsed.
absl::StatusOr<RawSamples> ReadRawSamples(const std::string& file_name, TableFile file,
                                          TableRequest request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_RAW_SAMPLES_H_
