#ifndef SOLVENT_TRAINER_FILES_FILE_READER_H_
#define SOLVENT_TRAINER_FILES_FILE_READER_H_

#include <string>

#include "absl/status/statusor.h"
#include "solvent/v1/file_source.pb.h"
#include "trainer/files/memory_budget.h"
#include "trainer/files/programs/model_file.h"
#include "trainer/files/tables/table.h"

namespace solvent {

using FileSources = google::protobuf::RepeatedPtrField<v1::FileSource>;

// Gives the contents of the files that a request names.
class FileReader {
 public:
  virtual ~FileReader() = default;
  virtual absl::StatusOr<std::string> ReadBytes(const v1::FileSource& file) const = 0;
  // Returns the budget that files share when they are held together.
  virtual MemoryBudget BudgetOf(const FileSources& files) const = 0;
  virtual absl::StatusOr<std::string> ReadBytes(const v1::FileSource& file,
                                                MemoryBudget& budget) const = 0;
  virtual absl::StatusOr<TableFile> ReadTable(const v1::FileSource& file) const = 0;
  virtual absl::StatusOr<ModelFile> ReadModel(const v1::FileSource& file) const = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_FILE_READER_H_
