#ifndef SOLVENT_TRAINER_DATA_TABLE_DATASET_H_
#define SOLVENT_TRAINER_DATA_TABLE_DATASET_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/data/dataset.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// What a table of samples is read for.
struct TableRequest {
  enum class Use : std::uint8_t { kTraining, kScoring, kDeciding };
  struct Model {
    std::string name;
    // For each possible cost.
    std::vector<bool> uses;
  };

  Use use = Use::kTraining;
  // The data set's costs are those that the table gives or must give, in this order.
  std::vector<std::string> possible_costs;
  // The table must give the first so many, wherever a sample's model uses them.
  int needed_costs = 0;
  // Whether those are among the data set's costs even if no model uses them.
  bool keep_unused_costs = false;
  // Whether a cost map named the costs, for messages.
  bool has_cost_map = false;
  // Empty: one model, which uses every cost.
  std::vector<Model> models;
  v1::TableOptions options;
  // A stored model's. Null: the features are fitted to the training samples.
  const v1::TableSchema* schema = nullptr;
  std::int64_t max_values = 0;
};

// A column that sets an entry of each sample's task.
struct EntryColumn {
  std::string name;
  // For each sample; NaN keeps the model file's.
  std::vector<double> values;
};

struct TableSamples {
  Dataset data;
  // For each of the data's costs, its index among the possible costs.
  std::vector<int> costs;
  // For each sample, the index of its model. Empty without a column `model`.
  std::vector<int> models;
  std::vector<EntryColumn> entries;
  // The columns that play no part.
  std::vector<std::string> ignored;
  // Prices that the table gives and the cost map does not use.
  std::vector<std::string> unused_costs;
  std::vector<std::string> notes;
};

// Reads a wide or long table. Its features are sorted by name, so the order of columns is no
// matter. The file is taken so that its bytes can be freed before the data set is built.
absl::StatusOr<TableSamples> ReadTableSamples(const std::string& file_name, TableFile file,
                                              const TableRequest& request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_TABLE_DATASET_H_
