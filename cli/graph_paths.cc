#include "cli/graph_paths.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "cli/folders.h"
#include "common/files.h"
#include "common/job_files.h"
#include "common/status_macros.h"
#include "trainer/files/graphs/graph_files.h"
#include "trainer/files/programs/model_file.h"

namespace solvent {
namespace {

bool IsOneGraphFile(std::string_view name) {
  return absl::EndsWithIgnoreCase(name, ".json") || NamesModelFile(name);
}

// Returns the name of the TU data set that a file belongs to, or nothing if it belongs to none.
std::optional<std::string> TuStem(const Path& file) {
  const std::string name = file.filename();
  for (const std::string_view ending : kTuParts) {
    if (absl::EndsWithIgnoreCase(name, ending)) return name.substr(0, name.size() - ending.size());
  }
  return std::nullopt;
}

}  // namespace

bool NamesGraphs(const std::string& path) {
  return IsFolder(path) ? ParquetFilesBelow(path).empty() : IsOneGraphFile(path) || TuStem(path);
}

absl::Status AddGraphFiles(const std::string& path,
                           google::protobuf::RepeatedPtrField<v1::FileSource>& files) {
  std::vector<Path> paths = {path};
  if (IsFolder(path)) {
    paths = FilesIn(path);
    const bool is_tu =
        std::ranges::any_of(paths, [](const Path& file) { return TuStem(file).has_value(); });
    std::erase_if(paths, [&](const Path& file) {
      return is_tu ? !TuStem(file) : !IsOneGraphFile(file.string());
    });
    if (paths.empty()) return BadInput(path, " holds no model file, JSON graph or TU data set");
  } else if (const std::optional<std::string> stem = TuStem(path)) {
    for (const Path& file : FilesIn(Path(path).parent_path())) {
      if (TuStem(file) == stem && file.filename() != Path(path).filename()) paths.push_back(file);
    }
  }
  for (const Path& one : paths) {
    if (std::ranges::count(files, one.string(), &v1::FileSource::path) > 0) continue;
    v1::FileSource& file = *files.Add();
    file.set_name(one.string());
    file.set_path(one.string());
  }
  return absl::OkStatus();
}

absl::Status ApplyToGraphJob(const TrainFlags& flags, v1::JobSpec& spec) {
  v1::GraphTrainingSpec& training = spec.has_set_prediction()
                                        ? *spec.mutable_set_prediction()->mutable_training()
                                        : *spec.mutable_value_prediction()->mutable_training();
  if (flags.epochs) training.set_epochs(*flags.epochs);
  if (flags.batch_size) training.set_batch_size(*flags.batch_size);
  if (flags.max_seconds) training.set_max_seconds(*flags.max_seconds);
  std::vector<std::string> paths = flags.models;
  if (!flags.data.empty()) paths.push_back(flags.data);
  auto* files = GraphFilesOf(spec);
  if (files == nullptr)
    return paths.empty() ? absl::OkStatus()
                         : BadInput("the job draws its graphs, and takes no files");
  const auto named = std::exchange(*files, {});
  for (const std::string& path : paths) SOLVENT_RETURN_IF_ERROR(AddGraphFiles(path, *files));
  if (!paths.empty()) return absl::OkStatus();
  for (const v1::FileSource& file : named) {
    if (file.has_path()) {
      SOLVENT_RETURN_IF_ERROR(AddGraphFiles(file.path(), *files));
    } else {
      *files->Add() = file;
    }
  }
  return absl::OkStatus();
}

}  // namespace solvent
