// libzip and pugixml open the archive and parse its XML. The libraries that read whole workbooks
// were not fit for this: FreeXL drops inline text and the columns past ZZ without a word, and takes
// Excel's built-in date formats for numbers.
#include "trainer/files/tables/workbook.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/time/civil_time.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"
#include "trainer/files/tables/csv_table.h"
#include "trainer/files/tables/sheet_grid.h"
#include "trainer/files/tables/xml_archive.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

constexpr std::string_view kNeverCalculated =
    "its formula was never calculated; open the workbook in a spreadsheet, recalculate it and save "
    "it";
// What is kept of a link, a sheet or a format, besides its text.
constexpr size_t kListedBytes = 128;

// Text with several styles is stored as a run for each style, and this joins them.
std::string RichText(pugi::xml_node node) {
  std::string text = XmlChild(node, "t").child_value();
  for (const pugi::xml_node run : node.children()) {
    if (LocalName(run.name()) == "r") text += XmlChild(run, "t").child_value();
  }
  return text;
}

// A workbook stores a date as a count of days, and only the cell's format says that it is one.
enum class Shown : std::uint8_t { kNumber, kDate, kTimeOfDay, kHours };

Shown ShownByBuiltInFormat(int id) {
  if ((id >= 18 && id <= 21) || id == 45 || id == 47) return Shown::kTimeOfDay;
  if (id == 46) return Shown::kHours;
  const bool is_date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
  return is_date ? Shown::kDate : Shown::kNumber;
}

Shown ShownByFormat(std::string_view code) {
  // Quotes, brackets and escapes hold units and colours, as in 0.0 "days" or [Red].
  std::string letters;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] == '"' || code[i] == '[') {
      i = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
    } else if (absl::StrContains("\\_*", code[i])) {
      ++i;
    } else {
      letters += absl::ascii_tolower(code[i]);
    }
  }
  if (letters.find_first_of("dy") != std::string::npos || absl::StrContains(letters, "mmm"))
    return Shown::kDate;
  if (absl::StrContains(letters, 'h')) return Shown::kTimeOfDay;
  return absl::StrContainsIgnoreCase(code, "h]:mm") ? Shown::kHours : Shown::kNumber;
}

// A library that cannot calculate stores 0 for each formula, and asks the spreadsheet to do it.
bool AsksForCalculation(pugi::xml_node settings) {
  return settings.attribute("fullCalcOnLoad").as_bool() ||
         !settings.attribute("calcCompleted").as_bool(true);
}

