#ifndef SOLVENT_TRAINER_EVALUATION_SUPERVISION_H_
#define SOLVENT_TRAINER_EVALUATION_SUPERVISION_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "solvent/v1/job.pb.h"
#include "trainer/evaluation/regret.h"
#include "trainer/losses/loss.h"
#include "trainer/samples/problem_data.h"
#include "trainer/solving/job_solves.h"
#include "trainer/solving/reference_solutions.h"

namespace solvent {

// What a problem's data says that a good decision is. With true costs, that is the optimum under
// them. With recorded decisions, it is the decision that was made.
class Supervision {
 public:
  using Scorer = std::function<CaseRegret(Doubles decision)>;

  virtual ~Supervision() = default;

  // Whether the samples have true costs, which a regression can fit.
  virtual bool has_costs() const = 0;
  // The loss of a job that names none.
  virtual std::string_view default_loss() const = 0;
  // Refuses a loss, or tasks to train on, that cannot learn from this data.
  virtual absl::Status CheckTraining(const LossDefinition& /*loss*/,
                                     const TaskSource& /*tasks*/) const {
    return absl::OkStatus();
  }
  // Says which samples training has to leave out, if there are any.
  virtual std::optional<std::string> LeftOutNote() const { return std::nullopt; }

  // Returns a source of reference solutions. One that is empty leaves its case out of training. The
  // arguments are as for TrueOptima.
  virtual std::unique_ptr<ReferenceSolutions> NewReferences(const v1::SolveOptions& options,
                                                            JobSolves& solves,
                                                            bool remember) const = 0;
  // Returns the function that scores any decision on a case. Both arguments must outlive it.
  virtual Scorer ScorerFor(const Case& where, const v1::SolveResult& reference) const = 0;

  // These put mean scores into the fields of each message that suit this kind of data.
  virtual void Report(const MeanRegret& validation, v1::EpochReport& report) const = 0;
  virtual void Report(const MeanRegret& validation, v1::Candidate& candidate) const = 0;
  // `general` is the mean over the test tasks. It is null in a job with one task.
  virtual v1::Regrets Summarize(const MeanRegret& base, const MeanRegret* general) const = 0;
  // The one figure that a report shows for some cases, none of which failed.
  virtual double FigureOf(const MeanRegret& regret) const = 0;
};

// Returns whichever kind the problem's data holds. The problem must outlive the result.
std::unique_ptr<const Supervision> SupervisionOf(const ProblemData& problem);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_SUPERVISION_H_
