#include "cli/out_file.h"

#include <iostream>

#include "absl/strings/match.h"
#include "cli/follow.h"
#include "common/process.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

Path FolderOf(const Path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

absl::Status SaveAnswers(const AnswerWriters& writers, const std::string& path) {
  AtomicFile file(FolderOf(path));
  // The file remembers a failure, and Commit returns it.
  const auto append = [&](std::string_view text) { file.Append(text).IgnoreError(); };
  (absl::EndsWithIgnoreCase(path, ".json") ? writers.json : writers.csv)(append);
  return file.Commit(FolderOf(path) / Path(path).filename());
}

}  // namespace

absl::Status CheckAnswerFlags(const CommonOptions& options, const DecisionFlags& flags) {
  if (options.json && flags.csv) return BadInput("give --json or --csv, not both");
  if (flags.out.empty()) return absl::OkStatus();
  if (!absl::EndsWithIgnoreCase(flags.out, ".csv") && !absl::EndsWithIgnoreCase(flags.out, ".json"))
    return BadInput("--out names a file that ends in .csv or .json");
  std::error_code missing;
  if (std::filesystem::equivalent(flags.out, flags.data, missing))
    return BadInput("--out would overwrite --data");
  return CheckOutFolder(FolderOf(flags.out));
}

absl::Status WriteAnswers(const CommonOptions& options, const DecisionFlags& flags,
                          const AnswerWriters& writers) {
  if (!flags.out.empty()) SOLVENT_RETURN_IF_ERROR(SaveAnswers(writers, flags.out));
  const auto print = [](std::string_view text) { std::cout << text; };
  if (options.json) {
    writers.json(print);
  } else if (flags.csv) {
    writers.csv(print);
  } else if (flags.out.empty()) {
    writers.plain(print);
  } else {
    std::cout << "wrote " << Printable(flags.out) << '\n';
  }
  return std::cout.flush() ? absl::OkStatus() : absl::DataLossError("cannot write the output");
}

}  // namespace solvent
