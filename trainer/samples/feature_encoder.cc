#include "trainer/samples/feature_encoder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/time/civil_time.h"
#include "common/status_macros.h"
#include "trainer/files/tables/dates.h"
#include "trainer/samples/label_effects.h"
#include "trainer/samples/labels.h"
#include "trainer/samples/time/time_columns.h"

namespace solvent {
namespace {

constexpr int kMostUndeclaredCategories = 200;
// A column of up to this many labels always has a feature for each.
constexpr int kFewLabels = 12;
// Larger columns share the room for a feature a label. It is counted in features, and in numbers
// over the training rows.
constexpr size_t kMostLabelFeatures = 200;
constexpr size_t kMostLabelValues = 2'000'000;
// Columns such as the hour or the day of the month have this much room however long the table is.
constexpr int kMostCalendarLabels = 32;
constexpr size_t kMostCalendarFeatures = 100;
// With fewer samples, labels may all differ by chance.
constexpr int kFewestSamplesToTellIds = 10;
// Less than a year cannot tell a season from a trend.
constexpr int kFewestDaysForSeasons = 350;

constexpr std::array kWeekdays = {"monday", "tuesday",  "wednesday", "thursday",
                                  "friday", "saturday", "sunday"};

// Recognizes numbers such as 1,200 or $5 or 12%, which would silently be misread as categories.
bool IsDressedNumber(std::string_view label) {
  return ParseNumber(absl::StrReplaceAll(label, {{",", ""},
                                                 {".", ""},
                                                 {" ", ""},
                                                 {"'", ""},
                                                 {"%", ""},
                                                 {"$", ""},
                                                 {"€", ""},
                                                 {"£", ""},
                                                 {"(", ""},
                                                 {")", ""},
                                                 {"\u00A0", ""},
                                                 {"\u202F", ""},
                                                 {"\u2212", ""}}))
      .has_value();
}

// The codes that training samples have, and whether two samples share one.
struct SeenLabels {
  std::vector<int> codes;
  bool repeat = false;
  // How many of the training rows are blank, and how many are not.
  size_t blanks = 0;
  size_t others = 0;
};

// The table's rows that hold the features of the training samples, `per_sample` for each.
struct TrainingRows {
  TrainingRows(const RawSamples& raw, std::span<const int> train)
      : samples(train.size()), per_sample(raw.samples.data.feature_rows()) {
    rows.reserve(samples * per_sample);
    for (const int sample : train) {
      const auto own = std::span(raw.feature_rows()).subspan(sample * per_sample, per_sample);
      rows.insert(rows.end(), own.begin(), own.end());
    }
  }

