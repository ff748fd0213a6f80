#include "trainer/kinds/cost/loading_stages.h"

#include <algorithm>
#include <utility>

#include "trainer/kinds/cost/stored_inputs.h"
#include "trainer/kinds/cost/task_fit.h"
#include "trainer/models/checks.h"
#include "trainer/samples/binding/proposal.h"
#include "trainer/samples/own_tasks.h"
#include "trainer/tasks/cost_map_table.h"
#include "trainer/tasks/export_artifacts.h"
#include "trainer/tasks/known_costs.h"
#include "trainer/tasks/spelling.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

// New costs come after a stored model's uncertain entries, which start at `first` and must be last.
void MoveEntriesLast(int first, int count, Pricing& pricing) {
  const auto start = pricing.costs.begin() + first;
  std::rotate(start, start + count, pricing.costs.end());
  for (Pricing::Variable& variable : pricing.variables) {
    for (Term& term : variable.terms) term.column -= term.column >= first + count ? count : 0;
  }
}

void SayUnpriced(const PricedPrograms& priced, Diagnostics& notes) {
  const Pricing& pricing = priced.pricing;
  std::vector<bool> in_a_task(pricing.variables.size());
  for (const NamedProgram& program : priced.programs) {
    for (const int variable : program.variables) in_a_task[variable] = true;
  }
  std::vector<std::string> names;
  for (int i = 0; i < in_a_task.size(); ++i) {
    if (in_a_task[i] && pricing.variables[i].terms.empty())
      names.push_back(pricing.variables[i].spelling);
  }
  if (names.empty()) return;
  notes.Note("unpriced-variables",
             absl::StrCat("these variables have no cost in the ",
                          pricing.has_cost_map ? "cost map" : "data",
                          ", and keep the model's coefficient: ", ListSome(names)));
}

// A table with a row for each time and series fails in many ways, none of which names the cause.
absl::StatusOr<TableSamples> ReadOrProposeBinding(const v1::FileSource& table,
                                                  const TableRequest& request,
                                                  const FileReader& files) {
  SOLVENT_ASSIGN_OR_RETURN(TableFile file, files.ReadTable(table));
  absl::StatusOr<TableSamples> samples = ReadTableSamples(table.name(), std::move(file), request);
  if (samples.ok() || request.schema != nullptr || !request.options.bindings().empty())
    return samples;
  SOLVENT_ASSIGN_OR_RETURN(TableFile again, files.ReadTable(table));
  const std::optional<std::string> proposal = ProposeBinding(std::move(again), request);
  return proposal ? BadInput(table.name(), ": ", *proposal) : samples.status();
}

}  // namespace

absl::StatusOr<ModelInputs> InputsOf(const v1::StoredModel& model) {
  if (model.has_graph())
    return BadInput("the model is for graphs or model files, and predicts no costs from a table");
  ModelInputs inputs;
  SOLVENT_ASSIGN_OR_RETURN(inputs.columns, ColumnsOf(model.inputs()));
  SOLVENT_ASSIGN_OR_RETURN(inputs.pricing, PricingOf(model.inputs()));
  return inputs;
}

absl::StatusOr<PricedPrograms> ReadPrograms(const FileSources& sources, Pricing known,
                                            const FileReader& files, const ResourceLimits& limits) {
  PricedPrograms priced{.pricing = std::move(known)};
  std::vector<std::string> notes;
  std::int64_t values = 0;
  MemoryBudget budget = files.BudgetOf(sources);
  for (const v1::FileSource& file : sources) {
    SOLVENT_ASSIGN_OR_RETURN(ModelFile model, files.ReadModel(file));
    SOLVENT_RETURN_IF_ERROR(Within(file.name(), budget.Hold(model.milp.SpaceUsedLong(), 2)));
    values += NonzeroCount(model.milp) + VariableCount(model.milp);
    if (values > limits.max_data_values) {
      return BadInput("the model files together pass the trainer's --max-data-values of ",
                      limits.max_data_values);
    }
    priced.programs.push_back({.name = file.name(),
                               .milp = WithoutExportArtifacts(std::move(model.milp)),
                               .sense_is_lost = model.sense_is_lost});
    std::ranges::move(model.notes, std::back_inserter(notes));
  }
  // A year of daily files would say the same thing for each day.
  if (constexpr size_t kMostNotes = 5; notes.size() > kMostNotes + 1) {
    const size_t others = notes.size() - kMostNotes;
    notes.resize(kMostNotes);
    notes.push_back(
        absl::StrCat("there are ", others, " more notes on how the model files were read"));
  }
  for (std::string& note : notes) priced.notes.Note("model-file-reading", std::move(note));
  SOLVENT_RETURN_IF_ERROR(MatchVariables(priced.programs, priced.pricing));
  return priced;
}

absl::StatusOr<PricedPrograms> StoredProgram(const v1::Inputs& inputs, const Pricing& stored,
                                             bool is_repriced) {
  PricedPrograms priced{.pricing = stored};
  SOLVENT_ASSIGN_OR_RETURN(priced.programs.emplace_back(), BaseProgramOf(inputs, stored));
  priced.programs[0].keeps_objective =
      !is_repriced && (!TakesAnyCosts(inputs) || stored.has_cost_map);
  return priced;
}

