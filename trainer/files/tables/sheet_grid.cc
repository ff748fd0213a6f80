#include "trainer/files/tables/sheet_grid.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/status_macros.h"
#include "trainer/files/tables/table.h"

namespace solvent {
namespace {

// Strings and vectors that grow by doubling may take twice their size.
constexpr size_t kGrowth = 2;

std::string ReferenceOf(SheetPlace place) {
  std::string letters;
  for (int left = place.column + 1; left > 0; left = (left - 1) / 26)
    letters.insert(letters.begin(), static_cast<char>('A' + (left - 1) % 26));
  return absl::StrCat(letters, place.row);
}

// Writes days as hours, minutes and seconds, so "1" gives "24:00:00".
std::string AsHours(std::string_view days) {
  const int seconds = static_cast<int>(std::lround(ParseNumber(days).value_or(0) * 86400));
  return absl::StrFormat("%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace

SheetPlace SheetPlace::Of(std::string_view reference) {
  SheetPlace place;
  size_t i = 0;
  for (; i < std::min<size_t>(reference.size(), 4) && absl::ascii_isupper(reference[i]); ++i)
    place.column = 26 * place.column + (reference[i] - 'A' + 1);
  --place.column;
  if (!absl::SimpleAtoi(reference.substr(i), &place.row)) place.row = 0;
  return place;
}

// Writes a grid's rows in order, and keeps track of the merged ranges that each lies in.
class SheetGrid::CsvWriter {
 public:
  CsvWriter(SheetGrid& grid, int header_row)
      : grid_(grid), header_row_(header_row), is_named_(grid.width()) {}

  absl::Status Write(const Row& row) {
    const auto blank_lines = static_cast<size_t>(row.number - 1 - last_row_);
    SOLVENT_RETURN_IF_ERROR(grid_.budget_.Hold((blank_lines + 1) * grid_.width(), kGrowth));
    for (; last_row_ + 1 < row.number; ++last_row_) csv_.append(grid_.width() - 1, ',') += '\n';
    last_row_ = row.number;
    values_.assign(grid_.width(), {});
    size_t start = 0;
    for (const Cell& cell : row.cells) {
      values_[cell.column] = {std::string_view(row.text).substr(start, cell.end - start),
                              cell.kind};
      start = cell.end;
    }
    SOLVENT_RETURN_IF_ERROR(FillMerged(row.number));
    for (size_t column = 0; column < values_.size(); ++column) {
      const auto& [text, kind] = values_[column];
      if (row.number == header_row_) is_named_[column] = !text.empty();
      if (kind == SheetValue::Kind::kHours && row.number <= header_row_) {
        csv_ += AsHours(text);
      } else if (!text.empty()) {
        SOLVENT_RETURN_IF_ERROR(grid_.budget_.Hold(text.size() + 2, kGrowth));
        csv_ += '"';
        csv_.append(text) += '"';
      }
      csv_ += column + 1 < values_.size() ? ',' : '\n';
    }
    return absl::OkStatus();
  }

  std::string Finish() && { return std::move(csv_); }

 private:
  struct Value {
    std::string_view text;
    SheetValue::Kind kind = SheetValue::Kind::kText;
  };
  struct OpenRange {
    Range range;
    Value value;
  };

  absl::Status FillMerged(int row) {
    std::erase_if(open_, [&](const OpenRange& one) {
      return one.range.last.row < row || (one.range.first.row <= header_row_ && row > header_row_);
    });
    for (; next_ < grid_.merged_.size() && grid_.merged_[next_].first.row <= row; ++next_) {
      const Range& range = grid_.merged_[next_];
      const int column = range.first.column;
      if (range.first.row == row && column < grid_.width() && !values_[column].text.empty())
        open_.push_back({range, values_[column]});
    }
    for (const auto& [range, value] : open_) {
      values_[range.first.column] = value;
      const int last = std::clamp(range.last.column, range.first.column, grid_.width() - 1);
      // Ranges should not overlap. Counting them keeps those that do from taking without end.
      SOLVENT_RETURN_IF_ERROR(grid_.budget_.Hold(last - range.first.column + 1, sizeof(Cell)));
      // A title, or a "Total" that spans columns of numbers, is not those columns' value.
      for (int column = range.first.column + 1; row > header_row_ && column <= last; ++column) {
        if (is_named_[column] &&
            (value.kind != SheetValue::Kind::kText || !grid_.has_numbers_[column])) {
          values_[column] = value;
        }
      }
    }
    return absl::OkStatus();
  }

  SheetGrid& grid_;
  const int header_row_;
  std::vector<bool> is_named_;
  // The first of the grid's ranges that no row has reached yet.
  size_t next_ = 0;
  std::vector<OpenRange> open_;
  std::vector<Value> values_;
  int last_row_ = 0;
  std::string csv_;
};

absl::Status SheetGrid::Add(SheetPlace place, SheetValue value) {
  if (rows_.empty() || rows_.back().number != place.row) {
    SOLVENT_RETURN_IF_ERROR(budget_.Hold(sizeof(Row)));
    const size_t cells_before = rows_.empty() ? 0 : rows_.back().cells.size();
    rows_.emplace_back(place.row).cells.reserve(cells_before);
  }
  if (value.kind == SheetValue::Kind::kText)
    absl::StrReplaceAll({{"\"", "\"\""}, {"\n", " "}, {"\r", " "}}, &value.text);
  SOLVENT_RETURN_IF_ERROR(budget_.Hold(sizeof(Cell) + value.text.size(), kGrowth));
  Row& row = rows_.back();
  row.text += value.text;
  if (row.text.size() > UINT32_MAX) return BadInput("row ", place.row, " is too long");
  row.cells.push_back({static_cast<std::uint32_t>(row.text.size()),
                       static_cast<std::uint16_t>(place.column), value.kind, value.formula});
  if (place.column >= width()) has_numbers_.resize(place.column + 1);
  if (value.kind != SheetValue::Kind::kText) has_numbers_[place.column] = true;
  return absl::OkStatus();
}

absl::Status SheetGrid::Merge(std::string_view range) {
  const size_t colon = range.find(':');
  const SheetPlace first = SheetPlace::Of(range.substr(0, colon));
  if (colon == std::string_view::npos || first.column < 0) return absl::OkStatus();
  merged_.push_back({first, SheetPlace::Of(range.substr(colon + 1))});
  return budget_.Hold(sizeof(Range) + sizeof(std::string_view), 2 * kGrowth);
}

absl::StatusOr<std::string> SheetGrid::Csv(int header_row, int last_row) {
  std::ranges::stable_sort(merged_, {}, [](const Range& range) { return range.first.row; });
  CsvWriter writer(*this, header_row);
  for (const Row& row : rows_) {
    if (row.number > last_row) break;
    SOLVENT_RETURN_IF_ERROR(writer.Write(row));
  }
  return std::move(writer).Finish();
}

std::string SheetGrid::FindZeroFormulas(int first_row) const {
  std::vector<int> first_zero(width());
  std::vector<bool> has_other(width());
  for (const Row& row : rows_) {
    if (row.number < first_row) continue;
    for (const Cell& cell : row.cells) {
      if (cell.formula == SheetValue::Formula::kStoresOther) has_other[cell.column] = true;
      if (cell.formula == SheetValue::Formula::kStoresZero && first_zero[cell.column] == 0)
        first_zero[cell.column] = row.number;
    }
  }
  for (int column = 0; column < width(); ++column) {
    if (first_zero[column] > 0 && !has_other[column])
      return ReferenceOf({first_zero[column], column});
  }
  return "";
}

}  // namespace solvent