  size_t samples;
  size_t per_sample;
  std::vector<int> rows;
};

SeenLabels SeeTrainingLabels(const Column& column, const TrainingRows& training) {
  SeenLabels seen;
  std::vector<int> sample_of(column.labels.size(), -1);
  for (size_t i = 0; i < training.rows.size(); ++i) {
    const int row = training.rows[i];
    if (row == kNoRow) continue;
    ++(column.Label(row).empty() ? seen.blanks : seen.others);
    if (column.Label(row).empty()) continue;
    const auto sample = static_cast<int>(i / training.per_sample);
    const int before = std::exchange(sample_of[column.codes[row]], sample);
    if (before < 0) seen.codes.push_back(column.codes[row]);
    seen.repeat |= before >= 0 && before != sample;
  }
  return seen;
}

absl::Status FitDates(const Table& table, int column, const SeenLabels& seen,
                      v1::TableOptions& options, v1::FeatureColumn& fitted) {
  v1::DateOrder order = options.date_order();
  SOLVENT_ASSIGN_OR_RETURN(const auto dates,
                           ReadLocalDates(table, column, options.time_zone(), order));
  options.set_date_order(order);
  fitted.set_kind(v1::COLUMN_KIND_DATE);
  std::optional<Date> first;
  int earliest = INT32_MAX;
  int latest = INT32_MIN;
  bool are_months = true;
  for (const int code : seen.codes) {
    const std::optional<Date>& date = dates[code];
    if (!date) continue;
    if (!first) first = date;
    earliest = std::min(earliest, date->day);
    latest = std::max(latest, date->day);
    if ((date->day - first->day) % std::ssize(kWeekdays) != 0) fitted.set_weekday(true);
    if (are_months) {
      const absl::CivilDay day = absl::CivilDay() + date->day;
      are_months = day.day() == 1 || (day + 1).day() == 1;
    }
    if (date->second != first->second) fitted.set_time_of_day(true);
  }
  fitted.set_time_of_year(first && latest - earliest >= kFewestDaysForSeasons);
  // The weekday on which a month starts or ends says nothing about that month.
  if (are_months && fitted.time_of_year()) fitted.clear_weekday();
  return absl::OkStatus();
}

// Leaves no categories where the labels are ids.
absl::Status FitCategories(const Table& table, int column, const SeenLabels& seen, bool declared,
                           size_t training_samples, v1::FeatureColumn& fitted) {
  const Column& cells = table.columns[column];
  fitted.set_kind(v1::COLUMN_KIND_CATEGORY);
  if (!declared) {
    const auto is_dressed = [&](int code) { return IsDressedNumber(cells.labels[code]); };
    if (2 * std::ranges::count_if(seen.codes, is_dressed) > std::ssize(seen.codes)) {
      const int code = *std::ranges::find_if(seen.codes, is_dressed);
      return BadInput(table.Where(cells.RowOf(code), column), ": ", Quote(cells.labels[code]),
                      " is not a number; remove units and thousands separators and use a decimal ",
                      "point, give `decimal_mark`, or give the column to `categorical_columns` or "
                      "`id_columns`");
    }
    if (!seen.repeat && seen.codes.size() >= kFewestSamplesToTellIds &&
        seen.codes.size() >= training_samples) {
      return absl::OkStatus();
    }
    if (std::ranges::all_of(cells.labels, SaysMissing)) return absl::OkStatus();
  }
  std::set<std::string> categories;
  for (const int code : seen.codes) categories.insert(CategoryOf(cells.labels[code]));
  if (!declared && categories.size() > kMostUndeclaredCategories) {
    return BadInput("column ", Quote(table.header[column]), " has ", categories.size(),
                    " different texts, such as ", Quote(cells.labels[seen.codes[0]]),
                    "; give it to `id_columns`, or to `categorical_columns` to learn from them");
  }
  fitted.mutable_categories()->Assign(categories.begin(), categories.end());
  fitted.set_folds_case(true);
  // People mark a holiday with an x or with its name, and leave the other days blank. The mean of
  // the labels would make those days holidays too.
  fitted.set_blank_is_none(seen.blanks > (categories.size() == 1 ? 0 : seen.others));
  return absl::OkStatus();
}

// Returns whether the training rows have any number. One value among blanks makes a flag.
bool FitNumbers(const Column& cells, const TrainingRows& training, v1::FeatureColumn& fitted) {
  std::optional<double> only;
  size_t values = 0;
  size_t blanks = 0;
  size_t unknowns = 0;
  for (const int row : training.rows) {
    if (row == kNoRow) continue;
    const double value = cells.numbers[row];
    if (std::isnan(value)) {
      ++(IsEmptyCell(value) ? blanks : unknowns);
      continue;
    }
    if (only && value != *only) return true;
    only = value;
    ++values;
  }
  if (!only) return false;
  // R writes NA for a blank, and people write a dash.
  fitted.set_blank_is_none(unknowns > values);
  if (blanks > 0 || fitted.blank_is_none()) fitted.set_flag_value(*only);
  return true;
}

// Gives a column effects, and leaves a feature of their own only to labels of a large share of
// rows.
void UseEffects(const RawSamples& raw, const Column& cells, const TrainingRows& training,
                v1::FeatureColumn& fitted) {
  const std::vector<int> places = FindLabels(cells, fitted.categories(), fitted.folds_case());
  std::vector<size_t> counts(fitted.categories_size());
  size_t rows = 0;
  for (const int row : training.rows) {
    if (row == kNoRow) continue;
    ++rows;
    if (const int place = places[cells.codes[row]]; place != kUnknownLabel) ++counts[place];
  }
  google::protobuf::RepeatedPtrField<std::string> frequent;
  for (int i = 0; i < counts.size(); ++i) {
    if (counts[i] * kFewLabels >= rows) *frequent.Add() = fitted.categories(i);
  }
  *fitted.mutable_categories() = std::move(frequent);
  *fitted.mutable_effects() = ZeroEffects(raw, cells);
}

// Keeps the features in proportion to the table, however many labels it has. The columns of fewest
// labels keep a feature for each, as far as the room goes.
void LimitLabelFeatures(const RawSamples& raw, const TrainingRows& training,
                        FeatureEncoder& encoder) {
  const auto labels_of = [&](int i) { return encoder.schema.columns(i).categories_size(); };
  std::vector<int> order(encoder.schema.columns_size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, labels_of);
  const Dataset& data = raw.samples.data;
  // A wide table's effects are as many features as it has costs.
  const int few = std::max(kFewLabels, data.features_per_cost ? 0 : data.cost_count());
  size_t features = 0;
  for (const int i : order) {
    if (labels_of(i) <= few) continue;
    features += labels_of(i);
    if ((features <= kMostLabelFeatures && features * training.rows.size() <= kMostLabelValues) ||
        (labels_of(i) <= kMostCalendarLabels && features <= kMostCalendarFeatures))
      continue;
    UseEffects(raw, raw.table.columns[encoder.layout.features[i]], training,
               *encoder.schema.mutable_columns(i));
  }
}

// Writes one column's features into rows of `stride` numbers, with NaN for what is missing.
class ColumnWriter {
 public:
  ColumnWriter(std::span<const int> rows, std::span<double> features, size_t stride)
      : rows_(rows), features_(features), stride_(stride) {}

