// libzip and pugixml open the archive and parse its XML. The libraries that read whole workbooks
// were not fit for this: FreeXL drops inline text and the columns past ZZ without a word, and takes
// Excel's built-in date formats for numbers.
#include "trainer/files/tables/workbook.h"

#include <zip.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <pugixml.hpp>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"
#include "trainer/files/tables/csv_table.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

constexpr int kMostSheetRows = 1 << 20;
constexpr int kMostSheetColumns = 1 << 14;

// Some writers put a namespace's prefix before every name.
std::string_view LocalName(std::string_view name) { return name.substr(name.find(':') + 1); }

std::vector<pugi::xml_node> XmlChildren(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> children;
  for (const pugi::xml_node child : parent.children()) {
    if (LocalName(child.name()) == name) children.push_back(child);
  }
  return children;
}

pugi::xml_node XmlChild(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return LocalName(child.name()) == name; });
}

// Text with several styles is stored as a run for each style, and this joins them.
std::string RichText(pugi::xml_node node) {
  std::string text = XmlChild(node, "t").child_value();
  for (const pugi::xml_node run : XmlChildren(node, "r")) text += XmlChild(run, "t").child_value();
  return text;
}

// A workbook stores a date as a count of days, and only the cell's format says that it is one.
enum class Shown : std::uint8_t { kNumber, kDate, kTimeOfDay };

Shown ShownByBuiltInFormat(int id) {
  if ((id >= 18 && id <= 21) || id == 45 || id == 47) return Shown::kTimeOfDay;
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
  return absl::StrContains(letters, 'h') ? Shown::kTimeOfDay : Shown::kNumber;
}

// Returns the column of a cell's reference, counting from 0, so "A7" gives 0.
int ColumnOfReference(std::string_view reference) {
  int column = 0;
  for (size_t i = 0; i < std::min<size_t>(reference.size(), 4) && absl::ascii_isupper(reference[i]);
       ++i)
    column = 26 * column + (reference[i] - 'A' + 1);
  return column - 1;
}

