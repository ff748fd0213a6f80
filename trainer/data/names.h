#ifndef SOLVENT_TRAINER_DATA_NAMES_H_
#define SOLVENT_TRAINER_DATA_NAMES_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"

namespace solvent {

// Finds a name as people type it: exactly or, where only one name fits, in any letter case.
class NameIndex {
 public:
  explicit NameIndex(std::span<const std::string> names);
  std::optional<int> Find(std::string_view name) const;

 private:
  absl::flat_hash_map<std::string, int> exact_;
  // Holds nothing where several names fit.
  absl::flat_hash_map<std::string, std::optional<int>> lower_case_;
};

// "a, b, c and 7 more".
std::string ListSome(std::span<const std::string> names);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_NAMES_H_
