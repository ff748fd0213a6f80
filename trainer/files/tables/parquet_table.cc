#include "trainer/files/tables/parquet_table.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "arrow/array.h"
#include "arrow/buffer.h"
#include "arrow/chunked_array.h"
#include "arrow/compute/cast.h"
#include "arrow/compute/exec.h"
#include "arrow/io/memory.h"
#include "arrow/util/uri.h"
#include "common/status_macros.h"
#include "parquet/arrow/reader.h"
#include "parquet/arrow/schema.h"
#include "parquet/file_reader.h"
#include "trainer/files/quote.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

// Parquet can store each text as its difference from the one before. Such a column can expand far
// beyond its stored size, so it is read a few rows at a time.
constexpr std::int64_t kRowsInAStep = 256;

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

// Adds timestamps as pandas writes them to CSV: by their zone's clock, and as a plain date for a
// midnight with no zone. The zones come from the C++ library, which has its own copy where the
// system has none.
void AddTimestamps(const arrow::TimestampArray& times, ColumnBuilder& builder) {
  const auto& type = static_cast<const arrow::TimestampType&>(*times.type());
  absl::Time midnight = absl::UnixEpoch();
  const bool is_named =
      !type.timezone().empty() && !absl::ParseTime("%Ez", type.timezone(), &midnight, nullptr);
  const std::chrono::time_zone* zone =
      is_named ? std::chrono::locate_zone(type.timezone()) : nullptr;
  std::chrono::sys_info period{};
  absl::TimeZone clock =
      absl::FixedTimeZone(is_named ? 0 : static_cast<int>(-absl::ToUnixSeconds(midnight)));
  const absl::Duration tick =
      absl::Seconds(1) / std::llround(std::pow(1000, static_cast<int>(type.unit())));
  for (const std::optional<std::int64_t> ticks : times) {
    const absl::Time time = absl::UnixEpoch() + ticks.value_or(0) * tick;
    const std::chrono::sys_seconds second(
        std::chrono::seconds(std::clamp<std::int64_t>(absl::ToUnixSeconds(time), -1e10, 1e10)));
    if (is_named && (second < period.begin || second >= period.end)) {
      period = zone->get_info(second);
      clock = absl::FixedTimeZone(static_cast<int>(period.offset.count()));
    }
    const std::string text = absl::FormatTime(
        type.timezone().empty() ? "%E4Y-%m-%d %H:%M:%E*S" : "%E4Y-%m-%d %H:%M:%E*S%Ez", time,
        clock);
    builder.AddText(ticks ? absl::StripSuffix(text, " 00:00:00") : "");
  }
}