class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string path;
    bool is_hidden;
  };

  Workbook(const TableFile& file, const TablePlan& plan) : file_(file), plan_(plan) {}

  const std::vector<Sheet>& sheets() const { return sheets_; }

  absl::Status Open() {
    zip_source_t* source =
        zip_source_buffer_create(file_.bytes.data(), file_.bytes.size(), 0, nullptr);
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (archive_ == nullptr) {
      zip_source_free(source);
      return BadInput("the workbook is damaged or cut short");
    }
    pugi::xml_document book;
    pugi::xml_document links;
    SOLVENT_RETURN_IF_ERROR(Load("xl/workbook.xml", book));
    SOLVENT_RETURN_IF_ERROR(Load("xl/_rels/workbook.xml.rels", links));
    std::map<std::string, std::string> paths;
    for (const pugi::xml_node link : XmlChildren(links.document_element(), "Relationship")) {
      const std::string target = link.attribute("Target").value();
      const std::string path = target.starts_with('/') ? target.substr(1) : "xl/" + target;
      const std::string_view type = link.attribute("Type").value();
      if (type.ends_with("/worksheet")) paths[link.attribute("Id").value()] = path;
      if (type.ends_with("/sharedStrings")) SOLVENT_RETURN_IF_ERROR(LoadStrings(path));
      if (type.ends_with("/styles")) SOLVENT_RETURN_IF_ERROR(LoadStyles(path));
    }
    const pugi::xml_node root = book.document_element();
    if (XmlChild(root, "workbookPr").attribute("date1904").as_bool())
      day_zero_ = absl::CivilDay(1904, 1, 1);
    for (const pugi::xml_node sheet : XmlChildren(XmlChild(root, "sheets"), "sheet")) {
      const auto is_id = [](pugi::xml_attribute one) { return LocalName(one.name()) == "id"; };
      const auto path = paths.find(sheet.find_attribute(is_id).value());
      if (path == paths.end()) continue;
      sheets_.push_back({sheet.attribute("name").value(), path->second,
                         absl::StrContainsIgnoreCase(sheet.attribute("state").value(), "hidden")});
    }
    return absl::OkStatus();
  }

  // The sheet's first rows as CSV, with a line for each.
  absl::StatusOr<std::string> Csv(const Sheet& sheet, int most_rows) {
    pugi::xml_document document;
    SOLVENT_RETURN_IF_ERROR(Load(sheet.path, document));
    struct Line {
      std::string text;
      int commas = 0;
    };
    std::vector<Line> lines;
    int width = 0;
    double size = 0;
    int number = 0;
    for (const pugi::xml_node row :
         XmlChildren(XmlChild(document.document_element(), "sheetData"), "row")) {
      number = row.attribute("r").as_int(number + 1);
      if (number > most_rows) break;
      if (number <= std::ssize(lines)) return BadInput("the sheet's rows are out of order");
      Line line;
      int column = -1;
      for (const pugi::xml_node cell : XmlChildren(row, "c")) {
        const std::string_view reference = cell.attribute("r").value();
        const int before =
            std::exchange(column, reference.empty() ? column + 1 : ColumnOfReference(reference));
        if (column <= before || column >= kMostSheetColumns)
          return BadInput("row ", number, ": the cells are out of order");
        const absl::StatusOr<std::string> text = TextOf(cell);
        if (!text.ok()) return Within(absl::StrCat("cell ", reference), text.status());
        if (text->empty()) continue;
        line.text.append(column - std::exchange(line.commas, column), ',');
        absl::StrAppend(&line.text, "\"",
                        absl::StrReplaceAll(*text, {{"\"", "\"\""}, {"\n", " "}, {"\r", " "}}),
                        "\"");
        SOLVENT_RETURN_IF_ERROR(file_.limit.Check(size += static_cast<double>(text->size())));
      }
      if (line.text.empty()) continue;
      width = std::max(width, line.commas + 1);
      SOLVENT_RETURN_IF_ERROR(CheckCellCount(std::int64_t{number} * width, plan_));
      lines.resize(number);
      lines.back() = std::move(line);
    }
    std::string csv;
    for (const Line& line : lines)
      absl::StrAppend(&csv, line.text, std::string(width - 1 - line.commas, ','), "\n");
    SOLVENT_RETURN_IF_ERROR(Utf8Text(csv).status());
    return csv;
  }

 private:
  absl::Status Load(const std::string& path, pugi::xml_document& document) {
    zip_stat_t entry;
    if (zip_stat(archive_.get(), path.c_str(), ZIP_FL_NOCASE, &entry) != 0)
      return BadInput("this zip archive is not an .xlsx workbook; save the table as .xlsx or CSV");
    sizes_[entry.index] = static_cast<double>(entry.size);
    double total = 0;
    for (const auto& [index, size] : sizes_) total += size;
    SOLVENT_RETURN_IF_ERROR(file_.limit.Check(total));
    // The spare byte makes libzip reach the end, where it compares the checksum.
    std::string xml(entry.size + 1, '\0');
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> part(
        zip_fopen_index(archive_.get(), entry.index, 0), &zip_fclose);
    if (part == nullptr || zip_fread(part.get(), xml.data(), xml.size()) != entry.size ||
        !document.load_buffer(xml.data(), entry.size,
                              pugi::parse_default | pugi::parse_ws_pcdata_single)) {
      return BadInput("the workbook is damaged, in ", Quote(path));
    }
    return absl::OkStatus();
  }

  absl::Status LoadStrings(const std::string& path) {
    pugi::xml_document document;
    SOLVENT_RETURN_IF_ERROR(Load(path, document));
    for (const pugi::xml_node item : XmlChildren(document.document_element(), "si"))
      strings_.push_back(RichText(item));
    return absl::OkStatus();
  }

  absl::Status LoadStyles(const std::string& path) {
    pugi::xml_document document;
    SOLVENT_RETURN_IF_ERROR(Load(path, document));
    const pugi::xml_node root = document.document_element();
    std::map<int, Shown> custom;
    for (const pugi::xml_node format : XmlChildren(XmlChild(root, "numFmts"), "numFmt"))
      custom[format.attribute("numFmtId").as_int()] =
          ShownByFormat(format.attribute("formatCode").value());
    for (const pugi::xml_node style : XmlChildren(XmlChild(root, "cellXfs"), "xf")) {
      const int id = style.attribute("numFmtId").as_int();
      styles_.push_back(custom.contains(id) ? custom[id] : ShownByBuiltInFormat(id));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> TextOf(pugi::xml_node cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    const pugi::xml_text value = XmlChild(cell, "v").text();
    if (type == "inlineStr") return RichText(XmlChild(cell, "is"));
    if (value.empty()) {
      if (type == "str" || XmlChild(cell, "f").empty()) return "";
      return BadInput(
          "its formula was never calculated; open the workbook in a spreadsheet and save it");
    }
    if (type == "s") {
      if (value.as_uint() >= strings_.size()) return BadInput("the workbook lacks its text");
      return strings_[value.as_uint()];
    }
    if (type == "b") return value.as_bool() ? "true" : "false";
    const unsigned style = cell.attribute("s").as_uint();
    const Shown shown = type == "n" && style < styles_.size() ? styles_[style] : Shown::kNumber;
    const double days = shown == Shown::kNumber ? -1 : ParseNumber(value.get()).value_or(-1);
    if (days < 0 || days > 3e6) return value.get();
    const absl::CivilSecond time = absl::CivilSecond(day_zero_) + std::llround(days * 86400);
    if (shown == Shown::kTimeOfDay && days < 1) return absl::FormatCivilTime(time).substr(11);
    if (absl::CivilDay(time) == time) return absl::FormatCivilTime(absl::CivilDay(time));
    return absl::StrReplaceAll(absl::FormatCivilTime(time), {{"T", " "}});
  }

  const TableFile& file_;
  const TablePlan& plan_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, &zip_discard};
  // The expanded size of each part of the archive that was read.
  std::map<zip_uint64_t, double> sizes_;
  std::vector<Sheet> sheets_;
  std::vector<std::string> strings_;
  std::vector<Shown> styles_;
  absl::CivilDay day_zero_{1899, 12, 30};
};

