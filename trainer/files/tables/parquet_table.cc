#include "trainer/files/tables/parquet_table.h"

#include <algorithm>
#include <exception>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "arrow/array.h"
#include "arrow/buffer.h"
#include "arrow/chunked_array.h"
#include "arrow/compute/cast.h"
#include "arrow/compute/exec.h"
#include "arrow/io/memory.h"
#include "common/status_macros.h"
#include "parquet/arrow/reader.h"
#include "parquet/file_reader.h"
#include "trainer/files/quote.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

// Compression must not hide a table that is past the limit.
constexpr std::int64_t kMostBytesPerCell = 16;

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
                                              const std::shared_ptr<arrow::DataType>& type) {
  arrow::compute::ExecContext context(arrow::system_memory_pool());
  SOLVENT_ASSIGN_OR_RETURN(
      const auto cast,
      Check(arrow::compute::Cast(array, type, arrow::compute::CastOptions::Unsafe(), &context)));
  return std::static_pointer_cast<Array>(cast);
}

// Arrow writes every digit of a timestamp's unit, and pandas stores a date as its midnight.
std::string_view ShortTimestamp(std::string_view text) {
  const size_t last = text.find_last_not_of('0');
  if (last != std::string_view::npos && text[last] == '.') text = text.substr(0, last);
  return absl::StripSuffix(text, " 00:00:00");
}

absl::Status AddChunk(const arrow::Array& chunk, ColumnBuilder& builder) {
  const arrow::Type::type type = chunk.type_id();
  if (builder.takes_numbers() && arrow::is_numeric(type)) {
    SOLVENT_ASSIGN_OR_RETURN(const auto numbers,
                             CastTo<arrow::DoubleArray>(chunk, arrow::float64()));
    if (numbers->null_count() == 0) {
      builder.AddNumbers({numbers->raw_values(), static_cast<size_t>(numbers->length())});
      return absl::OkStatus();
    }
    for (std::int64_t i = 0; i < chunk.length(); ++i)
      builder.AddNumber(numbers->IsNull(i) ? kMissing : numbers->Value(i));
    return absl::OkStatus();
  }
  const auto* coded = dynamic_cast<const arrow::DictionaryArray*>(&chunk);
  SOLVENT_RETURN_IF_ERROR(Check(chunk.ValidateFull()));
  SOLVENT_ASSIGN_OR_RETURN(
      const auto texts, CastTo<arrow::LargeStringArray>(
                            coded == nullptr ? chunk : *coded->dictionary(), arrow::large_utf8()));
  SOLVENT_RETURN_IF_ERROR(Check(texts->ValidateUTF8()));
  for (std::int64_t i = 0; i < chunk.length(); ++i) {
    std::string_view text;
    if (chunk.IsValid(i)) text = texts->GetView(coded == nullptr ? i : coded->GetValueIndex(i));
    builder.AddText(type == arrow::Type::TIMESTAMP ? ShortTimestamp(text) : text);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<parquet::arrow::FileReader>> Open(std::string_view bytes,
                                                                 const TablePlan& plan) {
  parquet::arrow::FileReaderBuilder builder;
  SOLVENT_RETURN_IF_ERROR(Check(builder.Open(
      std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes)),
      parquet::ReaderProperties(arrow::system_memory_pool()))));
  const std::shared_ptr<parquet::FileMetaData> metadata = builder.raw_reader()->metadata();
  double cells = 0;
  double size = 0;
  for (int i = 0; i < metadata->num_row_groups(); ++i) {
    const auto group = metadata->RowGroup(i);
    cells += std::abs(static_cast<double>(group->num_rows())) * metadata->num_columns();
    size += static_cast<double>(group->total_byte_size());
  }
  SOLVENT_RETURN_IF_ERROR(CheckCellCount(static_cast<std::int64_t>(std::min(cells, 1e18)), plan));
  if (size / kMostBytesPerCell > static_cast<double>(plan.max_cells)) {
    return BadInput("the table unpacks to ", size, " bytes; the trainer's --max-data-values is ",
                    plan.max_cells);
  }
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  for (int i = 0; i < metadata->num_columns(); ++i) properties.set_read_dictionary(i, true);
  return Check(builder.memory_pool(arrow::system_memory_pool())->properties(properties)->Build());
}

absl::StatusOr<Table> Read(std::string_view bytes, const TablePlan& plan) {
  SOLVENT_ASSIGN_OR_RETURN(const auto reader, Open(bytes, plan));
  std::shared_ptr<arrow::Schema> schema;
  SOLVENT_RETURN_IF_ERROR(Check(reader->GetSchema(&schema)));
  Table table{.header = schema->field_names(), .line_word = "row"};
  for (std::string& name : table.header) {
    if (!Utf8Text(name).ok()) return BadInput("a column's name is not UTF-8 text");
    absl::StripAsciiWhitespace(&name);
  }
  if (std::ranges::none_of(table.header, plan.is_expected)) return absl::NotFoundError("no header");
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Cells> kinds, plan.cells(table.header));

  const std::int64_t rows = reader->parquet_reader()->metadata()->num_rows();
  if (rows <= 0) return BadInput("the table has no rows");
  SOLVENT_RETURN_IF_ERROR(CheckCellCount(rows, plan));
  table.lines.resize(rows);
  std::iota(table.lines.begin(), table.lines.end(), 1);
  std::vector<ColumnBuilder> builders;
  builders.reserve(kinds.size());
  for (int column = 0; column < kinds.size(); ++column) {
    ColumnBuilder& builder = builders.emplace_back(kinds[column], /*decimal_commas=*/false, rows);
    if (builder.skips()) continue;
    const std::string where = absl::StrCat("column ", Quote(table.header[column]));
    if (const auto& type = *schema->field(column)->type(); arrow::is_nested(type))
      return BadInput(where, " holds a ", type.name(), "; a cell must be one number, text or date");
    std::shared_ptr<arrow::ChunkedArray> chunks;
    SOLVENT_RETURN_IF_ERROR(Within(where, Check(reader->ReadColumn(column, &chunks))));
    if (chunks->length() != rows)
      return BadInput(where, " has ", chunks->length(), " of the file's ", rows, " rows");
    for (const auto& chunk : chunks->chunks())
      SOLVENT_RETURN_IF_ERROR(Within(where, AddChunk(*chunk, builder)));
  }
  SOLVENT_RETURN_IF_ERROR(CheckFlaws(table, builders));
  for (ColumnBuilder& builder : builders) table.columns.push_back(std::move(builder).Finish());
  return table;
}

}  // namespace

absl::StatusOr<Table> ReadParquetTable(std::string_view bytes, const TablePlan& plan) {
  try {
    return Read(bytes, plan);
  } catch (const std::exception& error) {
    return BadInput("it cannot be read: ", error.what());
  }
}

}  // namespace solvent
