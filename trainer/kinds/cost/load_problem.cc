#include "trainer/kinds/cost/load_problem.h"

#include <algorithm>
#include <utility>

#include "common/validation.h"
#include "trainer/evaluation/seen_samples.h"
#include "trainer/kinds/cost/aims.h"
#include "trainer/kinds/cost/loading_stages.h"
#include "trainer/kinds/cost/task_fit.h"
#include "trainer/samples/carried_state.h"
#include "trainer/samples/entry_checks.h"
#include "trainer/samples/own_tasks.h"
#include "trainer/samples/sense.h"
#include "trainer/samples/synthetic.h"
#include "trainer/samples/task_columns.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/built_in/families.h"
#include "trainer/tasks/task_variation.h"

namespace solvent {
namespace {

// A job's tasks and samples, before the checks against a model that it starts from.
struct LoadedFiles {
  TaskSourcePtr tasks;
  TableSamples samples;
};

// What both kinds of problem are loaded with.
struct LoadingContext {
  // The model that the job starts from, or null.
  const v1::StoredModel* earlier;
  // The variables and costs of that model, if there is one.
  Pricing known;
  TableRequest request;
  std::uint64_t seed;
  const FileReader& files;
  const ResourceLimits& limits;
};

// A job that starts from a model goes on with the choice that a user made for that model.
v1::KnownCosts ChooseKnownCosts(v1::KnownCosts given, const v1::StoredModel* earlier) {
  if (given == v1::KNOWN_COSTS_UNSPECIFIED && earlier != nullptr)
    given = earlier->provenance().spec().cost_prediction().models().known_costs();
  return given == v1::KNOWN_COSTS_UNSPECIFIED ? v1::KNOWN_COSTS_AUTO : given;
}

// A job that starts from a model reads its files as that model's job was told to.
SenseRequest SenseRequestOf(const v1::ModelFiles& models, const LoadingContext& context) {
  const v1::StoredModel* earlier = context.earlier;
  SenseRequest request{.sense = models.sense(),
                       .known_costs = models.known_costs(),
                       .tasks_vary = models.variation().ByteSizeLong() > 0,
                       .recourse = {models.recourse().begin(), models.recourse().end()},
                       .is_accepted = context.request.is_accepted};
  if (request.sense == v1::SENSE_UNSPECIFIED && earlier != nullptr &&
      earlier->inputs().schema().turns_sense())
    request.sense = earlier->inputs().schema().sense();
  return request;
}

// A stored base task has had its sense settled.
void KeepSense(const v1::TableSchema& stored, v1::TableSchema& schema) {
  schema.set_sense(stored.sense());
  schema.set_turns_sense(stored.turns_sense());
  schema.set_negates_objective(stored.negates_objective());
}

absl::Status CheckDecisions(const v1::ModelFiles& models, const Pricing& pricing,
                            const TableSamples& samples, bool starts_from_model) {
  if (pricing.has_cost_map)
    return BadInput("decisions are given for variables, so they take no cost map");
  if (!models.variation().entries().empty() || !models.variation().subsets().empty())
    return BadInput("a decision was made for one task, so decisions take no models.variation");
  if (models.files_size() > 1 && samples.models.empty())
    return BadInput("a decision was made for one task, so a column 'model' must name its file");
  const auto unpriced =
      std::ranges::find_if(pricing.variables, [](const auto& one) { return one.terms.empty(); });
  if (unpriced == pricing.variables.end() || !starts_from_model) return absl::OkStatus();
  return BadInput("decisions need a cost for every variable, and the model that the job starts ",
                  "from has none for ", Quote(unpriced->name));
}

absl::Status CheckUncertainJob(const v1::CostPrediction& job, const ProblemData& problem) {
  if (!job.table_options().uncertain_columns().empty() && !job.has_table())
    return BadInput("`uncertain_columns` needs a history: give `table`");
  if (problem.uncertainty == nullptr) return absl::OkStatus();
  // A drawn task must have the variables and rows of a file that can be told.
  const v1::ModelFiles& models = job.models();
  if (problem.tasks->draws() &&
      (models.files_size() > 1 || !models.variation().subsets().empty())) {
    return BadInput(
        "with `recourse` or `uncertain_columns`, models.variation takes one model file and no "
        "subsets");
  }
  return absl::OkStatus();
}

absl::Status CheckFits(const v1::StoredModel& model, const TableSamples& samples) {
  SOLVENT_RETURN_IF_ERROR(CheckTableShape(model, samples.data));
  if (!samples.ignored.empty()) {
    return BadInput("the model has no feature or cost for the columns ", ListSome(samples.ignored),
                    "; remove them, give them to `id_columns`, or start afresh");
  }
  const auto check = [](std::string_view what, const auto& stored,
                        const std::vector<std::string>& names) {
    if (std::ranges::equal(stored, names, {}, FoldName, FoldName)) return absl::OkStatus();
    return BadInput("the model has the ", stored.size(), " ", what, " ",
                    ListSome(std::vector(stored.begin(), stored.end())), ", but the job has the ",
                    names.size(), " ", what, " ", ListSome(names));
  };
  SOLVENT_RETURN_IF_ERROR(
      check("features", model.inputs().feature_names(), samples.data.feature_names));
  // Model files were matched to the model's own costs, in any spelling.
  if (!samples.data.schema.variables().empty()) return absl::OkStatus();
  return check("costs", model.inputs().cost_names(), samples.data.cost_names);
}

// The earlier model would flatter the job on the samples that it was trained on.
absl::Status TestOnNewSamplesAlone(const v1::StoredModel& earlier, ProblemData& problem) {
  Dataset& data = problem.data;
  const size_t seen = std::erase_if(
      data.test, [&](int sample) { return HasSeen(earlier.provenance(), data, sample); });
  if (seen == 0) return absl::OkStatus();
  if (data.test.empty()) {
    return BadInput("the model that the job starts from was trained on all ", seen,
                    " test samples; add newer samples, give `no_test`, or start afresh");
  }
  problem.notes.Note(
      "seen-test-samples",
      absl::StrCat("the model that the job starts from was trained on ", seen,
                   " of the test samples, so the test has the other ", data.test.size()));
  return absl::OkStatus();
}

// Generates the data, and keeps what its schema has been told so far.
absl::Status Synthesize(v1::SyntheticData& spec, const std::vector<std::string>& cost_names,
                        Doubles scales, const LoadingContext& context, Dataset& data) {
  v1::TableSchema schema = std::move(data.schema);
  SOLVENT_ASSIGN_OR_RETURN(
      data, Within("synthetic", MakeSyntheticData(spec, cost_names, scales, context.seed,
                                                  context.limits.max_data_values)));
  data.schema = std::move(schema);
  return absl::OkStatus();
}

absl::StatusOr<LoadedFiles> LoadUserProblem(v1::CostPrediction& job,
                                            const LoadingContext& context) {
  const auto& [earlier, known, request, seed, files, limits] = context;
  v1::ModelFiles& models = *job.mutable_models();
  models.set_known_costs(ChooseKnownCosts(models.known_costs(), earlier));
  if (job.data_case() == v1::CostPrediction::DATA_NOT_SET)
    return BadInput("model files need data: give `table`");
  if (models.recourse().empty() && earlier != nullptr)
    *models.mutable_recourse() = earlier->provenance().spec().cost_prediction().models().recourse();
  if (models.carry().empty() && earlier != nullptr)
    *models.mutable_carry() = earlier->provenance().spec().cost_prediction().models().carry();
  if (models.files().empty() && !job.retrain()) return BadInput("models.files is empty");
  SOLVENT_ASSIGN_OR_RETURN(PricedPrograms priced,
                           models.files().empty()
                               ? StoredProgram(earlier->inputs(), known, models.has_cost_map())
                               : ReadPrograms(models.files(), known, files, limits));
  SOLVENT_RETURN_IF_ERROR(CheckSuitsOracle(job, priced.programs));
  Pricing& pricing = priced.pricing;
  if (models.has_cost_map()) {
    SOLVENT_ASSIGN_OR_RETURN(pricing,
                             WithCostMap(std::move(pricing), models.cost_map(), files, limits));
  }
  if (earlier != nullptr) {
    SOLVENT_RETURN_IF_ERROR(job.retrain() ? AdmitNewCosts(*earlier, pricing)
                                          : CheckKnowsCosts(*earlier, pricing));
  } else if (!pricing.has_cost_map) {
    pricing.AddOwnCosts();
  }

  LoadedFiles loaded;
  TableSamples& samples = loaded.samples;
  if (job.has_table()) {
    SOLVENT_ASSIGN_OR_RETURN(samples, ReadSamples(job.table(), request, priced, files, limits));
  }
  if (samples.data.holds_decisions)
    SOLVENT_RETURN_IF_ERROR(CheckDecisions(models, pricing, samples, earlier != nullptr));
  if (models.files().empty()) {
    KeepSense(earlier->inputs().schema(), samples.data.schema);
  } else {
    SOLVENT_RETURN_IF_ERROR(
        SettleSense(SenseRequestOf(models, context), pricing, priced.programs, samples));
  }
  SOLVENT_ASSIGN_OR_RETURN(UserTasks tasks, MakeTasks(priced, models.known_costs(),
                                                      /*say_unpriced=*/true, limits, samples));
  if (job.has_table()) {
    SOLVENT_RETURN_IF_ERROR(CheckTrustedPatterns(job.table_options(), samples));
    SOLVENT_RETURN_IF_ERROR(CheckEntriesAgainstFiles(tasks.listed, request.is_accepted, samples));
    WarnOfSurprises(tasks.listed.front().task, tasks.own, samples);
  }
  SOLVENT_ASSIGN_OR_RETURN(
      loaded.tasks,
      Within("models.variation", VariedTasks(models.variation(), std::move(tasks.listed),
                                             std::move(tasks.own), samples.notes)));
  if (!job.has_table())
    SOLVENT_RETURN_IF_ERROR(
        Synthesize(*job.mutable_synthetic(), pricing.costs, {}, context, samples.data));

  pricing.Store(samples.data.schema);
  RecordTaskColumns(models.files_size(), samples);
  samples.data.schema.set_base_model(loaded.tasks->listed().front().name);
  samples.notes.Append(priced.notes);
  return loaded;
}

absl::StatusOr<LoadedFiles> LoadBuiltInProblem(v1::CostPrediction& job,
                                               const LoadingContext& context) {
  SOLVENT_ASSIGN_OR_RETURN(const TaskFamily family,
                           MakeBuiltIn(job, {context.seed, context.limits.max_nonzeros}));
  LoadedFiles loaded{family.Tasks()};
  TableSamples& samples = loaded.samples;
  // A distribution that yields no feasible task is refused now, not in the first step.
  SOLVENT_RETURN_IF_ERROR(loaded.tasks->ForScoring(0, {context.seed, Purpose::kTestTask}).status());
  if (!job.has_table()) {
    SOLVENT_RETURN_IF_ERROR(Synthesize(*job.mutable_synthetic(), family.cost_names,
                                       family.synthetic_scales, context, samples.data));
    return loaded;
  }
  PricedPrograms priced{.pricing = {.costs = family.cost_names}};
  TableRequest request = context.request;
  request.needed_costs = static_cast<int>(family.cost_names.size());
  SOLVENT_ASSIGN_OR_RETURN(
      samples, ReadSamples(job.table(), std::move(request), priced, context.files, context.limits));
  if (samples.entries.empty() && !samples.data.holds_decisions) return loaded;
  return BadInput(job.table().name(), ": entries and decisions in a table need model files");
}

// Says how the table is to be split, and fills in a backtest's defaults.
absl::Status RequestSplit(v1::CostPrediction& job, TableRequest& request) {
  const v1::TableOptions& options = job.table_options();
  if (!job.has_table() && (job.has_backtest() || options.no_test() || !options.lags().empty()))
    return BadInput("a backtest, `no_test` and `lags` need a history: give `table`");
  if (!job.has_table() && !(options.bindings().empty() && options.every().empty()))
    return BadInput("`bindings` and `every` say how a history is read: give `table`");
  const bool has_one_candidate =
      job.recipe() == v1::RECIPE_LINEAR || job.recipe() == v1::RECIPE_PAPER;
  request.validates = !has_one_candidate || job.training().patience() > 0;
  request.fits_validation = !has_one_candidate;
  if (!job.has_backtest()) return absl::OkStatus();
  if (options.no_test()) return BadInput("a backtest tests every period, so it takes no `no_test`");
  constexpr int kDefaultFolds = 4;
  v1::Backtest& backtest = *job.mutable_backtest();
  if (!backtest.has_folds()) backtest.set_folds(kDefaultFolds);
  SOLVENT_RETURN_IF_ERROR(CheckRange("`folds`", backtest.folds(), 1, 100));
  if (backtest.has_period())
    SOLVENT_RETURN_IF_ERROR(CheckRange("`period`", backtest.period(), 1, INT32_MAX));
  request.fold = {.count = backtest.folds(), .period = backtest.period()};
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ProblemData> LoadProblem(v1::JobSpec& spec, const v1::StoredModel* earlier,
                                        const FileReader& files, const ResourceLimits& limits,
                                        bool is_accepted) {
  v1::CostPrediction& job = *spec.mutable_cost_prediction();
  LoadingContext context{.earlier = earlier, .seed = spec.seed(), .files = files, .limits = limits};
  ModelInputs stored;
  if (earlier != nullptr) {
    SOLVENT_ASSIGN_OR_RETURN(stored, InputsOf(*earlier));
    context.known = stored.pricing;
    context.request = stored.Request();
    context.request.keep_unused_costs = true;
    if (job.retrain()) AdmitNewSeries(earlier->inputs(), context.request);
  }
  // The spec keeps the answer, so a job that was accepted without one is from an earlier release,
  // and its checkpoints have that release's features.
  if (!job.table_options().lags().empty() && !job.table_options().has_lags_count_samples())
    job.mutable_table_options()->set_lags_count_samples(is_accepted);
  if (job.retrain()) {
    // The model has all the other options already.
    context.request.options.set_no_test(true);
    context.request.options.set_skip_incomplete(job.table_options().skip_incomplete());
  } else {
    if (!job.table_options().bindings().empty()) context.request.options.clear_bindings();
    context.request.options.MergeFrom(job.table_options());
  }
  context.request.is_accepted = is_accepted;
  context.request.infeasible_lines.assign(job.infeasible_lines().begin(),
                                          job.infeasible_lines().end());
  SOLVENT_RETURN_IF_ERROR(RequestSplit(job, context.request));
  SOLVENT_ASSIGN_OR_RETURN(LoadedFiles loaded, job.has_models() ? LoadUserProblem(job, context)
                                                                : LoadBuiltInProblem(job, context));
  if (earlier != nullptr)
    SOLVENT_RETURN_IF_ERROR(
        Within(job.initial_model().name(), CheckFits(*earlier, loaded.samples)));
  ProblemData problem{loaded.tasks, std::move(loaded.samples.data),
                      DescribeSense(loaded.tasks->listed())};
  problem.notes.Append(loaded.samples.notes);
  problem.history = loaded.samples.history;
  if (earlier != nullptr && job.has_table() && !job.has_backtest())
    SOLVENT_RETURN_IF_ERROR(TestOnNewSamplesAlone(*earlier, problem));
  if (!job.has_risk() && earlier != nullptr &&
      earlier->provenance().spec().cost_prediction().has_risk())
    *job.mutable_risk() = earlier->provenance().spec().cost_prediction().risk();
  SOLVENT_ASSIGN_OR_RETURN(problem.aims, AimsOf(job));
  if (problem.aims.mind_risk() && problem.data.holds_decisions)
    return BadInput("`cvar` and `service` need a table of what came true, not of decisions");
  const auto& recourse = job.models().recourse();
  SOLVENT_RETURN_IF_ERROR(
      FindUncertainty({recourse.begin(), recourse.end()}, /*is_new=*/true, problem));
  SOLVENT_RETURN_IF_ERROR(CheckUncertainJob(job, problem));
  SOLVENT_RETURN_IF_ERROR(CheckTailIsLinear(problem));
  SOLVENT_RETURN_IF_ERROR(FindCarriedState(job.models(), problem));
  if (!problem.carried.empty()) SOLVENT_RETURN_IF_ERROR(CheckSamplesFollow(problem.data));
  return problem;
}

}  // namespace solvent