class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string path;
    bool is_hidden;
  };

  Workbook(XmlArchive archive, TableFile& file, const TablePlan& plan)
      : archive_(std::move(archive)), limit_(file.limit), budget_(file.budget), plan_(plan) {}

  const std::vector<Sheet>& sheets() const { return sheets_; }

  absl::Status Open() {
    SOLVENT_RETURN_IF_ERROR(archive_.ForEach(
        "xl/_rels/workbook.xml.rels", {"Relationship"},
        [&](std::string_view, pugi::xml_node link) { return ReadOn(FollowLink(link)); }));
    return archive_.ForEach(
        "xl/workbook.xml", {"workbookPr", "calcPr", "sheets/sheet"},
        [&](std::string_view path, pugi::xml_node node) {
          if (node.attribute("date1904").as_bool()) day_zero_ = absl::CivilDay(1904, 1, 1);
          is_uncalculated_ |= AsksForCalculation(node);
          return ReadOn(path == "sheets/sheet" ? ListSheet(node) : absl::OkStatus());
        });
  }

  // Finds the header among a sheet's first rows, without reading the others.
  absl::StatusOr<HeaderLine> PeekAtHeader(const Sheet& sheet) {
    SheetGrid grid(budget_);
    SOLVENT_RETURN_IF_ERROR(ReadCells(sheet, kHeaderRows, grid));
    return HeaderOf(grid);
  }

  // Returns the sheet as CSV, with a line for each row.
  absl::StatusOr<std::string> Csv(const Sheet& sheet) {
    SheetGrid grid(budget_);
    SOLVENT_RETURN_IF_ERROR(ReadCells(sheet, kMostSheetRows, grid));
    SOLVENT_ASSIGN_OR_RETURN(const HeaderLine header, HeaderOf(grid));
    // A writer that was given the formulas' values stores them, and some may well be 0.
    if (const std::string cell = is_uncalculated_ ? grid.FindZeroFormulas(header.number) : "";
        !cell.empty())
      return BadInput("cell ", cell, ": ", kNeverCalculated);
    return CsvOf(grid, header.number, kMostSheetRows);
  }

 private:
  static constexpr int kHeaderRows = kMostLinesAboveHeader + 1;

  static absl::StatusOr<bool> ReadOn(const absl::Status& status) {
    SOLVENT_RETURN_IF_ERROR(status);
    return true;
  }

  absl::Status FollowLink(pugi::xml_node link) {
    const std::string target = link.attribute("Target").value();
    const std::string path = target.starts_with('/') ? target.substr(1) : "xl/" + target;
    const std::string_view type = link.attribute("Type").value();
    if (type.ends_with("/sharedStrings")) return LoadStrings(path);
    if (type.ends_with("/styles")) return LoadStyles(path);
    if (!type.ends_with("/worksheet")) return absl::OkStatus();
    const std::string id = link.attribute("Id").value();
    sheet_paths_[id] = path;
    return budget_.Hold(kListedBytes + id.size() + path.size());
  }

  absl::Status ListSheet(pugi::xml_node sheet) {
    const auto is_id = [](pugi::xml_attribute one) { return LocalName(one.name()) == "id"; };
    const auto path = sheet_paths_.find(sheet.find_attribute(is_id).value());
    if (path == sheet_paths_.end()) return absl::OkStatus();
    sheets_.push_back({sheet.attribute("name").value(), path->second,
                       absl::StrContainsIgnoreCase(sheet.attribute("state").value(), "hidden")});
    return budget_.Hold(kListedBytes + sheets_.back().name.size() + path->second.size(), 2);
  }

  absl::Status LoadStrings(const std::string& part) {
    return archive_.ForEach(part, {"si"}, [&](std::string_view, pugi::xml_node item) {
      return ReadOn(
          budget_.Hold(2 * sizeof(std::string) + strings_.emplace_back(RichText(item)).size()));
    });
  }

  // The formats come before the styles that use them.
  absl::Status LoadStyles(const std::string& part) {
    std::map<int, Shown> custom;
    return archive_.ForEach(
        part, {"numFmts/numFmt", "cellXfs/xf"}, [&](std::string_view path, pugi::xml_node node) {
          const int id = node.attribute("numFmtId").as_int();
          if (path == "numFmts/numFmt") {
            custom[id] = ShownByFormat(node.attribute("formatCode").value());
          } else {
            styles_.push_back(custom.contains(id) ? custom[id] : ShownByBuiltInFormat(id));
          }
          return ReadOn(budget_.Hold(kListedBytes));
        });
  }

  absl::Status ReadCells(const Sheet& sheet, int last_row, SheetGrid& grid) {
    int number = 0;
    const auto visit = [&](std::string_view path, pugi::xml_node node) -> absl::StatusOr<bool> {
      if (path == "mergeCells/mergeCell") return ReadOn(grid.Merge(node.attribute("ref").value()));
      if (path == "sheetCalcPr") {
        is_uncalculated_ |= AsksForCalculation(node);
        return true;
      }
      const int before = std::exchange(number, node.attribute("r").as_int(number + 1));
      if (number <= before) return BadInput("the sheet's rows are out of order");
      if (number <= last_row) return ReadOn(ReadRow(node, number, grid));
      if (last_row < kMostSheetRows) return false;
      return BadInput("it has more than the ", kMostSheetRows, " rows that a sheet can have");
    };
    return archive_.ForEach(sheet.path, {"sheetData/row", "mergeCells/mergeCell", "sheetCalcPr"},
                            visit);
  }

  absl::Status ReadRow(pugi::xml_node row, int number, SheetGrid& grid) {
    int column = -1;
    bool has_values = false;
    for (const pugi::xml_node cell : row.children()) {
      // An empty cell leaves nothing to hold, but takes time.
      SOLVENT_RETURN_IF_ERROR(budget_.Hold(kTableCellBytes));
      if (LocalName(cell.name()) != "c") continue;
      const std::string_view reference = cell.attribute("r").value();
      const int before =
          std::exchange(column, reference.empty() ? column + 1 : SheetPlace::Of(reference).column);
      if (column <= before || column >= kMostSheetColumns)
        return BadInput("row ", number, ": the cells are out of order");
      absl::StatusOr<SheetValue> value = ValueOf(cell);
      if (!value.ok()) return Within(absl::StrCat("cell ", reference), value.status());
      if (value->text.empty()) continue;
      has_values = true;
      SOLVENT_RETURN_IF_ERROR(limit_.Check(text_bytes_ += static_cast<double>(value->text.size())));
      SOLVENT_RETURN_IF_ERROR(grid.Add({number, column}, *std::move(value)));
    }
    if (!has_values) return absl::OkStatus();
    const std::int64_t cells = std::int64_t{number} * grid.width();
    SOLVENT_RETURN_IF_ERROR(CheckCellCount(cells, plan_));
    return budget_.CheckRoom(cells, kTableCellBytes);
  }

  absl::StatusOr<SheetValue> ValueOf(pugi::xml_node cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    if (type == "inlineStr") return SheetValue{RichText(XmlChild(cell, "is"))};
    const pugi::xml_text stored = XmlChild(cell, "v").text();
    const bool has_formula = !XmlChild(cell, "f").empty();
    if (stored.empty()) {
      if (type == "str" || !has_formula) return SheetValue{};
      return BadInput(kNeverCalculated);
    }
    if (type == "s") {
      if (stored.as_uint() >= strings_.size()) return BadInput("the workbook lacks its text");
      return SheetValue{strings_[stored.as_uint()]};
    }
    SheetValue value{stored.get()};
    if (type == "b") value = {stored.as_bool() ? "true" : "false", SheetValue::Kind::kNumber};
    const std::optional<double> number = type == "n" ? ParseNumber(value.text) : std::nullopt;
    if (number) ShowNumber(*number, cell.attribute("s").as_uint(), value);
    if (has_formula)
      value.formula =
          number == 0 ? SheetValue::Formula::kStoresZero : SheetValue::Formula::kStoresOther;
    return value;
  }

  // Gives a number the kind, and a date the text, that its style shows.
  void ShowNumber(double days, unsigned style, SheetValue& value) const {
    const Shown shown = style < styles_.size() ? styles_[style] : Shown::kNumber;
    const bool is_hours = shown == Shown::kHours && days >= 0 && days <= 1;
    value.kind = is_hours ? SheetValue::Kind::kHours : SheetValue::Kind::kNumber;
    if (shown == Shown::kNumber || shown == Shown::kHours || days < 0 || days > 3e6) return;
    const absl::CivilSecond time = absl::CivilSecond(day_zero_) + std::llround(days * 86400);
    const auto clock = [&] {
      return absl::StrFormat("%02d:%02d:%02d", time.hour(), time.minute(), time.second());
    };
    if (shown == Shown::kTimeOfDay && days < 1) {
      value.text = clock();
      return;
    }
    value.text = absl::StrFormat("%d-%02d-%02d", time.year(), time.month(), time.day());
    if (absl::CivilDay(time) != time) absl::StrAppend(&value.text, " ", clock());
  }

  static absl::StatusOr<std::string> CsvOf(SheetGrid& grid, int header_row, int last_row) {
    SOLVENT_ASSIGN_OR_RETURN(std::string csv, grid.Csv(header_row, last_row));
    SOLVENT_RETURN_IF_ERROR(Utf8Text(csv).status());
    return csv;
  }

  absl::StatusOr<HeaderLine> HeaderOf(SheetGrid& grid) {
    // Any of these rows may be the header, and looking up all their names takes time.
    SOLVENT_ASSIGN_OR_RETURN(const std::string top, CsvOf(grid, kHeaderRows, kHeaderRows));
    SOLVENT_RETURN_IF_ERROR(budget_.Hold(std::ranges::count(top, ','), 4 * kTableCellBytes));
    return FindHeaderLine(top, plan_, budget_);
  }

  XmlArchive archive_;
  const SizeLimit& limit_;
  MemoryBudget& budget_;
  const TablePlan& plan_;
  // The cells' text so far. Shared text can make it far longer than the XML.
  double text_bytes_ = 0;
  // The part that holds each sheet, by the id of its link.
  std::map<std::string, std::string> sheet_paths_;
  std::vector<Sheet> sheets_;
  std::deque<std::string> strings_;
  std::vector<Shown> styles_;
  absl::CivilDay day_zero_{1899, 12, 30};
  bool is_uncalculated_ = false;
};

