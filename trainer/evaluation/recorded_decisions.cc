#include "trainer/evaluation/recorded_decisions.h"

#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// This allows for numbers that were written with three or four digits.
constexpr double kTolerance = 1e-3;

// Returns a sample's recorded decision as a point of its task.
std::vector<double> PointOf(const Dataset& data, const Case& where) {
  const v1::Task& task = where.task->task();
  std::vector<double> point(VariableCount(task.milp()));
  for (int j = 0; j < point.size(); ++j) {
    ForEachEntry(task.cost_map().multipliers(), j,
                 [&](int cost, double) { point[j] = data.Costs(where.sample)[cost]; });
  }
  return point;
}

bool IsOutside(double lower, double value, double upper, double magnitude) {
  const double slack = kTolerance * (1 + magnitude);
  return value < lower - slack || value > upper + slack;
}

// Describes the first rule of the program that the point breaks.
std::optional<std::string> Violation(const v1::Milp& milp, Doubles point) {
  for (int j = 0; j < point.size(); ++j) {
    if (IsOutside(milp.variable_lower(j), point[j], milp.variable_upper(j), std::abs(point[j])))
      return absl::StrCat(VariableName(milp, j), " is ", point[j], ", outside its bounds");
    if (milp.integer(j) && std::abs(point[j] - std::rint(point[j])) > kTolerance)
      return absl::StrCat(VariableName(milp, j), " is ", point[j], ", but must be whole");
  }
  for (int row = 0; row < RowCount(milp) && !milp.has_oracle(); ++row) {
    double activity = 0;
    double magnitude = 0;
    ForEachEntry(milp.matrix(), row, [&](int column, double value) {
      activity += value * point[column];
      magnitude += std::abs(value * point[column]);
    });
    if (!IsOutside(milp.row_lower(row), activity, milp.row_upper(row), magnitude)) continue;
    return absl::StrCat(
        "constraint ", row < milp.row_names_size() ? milp.row_names(row) : absl::StrCat(row),
        " comes to ", activity, ", outside [", milp.row_lower(row), ", ", milp.row_upper(row), "]");
  }
  return std::nullopt;
}

CaseRegret DistanceBetween(Doubles decision, Doubles recorded) {
  double distance = 0;
  double length = 0;
  for (int j = 0; j < decision.size(); ++j) {
    distance += std::abs(decision[j] - recorded[j]);
    length += std::abs(decision[j]) + std::abs(recorded[j]);
  }
  const double share = length > 0 ? distance / length : 0;
  return {.absolute = distance, .shortfall = distance, .relative = share};
}

absl::Status CheckEveryVariableIsRecorded(const v1::Task& task) {
  const v1::SparseMatrix& map = task.cost_map().multipliers();
  for (int j = 0; j < VariableCount(task.milp()); ++j) {
    if (map.row_starts(j + 1) - map.row_starts(j) == 1) continue;
    return BadInput("the recorded decisions lack the variable ", VariableName(task.milp(), j));
  }
  return absl::OkStatus();
}

absl::Status CheckLearnsFromDecisions(const LossDefinition& loss) {
  if (loss.learns_from_decisions) return absl::OkStatus();
  std::vector<std::string_view> able;
  for (const LossDefinition& other : AllLosses()) {
    if (other.learns_from_decisions) able.push_back(other.name);
  }
  return BadInput("the loss ", loss.name, " needs true costs, but the data holds decisions; use ",
                  absl::StrJoin(able, " or "));
}

class RecordedReferences : public ReferenceSolutions {
 public:
  explicit RecordedReferences(const Dataset& data) : data_(data) {}

  ReferenceRequest Start(std::vector<Case> cases, Urgency /*urgency*/) override {
    ReferenceRequest request{.cases = std::move(cases)};
    for (const Case& where : request.cases) {
      v1::SolveResult& reference =
          *request.optima.emplace_back(std::make_shared<v1::SolveResult>());
      const std::vector<double> point = PointOf(data_, where);
      if (!Violation(where.task->milp(), point))
        reference.mutable_values()->Assign(point.begin(), point.end());
    }
    return request;
  }
  bool HasEnded(const ReferenceRequest& /*request*/) override { return true; }
  absl::Status Await(ReferenceRequest& /*request*/) override { return absl::OkStatus(); }

