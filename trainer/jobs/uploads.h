#ifndef SOLVENT_TRAINER_JOBS_UPLOADS_H_
#define SOLVENT_TRAINER_JOBS_UPLOADS_H_

#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "common/files.h"
#include "trainer/files/file_reader.h"
#include "trainer/files/resource_limits.h"

namespace solvent {

// Clients' files, named by their SHA-256. They are the only files that a client can have read.
class Uploads : public FileReader {
 public:
  Uploads(Path directory, const ResourceLimits& limits)
      : directory_(std::move(directory)), limits_(limits) {}

  // `next` gives a chunk, or returns false at the end. Returns the upload's id.
  absl::StatusOr<std::string> Store(
      absl::FunctionRef<absl::StatusOr<bool>(std::string&)> next) const;
  // Replaces text by an upload id, so that a job's record stays small.
  absl::Status StoreText(v1::FileSource& file) const;

  absl::StatusOr<std::string> ReadBytes(const v1::FileSource& file) const override;
  MemoryBudget BudgetOf(const FileSources& files) const override;
  absl::StatusOr<std::string> ReadBytes(const v1::FileSource& file,
                                        MemoryBudget& budget) const override;
  absl::StatusOr<TableFile> ReadTable(const v1::FileSource& file) const override;
  absl::StatusOr<ModelFile> ReadModel(const v1::FileSource& file) const override;
  // Returns the program in a model file, without the reader's notes.
  absl::StatusOr<v1::Milp> ReadProgram(const v1::FileSource& file) const;

  // Removes the uploads that are not among `ids`. It spares those of the last day, which a
  // submission may be about to name.
  void RemoveAllBut(const absl::flat_hash_set<std::string>& ids) const;

 private:
  // Returns the size of a file or of its parts. A file that cannot be read counts as empty.
  size_t SizeOf(const v1::FileSource& file) const;
  absl::StatusOr<std::string> Read(const v1::FileSource& file, const SizeLimit& limit) const;

  const Path directory_;
  const ResourceLimits limits_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_UPLOADS_H_
