#include "trainer/kinds/cost/cost_job.h"

#include <utility>

#include "trainer/evaluation/seen_samples.h"
#include "trainer/kinds/cost/defaults.h"
#include "trainer/kinds/cost/job_size.h"
#include "trainer/kinds/cost/load_problem.h"
#include "trainer/kinds/cost/retrain_spec.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

absl::StatusOr<ProblemData> LoadLargerTest(v1::JobSpec spec, const FileReader& files,
                                           const ResourceLimits& limits) {
  v1::CostPrediction& job = *spec.mutable_cost_prediction();
  if (!job.synthetic().features_per_cost() || job.network().heads() != v1::HEADS_SHARED)
    return BadInput("it needs synthetic.features_per_cost and a shared head");
  *job.mutable_knapsack() = job.evaluation().larger_knapsack();
  job.mutable_synthetic()->set_train_samples(1);
  job.mutable_synthetic()->set_validation_samples(0);
  SOLVENT_ASSIGN_OR_RETURN(ProblemData larger, LoadProblem(spec, nullptr, files, limits));
  larger.data.train.clear();
  return larger;
}

// The earlier model would flatter its first epochs on the samples that it was trained on, so those
// are trained on again instead.
void ValidateOnNewSamplesAlone(const v1::StoredModel& earlier, Dataset& data) {
  std::vector<int> seen;
  std::vector<int> unseen;
  for (const int sample : data.validation)
    (HasSeen(earlier.provenance(), data, sample) ? seen : unseen).push_back(sample);
  if (!unseen.empty()) seen.resize(data.timeline.KnownAt(seen, seen.size()).size());
  data.train.insert(data.train.end(), seen.begin(), seen.end());
  data.validation = std::move(unseen);
}

// A job makes scenarios anew, and so has no use for a network that tuned the earlier ones.
std::shared_ptr<const v1::StoredModel> AsStart(std::shared_ptr<const v1::StoredModel> earlier) {
  if (earlier == nullptr || !earlier->scenarios().has_network()) return earlier;
  auto start = std::make_shared<v1::StoredModel>(*earlier);
  start->mutable_scenarios()->clear_network();
  return start;
}

}  // namespace

absl::StatusOr<CostJob> LoadCostJob(v1::JobSpec spec, const FileReader& files,
                                    const ResourceLimits& limits, bool is_accepted) {
  std::shared_ptr<const v1::StoredModel> whole;
  if (spec.cost_prediction().has_initial_model()) {
    const v1::FileSource& file = spec.cost_prediction().initial_model();
    SOLVENT_ASSIGN_OR_RETURN(const std::string bytes, files.ReadBytes(file));
    SOLVENT_ASSIGN_OR_RETURN(v1::StoredModel model, Within(file.name(), ParseStoredModel(bytes)));
    whole = std::make_shared<const v1::StoredModel>(std::move(model));
  }
  std::shared_ptr<const v1::StoredModel> earlier = AsStart(whole);
  if (spec.cost_prediction().retrain()) {
    if (earlier == nullptr) return BadInput("`retrain` needs the live model as initial_model");
    SOLVENT_ASSIGN_OR_RETURN(spec, RetrainingSpec(spec, *earlier));
  }
  SOLVENT_ASSIGN_OR_RETURN(ProblemData problem,
                           LoadProblem(spec, earlier.get(), files, limits, is_accepted));
  SOLVENT_ASSIGN_OR_RETURN(
      CostJob job, ResolveCostJob(std::move(spec), std::move(problem), std::move(earlier), limits));
  // A new model is compared with the live one as it is.
  if (job.spec.cost_prediction().retrain()) job.earlier = std::move(whole);
  if (job.spec.cost_prediction().evaluation().has_larger_knapsack()) {
    SOLVENT_ASSIGN_OR_RETURN(
        job.larger, Within("evaluation: larger_knapsack", LoadLargerTest(job.spec, files, limits)));
  }
  return job;
}

absl::StatusOr<CostJob> ResolveCostJob(v1::JobSpec spec, ProblemData problem,
                                       std::shared_ptr<const v1::StoredModel> earlier,
                                       const ResourceLimits& limits) {
  earlier = AsStart(std::move(earlier));
  if (earlier != nullptr) ValidateOnNewSamplesAlone(*earlier, problem.data);
  SOLVENT_RETURN_IF_ERROR(ApplyDefaults(problem, earlier.get(), *spec.mutable_cost_prediction()));
  CostSettings settings = SettingsOf(spec, problem, earlier.get());
  SOLVENT_RETURN_IF_ERROR(CheckJobSize(problem, settings, limits));
  if (earlier != nullptr && PartsOf(*earlier).network != nullptr && settings.search &&
      settings.search->earlier == nullptr && !problem.aims.mind_risk() &&
      !spec.cost_prediction().retrain()) {
    problem.notes.Note("earlier-network-unjudged",
                       "too few samples are new to the model that the job starts from to judge its "
                       "network by, so a new one is trained; give `method` to train it further");
  }
  return CostJob{std::move(spec), std::move(problem), std::move(earlier), std::move(settings)};
}

}  // namespace solvent
