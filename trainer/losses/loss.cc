#include "trainer/losses/loss.h"

#include <array>

#include "absl/strings/str_join.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

struct NamedLoss {
  std::string_view name;
  std::unique_ptr<Loss> (*make)();
};

constexpr auto kLosses = std::to_array<NamedLoss>({
    {kMseLoss, MakeMse},
    {kSpoPlusLoss, MakeSpoPlus},
});

}  // namespace

absl::StatusOr<std::unique_ptr<Loss>> MakeLoss(std::string_view name) {
  std::vector<std::string_view> known;
  for (const NamedLoss& loss : kLosses) {
    if (loss.name == name) return loss.make();
    known.push_back(loss.name);
  }
  return BadInput("unknown loss '", name, "'; the losses are ", absl::StrJoin(known, ", "));
}

}  // namespace solvent
