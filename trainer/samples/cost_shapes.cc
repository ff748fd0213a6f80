#include "trainer/samples/cost_shapes.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// A name's words, with '#' for each run of digits.
std::vector<std::string> ShapeOf(std::string_view name) {
  std::string shape;
  for (const char c : FoldName(name)) {
    if (!absl::ascii_isdigit(c)) {
      shape += c;
    } else if (!shape.ends_with('#')) {
      shape += '#';
    }
  }
  return absl::StrSplit(shape, '_');
}

std::string FamilyKey(const std::vector<std::string>& shape) {
  return absl::StrCat(shape.front(), "/", shape.size());
}

// The part of `make[chair,w1]` before its indices, or nothing if the name has no indices.
std::optional<std::string> HeadOf(std::string_view name) {
  const size_t open = name.find_first_of("[(");
  if (open == std::string_view::npos || !(name.ends_with(']') || name.ends_with(')')))
    return std::nullopt;
  // With a space, as in "wind (MW)", the brackets hold a unit.
  if (open == 0 || name[open - 1] == ' ') return std::nullopt;
  return FoldName(name.substr(0, open));
}

}  // namespace

CostShapes::CostShapes(std::span<const std::string> costs) {
  for (const std::string& cost : costs) {
    if (const std::optional<std::string> head = HeadOf(cost)) heads_.try_emplace(*head, cost);
    const std::vector<std::string> shape = ShapeOf(cost);
    Family& family = families_[FamilyKey(shape)];
    if (family.size++ == 0) family.example = cost;
    family.words.resize(shape.size());
    for (size_t i = 0; i < shape.size(); ++i) family.words[i].insert(shape[i]);
  }
}

std::optional<std::string> CostShapes::Sibling(std::string_view name) const {
  if (const std::optional<std::string> head = HeadOf(name)) {
    if (const auto found = heads_.find(*head); found != heads_.end()) return found->second;
  }
  const std::vector<std::string> shape = ShapeOf(name);
  const auto found = families_.find(FamilyKey(shape));
  if (found == families_.end() || found->second.size < 2) return std::nullopt;
  for (size_t i = 0; i < shape.size(); ++i) {
    if (!found->second.words[i].contains(shape[i])) return std::nullopt;
  }
  return found->second.example;
}

}  // namespace solvent
