#include "trainer/samples/table_dataset.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

#include "common/status_macros.h"
#include "trainer/samples/binding/absences.h"
#include "trainer/samples/earlier_columns.h"
#include "trainer/samples/feature_encoder.h"
#include "trainer/samples/forecast_gaps.h"
#include "trainer/samples/label_effects.h"
#include "trainer/samples/splits.h"
#include "trainer/samples/table_notes.h"
#include "trainer/samples/time/lags.h"
#include "trainer/samples/value_ranges.h"

namespace solvent {
namespace {

// Whether a column has one label for each sample. In a long table it may differ between rows.
bool NamesItsSample(const RawSamples& raw, int column) {
  const Column& cells = raw.table.columns[column];
  if (!cells.has_labels() || !raw.layout.is_long()) return cells.has_labels();
  const Column& samples = raw.table.columns[*raw.layout.sample];
  std::vector<int> label_of_sample(samples.labels.size());
  for (const int row : raw.first_rows) label_of_sample[samples.codes[row]] = cells.codes[row];
  for (int row = 0; row < raw.table.row_count(); ++row) {
    if (cells.codes[row] != label_of_sample[samples.codes[row]]) return false;
  }
  return true;
}

// Moves the ids out of the table, which is of no more use afterwards.
void TakeIds(std::vector<int> columns, RawSamples& raw) {
  for (Column& column : raw.table.columns) column.numbers = std::vector<double>();
  std::erase_if(columns, [&](int column) { return !NamesItsSample(raw, column); });
  Dataset& data = raw.samples.data;
  for (const int column : columns) data.id_names.push_back(raw.table.header[column]);
  data.ids.reserve(raw.first_rows.size() * columns.size());
  for (const int row : raw.first_rows) {
    for (const int column : columns) {
      Column& cells = raw.table.columns[column];
      std::string& label = cells.labels[cells.codes[row]];
      const bool is_last_use = cells.labels.size() == cells.codes.size();
      data.ids.push_back(is_last_use ? std::move(label) : label);
    }
  }
}

// Fills in the features of the columns that have many labels. `layout` gives each column's cells.
void AddLabelEffects(const Layout& layout, bool learns, RawSamples& raw) {
  Dataset& data = raw.samples.data;
  std::vector<EffectColumn> columns;
  size_t end = 0;
  for (int i = 0; i < data.schema.columns_size(); ++i) {
    v1::FeatureColumn& fitted = *data.schema.mutable_columns(i);
    end += NamesOf(fitted).size();
    if (!fitted.has_effects()) continue;
    const size_t first = end - EffectNames(fitted.effects()).size();
    columns.push_back({&raw.table.columns[layout.features[i]], &fitted, first});
    data.is_label_effect.resize(first, false);
    data.is_label_effect.resize(end, true);
  }
  if (columns.empty()) return;
  if (learns) {
    LearnLabelEffects(std::move(columns), raw);
  } else {
    WriteLabelEffects(columns, raw);
  }
}

// Training finds what is usual for the costs, and new samples go by what it found.
void SettleUsualValues(const TableRequest& request, std::vector<int> fitted, Dataset& data) {
  if (request.use != TableRequest::Use::kTraining && request.schema != nullptr) {
    *data.schema.mutable_cost_ranges() = request.schema->cost_ranges();
    *data.schema.mutable_earlier_columns() = request.schema->earlier_columns();
  } else if (!data.holds_decisions) {
    fitted = data.timeline.InOrder(std::move(fitted));
    FitCostRanges(fitted, data);
    FindEarlierColumns(fitted, data);
  }
}

absl::StatusOr<TableSamples> SplitAndEncode(RawSamples raw, const TableRequest& request) {
  TableSamples& samples = raw.samples;
  Dataset& data = samples.data;
  if (request.use == TableRequest::Use::kTraining) {
    SOLVENT_ASSIGN_OR_RETURN(SampleSplit split, SplitSamples(raw, request, samples.notes));
    data.train = std::move(split.train);
    data.validation = std::move(split.validation);
    data.test = std::move(split.test);
  } else {
    data.test.resize(raw.first_rows.size());
    std::iota(data.test.begin(), data.test.end(), 0);
  }
  // A job that starts from this one's model must ask for this itself.
  data.schema.mutable_options()->clear_no_test();

  std::vector<int> fitted = data.train;
  if (request.options.no_test() || request.fits_validation)
    fitted.insert(fitted.end(), data.validation.begin(), data.validation.end());
  if (request.use == TableRequest::Use::kTraining) FillForecastGaps(fitted, data, samples.notes);
  SOLVENT_ASSIGN_OR_RETURN(FeatureEncoder encoder,
                           request.schema != nullptr ? StoredEncoder(raw, *request.schema)
                                                     : FitEncoder(raw, fitted, request.max_values));
  SOLVENT_ASSIGN_OR_RETURN(data.features,
                           EncodeFeatures(raw, encoder, request.max_values, samples.notes));
  data.missing_cells = FindMissingCells(raw, encoder);
  data.feature_names = FeatureNames(encoder.schema);
  data.schema = std::move(encoder.schema);
  AddLabelEffects(encoder.layout, /*learns=*/request.schema == nullptr, raw);
  SettleUsualValues(request, fitted, data);
  DampEarlierColumns(data);
  if (!request.options.lags().empty()) SOLVENT_RETURN_IF_ERROR(AddLags(request, fitted, raw));
  SOLVENT_RETURN_IF_ERROR(TestOnCompleteSamples(data));

  Layout& layout = encoder.layout;
  std::ranges::sort(layout.ids);
  for (const int column : layout.ignored) samples.ignored.push_back(raw.table.header[column]);
  Diagnostics notes = DescribeColumns(raw.table.header, layout, request, samples);
  notes.Append(samples.notes);
  samples.notes = std::move(notes);
  TakeIds(layout.ids, raw);
  return std::move(samples);
}

}  // namespace

struct History {
  RawSamples raw;
  // It points to nothing, since this outlives what it was made from.
  TableRequest request;
  std::optional<v1::TableSchema> stored_schema;
};

absl::StatusOr<TableSamples> ReadTableSamples(const std::string& file_name, TableFile file,
                                              TableRequest request) {
  SOLVENT_RETURN_IF_ERROR(Within(file_name, SettleLags(request.options)));
  SOLVENT_ASSIGN_OR_RETURN(RawSamples raw,
                           Within(file_name, ReadRawSamples(file_name, std::move(file), request)));
  if (request.fold) {
    History history{raw, request};
    for (TableRequest::Model& model : history.request.models) model.program = nullptr;
    if (request.schema != nullptr)
      history.stored_schema = *std::exchange(history.request.schema, nullptr);
    raw.samples.history = std::make_shared<const History>(std::move(history));
  }
  return Within(file_name, SplitAndEncode(std::move(raw), request));
}

absl::StatusOr<Dataset> PeriodOf(const History& history, int index, const v1::TableSchema& first) {
  TableRequest request = history.request;
  request.fold->index = index;
  if (history.stored_schema) request.schema = &*history.stored_schema;
  SOLVENT_ASSIGN_OR_RETURN(TableSamples period, Within(history.raw.samples.data.file_name,
                                                       SplitAndEncode(history.raw, request)));
  // The encoder is the period's own. What the schema says of the model files holds for all periods.
  v1::TableSchema own = std::exchange(period.data.schema, first);
  v1::TableSchema& schema = period.data.schema;
  schema.mutable_columns()->Swap(own.mutable_columns());
  schema.mutable_fills()->Swap(own.mutable_fills());
  schema.mutable_options()->Swap(own.mutable_options());
  schema.mutable_cost_ranges()->Swap(own.mutable_cost_ranges());
  schema.mutable_earlier_columns()->Swap(own.mutable_earlier_columns());
  CopyFittedLags(own, schema);
  return std::move(period.data);
}

}  // namespace solvent
