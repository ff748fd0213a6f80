#ifndef SOLVENT_TRAINER_TASKS_NEAR_NAMES_H_
#define SOLVENT_TRAINER_TASKS_NEAR_NAMES_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace solvent {

// Returns the few names that a pattern comes nearest to matching, the nearest first. In the pattern
// '*' stands for any text.
std::vector<std::string> NearNames(std::string_view pattern, std::span<const std::string> names);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_NEAR_NAMES_H_
