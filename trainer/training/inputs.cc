#include "trainer/training/inputs.h"

#include <algorithm>
#include <utility>

#include "trainer/data/cost_map_table.h"
#include "trainer/data/export_artifacts.h"
#include "trainer/data/known_costs.h"
#include "trainer/data/names.h"
#include "trainer/data/own_tasks.h"
#include "trainer/data/sense.h"
#include "trainer/data/spelling.h"
#include "trainer/data/synthetic.h"
#include "trainer/data/table_dataset.h"
#include "trainer/data/task_columns.h"
#include "trainer/data/task_entries.h"
#include "trainer/data/task_variation.h"
#include "trainer/data/user_tasks.h"
#include "trainer/models/stored_model.h"
#include "trainer/problems/problems.h"
#include "trainer/training/stored_inputs.h"

namespace solvent {
namespace {

using Use = TableRequest::Use;

// Gathers the inputs of one job or one prediction from a user's files.
class Loader {
 public:
  Loader(const FileReader& files, const ResourceLimits& limits) : files_(files), limits_(limits) {
    request_.max_values = limits.max_data_values;
  }

  absl::StatusOr<Inputs> ForJob(v1::JobSpec& spec) && {
    v1::CostPrediction& job = *spec.mutable_cost_prediction();
    if (job.has_initial_model()) {
      SOLVENT_RETURN_IF_ERROR(ReadInitialModel(job.initial_model()));
      SOLVENT_RETURN_IF_ERROR(Adopt(*inputs_.initial_model));
      request_.keep_unused_costs = true;
    }
    request_.options.MergeFrom(job.table_options());
    if (job.has_models()) ChooseKnownCosts(*job.mutable_models());
    SOLVENT_RETURN_IF_ERROR(job.has_models() ? LoadUserProblem(job) : LoadBuiltInProblem(spec));
    if (!job.has_table()) {
      const v1::TableSchema schema = samples_.data.schema;
      SOLVENT_ASSIGN_OR_RETURN(
          samples_.data,
          Within("synthetic", MakeSyntheticData(*job.mutable_synthetic(), inputs_.family,
                                                spec.seed(), limits_.max_data_values)));
      samples_.data.schema.MergeFrom(schema);
    }
    samples_.notes.insert(samples_.notes.begin(), DescribeSense(inputs_.family));
    if (job.has_models()) {
      pricing_.Store(samples_.data.schema);
      RecordTaskColumns(static_cast<int>(inputs_.family.listed.size()), samples_);
      samples_.data.schema.set_base_model(inputs_.family.listed[0].name);
    }
    if (inputs_.initial_model) {
      SOLVENT_RETURN_IF_ERROR(
          Within(job.initial_model().name(), CheckFits(*inputs_.initial_model)));
    }
    return std::move(*this).Finish();
  }

  absl::StatusOr<Inputs> ForModel(const v1::StoredModel& model, const v1::NewSamples& samples,
                                  bool with_costs) && {
    if (!samples.has_table()) return BadInput("there are no samples: give --data, or `table`");
    SOLVENT_RETURN_IF_ERROR(Adopt(model));
    known_costs_ = samples.known_costs() == v1::KNOWN_COSTS_UNSPECIFIED ? KnownCostsOf(model)
                                                                        : samples.known_costs();
    request_.options.set_skip_incomplete(samples.skip_incomplete());
    request_.use = with_costs ? Use::kScoring : Use::kDeciding;
    const bool takes_any_costs = model.shared_head() && model.features_per_cost();
    request_.keep_unused_costs = !takes_any_costs;
    if (samples.models().empty()) {
      SOLVENT_ASSIGN_OR_RETURN(programs_.emplace_back(), BaseProgramOf(model, pricing_));
      programs_[0].keeps_objective =
          !samples.has_cost_map() && (!takes_any_costs || pricing_.has_cost_map);
    } else {
      SOLVENT_RETURN_IF_ERROR(ReadPrograms(samples.models()));
    }
    if (samples.has_cost_map()) SOLVENT_RETURN_IF_ERROR(ReadCosts(samples.cost_map()));
    if (takes_any_costs && !pricing_.has_cost_map) pricing_.AddOwnCosts();
    if (!takes_any_costs) SOLVENT_RETURN_IF_ERROR(CheckKnowsCosts(model));
    SOLVENT_RETURN_IF_ERROR(ReadSamples(samples.table()));
    SOLVENT_RETURN_IF_ERROR(Within(samples.table().name(), CheckShape(model)));
    if (!samples.models().empty()) {
      SOLVENT_RETURN_IF_ERROR(FollowTrainedSense({samples.sense(), known_costs_}, model.schema(),
                                                 pricing_, programs_, samples_.notes));
    } else if (samples.sense() != v1::SENSE_UNSPECIFIED) {
      return BadInput("--sense is for the files of --model, and none is given");
    }
    SOLVENT_RETURN_IF_ERROR(MakeTasks(/*say_unpriced=*/!samples.models().empty()));
    if (samples.models().empty()) {
      SOLVENT_RETURN_IF_ERROR(
          Within(samples.table().name(),
                 CheckTaskColumns(model.schema(), inputs_.family.base()->milp(), samples_)));
    }
    return std::move(*this).Finish();
  }

