// pugixml parses only whole documents, and its tree of a sheet takes ten times the sheet's XML. So
// a part is cut into its elements as it is inflated, and each is parsed alone.
#include "trainer/files/tables/xml_archive.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

constexpr size_t kXmlChunkBytes = 64 << 10;
// The most that pugixml's tree takes for a byte of XML.
constexpr size_t kTreeBytes = 32;
// What a byte, and a tag between the parsed elements, count for in the budget of XML.
constexpr size_t kPassedByteWeight = 2;
constexpr size_t kPassedTagWeight = 32;

// Returns the length of the tag or comment that starts the text, or 0 if the text ends first.
size_t TagLength(std::string_view text) {
  const auto through = [&](std::string_view end) {
    const size_t at = text.find(end);
    return at == std::string_view::npos ? 0 : at + end.size();
  };
  if (text.starts_with("<!--")) return through("-->");
  if (text.starts_with("<![")) return through("]]>");
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '>') return i + 1;
    if (text[i] == '"' || text[i] == '\'') i = std::min(text.find(text[i], i + 1), text.size());
  }
  return 0;
}

std::string_view NameOfTag(std::string_view tag) {
  const auto ends = [](char c) { return c == '>' || c == '/' || absl::ascii_isspace(c); };
  return {tag.begin() + 1, std::find_if(tag.begin() + 1, tag.end(), ends)};
}

// Returns the length of the element that starts the text with `tag`, or 0 if the text ends first.
// No element that is asked for holds another of its own name.
size_t ElementLength(std::string_view text, std::string_view tag) {
  if (tag.ends_with("/>")) return tag.size();
  const std::string closing = absl::StrCat("</", NameOfTag(tag));
  for (size_t at = tag.size(); (at = text.find(closing, at)) != std::string_view::npos;) {
    at = text.find_first_not_of(" \t\r\n", at + closing.size());
    if (at != std::string_view::npos && text[at] == '>') return at + 1;
  }
  return 0;
}

}  // namespace

pugi::xml_node XmlChild(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return LocalName(child.name()) == name; });
}

class XmlArchive::PartReader {
 public:
  PartReader(XmlArchive& archive, const std::string& part, zip_uint64_t index,
             std::initializer_list<std::string_view> paths)
      : archive_(archive),
        part_(part),
        paths_(paths),
        file_(zip_fopen_index(archive.archive_.get(), index, 0), &zip_fclose) {}

  absl::Status Read(Visit visit) {
    if (file_ == nullptr) return Damaged();
    while (true) {
      start_ = std::min(buffer_.find('<', start_), buffer_.size());
      const std::string_view text = std::string_view(buffer_).substr(start_);
      const std::string_view tag = text.substr(0, TagLength(text));
      const std::string_view path = tag.empty() ? "" : WantedPath(tag);
      const size_t length = path.empty() ? tag.size() : ElementLength(text, tag);
      if (length == 0) {
        SOLVENT_ASSIGN_OR_RETURN(const bool has_more, Inflate());
        if (has_more) continue;
        return depth_ == 0 && buffer_.empty() ? absl::OkStatus() : Damaged();
      }
      SOLVENT_RETURN_IF_ERROR(archive_.passed_.Hold(kPassedTagWeight));
      if (path.empty()) {
        Pass(tag);
      } else {
        SOLVENT_ASSIGN_OR_RETURN(const pugi::xml_node element, Parse(length));
        SOLVENT_ASSIGN_OR_RETURN(const bool reads_on, visit(path, element));
        if (!reads_on) return absl::OkStatus();
      }
      start_ += length;
    }
  }

 private:
  absl::Status Damaged() const { return BadInput("the workbook is damaged, in ", Quote(part_)); }

  // Returns the path of the element that a tag opens, or nothing if it is not asked for.
  std::string_view WantedPath(std::string_view tag) const {
    if (depth_ != 1 && depth_ != 2) return "";
    const std::string_view name = LocalName(NameOfTag(tag));
    for (const std::string_view path : paths_) {
      const size_t slash = path.find('/');
      if (depth_ == 1 ? path == name
                      : slash != std::string_view::npos && path.substr(0, slash) == section_ &&
                            path.substr(slash + 1) == name) {
        return path;
      }
    }
    return "";
  }

  void Pass(std::string_view tag) {
    if (tag[1] == '/') {
      --depth_;
    } else if (tag[1] != '?' && tag[1] != '!' && !tag.ends_with("/>") && ++depth_ == 2) {
      section_ = LocalName(NameOfTag(tag));
    }
  }

  absl::StatusOr<pugi::xml_node> Parse(size_t length) {
    SOLVENT_RETURN_IF_ERROR(archive_.held_.CheckRoom(length, kTreeBytes));
    if (!document_.load_buffer_inplace(&buffer_[start_], length,
                                       pugi::parse_default | pugi::parse_ws_pcdata_single,
                                       pugi::encoding_utf8)) {
      return Damaged();
    }
    return document_.document_element();
  }

  // Adds more of the part to the buffer, and returns whether there was any. At the part's end,
  // libzip compares its checksum.
  absl::StatusOr<bool> Inflate() {
    buffer_.erase(0, std::exchange(start_, 0));
    const size_t kept = buffer_.size();
    SOLVENT_RETURN_IF_ERROR(archive_.held_.CheckRoom(kept, kTreeBytes));
    // The buffer doubles, so that a long element is searched for its end only a few times.
    buffer_.resize(kept + std::max(kept, kXmlChunkBytes));
    const zip_int64_t size = zip_fread(file_.get(), &buffer_[kept], buffer_.size() - kept);
    if (size < 0) return Damaged();
    buffer_.resize(kept + size);
    SOLVENT_RETURN_IF_ERROR(
        archive_.limit_.Check(archive_.bytes_read_ += static_cast<double>(size)));
    SOLVENT_RETURN_IF_ERROR(archive_.passed_.Hold(size, kPassedByteWeight));
    return size > 0;
  }

  XmlArchive& archive_;
  const std::string& part_;
  const std::initializer_list<std::string_view> paths_;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
  // The XML from `start_` on is still to be read.
  std::string buffer_;
  size_t start_ = 0;
  // How many elements are open, and the name of the root's child among them.
  std::int64_t depth_ = 0;
  std::string section_;
  pugi::xml_document document_;
};

absl::StatusOr<XmlArchive> XmlArchive::Open(std::string_view bytes, const SizeLimit& limit,
                                            const MemoryBudget& held) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (zip_t* archive = zip_open_from_source(source, ZIP_RDONLY, nullptr))
    return XmlArchive(archive, limit, held);
  zip_source_free(source);
  return BadInput("the workbook is damaged or cut short");
}

absl::Status XmlArchive::ForEach(const std::string& part,
                                 std::initializer_list<std::string_view> paths, Visit visit) {
  zip_stat_t entry;
  if (zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &entry) != 0)
    return BadInput("this zip archive is not an .xlsx workbook; save the table as .xlsx or CSV");
  // The stated size refuses most large parts at once. It may be false, so bytes are counted too.
  SOLVENT_RETURN_IF_ERROR(limit_.Check(static_cast<double>(entry.size)));
  SOLVENT_RETURN_IF_ERROR(passed_.CheckRoom(entry.size, kPassedByteWeight));
  SOLVENT_RETURN_IF_ERROR(passed_.Hold(kXmlChunkBytes));
  return PartReader(*this, part, entry.index, paths).Read(visit);
}

}  // namespace solvent