// The sheet that the user named, or else the one whose header looks most like the table's.
absl::StatusOr<Workbook::Sheet> ChooseSheet(Workbook& book, const std::string& wanted) {
  std::vector<std::string> names;
  std::optional<Workbook::Sheet> best;
  int best_evidence = 1;
  for (const Workbook::Sheet& sheet : book.sheets()) {
    if (wanted.empty() ? book.sheets().size() == 1 : absl::EqualsIgnoreCase(sheet.name, wanted))
      return sheet;
    if (!wanted.empty()) names.push_back(sheet.name);
    if (!wanted.empty() || sheet.is_hidden) continue;
    SOLVENT_ASSIGN_OR_RETURN(const HeaderLine header,
                             Within("sheet " + Quote(sheet.name), book.PeekAtHeader(sheet)));
    const int evidence = header.evidence;
    if (evidence < best_evidence) continue;
    if (std::exchange(best_evidence, evidence) < evidence) names.clear();
    names.push_back(sheet.name);
    best = sheet;
  }
  if (!wanted.empty())
    return BadInput("there is no sheet ", Quote(wanted), "; there are ", ListSome(names));
  if (names.size() > 1)
    return BadInput("the sheets ", ListSome(names),
                    " could each be the table; name one with `sheet`");
  if (!best) return absl::NotFoundError("no header");
  return *best;
}

}  // namespace

absl::StatusOr<Table> ReadWorkbookTable(TableFile& file, const TablePlan& plan) {
  SOLVENT_ASSIGN_OR_RETURN(XmlArchive archive,
                           XmlArchive::Open(file.bytes, file.limit, file.budget));
  Workbook book(std::move(archive), file, plan);
  SOLVENT_RETURN_IF_ERROR(book.Open());
  SOLVENT_ASSIGN_OR_RETURN(const Workbook::Sheet sheet, ChooseSheet(book, file.sheet));
  const std::string where = "sheet " + Quote(sheet.name);
  SOLVENT_ASSIGN_OR_RETURN(const std::string csv, Within(where, book.Csv(sheet)));
  return Within(where,
                ReadCsvTable(csv, plan, NumberStyle::kPlain, Numbering::kSheetRows, file.budget));
}

}  // namespace solvent