  // How many rows lacked a value, and the first of them.
  int missing() const { return missing_; }
  int first_missing() const { return first_missing_; }

  // Writes up to `most_rows` rows, from where its last call ended.
  void Numbers(const Column& column, const v1::FeatureColumn& fitted, size_t most_rows) {
    const auto copy = [&](int row, std::span<double> out) {
      out[0] = column.numbers[row];
      return !std::isnan(out[0]);
    };
    const auto flag = [&, on = fitted.flag_value()](int row, std::span<double> out) {
      const double value = column.numbers[row];
      out[0] = value == on ? 1 : 0;
      if (std::isnan(value)) return IsEmptyCell(value) || fitted.blank_is_none();
      // A later table may write out what the blanks stood for.
      return value == on || value == (on == 0 ? 1 : 0);
    };
    if (fitted.has_flag_value()) {
      ForEachRow(1, flag, most_rows);
    } else {
      ForEachRow(1, copy, most_rows);
    }
  }

  // It leaves the column's effects at zero.
  void Categories(const Column& column, const v1::FeatureColumn& fitted) {
    const std::vector<int> features = FindLabels(column, fitted.categories(), fitted.folds_case());
    const std::vector<int> known =
        fitted.has_effects() ? FindLabels(column, fitted.effects().labels(), fitted.folds_case())
                             : features;
    ForEachRow(fitted.categories_size(), [&](int row, std::span<double> out) {
      const int code = column.codes[row];
      if (features[code] != kUnknownLabel) out[features[code]] = 1;
      return known[code] != kUnknownLabel ||
             (fitted.blank_is_none() && SaysNone(column.Label(row)));
    });
  }