absl::StatusOr<Pricing> WithCostMap(Pricing pricing, const v1::FileSource& map,
                                    const FileReader& files, const ResourceLimits& limits) {
  SOLVENT_ASSIGN_OR_RETURN(TableFile table, files.ReadTable(map));
  SOLVENT_RETURN_IF_ERROR(
      Within(map.name(), ReadCostMap(std::move(table), limits.max_data_values, pricing)));
  return pricing;
}

absl::StatusOr<TableSamples> ReadSamples(const v1::FileSource& table, TableRequest request,
                                         PricedPrograms& priced, const FileReader& files,
                                         const ResourceLimits& limits) {
  Pricing& pricing = priced.pricing;
  request.possible_costs = pricing.costs;
  request.has_cost_map = pricing.has_cost_map;
  if (pricing.has_cost_map) request.needed_costs = static_cast<int>(pricing.costs.size());
  request.max_values = limits.max_data_values;
  for (const NamedProgram& program : priced.programs) {
    request.models.push_back({program.name, CostsUsedBy(program, pricing), &program.milp});
    if (std::ranges::count(request.models.back().uses, true) > 0 || request.schema == nullptr ||
        !request.schema->uncertain_entries().empty()) {
      continue;
    }
    return BadInput(program.name, " has none of the variables that the model predicts costs for (",
                    ListSome(pricing.VariableNames()), "). ", kHowToExportNames);
  }
  SOLVENT_ASSIGN_OR_RETURN(TableSamples samples, ReadOrProposeBinding(table, request, files));
  // The costs that the table added to the possible ones, or a stored model's last, are entries.
  const size_t first_entry =
      pricing.costs.size() -
      (request.schema != nullptr ? request.schema->uncertain_entries_size() : 0);
  samples.data.schema.clear_uncertain_entries();
  for (size_t k = 0; k < samples.costs.size(); ++k) {
    if (samples.costs[k] >= first_entry)
      samples.data.schema.add_uncertain_entries(samples.data.cost_names[k]);
  }
  pricing.costs.resize(pricing.costs.size() + samples.data.schema.uncertain_entries_size());
  pricing.KeepCosts(samples.costs, samples.data.cost_names);
  return samples;
}

absl::StatusOr<UserTasks> MakeTasks(PricedPrograms& priced, v1::KnownCosts known_costs,
                                    bool say_unpriced, const ResourceLimits& limits,
                                    TableSamples& samples) {
  std::vector<std::string> examples;
  const auto add_example = [&](std::string_view column) {
    if (const std::optional<Entry> entry = Entry::Parse(column))
      examples.insert(examples.end(), {entry->name, entry->variable});
  };
  for (const EntryColumn& column : samples.entries) add_example(column.name);
  const auto& uncertain = samples.data.schema.uncertain_entries();
  std::ranges::for_each(uncertain, add_example);
  SpellTheRest(examples, priced.pricing);
  if (say_unpriced && uncertain.size() < priced.pricing.costs.size())
    SayUnpriced(priced, samples.notes);
  SOLVENT_RETURN_IF_ERROR(
      ApplyKnownCosts(known_costs, priced.pricing, priced.programs, samples.notes));
  UserTasks tasks{TasksOfPrograms(std::exchange(priced.programs, {}), priced.pricing)};
  SOLVENT_ASSIGN_OR_RETURN(
      tasks.own,
      Within(samples.data.file_name, MakeOwnTasks(limits.max_data_values, tasks.listed, samples)));
  SOLVENT_RETURN_IF_ERROR(CheckOracleTasks(tasks, samples));
  return tasks;
}

absl::Status CheckKnowsCosts(const v1::StoredModel& model, const Pricing& pricing) {
  if (pricing.costs.size() == model.inputs().cost_names_size()) return absl::OkStatus();
  return BadInput("the cost map names costs that the model does not predict: ",
                  ListSome(std::span(pricing.costs).subspan(model.inputs().cost_names_size())));
}

absl::Status AdmitNewCosts(const v1::StoredModel& model, Pricing& pricing) {
  const v1::Inputs& inputs = model.inputs();
  if (!TakesAnyCosts(inputs)) return CheckKnowsCosts(model, pricing);
  if (!pricing.has_cost_map) pricing.AddOwnCosts();
  const int entries = inputs.schema().uncertain_entries_size();
  MoveEntriesLast(inputs.cost_names_size() - entries, entries, pricing);
  return absl::OkStatus();
}

void AdmitNewSeries(const v1::Inputs& inputs, TableRequest& request) {
  request.keep_unused_costs = !TakesAnyCosts(inputs);
  // New costs may now stand before the entries, all of which a bound table is taken to need.
  if (!request.options.bindings().empty())
    request.needed_costs -= inputs.schema().uncertain_entries_size();
}

absl::Status CheckTableShape(const v1::StoredModel& model, const Dataset& data) {
  if (data.features_per_cost == model.inputs().features_per_cost()) return absl::OkStatus();
  return BadInput("the model was trained on ",
                  model.inputs().features_per_cost()
                      ? "long data, with the columns 'sample' and 'variable'"
                      : "wide data, with a row a sample",
                  ", and needs the same");
}

}  // namespace solvent
