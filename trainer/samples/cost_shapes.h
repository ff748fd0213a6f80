#ifndef SOLVENT_TRAINER_SAMPLES_COST_SHAPES_H_
#define SOLVENT_TRAINER_SAMPLES_COST_SHAPES_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace solvent {

// Tells whether a name is indexed like some costs, as price00 is beside price01 and price02, or
// make[table,w2] beside make[chair,w1].
class CostShapes {
 public:
  explicit CostShapes(std::span<const std::string> costs);

  // One of the costs that `name` is indexed like, if there is any.
  std::optional<std::string> Sibling(std::string_view name) const;

 private:
  // The costs that have the same first word and the same number of words.
  struct Family {
    std::string example;
    int size = 0;
    // The words that the costs have in each position.
    std::vector<absl::flat_hash_set<std::string>> words;
  };

  absl::flat_hash_map<std::string, Family> families_;
  // A cost for each name that stands before indices in brackets.
  absl::flat_hash_map<std::string, std::string> heads_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_COST_SHAPES_H_
