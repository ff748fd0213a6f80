#include <algorithm>
#include <array>

#include "trainer/models/forecasters/forecaster_kind.h"

// Each line names the function in one kind's file.
#define SOLVENT_FORECASTERS(KIND) \
  KIND(Constant)                  \
  KIND(Ridge)                     \
  KIND(Mlp)                       \
  KIND(BoostedTrees)              \
  KIND(ExtraTrees)                \
  KIND(Network)

#define SOLVENT_DECLARE_KIND(name) ForecasterKind name##Kind();
#define SOLVENT_CALL_KIND(name) name##Kind(),

namespace solvent {

SOLVENT_FORECASTERS(SOLVENT_DECLARE_KIND)

std::span<const ForecasterKind> AllForecasterKinds() {
  static const std::array kinds = {SOLVENT_FORECASTERS(SOLVENT_CALL_KIND)};
  return kinds;
}

const ForecasterKind& ForecasterKindNamed(std::string_view name) {
  return *std::ranges::find(AllForecasterKinds(), name, &ForecasterKind::name);
}

const ForecasterKind* KindOf(const v1::Forecaster& forecaster) {
  const std::span<const ForecasterKind> kinds = AllForecasterKinds();
  const auto found = std::ranges::find(kinds, forecaster.kind_case(), &ForecasterKind::stored_as);
  return found == kinds.end() ? nullptr : &*found;
}

}  // namespace solvent