// The sheet that the user named, or else the one whose header looks most like the table's.
absl::StatusOr<Workbook::Sheet> ChooseSheet(Workbook& book, const std::string& wanted,
                                            const TablePlan& plan) {
  std::vector<std::string> names;
  std::optional<Workbook::Sheet> best;
  int best_evidence = 1;
  for (const Workbook::Sheet& sheet : book.sheets()) {
    if (wanted.empty() ? book.sheets().size() == 1 : absl::EqualsIgnoreCase(sheet.name, wanted))
      return sheet;
    if (!wanted.empty()) names.push_back(sheet.name);
    if (!wanted.empty() || sheet.is_hidden) continue;
    SOLVENT_ASSIGN_OR_RETURN(
        const std::string top,
        Within("sheet " + Quote(sheet.name), book.Csv(sheet, kMostLinesAboveHeader + 1)));
    const int evidence = HeaderEvidence(top, plan);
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

absl::StatusOr<Table> ReadWorkbookTable(const TableFile& file, const TablePlan& plan) {
  Workbook book(file, plan);
  SOLVENT_RETURN_IF_ERROR(book.Open());
  SOLVENT_ASSIGN_OR_RETURN(const Workbook::Sheet sheet, ChooseSheet(book, file.sheet, plan));
  const std::string where = "sheet " + Quote(sheet.name);
  SOLVENT_ASSIGN_OR_RETURN(const std::string csv, Within(where, book.Csv(sheet, kMostSheetRows)));
  return Within(where, ReadCsvTable(csv, plan, NumberStyle::kPlain, "row"));
}

}  // namespace solvent