 private:
  absl::Status ReadInitialModel(const v1::FileSource& file) {
    SOLVENT_ASSIGN_OR_RETURN(const std::string bytes, files_.ReadBytes(file));
    SOLVENT_ASSIGN_OR_RETURN(inputs_.initial_model, Within(file.name(), ParseStoredModel(bytes)));
    return absl::OkStatus();
  }

  // Fills in the default. A job that starts from a model goes on with a choice that a user made.
  void ChooseKnownCosts(v1::ModelFiles& models) {
    known_costs_ = models.known_costs();
    if (known_costs_ == v1::KNOWN_COSTS_UNSPECIFIED && inputs_.initial_model)
      known_costs_ = inputs_.initial_model->spec().cost_prediction().models().known_costs();
    if (known_costs_ == v1::KNOWN_COSTS_UNSPECIFIED) known_costs_ = v1::KNOWN_COSTS_AUTO;
    models.set_known_costs(known_costs_);
  }

  // Takes a stored model's features and costs.
  absl::Status Adopt(const v1::StoredModel& model) {
    if (model.has_graph())
      return BadInput("the model is for graphs or model files, and predicts no costs from a table");
    SOLVENT_ASSIGN_OR_RETURN(columns_, ColumnsOf(model));
    SOLVENT_ASSIGN_OR_RETURN(pricing_, PricingOf(model));
    request_.schema = &columns_;
    request_.options = columns_.options();
    request_.needed_costs = model.cost_names_size();
    return absl::OkStatus();
  }

  absl::Status LoadUserProblem(const v1::CostPrediction& job) {
    if (job.data_case() == v1::CostPrediction::DATA_NOT_SET)
      return BadInput("model files need data: give --data, or `table` in the job file");
    const v1::ModelFiles& models = job.models();
    if (models.files().empty()) return BadInput("models.files is empty");
    SOLVENT_RETURN_IF_ERROR(ReadPrograms(models.files()));
    if (models.has_cost_map()) SOLVENT_RETURN_IF_ERROR(ReadCosts(models.cost_map()));
    if (inputs_.initial_model) {
      SOLVENT_RETURN_IF_ERROR(CheckKnowsCosts(*inputs_.initial_model));
    } else if (!pricing_.has_cost_map) {
      pricing_.AddOwnCosts();
    }
    if (job.has_table()) SOLVENT_RETURN_IF_ERROR(ReadSamples(job.table()));
    if (samples_.data.holds_decisions) SOLVENT_RETURN_IF_ERROR(CheckDecisions(models));
    SOLVENT_RETURN_IF_ERROR(ChooseSense(models));
    SOLVENT_RETURN_IF_ERROR(MakeTasks(/*say_unpriced=*/true));
    if (job.has_table()) WarnOfSurprises(inputs_.family, samples_);
    return Within("models.variation",
                  AddVariation(models.variation(), inputs_.family, samples_.notes));
  }

  // A job that starts from a model reads its files as that model's job was told to.
  absl::Status ChooseSense(const v1::ModelFiles& models) {
    SenseRequest request{models.sense(), known_costs_, models.variation().ByteSizeLong() > 0};
    if (request.sense == v1::SENSE_UNSPECIFIED && inputs_.initial_model &&
        inputs_.initial_model->schema().turns_sense())
      request.sense = inputs_.initial_model->schema().sense();
    return SettleSense(request, pricing_, programs_, samples_);
  }

