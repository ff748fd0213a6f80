#include "trainer/files/tables/parquet_table.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "arrow/array.h"
#include "arrow/buffer.h"
#include "arrow/chunked_array.h"
#include "arrow/compute/cast.h"
#include "arrow/compute/exec.h"
#include "arrow/extension_type.h"
#include "arrow/io/memory.h"
#include "arrow/memory_pool.h"
#include "arrow/util/uri.h"
#include "common/status_macros.h"
#include "parquet/arrow/reader.h"
#include "parquet/arrow/schema.h"
#include "parquet/file_reader.h"
#include "trainer/files/quote.h"
#include "trainer/files/tables/column_builder.h"
#include "trainer/files/tables/parquet_cells.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

// Parquet can store each text as its difference from the one before. Such a column can expand far
// beyond its stored size, so it is read a few rows at a time.
constexpr std::int64_t kRowsInAStep = 256;
// Writing a cell as text takes as long as several numbers do, so it counts for as much.
constexpr size_t kWrittenCellBytes = 96;

absl::Status Check(const arrow::Status& status) {
  return status.ok() ? absl::OkStatus() : BadInput("it cannot be read: ", status.message());
}

template <typename T>
absl::StatusOr<T> Check(arrow::Result<T> result) {
  SOLVENT_RETURN_IF_ERROR(Check(result.status()));
  return std::move(result).ValueUnsafe();
}

template <typename Array>
absl::StatusOr<std::shared_ptr<Array>> CastTo(const arrow::Array& array,
                                              const std::shared_ptr<arrow::DataType>& type,
                                              arrow::MemoryPool& pool) {
  arrow::compute::ExecContext context(&pool);
  SOLVENT_ASSIGN_OR_RETURN(
      const auto cast,
      Check(arrow::compute::Cast(array, type, arrow::compute::CastOptions::Unsafe(), &context)));
  return std::static_pointer_cast<Array>(cast);
}

const arrow::DataType& StoredType(const arrow::Field& field) {
  const arrow::DataType& type = *field.type();
  const auto* extended = dynamic_cast<const arrow::ExtensionType*>(&type);
  return extended == nullptr ? type : *extended->storage_type();
}

// Older writers say so only in Arrow's own copy of the schema.
bool IsUuid(const parquet::ColumnDescriptor& column, const arrow::DataType& type) {
  const auto* extended = dynamic_cast<const arrow::ExtensionType*>(&type);
  return column.logical_type()->is_UUID() ||
         (extended != nullptr && extended->extension_name() == "arrow.uuid");
}

// Arrow reads text as a dictionary, with no copies, unless it is stored as differences.
bool IsStoredAsDifferences(const parquet::FileMetaData& metadata, int column) {
  for (int group = 0; group < metadata.num_row_groups(); ++group) {
    const auto chunk = metadata.RowGroup(group)->ColumnChunk(column);
    if (std::ranges::any_of(chunk->encodings(), [](parquet::Encoding::type one) {
          return one == parquet::Encoding::DELTA_BYTE_ARRAY ||
                 one == parquet::Encoding::DELTA_LENGTH_BYTE_ARRAY;
        })) {
      return true;
    }
  }
  return false;
}

// The memory that Arrow reads with. A page may expand to far more than the file's metadata says, so
// each request is checked against the budget. Unlike Arrow's default pool, the system's gives
// memory back after a job.
class BudgetedPool : public arrow::ProxyMemoryPool {
 public:
  explicit BudgetedPool(const MemoryBudget& budget)
      : ProxyMemoryPool(arrow::system_memory_pool()), budget_(budget) {}

