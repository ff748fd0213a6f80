#include "trainer/kinds/graphs/instances.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "trainer/files/graphs/graph_files.h"
#include "trainer/graph/set_problems.h"
#include "trainer/graph/task_graph.h"

namespace solvent {
namespace {

enum class Format : std::uint8_t { kProgram, kJson, kTu };

absl::StatusOr<Format> FormatOf(std::string_view name) {
  const auto ends = [&](std::string_view ending) { return absl::EndsWithIgnoreCase(name, ending); };
  if (NamesModelFile(name)) return Format::kProgram;
  if (ends(".json")) return Format::kJson;
  if (ends(".txt")) return Format::kTu;
  return BadInput(name,
                  ": expected a model file (.lp, .mps), JSON graphs (.json) or the TU format (NAME",
                  kTuEdges, ")");
}

Instance ProgramInstance(const std::string& name, v1::Milp milp) {
  v1::Task task;
  task.mutable_cost_map()->set_cost_count(1);
  for (int j = 0; j < VariableCount(milp); ++j)
    AppendRow({}, *task.mutable_cost_map()->mutable_multipliers());
  *task.mutable_milp() = std::move(milp);
  return {name, ProgramGraph(task), Share(task)};
}

absl::Status AddGraphs(absl::StatusOr<std::vector<NamedGraph>> graphs,
                       std::vector<Instance>& instances) {
  SOLVENT_RETURN_IF_ERROR(graphs.status());
  for (NamedGraph& one : *graphs) instances.push_back({std::move(one.name), std::move(one.graph)});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Instance>> ReadInstances(const FileSources& sources,
                                                    const FileReader& files,
                                                    const ResourceLimits& limits) {
  if (sources.empty()) return BadInput("there are no files");
  std::vector<Instance> instances;
  std::vector<NamedText> texts;
  SOLVENT_ASSIGN_OR_RETURN(const Format first, FormatOf(sources[0].name()));
  std::int64_t values = 0;
  MemoryBudget budget = files.BudgetOf(sources);
  for (const v1::FileSource& source : sources) {
    SOLVENT_ASSIGN_OR_RETURN(const Format format, FormatOf(source.name()));
    if (format != first)
      return BadInput(source.name(), " and ", sources[0].name(), " are of different formats");
    if (format == Format::kProgram) {
      SOLVENT_ASSIGN_OR_RETURN(ModelFile file, files.ReadModel(source));
      v1::Milp& milp = file.milp;
      if (milp.has_oracle())
        return BadInput(source.name(), " is an oracle, which has no matrix to make a graph of");
      values += NonzeroCount(milp) + kProgramFeatures * (VariableCount(milp) + RowCount(milp));
      // The task and its graph each hold the program.
      SOLVENT_RETURN_IF_ERROR(Within(source.name(), budget.Hold(milp.SpaceUsedLong(), 3)));
      instances.push_back(ProgramInstance(source.name(), std::move(milp)));
    } else {
      SOLVENT_ASSIGN_OR_RETURN(std::string bytes, files.ReadBytes(source, budget));
      if (format == Format::kJson)
        SOLVENT_RETURN_IF_ERROR(Within(source.name(), HoldJsonGraphs(bytes, budget)));
      // Parsed, a file takes about this many numbers' room for each of its bytes.
      values += (format == Format::kJson ? 4 : 1) * std::ssize(bytes);
      texts.push_back({source.name(), std::move(bytes)});
    }
    if (values > limits.max_data_values)
      return BadInput(source.name(), ": the files pass the trainer's --max-data-values of ",
                      limits.max_data_values);
  }
  if (first == Format::kTu) {
    SOLVENT_RETURN_IF_ERROR(
        AddGraphs(ReadTuGraphs(texts, limits.max_data_values, budget), instances));
  } else {
    for (const NamedText& file : texts)
      SOLVENT_RETURN_IF_ERROR(AddGraphs(ReadJsonGraphs(file), instances));
  }
  for (const Instance& instance : instances)
    SOLVENT_RETURN_IF_ERROR(
        Within(instance.name, CheckNonzeros(instance.graph.edges(), limits.max_nonzeros)));
  return instances;
}

absl::Status CheckIsProgram(bool wanted, const Instance& instance) {
  if (wanted == (instance.task != nullptr)) return absl::OkStatus();
  return BadInput(wanted ? "expected a model file, and not a graph"
                         : "expected a graph, and not a model file");
}

absl::Status FitForSetProblem(bool will_be_solved, Instance& instance) {
  SOLVENT_RETURN_IF_ERROR(CheckIsProgram(false, instance));
  if (will_be_solved && instance.graph.nodes() > kMostSolvedNodes)
    return BadInput("it has ", instance.graph.nodes(),
                    " nodes; the most that are solved exactly is ", kMostSolvedNodes);
  instance.graph = WithStructureAsFeatures(instance.graph);
  return absl::OkStatus();
}

}  // namespace solvent
