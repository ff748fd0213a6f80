#include "cli/sweep_grid.h"

#include <algorithm>
#include <set>

#include "cli/message_file.h"
#include "common/files.h"
#include "common/status_macros.h"
#include "solvent/v1/sweep.pb.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

using Entries = google::protobuf::RepeatedPtrField<v1::SweepEntry>;

constexpr int kLongestName = 80;
constexpr double kMostJobs = 10'000;

// MergeFrom would append to a list of files, where the user means to replace it.
void Override(const v1::CostPrediction& over, v1::CostPrediction& job) {
  if (!over.models().files().empty()) job.mutable_models()->clear_files();
  job.MergeFrom(over);
}

// Checks the names, and keeps the entries that start with one of `wanted`, if any is given.
absl::Status Choose(const std::vector<std::string>& wanted, Entries& entries) {
  if (entries.empty()) return BadInput("there are none");
  std::set<std::string> seen;
  for (const v1::SweepEntry& entry : entries) {
    if (entry.name().empty() || entry.name().size() > kLongestName)
      return BadInput("each needs a name of 1 to ", kLongestName, " bytes");
    if (!seen.insert(entry.name()).second) return BadInput("two are named '", entry.name(), "'");
  }
  const std::vector<std::string> names(seen.begin(), seen.end());
  for (const std::string& start : wanted) {
    if (std::ranges::none_of(names,
                             [&](const std::string& name) { return name.starts_with(start); }))
      return BadInput("no name starts with '", start, "'; they are ", ListSome(names));
  }
  const auto unwanted = [&](const v1::SweepEntry& entry) {
    return !wanted.empty() && std::ranges::none_of(wanted, [&](const std::string& start) {
      return entry.name().starts_with(start);
    });
  };
  entries.erase(std::remove_if(entries.begin(), entries.end(), unwanted), entries.end());
  return absl::OkStatus();
}

absl::Status Complete(const SweepFlags& flags, v1::Sweep& sweep) {
  if (sweep.name().empty()) sweep.set_name(Path(flags.file).stem().string());
  if (sweep.methods().empty()) {
    for (const char* name : {"mse", "spo", "implicit", "explicit"}) {
      v1::SweepEntry& method = *sweep.add_methods();
      method.set_name(name);
      method.mutable_job()->set_method(EnumOf<v1::Method>("METHOD_", name));
    }
  }
  if (!flags.seeds.empty()) sweep.mutable_seeds()->Assign(flags.seeds.begin(), flags.seeds.end());
  if (sweep.seeds().empty()) {
    for (const int seed : {0, 1, 2}) sweep.add_seeds(seed);
  }
  if (std::set(sweep.seeds().begin(), sweep.seeds().end()).size() != sweep.seeds_size())
    return BadInput("a seed is given twice");
  SOLVENT_RETURN_IF_ERROR(Within("settings", Choose(flags.settings, *sweep.mutable_settings())));
  SOLVENT_RETURN_IF_ERROR(Within("methods", Choose(flags.methods, *sweep.mutable_methods())));
  const double jobs = 1.0 * sweep.settings_size() * sweep.methods_size() * sweep.seeds_size();
  return jobs <= kMostJobs ? absl::OkStatus()
                           : BadInput("the sweep has ", jobs, " jobs; the most is ", kMostJobs);
}

}  // namespace

absl::StatusOr<SweepGrid> ReadSweep(const SweepFlags& flags) {
  v1::Sweep sweep;
  SOLVENT_RETURN_IF_ERROR(ReadMessage(flags.file, sweep));
  SOLVENT_RETURN_IF_ERROR(Within(flags.file, Complete(flags, sweep)));
  SweepGrid grid{.title = sweep.name()};
  for (const v1::SweepEntry& setting : sweep.settings()) {
    for (const v1::SweepEntry& method : sweep.methods()) {
      v1::JobSpec spec;
      spec.set_name(absl::StrCat(setting.name(), ", ", method.name()));
      v1::CostPrediction& job = *spec.mutable_cost_prediction() = sweep.job();
      Override(setting.job(), job);
      Override(method.job(), job);
      if (!flags.recipe.empty()) job.set_recipe(EnumOf<v1::Recipe>("RECIPE_", flags.recipe));
      if (flags.epochs) job.mutable_training()->set_epochs(*flags.epochs);
      ResolvePaths(flags.file, spec);
      for (const std::uint64_t seed : sweep.seeds()) {
        spec.set_seed(seed);
        grid.runs.push_back({setting.name(), method.name(), spec});
      }
    }
  }
  return grid;
}

}  // namespace solvent