  bool ran_out() const { return ran_out_; }

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    ARROW_RETURN_NOT_OK(CheckRoom(size));
    return ProxyMemoryPool::Allocate(size, alignment, out);
  }

  arrow::Status Reallocate(std::int64_t old_size, std::int64_t new_size, std::int64_t alignment,
                           std::uint8_t** data) override {
    ARROW_RETURN_NOT_OK(CheckRoom(new_size));
    return ProxyMemoryPool::Reallocate(old_size, new_size, alignment, data);
  }

 private:
  arrow::Status CheckRoom(std::int64_t size) {
    ran_out_ |= !budget_.CheckRoom(bytes_allocated() + size).ok();
    return ran_out_ ? arrow::Status::OutOfMemory("the budget is spent") : arrow::Status::OK();
  }

  const MemoryBudget& budget_;
  bool ran_out_ = false;
};

class ParquetReader {
 public:
  ParquetReader(TableFile& file, const TablePlan& plan)
      : limit_(file.limit),
        budget_(file.budget),
        plan_(plan),
        first_row_(file.from_frame ? 0 : 1),
        keeps_time_units_(file.keeps_time_units) {}

  // Whether Arrow asked for more memory than the file may take.
  bool ran_out() const { return pool_.ran_out(); }

  absl::StatusOr<Table> Read(std::span<const TableFile::Part> files) {
    const auto within = [](const std::string& name, const absl::Status& status) {
      return name.empty() ? status : Within(name, status);
    };
    std::vector<Part> parts(files.size());
    for (size_t i = 0; i < files.size(); ++i)
      SOLVENT_RETURN_IF_ERROR(within(files[i].name, Open(files[i], parts[i])));
    Table table{.header = parts[0].header, .line_word = "row"};
    RespellTimes(plan_, table.header);
    if (std::ranges::none_of(table.header, plan_.is_expected))
      return absl::NotFoundError("no header");
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<Cells> kinds, plan_.cells(table.header));
    if (rows_ <= 0) return BadInput("the table has no rows");
    const size_t read_columns = kinds.size() - std::ranges::count(kinds, Cells::kNothing);
    SOLVENT_RETURN_IF_ERROR(budget_.Hold(rows_, kTableRowBytes + read_columns * kTableCellBytes));
    table.lines.resize(rows_);
    std::iota(table.lines.begin(), table.lines.end(), first_row_);
    builders_.reserve(kinds.size());
    for (const Cells cells : kinds)
      builders_.emplace_back(cells, NumberStyle::kPlain, rows_, budget_);
    for (size_t i = 0; i < files.size(); ++i)
      SOLVENT_RETURN_IF_ERROR(within(files[i].name, AddPart(parts[i], parts[0].header)));
    SOLVENT_RETURN_IF_ERROR(FinishColumns(plan_, budget_, std::move(builders_), table));
    return table;
  }

 private:
  struct Part {
    std::unique_ptr<parquet::arrow::FileReader> reader;
    std::int64_t rows = 0;
    // The file's own columns, and then those that its path gives.
    std::vector<std::string> header;
    std::vector<std::string> path_values;
  };

  // What a column's stored values stand for, where their type does not say.
  struct Meaning {
    TickWriter write_ticks;
    bool is_uuid = false;
  };

  // Compression must not hide a table that is past the limits.
  absl::Status Expand(double bytes) { return limit_.Check(expanded_bytes_ += std::abs(bytes)); }

  absl::Status Open(const TableFile::Part& file, Part& part) {
    parquet::arrow::FileReaderBuilder builder;
    SOLVENT_RETURN_IF_ERROR(Check(builder.Open(
        std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(file.bytes)),
        parquet::ReaderProperties(&pool_))));
    const std::shared_ptr<parquet::FileMetaData> metadata = builder.raw_reader()->metadata();
    SOLVENT_RETURN_IF_ERROR(budget_.Hold(metadata->num_columns(), kTableColumnBytes));
    for (int i = 0; i < metadata->num_row_groups(); ++i) {
      const auto group = metadata->RowGroup(i);
      cells_ +=
          std::abs(static_cast<double>(group->num_rows())) * std::max(metadata->num_columns(), 1);
      SOLVENT_RETURN_IF_ERROR(
          CheckCellCount(static_cast<std::int64_t>(std::min(cells_, 1e18)), plan_));
      SOLVENT_RETURN_IF_ERROR(Expand(static_cast<double>(group->total_byte_size())));
      part.rows += group->num_rows();
    }
    if (part.rows != metadata->num_rows() || part.rows < 0)
      return BadInput("its counts of rows disagree");
    rows_ += part.rows;
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_pre_buffer(false);
    for (int i = 0; i < metadata->num_columns(); ++i) {
      properties.set_read_dictionary(i, !IsStoredAsDifferences(*metadata, i));
      const int fixed_width = std::max(metadata->schema()->Column(i)->type_length(), 0);
      SOLVENT_RETURN_IF_ERROR(Expand(static_cast<double>(part.rows) * fixed_width));
    }
    SOLVENT_ASSIGN_OR_RETURN(part.reader,
                             Check(builder.memory_pool(&pool_)->properties(properties)->Build()));
    return ReadHeader(file.name, part);
  }

  static absl::Status ReadHeader(std::string_view path, Part& part) {
    for (const parquet::arrow::SchemaField& field : part.reader->manifest().schema_fields)
      part.header.emplace_back(absl::StripAsciiWhitespace(field.field->name()));
    for (const std::string_view folder : absl::StrSplit(path.substr(0, path.rfind('/') + 1), '/')) {
      const size_t equals = folder.find('=');
      const std::string name = arrow::util::UriUnescape(folder.substr(0, equals));
      if (equals == std::string_view::npos || std::ranges::count(part.header, name) > 0) continue;
      const std::string value = arrow::util::UriUnescape(folder.substr(equals + 1));
      SOLVENT_RETURN_IF_ERROR(Utf8Text(value).status());
      part.header.push_back(name);
      part.path_values.push_back(value == "__HIVE_DEFAULT_PARTITION__" ? "" : value);
    }
    if (std::ranges::all_of(part.header, [](auto& name) { return Utf8Text(name).ok(); }))
      return absl::OkStatus();
    return BadInput("a column's name is not UTF-8 text");
  }

  absl::Status AddPart(const Part& part, const std::vector<std::string>& header) {
    if (part.header != header && !std::ranges::is_permutation(part.header, header)) {
      return BadInput("it has the columns ", ListSome(part.header), ", but the first part has ",
                      ListSome(header));
    }
    const size_t own_columns = part.header.size() - part.path_values.size();
    for (size_t column = 0; column < header.size() && part.rows > 0; ++column) {
      const size_t in_part =
          part.header[column] == header[column]
              ? column
              : std::ranges::find(part.header, header[column]) - part.header.begin();
      ColumnBuilder& builder = builders_[column];
      if (builder.skips()) continue;
      if (in_part < own_columns) {
        SOLVENT_RETURN_IF_ERROR(Within("column " + Quote(header[column]),
                                       AddColumn(part, static_cast<int>(in_part), builder)));
      } else {
        const std::string& value = part.path_values[in_part - own_columns];
        SOLVENT_RETURN_IF_ERROR(Expand(static_cast<double>(part.rows * value.size())));
        for (std::int64_t row = 0; row < part.rows; ++row) builder.AddText(value);
      }
      if (budget_.left() < 0) return budget_.Refusal();
    }
    return absl::OkStatus();
  }

  absl::Status AddColumn(const Part& part, int column, ColumnBuilder& builder) {
    const parquet::arrow::SchemaField& field = part.reader->manifest().schema_fields[column];
    const arrow::DataType& type = StoredType(*field.field);
    if (arrow::is_nested(type))
      return BadInput("it holds a ", type.name(), "; a cell must be one number, text or date");
    Meaning meaning{.is_uuid = IsUuid(*part.reader->manifest().descr->Column(field.column_index),
                                      *field.field->type())};
    SOLVENT_ASSIGN_OR_RETURN(meaning.write_ticks, ChooseTickWriter(*field.field, builder));
    std::unique_ptr<parquet::arrow::ColumnReader> reader;
    SOLVENT_RETURN_IF_ERROR(Check(part.reader->GetColumn(column, &reader)));
    const bool in_steps =
        arrow::is_base_binary_like(type.id()) || arrow::is_binary_view_like(type.id());
    for (std::int64_t left = part.rows; left > 0;) {
      std::shared_ptr<arrow::ChunkedArray> chunks;
      SOLVENT_RETURN_IF_ERROR(
          Check(reader->NextBatch(in_steps ? std::min(left, kRowsInAStep) : left, &chunks)));
      if (chunks == nullptr || chunks->length() == 0 || chunks->length() > left)
        return BadInput("it has ", part.rows - left, " of the file's ", part.rows, " rows");
      left -= chunks->length();
      for (const auto& chunk : chunks->chunks()) {
        const auto* extended = dynamic_cast<const arrow::ExtensionArray*>(chunk.get());
        SOLVENT_RETURN_IF_ERROR(
            AddChunk(extended == nullptr ? *chunk : *extended->storage(), meaning, builder));
      }
    }
    return absl::OkStatus();
  }

  // Returns how to write a column that counts units of time, or null if it is not read as text.
  absl::StatusOr<TickWriter> ChooseTickWriter(const arrow::Field& field,
                                              const ColumnBuilder& builder) const {
    const arrow::DataType* type = field.type().get();
    if (const auto* times = dynamic_cast<const arrow::TimestampType*>(type))
      return TimestampWriter(*times);
    if (const auto* times = dynamic_cast<const arrow::TimeType*>(type);
        times != nullptr && !keeps_time_units_)
      return TimeOfDayWriter(times->unit());
    // A stored model that wants numbers here was trained on the periods' numbers.
    return builder.needs_numbers() && keeps_time_units_ ? TickWriter() : PeriodWriter(field);
  }

  absl::Status AddChunk(const arrow::Array& chunk, const Meaning& meaning, ColumnBuilder& builder) {
    if (!meaning.write_ticks && builder.takes_numbers() &&
        (arrow::is_numeric(chunk.type_id()) || chunk.type_id() == arrow::Type::BOOL))
      return AddNumbers(chunk, builder);
    SOLVENT_RETURN_IF_ERROR(Check(chunk.ValidateFull()));
    if (meaning.write_ticks) return AddTicks(chunk, meaning.write_ticks, builder);
    if (const auto* durations = dynamic_cast<const arrow::DurationArray*>(&chunk);
        durations != nullptr && !keeps_time_units_)
      return AddSeconds(*durations, builder);
    if (const auto* ids = dynamic_cast<const arrow::FixedSizeBinaryArray*>(&chunk);
        ids != nullptr && meaning.is_uuid) {
      SOLVENT_RETURN_IF_ERROR(budget_.Hold(ids->length(), kWrittenCellBytes));
      for (const std::optional<std::string_view> id : *ids)
        builder.AddText(id ? UuidText(*id) : "");
      return absl::OkStatus();
    }
    return AddTexts(chunk, builder);
  }

  absl::Status AddNumbers(const arrow::Array& chunk, ColumnBuilder& builder) {
    SOLVENT_ASSIGN_OR_RETURN(const auto numbers,
                             CastTo<arrow::DoubleArray>(chunk, arrow::float64(), pool_));
    if (numbers->null_count() == 0) {
      builder.AddNumbers({numbers->raw_values(), static_cast<size_t>(numbers->length())});
      return absl::OkStatus();
    }
    for (const std::optional<double> number : *numbers)
      builder.AddNumber(number.value_or(kMissing));
    return absl::OkStatus();
  }

  absl::Status AddSeconds(const arrow::DurationArray& durations, ColumnBuilder& builder) {
    const auto ticks_in_a_second = static_cast<double>(
        TicksInASecond(static_cast<const arrow::DurationType&>(*durations.type()).unit()));
    const auto seconds = [&](std::int64_t ticks) {
      return static_cast<double>(ticks) / ticks_in_a_second;
    };
    if (!builder.takes_numbers())
      return AddTicks(
          durations, [&](std::int64_t ticks) { return absl::StrFormat("%.15g", seconds(ticks)); },
          builder);
    for (const std::optional<std::int64_t> ticks : durations)
      builder.AddNumber(ticks ? seconds(*ticks) : kMissing);
    return absl::OkStatus();
  }

  absl::Status AddTicks(const arrow::Array& chunk, const TickWriter& write,
                        ColumnBuilder& builder) {
    // A time of day in milliseconds has 32 bits, and can be cast only to a number of that size.
    const bool is_narrow = chunk.type_id() == arrow::Type::TIME32;
    SOLVENT_ASSIGN_OR_RETURN(const auto counts,
                             Check(chunk.View(is_narrow ? arrow::int32() : arrow::int64())));
    SOLVENT_ASSIGN_OR_RETURN(const auto all_ticks,
                             CastTo<arrow::Int64Array>(*counts, arrow::int64(), pool_));
    // The rows of a long table's sample share their time.
    std::optional<std::int64_t> last;
    std::string text;
    for (const std::optional<std::int64_t> ticks : *all_ticks) {
      if (std::exchange(last, ticks) != ticks) {
        SOLVENT_RETURN_IF_ERROR(budget_.Hold(kWrittenCellBytes));
        text = ticks ? write(*ticks) : "";
      }
      builder.AddText(text);
    }
    return absl::OkStatus();
  }

  absl::Status AddTexts(const arrow::Array& chunk, ColumnBuilder& builder) {
    const auto* coded = dynamic_cast<const arrow::DictionaryArray*>(&chunk);
    SOLVENT_ASSIGN_OR_RETURN(const auto texts, CastTo<arrow::LargeStringArray>(
                                                   coded == nullptr ? chunk : *coded->dictionary(),
                                                   arrow::large_utf8(), pool_));
    SOLVENT_RETURN_IF_ERROR(Check(texts->ValidateUTF8()));
    const auto text_at = [&](std::int64_t i) {
      return chunk.IsValid(i) ? texts->GetView(coded == nullptr ? i : coded->GetValueIndex(i)) : "";
    };
    double size = 0;
    for (std::int64_t i = 0; i < chunk.length(); ++i)
      size += static_cast<double>(text_at(i).size());
    SOLVENT_RETURN_IF_ERROR(Expand(size));
    // Text that repeats is held once, but takes time in every row, as it would in a CSV file.
    SOLVENT_RETURN_IF_ERROR(budget_.Hold(static_cast<size_t>(size) / 2));
    for (std::int64_t i = 0; i < chunk.length(); ++i) builder.AddText(text_at(i));
    return absl::OkStatus();
  }

  const SizeLimit& limit_;
  MemoryBudget& budget_;
  const TablePlan& plan_;
  const int first_row_;
  const bool keeps_time_units_;
  BudgetedPool pool_{budget_};
  double expanded_bytes_ = 0;
  double cells_ = 0;
  std::int64_t rows_ = 0;
  std::vector<ColumnBuilder> builders_;
};

}  // namespace

absl::StatusOr<Table> ReadParquetTable(TableFile& file, const TablePlan& plan) {
  ParquetReader reader(file, plan);
  absl::StatusOr<Table> table;
  try {
    table = reader.Read(file.parts);
  } catch (const std::exception& error) {
    table = BadInput("it cannot be read: ", error.what());
  }
  if (reader.ran_out()) return file.budget.Refusal();
  return table;
}

}  // namespace solvent
