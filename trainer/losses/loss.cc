#include "trainer/losses/loss.h"

#include <algorithm>

#include "absl/log/absl_check.h"
#include "absl/strings/str_join.h"
#include "common/curvature.h"
#include "common/status_macros.h"
#include "common/validation.h"
#include "google/protobuf/text_format.h"

namespace solvent {
namespace {

std::vector<std::string_view> NamesOfGiven(const v1::LossOptions& options) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::LossOptions::GetReflection()->ListFields(options, &fields);
  std::vector<std::string_view> names;
  names.reserve(fields.size());
  for (const auto* field : fields) names.push_back(field->name());
  return names;
}

absl::Status CheckRanges(const v1::LossOptions& given) {
  absl::Status status;
  const auto check = [&](bool has, std::string_view name, double value, double low, double high) {
    if (has) status.Update(CheckRange(name, value, low, high));
  };
  check(given.has_draws(), "draws", given.draws(), 1, 1000);
  check(given.has_noise(), "noise", given.noise(), 1e-6, 10);
  check(given.has_step(), "step", given.step(), 1e-6, 1000);
  check(given.has_target_nonzeros(), "target_nonzeros", given.target_nonzeros(), 0.01, 1e6);
  check(given.has_regularization(), "regularization", given.regularization(), 1e-9, 1000);
  check(given.has_iterations(), "iterations", given.iterations(), 2, 1000);
  check(given.has_margin(), "margin", given.margin(), 0, 1000);
  check(given.has_temperature(), "temperature", given.temperature(), 1e-6, 1000);
  if (!v1::NoiseKind_IsValid(given.noise_kind()))
    status.Update(BadInput("unknown noise_kind ", given.noise_kind()));
  return status;
}

absl::StatusOr<v1::LossOptions> Complete(const LossDefinition& loss, const v1::LossOptions& given) {
  SOLVENT_RETURN_IF_ERROR(CheckRanges(given));
  v1::LossOptions options;
  ABSL_CHECK(google::protobuf::TextFormat::ParseFromString(loss.defaults, &options)) << loss.name;
  const std::vector<std::string_view> known = NamesOfGiven(options);
  for (const std::string_view name : NamesOfGiven(given)) {
    if (std::ranges::find(known, name) != known.end()) continue;
    return BadInput(loss.name, " has no option ", name, "; it has ",
                    known.empty() ? "none" : absl::StrJoin(known, ", "));
  }
  options.MergeFrom(given);
  return options;
}

}  // namespace

absl::Status CheckLossSuits(const LossDefinition& loss, const v1::Task& task, bool relax) {
  if (loss.objectives == ObjectiveKinds::kCurved) {
    const bool has_integers = !relax && std::ranges::count(task.milp().integer(), true) > 0;
    if (!has_integers && IsCurvedWherePriced(task)) return absl::OkStatus();
    return BadInput("the loss ", loss.name,
                    " needs decisions that move smoothly with the costs, and ",
                    has_integers ? "the task has integer variables"
                                 : "the objective is not strictly convex or concave in every "
                                   "variable with a predicted cost",
                    "; use ", kSpoPlusLoss);
  }
  if (loss.objectives != ObjectiveKinds::kLinear || !HasQuadratic(task.milp()))
    return absl::OkStatus();
  std::vector<std::string_view> able;
  for (const LossDefinition& other : AllLosses()) {
    if (other.objectives != ObjectiveKinds::kLinear) able.push_back(other.name);
  }
  return BadInput("the loss ", loss.name,
                  " is for linear objectives, and the task has quadratic terms; ", "those take ",
                  absl::StrJoin(able, ", "));
}

absl::StatusOr<std::unique_ptr<Loss>> MakeLoss(std::string_view name,
                                               const v1::LossOptions& options) {
  std::vector<std::string_view> known;
  for (const LossDefinition& loss : AllLosses()) {
    known.push_back(loss.name);
    if (loss.name != name) continue;
    SOLVENT_ASSIGN_OR_RETURN(v1::LossOptions complete,
                             Within("loss_options", Complete(loss, options)));
    return std::make_unique<Loss>(loss, std::move(complete));
  }
  return BadInput("unknown loss '", name, "'; the losses are ", absl::StrJoin(known, ", "));
}

}  // namespace solvent
