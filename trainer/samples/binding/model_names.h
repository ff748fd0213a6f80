#ifndef SOLVENT_TRAINER_SAMPLES_BINDING_MODEL_NAMES_H_
#define SOLVENT_TRAINER_SAMPLES_BINDING_MODEL_NAMES_H_

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/samples/raw_samples.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {

// The costs and entries of a request's models, as a template's names may spell them.
class ModelNames {
 public:
  // The request's programs must outlive this.
  explicit ModelNames(const TableRequest& request);

  // Returns one spelling for all names of the same cost or entry, or nothing if no model has it.
  // That is a stored model's spelling, and otherwise the first that was asked for.
  absl::StatusOr<std::optional<std::string>> Find(const std::string& name);
  // Whether a stored model predicts it.
  bool IsStored(const std::string& name) const { return has_stored_model_ && costs_.Knows(name); }
  // Returns the base task's entries that fit a pattern, and that Find has not yet been asked for.
  std::vector<std::string> UnaskedEntries(const std::string& pattern) const;
  // Says why Find found nothing, as in "no row 'a'; it has b, c".
  std::string Lacks(const std::string& name) const;

 private:
  absl::StatusOr<std::optional<std::string>> FindEntry(const Entry& entry, const std::string& name);

  const bool has_stored_model_;
  const bool has_cost_map_;
  const NameIndex costs_;
  std::vector<const v1::Milp*> programs_;
  // Those of the first programs, which are made as they are needed.
  std::deque<EntryFinder> finders_;
  std::map<int, std::string> cost_spellings_;
  // By the first program that has the entry, and its place there.
  std::map<std::pair<int, Place>, std::string> entry_spellings_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BINDING_MODEL_NAMES_H_
