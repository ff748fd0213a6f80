#ifndef SOLVENT_TRAINER_DATA_CSV_TABLE_H_
#define SOLVENT_TRAINER_DATA_CSV_TABLE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace arrow {
class LargeStringArray;
}

namespace solvent {

// The cells of a CSV file as text, so that each refusal can name its line and column.
class CsvTable {
 public:
  // The header is the first line with a name that `is_expected`, and the separator is the comma,
  // semicolon or tab that sets that name apart. Empty rows are left out. NotFound means that no
  // line is a header.
  static absl::StatusOr<CsvTable> Parse(std::string_view bytes,
                                        absl::FunctionRef<bool(std::string_view)> is_expected,
                                        std::int64_t max_cells);

  // Names and cells come without the spaces around them.
  const std::vector<std::string>& header() const { return header_; }
  int row_count() const { return static_cast<int>(rows_.size()); }
  std::string_view Text(int row, int column) const;
  // Finite, or a refusal.
  absl::StatusOr<double> Number(int row, int column) const;

  int Line(int row) const { return rows_[row].line; }
  // "line 3, column 'cost'".
  std::string Where(int row, int column) const;

 private:
  struct Row {
    int index;
    int line;
  };

  absl::Status ReadBody(std::string_view body, char separator, int first_line);
  bool HasDecimalComma() const;

  std::vector<std::string> header_;
  std::vector<std::shared_ptr<arrow::LargeStringArray>> columns_;
  std::vector<Row> rows_;
  bool decimal_comma_ = false;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_CSV_TABLE_H_
