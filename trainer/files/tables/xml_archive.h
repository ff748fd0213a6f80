// The XML parts of a workbook's zip archive.
#ifndef SOLVENT_TRAINER_FILES_TABLES_XML_ARCHIVE_H_
#define SOLVENT_TRAINER_FILES_TABLES_XML_ARCHIVE_H_

#include <zip.h>

#include <initializer_list>
#include <memory>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "trainer/files/decoding.h"
#include "trainer/files/memory_budget.h"

namespace solvent {

// Some writers put a namespace's prefix before every name.
inline std::string_view LocalName(std::string_view name) { return name.substr(name.find(':') + 1); }

// Returns the first child with this local name.
pugi::xml_node XmlChild(pugi::xml_node parent, std::string_view name);

class XmlArchive {
 public:
  // It is given an element's path and the element, and returns whether to read on.
  using Visit = absl::FunctionRef<absl::StatusOr<bool>(std::string_view, pugi::xml_node)>;

  // The arguments must outlive the archive. `held` is the budget of what the caller keeps.
  static absl::StatusOr<XmlArchive> Open(std::string_view bytes, const SizeLimit& limit,
                                         const MemoryBudget& held);

  // Visits a part's elements that have one of `paths`. A path is the name of a child of the root,
  // or that and the name of its own child, as in "sheetData/row".
  absl::Status ForEach(const std::string& part, std::initializer_list<std::string_view> paths,
                       Visit visit);

 private:
  class PartReader;

  XmlArchive(zip_t* archive, const SizeLimit& limit, const MemoryBudget& held)
      : archive_(archive, &zip_discard), limit_(limit), held_(held), passed_(held) {}

  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_;
  const SizeLimit& limit_;
  const MemoryBudget& held_;
  // XML is dropped once it is parsed, but parsing takes time, so it has a budget of its own.
  MemoryBudget passed_;
  double bytes_read_ = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_XML_ARCHIVE_H_
