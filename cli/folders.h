// Where the command line takes a file, a folder may stand for the files in it.
#ifndef SOLVENT_CLI_FOLDERS_H_
#define SOLVENT_CLI_FOLDERS_H_

#include <vector>

#include "absl/status/status.h"
#include "common/files.h"
#include "solvent/v1/file_source.pb.h"

namespace solvent {

bool IsFolder(const Path& path);

// Lists a folder's files in order of name, without the hidden ones that macOS adds.
std::vector<Path> FilesIn(const Path& folder);

// Replaces each folder among some model files by the model files in it, in order of name.
absl::Status ExpandModelFolders(google::protobuf::RepeatedPtrField<v1::FileSource>& files);

// The Parquet files in and below a folder, in order of path. Numbers in a path count by their
// value, so that part-10 follows part-9.
std::vector<Path> ParquetFilesBelow(const Path& folder);

// Replaces the path of a folder by its Parquet files, as `parts`.
absl::Status ExpandTableFolder(v1::FileSource& file);

}  // namespace solvent

#endif  // SOLVENT_CLI_FOLDERS_H_