  void Dates(const Column& column, const std::vector<std::optional<Date>>& dates,
             const v1::FeatureColumn& fitted) {
    // The calendar is slow, and neighbouring rows often share a day.
    std::optional<int> last_day;
    int weekday = 0;
    int days_into_year = 0;
    ForEachRow(NamesOf(fitted).size(), [&](int row, std::span<double> out) {
      const std::optional<Date>& date = dates[column.codes[row]];
      if (!date) return false;
      if (std::exchange(last_day, date->day) != date->day) {
        const absl::CivilDay day = absl::CivilDay() + date->day;
        weekday = static_cast<int>(absl::GetWeekday(day));
        days_into_year = absl::GetYearDay(day) - 1;
      }
      if (fitted.weekday()) {
        out[weekday] = 1;
        out = out.subspan(kWeekdays.size());
      }
      const auto add_cycle = [&](double turns) {
        out[0] = std::sin(2 * std::numbers::pi * turns);
        out[1] = std::cos(2 * std::numbers::pi * turns);
        out = out.subspan(2);
      };
      if (fitted.time_of_year()) add_cycle(days_into_year / 365.25);
      if (fitted.time_of_day()) add_cycle(static_cast<double>(date->second) / Date::kSecondsInADay);
      return true;
    });
  }

 private:
  template <typename Encode>
  void ForEachRow(size_t width, Encode encode, size_t most_rows = SIZE_MAX) {
    const size_t end = rows_done_ + std::min(most_rows, rows_.size() - rows_done_);
    for (size_t i = std::exchange(rows_done_, end); i < end; ++i) {
      const std::span<double> out = features_.subspan(i * stride_, width);
      if (rows_[i] == kNoRow || encode(rows_[i], out)) continue;
      std::ranges::fill(out, kMissing);
      first_missing_ = missing_++ == 0 ? rows_[i] : std::min(first_missing_, rows_[i]);
    }
  }