  absl::Status LoadBuiltInProblem(v1::JobSpec& spec) {
    TaskFamily& family = inputs_.family;
    SOLVENT_ASSIGN_OR_RETURN(
        family, MakeBuiltIn(*spec.mutable_cost_prediction(), {spec.seed(), limits_.max_nonzeros}));
    // A distribution that yields no feasible task is refused now, not in the first step.
    SOLVENT_RETURN_IF_ERROR(family.Draw({spec.seed(), Purpose::kTestTask}).status());
    const v1::CostPrediction& job = spec.cost_prediction();
    if (!job.has_table()) return absl::OkStatus();
    pricing_ = {.costs = family.cost_names};
    request_.needed_costs = static_cast<int>(family.cost_names.size());
    SOLVENT_RETURN_IF_ERROR(ReadSamples(job.table()));
    family.cost_names = samples_.data.cost_names;
    if (samples_.entries.empty() && !samples_.data.holds_decisions) return absl::OkStatus();
    return BadInput(job.table().name(), ": entries and decisions in a table need model files");
  }

  absl::Status ReadPrograms(const google::protobuf::RepeatedPtrField<v1::FileSource>& files) {
    std::int64_t values = 0;
    for (const v1::FileSource& file : files) {
      SOLVENT_ASSIGN_OR_RETURN(ModelFile model, files_.ReadModel(file));
      values += model.milp.matrix().values_size() + VariableCount(model.milp);
      if (values > limits_.max_data_values) {
        return BadInput("the model files together pass the trainer's --max-data-values of ",
                        limits_.max_data_values);
      }
      programs_.push_back({.name = file.name(),
                           .milp = WithoutExportArtifacts(std::move(model.milp)),
                           .sense_is_lost = model.sense_is_lost});
      std::ranges::move(model.notes, std::back_inserter(file_notes_));
    }
    // A year of daily files would say the same thing for each day.
    if (constexpr size_t kMostNotes = 5; file_notes_.size() > kMostNotes + 1) {
      const size_t others = file_notes_.size() - kMostNotes;
      file_notes_.resize(kMostNotes);
      file_notes_.push_back(
          absl::StrCat("there are ", others, " more notes on how the model files were read"));
    }
    return MatchVariables(programs_, pricing_);
  }

  absl::Status ReadCosts(const v1::FileSource& file) {
    SOLVENT_ASSIGN_OR_RETURN(TableFile table, files_.ReadTable(file));
    SOLVENT_RETURN_IF_ERROR(
        Within(file.name(), ReadCostMap(std::move(table), limits_.max_data_values, pricing_)));
    request_.needed_costs = static_cast<int>(pricing_.costs.size());
    return absl::OkStatus();
  }

  absl::Status ReadSamples(const v1::FileSource& file) {
    request_.possible_costs = pricing_.costs;
    request_.has_cost_map = pricing_.has_cost_map;
    for (const NamedProgram& program : programs_) {
      request_.models.push_back({program.name, CostsUsedBy(program, pricing_)});
      if (std::ranges::count(request_.models.back().uses, true) > 0 || request_.schema == nullptr)
        continue;
      return BadInput(program.name,
                      " has none of the variables that the model predicts costs for (",
                      ListSome(pricing_.VariableNames()), "). ", kHowToExportNames);
    }
    SOLVENT_ASSIGN_OR_RETURN(TableFile table, files_.ReadTable(file));
    SOLVENT_ASSIGN_OR_RETURN(samples_, ReadTableSamples(file.name(), std::move(table), request_));
    pricing_.KeepCosts(samples_.costs, samples_.data.cost_names);
    return absl::OkStatus();
  }

  absl::Status MakeTasks(bool say_unpriced) {
    std::vector<std::string> examples;
    for (const EntryColumn& column : samples_.entries) {
      const Entry entry = *Entry::Parse(column.name);
      examples.insert(examples.end(), {entry.name, entry.variable});
    }
    SpellTheRest(examples, pricing_);
    if (say_unpriced) SayUnpriced();
    SOLVENT_RETURN_IF_ERROR(ApplyKnownCosts(known_costs_, pricing_, programs_, samples_.notes));
    inputs_.family = FamilyOfPrograms(std::move(programs_), pricing_);
    return Within(samples_.data.file_name,
                  MakeOwnTasks(limits_.max_data_values, samples_, inputs_.family));
  }