absl::Status AddNumbers(const arrow::Array& chunk, ColumnBuilder& builder) {
  SOLVENT_ASSIGN_OR_RETURN(const auto numbers, CastTo<arrow::DoubleArray>(chunk, arrow::float64()));
  if (numbers->null_count() == 0) {
    builder.AddNumbers({numbers->raw_values(), static_cast<size_t>(numbers->length())});
    return absl::OkStatus();
  }
  for (std::int64_t i = 0; i < chunk.length(); ++i)
    builder.AddNumber(numbers->IsNull(i) ? kMissing : numbers->Value(i));
  return absl::OkStatus();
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

class ParquetReader {
 public:
  ParquetReader(const SizeLimit& limit, const TablePlan& plan) : limit_(limit), plan_(plan) {}

  absl::StatusOr<Table> Read(std::span<const TableFile::Part> files) && {
    const auto within = [](const std::string& name, const absl::Status& status) {
      return name.empty() ? status : Within(name, status);
    };
    std::vector<Part> parts(files.size());
    for (size_t i = 0; i < files.size(); ++i)
      SOLVENT_RETURN_IF_ERROR(within(files[i].name, Open(files[i], parts[i])));
    Table table{.header = parts[0].header, .line_word = "row"};
    if (std::ranges::none_of(table.header, plan_.is_expected))
      return absl::NotFoundError("no header");
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<Cells> kinds, plan_.cells(table.header));
    if (rows_ <= 0) return BadInput("the table has no rows");
    table.lines.resize(rows_);
    std::iota(table.lines.begin(), table.lines.end(), 1);
    builders_.reserve(kinds.size());
    for (const Cells cells : kinds) builders_.emplace_back(cells, NumberStyle::kPlain, rows_);
    for (size_t i = 0; i < files.size(); ++i)
      SOLVENT_RETURN_IF_ERROR(within(files[i].name, AddPart(parts[i], table.header)));
    SOLVENT_RETURN_IF_ERROR(CheckFlaws(table, builders_));
    for (ColumnBuilder& builder : builders_) table.columns.push_back(std::move(builder).Finish());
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

  // Compression must not hide a table that is past the limits.
  absl::Status Expand(double bytes) { return limit_.Check(expanded_bytes_ += std::abs(bytes)); }

  absl::Status Open(const TableFile::Part& file, Part& part) {
    parquet::arrow::FileReaderBuilder builder;
    SOLVENT_RETURN_IF_ERROR(Check(builder.Open(
        std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(file.bytes)),
        parquet::ReaderProperties(arrow::system_memory_pool()))));
    const std::shared_ptr<parquet::FileMetaData> metadata = builder.raw_reader()->metadata();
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
    SOLVENT_ASSIGN_OR_RETURN(
        part.reader,
        Check(builder.memory_pool(arrow::system_memory_pool())->properties(properties)->Build()));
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
    }
    return absl::OkStatus();
  }

  absl::Status AddColumn(const Part& part, int column, ColumnBuilder& builder) {
    const arrow::DataType& type = *part.reader->manifest().schema_fields[column].field->type();
    if (arrow::is_nested(type))
      return BadInput("it holds a ", type.name(), "; a cell must be one number, text or date");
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
      for (const auto& chunk : chunks->chunks()) SOLVENT_RETURN_IF_ERROR(AddChunk(*chunk, builder));
    }
    return absl::OkStatus();
  }

  absl::Status AddChunk(const arrow::Array& chunk, ColumnBuilder& builder) {
    if (builder.takes_numbers() && arrow::is_numeric(chunk.type_id()))
      return AddNumbers(chunk, builder);
    SOLVENT_RETURN_IF_ERROR(Check(chunk.ValidateFull()));
    if (const auto* times = dynamic_cast<const arrow::TimestampArray*>(&chunk)) {
      AddTimestamps(*times, builder);
      return absl::OkStatus();
    }
    const auto* coded = dynamic_cast<const arrow::DictionaryArray*>(&chunk);
    SOLVENT_ASSIGN_OR_RETURN(const auto texts, CastTo<arrow::LargeStringArray>(
                                                   coded == nullptr ? chunk : *coded->dictionary(),
                                                   arrow::large_utf8()));
    SOLVENT_RETURN_IF_ERROR(Check(texts->ValidateUTF8()));
    const auto text_at = [&](std::int64_t i) {
      return chunk.IsValid(i) ? texts->GetView(coded == nullptr ? i : coded->GetValueIndex(i)) : "";
    };
    double size = 0;
    for (std::int64_t i = 0; i < chunk.length(); ++i)
      size += static_cast<double>(text_at(i).size());
    SOLVENT_RETURN_IF_ERROR(Expand(size));
    for (std::int64_t i = 0; i < chunk.length(); ++i) builder.AddText(text_at(i));
    return absl::OkStatus();
  }

  const SizeLimit& limit_;
  const TablePlan& plan_;
  double expanded_bytes_ = 0;
  double cells_ = 0;
  std::int64_t rows_ = 0;
  std::vector<ColumnBuilder> builders_;
};

}  // namespace

absl::StatusOr<Table> ReadParquetTable(std::span<const TableFile::Part> parts,
                                       const SizeLimit& limit, const TablePlan& plan) {
  try {
    return ParquetReader(limit, plan).Read(parts);
  } catch (const std::exception& error) {
    return BadInput("it cannot be read: ", error.what());
  }
}

}  // namespace solvent
