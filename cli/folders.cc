#include "cli/folders.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/match.h"
#include "common/status_macros.h"
#include "trainer/files/programs/model_file.h"

namespace solvent {

bool IsFolder(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

std::vector<Path> FilesIn(const Path& folder) {
  std::vector<Path> files;
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (!entry.path().filename().string().starts_with('.'))
      files.push_back(folder / entry.path().filename());
  }
  std::ranges::sort(files);
  return files;
}

absl::Status ExpandModelFolders(google::protobuf::RepeatedPtrField<v1::FileSource>& files) {
  for (const v1::FileSource& given : std::exchange(files, {})) {
    if (!given.has_path() || !IsFolder(given.path())) {
      *files.Add() = given;
      continue;
    }
    const int before = files.size();
    for (const Path& path : FilesIn(given.path())) {
      if (!NamesModelFile(path.string())) continue;
      v1::FileSource& file = *files.Add() = given;
      file.set_name(path.string());
      file.set_path(path.string());
    }
    if (files.size() == before) return BadInput(given.path(), " holds no .lp or .mps file");
  }
  return absl::OkStatus();
}

std::vector<Path> ParquetFilesBelow(const Path& folder) {
  std::vector<Path> files;
  for (const Path& path : FilesIn(folder)) {
    // Spark keeps its records, and the parts that it has not finished, under such names.
    if (path.filename().string().starts_with('_')) continue;
    std::error_code ignored;
    if (!IsFolder(path)) {
      if (absl::EndsWithIgnoreCase(path.string(), ".parquet")) files.push_back(path);
    } else if (!std::filesystem::is_symlink(path, ignored)) {
      std::ranges::move(ParquetFilesBelow(path), std::back_inserter(files));
    }
  }
  std::ranges::sort(
      files, [](const Path& a, const Path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

absl::Status ExpandTableFolder(v1::FileSource& file) {
  const Path folder = file.path();
  if (IsFolder(folder / "_delta_log")) {
    return BadInput(file.path(), " is a Delta table, whose files may hold deleted rows; export it ",
                    "as Parquet or CSV");
  }
  for (const Path& path : ParquetFilesBelow(folder)) {
    v1::FileSource& part = *file.add_parts();
    part.set_name(path.lexically_relative(folder).string());
    part.set_path(path.string());
  }
  if (file.parts().empty())
    return BadInput(file.path(), " is a folder, and holds no .parquet file");
  file.clear_path();
  return absl::OkStatus();
}

}  // namespace solvent
