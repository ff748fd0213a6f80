#include <array>

#include "trainer/models/policies/policy.h"

// Each line names the function in one policy's file.
#define SOLVENT_POLICIES(POLICY) \
  POLICY(Point)                  \
  POLICY(Corrected)              \
  POLICY(Scenario)               \
  POLICY(Network)

#define SOLVENT_DECLARE_POLICY(name) PolicyKind name##PolicyKind();
#define SOLVENT_CALL_POLICY(name) name##PolicyKind(),

namespace solvent {

SOLVENT_POLICIES(SOLVENT_DECLARE_POLICY)

std::span<const PolicyKind> AllPolicyKinds() {
  static const std::array kinds = {SOLVENT_POLICIES(SOLVENT_CALL_POLICY)};
  return kinds;
}

}  // namespace solvent