  void SayUnpriced() {
    std::vector<bool> in_a_task(pricing_.variables.size());
    for (const NamedProgram& program : programs_) {
      for (const int variable : program.variables) in_a_task[variable] = true;
    }
    std::vector<std::string> names;
    for (int i = 0; i < in_a_task.size(); ++i) {
      if (in_a_task[i] && pricing_.variables[i].terms.empty())
        names.push_back(pricing_.variables[i].spelling);
    }
    if (names.empty()) return;
    samples_.notes.push_back(absl::StrCat("these variables have no cost in the ",
                                          pricing_.has_cost_map ? "cost map" : "data",
                                          ", and keep the model's coefficient: ", ListSome(names)));
  }

  absl::Status CheckDecisions(const v1::ModelFiles& models) const {
    if (pricing_.has_cost_map)
      return BadInput("decisions are given for variables, so they take no cost map");
    if (!models.variation().entries().empty() || !models.variation().subsets().empty())
      return BadInput("a decision was made for one task, so decisions take no models.variation");
    if (programs_.size() > 1 && samples_.models.empty())
      return BadInput("a decision was made for one task, so a column 'model' must name its file");
    const auto unpriced =
        std::ranges::find_if(pricing_.variables, [](const auto& one) { return one.terms.empty(); });
    if (unpriced == pricing_.variables.end() || !inputs_.initial_model) return absl::OkStatus();
    return BadInput("decisions need a cost for every variable, and the model that the job starts ",
                    "from has none for ", Quote(unpriced->name));
  }

  absl::Status CheckKnowsCosts(const v1::StoredModel& model) const {
    if (pricing_.costs.size() == model.cost_names_size()) return absl::OkStatus();
    return BadInput("the cost map names costs that the model does not predict: ",
                    ListSome(std::span(pricing_.costs).subspan(model.cost_names_size())));
  }

  absl::Status CheckShape(const v1::StoredModel& model) const {
    if (samples_.data.features_per_cost == model.features_per_cost()) return absl::OkStatus();
    return BadInput("the model was trained on ",
                    model.features_per_cost()
                        ? "long data, with the columns 'sample' and 'variable'"
                        : "wide data, with a row a sample",
                    ", and needs the same");
  }

  absl::Status CheckFits(const v1::StoredModel& model) const {
    SOLVENT_RETURN_IF_ERROR(CheckShape(model));
    if (!samples_.ignored.empty()) {
      return BadInput("the model has no feature or cost for the columns ",
                      ListSome(samples_.ignored),
                      "; remove them, give them to --id, or start afresh");
    }
    const auto check = [](std::string_view what, const auto& stored,
                          const std::vector<std::string>& names) {
      if (std::ranges::equal(stored, names, {}, FoldName, FoldName)) return absl::OkStatus();
      return BadInput("the model has the ", stored.size(), " ", what, " ",
                      ListSome(std::vector(stored.begin(), stored.end())), ", but the job has the ",
                      names.size(), " ", what, " ", ListSome(names));
    };
    SOLVENT_RETURN_IF_ERROR(check("features", model.feature_names(), samples_.data.feature_names));
    // Model files were matched to the model's own costs, in any spelling.
    if (!samples_.data.schema.variables().empty()) return absl::OkStatus();
    return check("costs", model.cost_names(), inputs_.family.cost_names);
  }

  Inputs Finish() && {
    inputs_.data = std::move(samples_.data);
    inputs_.notes = std::move(samples_.notes);
    std::ranges::move(file_notes_, std::back_inserter(inputs_.notes));
    return std::move(inputs_);
  }

  const FileReader& files_;
  const ResourceLimits& limits_;
  v1::TableSchema columns_;
  Pricing pricing_;
  v1::KnownCosts known_costs_ = v1::KNOWN_COSTS_AUTO;
  std::vector<NamedProgram> programs_;
  std::vector<std::string> file_notes_;
  TableRequest request_;
  TableSamples samples_;
  Inputs inputs_;
};

}  // namespace

absl::StatusOr<Inputs> LoadInputs(v1::JobSpec& spec, const FileReader& files,
                                  const ResourceLimits& limits) {
  return Loader(files, limits).ForJob(spec);
}

absl::StatusOr<Inputs> LoadNewSamples(const v1::StoredModel& model, const v1::NewSamples& samples,
                                      bool with_costs, const FileReader& files,
                                      const ResourceLimits& limits) {
  return Loader(files, limits).ForModel(model, samples, with_costs);
}

}  // namespace solvent