  const std::span<const int> rows_;
  const std::span<double> features_;
  const size_t stride_;
  size_t rows_done_ = 0;
  int missing_ = 0;
  int first_missing_ = 0;
};

absl::Status WriteColumn(const Table& table, const FeatureEncoder& encoder, int index,
                         ColumnWriter& writer) {
  const int column = encoder.layout.features[index];
  const v1::FeatureColumn& fitted = encoder.schema.columns(index);
  if (fitted.kind() == v1::COLUMN_KIND_DATE) {
    const v1::TableOptions& options = encoder.schema.options();
    v1::DateOrder order = options.date_order();
    SOLVENT_ASSIGN_OR_RETURN(const auto dates,
                             ReadLocalDates(table, column, options.time_zone(), order));
    writer.Dates(table.columns[column], dates, fitted);
  } else if (fitted.kind() == v1::COLUMN_KIND_CATEGORY) {
    writer.Categories(table.columns[column], fitted);
  } else {
    writer.Numbers(table.columns[column], fitted, SIZE_MAX);
  }
  return absl::OkStatus();
}

// Writes all columns into rows of `stride` features, and returns the writer of each.
absl::StatusOr<std::vector<ColumnWriter>> WriteColumns(const RawSamples& raw,
                                                       const FeatureEncoder& encoder, size_t stride,
                                                       std::span<double> features) {
  std::vector<ColumnWriter> writers;
  std::vector<int> numeric;
  size_t offset = 0;
  for (int i = 0; i < encoder.schema.columns_size(); ++i) {
    const v1::FeatureColumn& fitted = encoder.schema.columns(i);
    writers.emplace_back(raw.feature_rows(), features.subspan(offset), stride);
    offset += NamesOf(fitted).size();
    if (fitted.kind() == v1::COLUMN_KIND_UNSPECIFIED) {
      numeric.push_back(i);
    } else {
      SOLVENT_RETURN_IF_ERROR(WriteColumn(raw.table, encoder, i, writers.back()));
    }
  }
  // A block of rows stays in the cache while every column is written into it.
  constexpr size_t kBlockRows = 512;
  for (size_t done = 0; done < raw.feature_rows().size(); done += kBlockRows) {
    for (const int i : numeric) {
      writers[i].Numbers(raw.table.columns[encoder.layout.features[i]], encoder.schema.columns(i),
                         kBlockRows);
    }
  }
  return writers;
}

// Gives each feature its mean over the training rows, which stands in for a missing value.
absl::Status FitFills(const Table& table, std::vector<int> rows, FeatureEncoder& encoder) {
  std::erase(rows, kNoRow);
  std::vector<double> values;
  for (int i = 0; i < encoder.schema.columns_size(); ++i) {
    const size_t width = NamesOf(encoder.schema.columns(i)).size();
    values.assign(rows.size() * width, 0);
    ColumnWriter writer(rows, values, width);
    SOLVENT_RETURN_IF_ERROR(WriteColumn(table, encoder, i, writer));
    std::vector<double> sums(width);
    for (size_t start = 0; start < values.size(); start += width) {
      // A missing value leaves NaN in all the features of its column.
      if (std::isnan(values[start])) continue;
      for (size_t f = 0; f < width; ++f) sums[f] += values[start + f];
    }
    const auto count = static_cast<double>(std::ssize(rows) - writer.missing());
    for (const double sum : sums) encoder.schema.add_fills(sum / std::max(count, 1.0));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckFeatureCount(const RawSamples& raw, size_t features, std::int64_t max_values) {
  const size_t rows = raw.feature_rows().size();
  // The budget has already counted one feature for each of the table's cells.
  const size_t added = features - std::min(features, raw.layout.features.size());
  if (rows * features <= max_values)
    return raw.table.budget.CheckRoom(raw.table.row_count() * added, sizeof(double));
  return BadInput("the table gives ", features, " features and ", rows * features,
                  " numbers; the trainer's --max-data-values is ", max_values);
}

absl::StatusOr<FeatureEncoder> FitEncoder(const RawSamples& raw, std::span<const int> train,
                                          std::int64_t max_values) {
  const Table& table = raw.table;
  TrainingRows training(raw, train);
  FeatureEncoder encoder{raw.samples.data.schema, raw.layout};
  auto& [schema, layout] = encoder;
  for (const int column : std::exchange(layout.features, {})) {
    const Column& cells = table.columns[column];
    v1::FeatureColumn fitted;
    fitted.set_name(table.header[column]);
    bool is_id = false;
    bool is_feature = false;
    if (cells.has_labels()) {
      const SeenLabels seen = SeeTrainingLabels(cells, training);
      const bool declared = layout.cells[column] == Cells::kLabels && column != layout.time;
      if (!declared && HoldsDates(cells)) {
        SOLVENT_RETURN_IF_ERROR(FitDates(table, column, seen, *schema.mutable_options(), fitted));
      } else if (column == layout.time) {
        continue;
      } else {
        SOLVENT_RETURN_IF_ERROR(
            FitCategories(table, column, seen, declared, training.samples, fitted));
      }
      is_feature = !NamesOf(fitted).empty();
      is_id = fitted.kind() == v1::COLUMN_KIND_DATE || (!is_feature && seen.codes.size() > 1);
    } else {
      is_feature = FitNumbers(cells, training, fitted);
    }
    if (is_id && std::ranges::count(layout.ids, column) == 0) layout.ids.push_back(column);
    if (is_id && !is_feature) schema.mutable_options()->add_id_columns(fitted.name());
    if (!is_id && !is_feature) layout.ignored.push_back(column);
    if (!is_feature) continue;
    layout.features.push_back(column);
    *schema.add_columns() = std::move(fitted);
  }
  if (layout.features.empty() && schema.options().lags().empty())
    return BadInput("the table has no feature columns");
  LimitLabelFeatures(raw, training, encoder);
  SOLVENT_RETURN_IF_ERROR(CheckFeatureCount(raw, FeatureNames(schema).size(), max_values));
  SOLVENT_RETURN_IF_ERROR(FitFills(table, std::move(training.rows), encoder));
  return encoder;
}

FeatureEncoder StoredEncoder(const RawSamples& raw, const v1::TableSchema& stored) {
  FeatureEncoder encoder{raw.samples.data.schema, raw.layout};
  *encoder.schema.mutable_columns() = stored.columns();
  *encoder.schema.mutable_fills() = stored.fills();
  return encoder;
}

absl::StatusOr<std::vector<double>> EncodeFeatures(const RawSamples& raw,
                                                   const FeatureEncoder& encoder,
                                                   std::int64_t max_values, Diagnostics& notes) {
  const Table& table = raw.table;
  const size_t stride = FeatureNames(encoder.schema).size();
  SOLVENT_RETURN_IF_ERROR(CheckFeatureCount(raw, stride, max_values));
  std::vector<double> features(raw.feature_rows().size() * stride);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<ColumnWriter> writers,
                           WriteColumns(raw, encoder, stride, features));
  std::vector<std::string> gaps;
  for (size_t i = 0; i < writers.size(); ++i) {
    const int column = encoder.layout.features[i];
    const ColumnWriter& writer = writers[i];
    if (writer.missing() == 0) continue;
    if (encoder.schema.fills().empty()) {
      return BadInput(table.Where(writer.first_missing(), column),
                      ": the value is missing, and this model holds none to stand in for it");
    }
    gaps.push_back(absl::StrCat(table.header[column], " (", writer.missing(), ", from ",
                                table.Where(writer.first_missing()), ")"));
  }
  if (gaps.empty()) return features;
  notes.Note("missing-values",
             "missing values, and labels that training did not see, take the training mean: " +
                 ListSome(gaps));
  for (size_t i = 0; i < features.size(); ++i) {
    if (std::isnan(features[i])) features[i] = encoder.schema.fills(static_cast<int>(i % stride));
  }
  return features;
}

std::vector<bool> FindMissingCells(const RawSamples& raw, const FeatureEncoder& encoder) {
  const std::vector<int>& rows = raw.feature_rows();
  const size_t width = encoder.schema.columns_size();
  std::vector<bool> missing;
  for (int i = 0; i < width; ++i) {
    const v1::FeatureColumn& fitted = encoder.schema.columns(i);
    if (fitted.has_flag_value() || fitted.blank_is_none()) continue;
    const Column& cells = raw.table.columns[encoder.layout.features[i]];
    for (size_t at = 0; at < rows.size(); ++at) {
      if (rows[at] == kNoRow || !(cells.has_labels() ? cells.Label(rows[at]).empty()
                                                     : std::isnan(cells.numbers[rows[at]])))
        continue;
      missing.resize(rows.size() * width);
      missing[at * width + i] = true;
    }
  }
  return missing;
}

std::vector<int> NumericFeatures(const v1::TableSchema& schema) {
  std::vector<int> features;
  int first = 0;
  for (const v1::FeatureColumn& column : schema.columns()) {
    if (column.kind() == v1::COLUMN_KIND_UNSPECIFIED) features.push_back(first);
    first += static_cast<int>(NamesOf(column).size());
  }
  return features;
}

std::vector<std::string> NamesOf(const v1::FeatureColumn& column) {
  if (column.kind() == v1::COLUMN_KIND_UNSPECIFIED) return {column.name()};
  std::vector<std::string> names;
  const auto add = [&](std::string_view suffix) {
    names.push_back(absl::StrCat(column.name(), "=", suffix));
  };
  std::ranges::for_each(column.categories(), add);
  std::ranges::for_each(EffectNames(column.effects()), add);
  if (column.weekday()) std::ranges::for_each(kWeekdays, add);
  if (column.time_of_year()) std::ranges::for_each(std::array{"year_sine", "year_cosine"}, add);
  if (column.time_of_day()) std::ranges::for_each(std::array{"day_sine", "day_cosine"}, add);
  return names;
}

std::vector<std::string> FeatureNames(const v1::TableSchema& schema) {
  std::vector<std::string> names;
  for (const v1::FeatureColumn& column : schema.columns())
    std::ranges::move(NamesOf(column), std::back_inserter(names));
  return names;
}

}  // namespace solvent