 private:
  const Dataset& data_;
};

class RecordedDecisions : public Supervision {
 public:
  explicit RecordedDecisions(const ProblemData& problem)
      : data_(problem.data), tasks_(*problem.tasks) {}

  bool has_costs() const override { return false; }
  std::string_view default_loss() const override { return kPerturbedFenchelYoungLoss; }

  absl::Status CheckTraining(const LossDefinition& loss, const TaskSource& tasks) const override {
    SOLVENT_RETURN_IF_ERROR(CheckLearnsFromDecisions(loss));
    if (!tasks.repeats()) {
      return BadInput(
          "a recorded decision belongs to the task that it was made on, but this job draws its "
          "tasks; give each sample its own, or use `method` spo for the base task");
    }
    const SharedTask* checked = nullptr;
    for (const int sample : data_.train) {
      const SharedTask* task = CaseOf(sample).task.get();
      if (std::exchange(checked, task) == task) continue;
      SOLVENT_RETURN_IF_ERROR(CheckEveryVariableIsRecorded(task->task()));
    }
    const auto [count, description] = FindInfeasible();
    if (2 * count <= data_.train.size()) return absl::OkStatus();
    return BadInput(description, "; were they made on this model?");
  }

  std::optional<std::string> LeftOutNote() const override {
    const auto [count, description] = FindInfeasible();
    if (count == 0) return std::nullopt;
    return description + ", and are left out of training";
  }

  std::unique_ptr<ReferenceSolutions> NewReferences(const v1::SolveOptions& /*options*/,
                                                    JobSolves& /*solves*/,
                                                    bool /*remember*/) const override {
    return std::make_unique<RecordedReferences>(data_);
  }

  // An infeasible decision has no reference solution, but is still the one to be near.
  Scorer ScorerFor(const Case& where, const v1::SolveResult& /*reference*/) const override {
    return [recorded = PointOf(data_, where)](Doubles decision) {
      return DistanceBetween(decision, recorded);
    };
  }

  void Report(const MeanRegret& validation, v1::EpochReport& report) const override {
    if (const auto error = validation.mean()) report.set_validation_decision_error(*error);
  }
  void Report(const MeanRegret& validation, v1::Candidate& candidate) const override {
    if (const auto error = validation.mean()) candidate.set_validation_regret(*error);
  }

  v1::Regrets Summarize(const MeanRegret& base, const MeanRegret* general) const override {
    const MeanRegret& overall = general != nullptr ? *general : base;
    v1::Regrets regrets;
    regrets.set_failed_decisions(overall.failures());
    // With no decision at all, the distance is the greatest that there is.
    regrets.set_decision_error(overall.mean().value_or(1));
    return regrets;
  }

  double FigureOf(const MeanRegret& regret) const override { return regret.mean().value_or(0); }

 private:
  Case CaseOf(int sample) const {
    return {sample, tasks_.own_tasks().empty() ? tasks_.base() : tasks_.own_tasks()[sample]};
  }

  // Counts the infeasible training decisions, and says why the first is so.
  std::pair<size_t, std::string> FindInfeasible() const {
    size_t count = 0;
    std::string first;
    for (const int sample : data_.train) {
      const Case where = CaseOf(sample);
      const auto violation = Violation(where.task->milp(), PointOf(data_, where));
      if (violation && ++count == 1) first = absl::StrCat(data_.Describe(sample), ", ", *violation);
    }
    return {count, absl::StrCat(count, " of the ", data_.train.size(),
                                " training decisions are infeasible (at ", first, ")")};
  }

  const Dataset& data_;
  const TaskSource& tasks_;
};

}  // namespace

std::unique_ptr<const Supervision> RecordedDecisionsOf(const ProblemData& problem) {
  return std::make_unique<RecordedDecisions>(problem);
}

}  // namespace solvent
