#include "trainer/graph_jobs/instances.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "absl/strings/match.h"
#include "trainer/files/graphs/graph_files.h"
#include "trainer/graph/program_graph.h"
#include "trainer/graph/set_problems.h"
#include "trainer/graph_jobs/shortest_paths.h"
#include "trainer/problems/building.h"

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

absl::Status FitOne(const v1::JobSpec& spec, bool will_be_solved, Instance& instance) {
  const bool wants_program = spec.value_prediction().has_models();
  if (wants_program != (instance.task != nullptr))
    return BadInput(wants_program ? "expected a model file, and not a graph"
                                  : "expected a graph, and not a model file");
  if (spec.value_prediction().has_shortest_paths()) return CheckPathGraph(instance.graph);
  if (wants_program) return absl::OkStatus();
  if (will_be_solved && instance.graph.nodes() > kMostSolvedNodes)
    return BadInput("it has ", instance.graph.nodes(),
                    " nodes; the most that are solved exactly is ", kMostSolvedNodes);
  instance.graph = WithStructureAsFeatures(instance.graph);
  return absl::OkStatus();
}

WorkItem WorkFor(const v1::JobSpec& spec, const Instance& instance) {
  WorkItem item{instance.task, spec.has_set_prediction() ? spec.set_prediction().solves()
                                                         : spec.value_prediction().solves()};
  if (item.task == nullptr) {
    const v1::GraphProblem* sets = SetProblemOf(spec);
    v1::Task task;
    *task.mutable_milp() = sets != nullptr ? LargestSetProgram(instance.graph, sets->problem())
                                           : ShortestPathProgram(instance.graph);
    item.task = Share(std::move(task));
  }
  AddObjective(View(item.task->milp().objective()), {}, item);
  return item;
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
  for (const v1::FileSource& source : sources) {
    SOLVENT_ASSIGN_OR_RETURN(const Format format, FormatOf(source.name()));
    if (format != first)
      return BadInput(source.name(), " and ", sources[0].name(), " are of different formats");
    if (format == Format::kProgram) {
      SOLVENT_ASSIGN_OR_RETURN(ModelFile file, files.ReadModel(source));
      v1::Milp& milp = file.milp;
      values +=
          milp.matrix().values_size() + kProgramFeatures * (VariableCount(milp) + RowCount(milp));
      instances.push_back(ProgramInstance(source.name(), std::move(milp)));
    } else {
      SOLVENT_ASSIGN_OR_RETURN(std::string bytes, files.ReadBytes(source));
      // Parsed, a file takes about this many numbers' room for each of its bytes.
      values += (format == Format::kJson ? 4 : 1) * std::ssize(bytes);
      texts.push_back({source.name(), std::move(bytes)});
    }
    if (values > limits.max_data_values)
      return BadInput(source.name(), ": the files pass the trainer's --max-data-values of ",
                      limits.max_data_values);
  }
  if (first == Format::kTu) {
    SOLVENT_RETURN_IF_ERROR(AddGraphs(ReadTuGraphs(texts, limits.max_data_values), instances));
  } else {
    for (const NamedText& file : texts)
      SOLVENT_RETURN_IF_ERROR(AddGraphs(ReadJsonGraphs(file), instances));
  }
  for (const Instance& instance : instances)
    SOLVENT_RETURN_IF_ERROR(
        Within(instance.name, CheckNonzeros(instance.graph.edges(), limits.max_nonzeros)));
  return instances;
}

const v1::GraphProblem* SetProblemOf(const v1::JobSpec& spec) {
  if (spec.has_set_prediction()) return &spec.set_prediction().graphs();
  return spec.value_prediction().has_graphs() ? &spec.value_prediction().graphs() : nullptr;
}

absl::Status FitToJob(const v1::JobSpec& spec, bool will_be_solved, std::span<Instance> instances) {
  for (Instance& instance : instances)
    SOLVENT_RETURN_IF_ERROR(Within(instance.name, FitOne(spec, will_be_solved, instance)));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<double>> SolveInstances(const v1::JobSpec& spec,
                                                   std::span<const Instance> instances,
                                                   JobSolves& solves) {
  PoolLane& lane = solves.lane();
  const size_t most_in_flight = 64 + 4 * lane.pool_threads();
  std::deque<std::shared_ptr<Ticket>> tickets;
  std::vector<double> optima;
  while (optima.size() < instances.size()) {
    while (tickets.size() < std::min(most_in_flight, instances.size() - optima.size()))
      tickets.push_back(
          lane.Submit({WorkFor(spec, instances[optima.size() + tickets.size()])}, Urgency::kNow));
    SOLVENT_RETURN_IF_ERROR(lane.Wait(*tickets.front()));
    const Ticket::Entry& entry = tickets.front()->entries[0];
    const v1::SolveResult& result = entry.result.results(0);
    if (result.status() == v1::SOLVE_STATUS_INFEASIBLE ||
        result.status() == v1::SOLVE_STATUS_UNBOUNDED) {
      return BadInput(instances[optima.size()].name, " is ",
                      result.status() == v1::SOLVE_STATUS_INFEASIBLE ? "infeasible" : "unbounded",
                      ", so it has no optimal value");
    }
    SOLVENT_RETURN_IF_ERROR(solves.Accept(entry.item, result));
    optima.push_back(result.objective());
    tickets.pop_front();
  }
  return optima;
}

}  // namespace solvent
