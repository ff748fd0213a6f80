#include "trainer/samples/sense.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>

#include "common/quadratic.h"
#include "common/status_macros.h"
#include "trainer/samples/task_columns.h"
#include "trainer/tasks/idle_recourse.h"
#include "trainer/tasks/names.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

constexpr std::string_view kAskForSense =
    "Give `sense` maximize or `sense` minimize, as your model has it";

enum class Signs : std::uint8_t { kAgree, kOppose, kUnclear };

std::string_view VerbOf(v1::Sense sense) {
  return sense == v1::SENSE_MAXIMIZE ? "maximizes" : "minimizes";
}

// A file and the samples that are decided on it.
struct PricedFile {
  // The part of a coefficient that the data's costs give.
  double Coefficient(int sample, int variable) const {
    double sum = 0;
    for (const Term& term : TermsOf(variable)) sum += term.value * data.Costs(sample)[term.column];
    return sum;
  }
  // The whole coefficient, with the part that a task column or the file gives.
  double WholeCoefficient(int sample, int variable) const {
    double known =
        keeps_coefficients || TermsOf(variable).empty() ? program.milp.objective(variable) : 0;
    const auto column = objective_columns.find(variable);
    if (column != objective_columns.end() && !std::isnan(column->second[sample]))
      known = column->second[sample];
    return known + Coefficient(sample, variable);
  }
  const std::vector<Term>& TermsOf(int variable) const {
    return pricing.variables[program.variables[variable]].terms;
  }
  // Whether the file's coefficient is an example of the data's. A known cost is none, and one that
  // both a cost and a task column replace could be an example of either.
  bool IsExample(int variable) const {
    const bool has_cost = !TermsOf(variable).empty();
    return objective_columns.contains(variable) ? !has_cost : has_cost && !keeps_coefficients;
  }

  const NamedProgram& program;
  const Pricing& pricing;
  const Dataset& data;
  std::span<const int> samples;
  bool keeps_coefficients;
  // The values of the columns `objective:VARIABLE`, by variable.
  std::map<int, Doubles> objective_columns;
};

std::map<int, Doubles> ObjectiveColumns(const v1::Milp& milp,
                                        std::span<const EntryColumn> columns) {
  std::map<int, Doubles> found;
  std::optional<EntryFinder> finder;
  for (const EntryColumn& column : columns) {
    const std::optional<Entry> entry = Entry::Parse(column.name);
    if (!entry || entry->kind != Entry::Kind::kObjective) continue;
    if (!finder) finder.emplace(milp);
    for (const Place& place : finder->Find(*entry).value_or(std::vector<Place>()))
      found[place.variable] = column.values;
  }
  return found;
}

// Compares the file's coefficients with those that the data gives, where these keep to one sign.
// Under a cost map, a few coefficients are more likely to be fees than examples of the prices, so
// the variables with none count against a verdict.
Signs CompareSigns(const PricedFile& file) {
  constexpr size_t kMostSamples = 200;
  const size_t stride = file.samples.size() / kMostSamples + 1;
  int agree = 0;
  int oppose = 0;
  int silent = 0;
  for (int j = 0; j < VariableCount(file.program.milp); ++j) {
    const double in_file = file.program.milp.objective(j);
    if (!file.IsExample(j)) continue;
    silent += in_file == 0 && file.pricing.has_cost_map ? 1 : 0;
    int same = 0;
    int opposite = 0;
    for (size_t i = 0; in_file != 0 && i < file.samples.size(); i += stride) {
      const double product = in_file * file.WholeCoefficient(file.samples[i], j);
      same += product > 0 ? 1 : 0;
      opposite += product < 0 ? 1 : 0;
    }
    agree += same > 4 * opposite ? 1 : 0;
    oppose += opposite > 4 * same ? 1 : 0;
  }
  if (oppose > 2 * (agree + silent)) return Signs::kOppose;
  return agree > 2 * (oppose + silent) ? Signs::kAgree : Signs::kUnclear;
}

// Whether zero is feasible, and no step from it gains anything in any sample.
bool NothingIsAlwaysBest(const PricedFile& file) {
  const v1::Milp& milp = file.program.milp;
  for (const int sample : file.samples) {
    for (int j = 0; j < VariableCount(milp); ++j) {
      const double cost = MinimizingSign(milp) * file.WholeCoefficient(sample, j);
      if ((cost < 0 && milp.variable_upper(j) > 0) || (cost > 0 && milp.variable_lower(j) < 0))
        return false;
    }
  }
  return IsFeasible(milp, std::vector<double>(VariableCount(milp)), /*relax=*/true);
}

// What one file's numbers say about its sense.
struct Evidence {
  Signs signs = Signs::kUnclear;
  // Whether its recourse has nothing to decide in any of its samples, of which it has some.
  bool recourse_is_idle = false;
};

Evidence Examine(const PricedFile& file, std::span<const std::string> entries,
                 std::span<const std::string> recourse) {
  const v1::Milp& milp = file.program.milp;
  const RecourseLimits limits(milp, entries, recourse);
  const auto is_idle = [&](int sample) {
    return limits.IsIdle([&](int j) { return file.WholeCoefficient(sample, j); });
  };
  Evidence evidence{CompareSigns(file),
                    !file.samples.empty() && std::ranges::all_of(file.samples, is_idle)};
  // Had the exporter negated the objective too, the file by itself would make sense.
  if (evidence.signs == Signs::kUnclear && evidence.recourse_is_idle &&
      limits.IsIdle([&](int j) { return milp.objective(j); }))
    evidence.signs = Signs::kAgree;
  return evidence;
}

// Whether some of the file's objective outlasts the data's costs.
bool HasKnownCosts(const SenseRequest& request, const Pricing& pricing,
                   const NamedProgram& program) {
  for (int j = 0; j < VariableCount(program.milp); ++j) {
    const bool is_kept = request.known_costs == v1::KNOWN_COSTS_KEEP ||
                         pricing.variables[program.variables[j]].terms.empty();
    if (is_kept && program.milp.objective(j) != 0) return true;
  }
  return program.milp.objective_constant() != 0;
}

absl::Status TurnRound(const SenseRequest& request, const Pricing& pricing, Signs signs,
                       NamedProgram& program) {
  v1::Milp& milp = program.milp;
  if (milp.has_oracle())
    return BadInput(program.name, " ", VerbOf(milp.sense()),
                    ", and `sense` cannot turn an oracle round");
  // Quadratic terms curve the right way under the other sense only if they are negated too.
  if (HasQuadratic(milp)) signs = Signs::kOppose;
  if (signs == Signs::kUnclear && !program.sense_is_lost &&
      HasKnownCosts(request, pricing, program)) {
    return BadInput(
        program.name, " ", VerbOf(milp.sense()), ", and nothing shows whether its ",
        "exporter also negated the coefficients that the data does not replace. Export ",
        "it with its own sense, or write that sense and those signs into the file");
  }
  milp.set_sense(request.sense);
  if (signs != Signs::kOppose) return absl::OkStatus();
  for (double& coefficient : *milp.mutable_objective()) coefficient = 0 - coefficient;
  milp.set_objective_constant(0 - milp.objective_constant());
  if (!HasQuadratic(milp)) return absl::OkStatus();
  for (double& coefficient : *milp.mutable_quadratic()->mutable_values())
    coefficient = -coefficient;
  return absl::OkStatus();
}

void NoteTurned(const std::vector<std::string>& names, bool negated, Diagnostics& notes) {
  if (names.empty()) return;
  notes.Note("sense-turned",
             absl::StrCat("these files have the other sense, and ",
                          negated ? "their objectives are negated back: "
                                  : "their coefficients are taken as written: ",
                          ListSome(names)),
             "sense");
}

absl::Status CheckOwnSense(const NamedProgram& program, Signs signs, bool recourse_is_idle) {
  if (signs == Signs::kOppose) {
    return BadInput(program.name, " ", VerbOf(program.milp.sense()),
                    ", but its objective's signs oppose the data's. CPLEX, docplex and ",
                    "python-mip can export a maximization so, and the job would learn to pick the ",
                    "worst plan. ", kAskForSense);
  }
  if (program.sense_is_lost) {
    return BadInput(program.name,
                    " does not say whether to maximize, and its exporter never does. ",
                    kAskForSense);
  }
  if (recourse_is_idle) {
    return BadInput(program.name, " ", VerbOf(program.milp.sense()),
                    ", and then the costs of its recourse variables send each to a bound, whatever "
                    "comes true. Its exporter may have lost the sense, or those costs may have the "
                    "wrong sign. ",
                    kAskForSense);
  }
  return absl::OkStatus();
}

// A file that has one sample may oppose it by chance, so the files of one sense are judged
// together.
Signs SignsOfAll(v1::Sense sense, std::span<const NamedProgram> programs,
                 std::span<const Evidence> evidence) {
  int lead = 0;
  int count = 0;
  for (size_t i = 0; i < programs.size(); ++i) {
    if (programs[i].milp.sense() != sense || evidence[i].signs == Signs::kUnclear) continue;
    lead += evidence[i].signs == Signs::kAgree ? 1 : -1;
    ++count;
  }
  if (3 * std::abs(lead) <= count) return Signs::kUnclear;
  return lead > 0 ? Signs::kAgree : Signs::kOppose;
}

}  // namespace

absl::Status SettleSense(const SenseRequest& request, const Pricing& pricing,
                         std::span<NamedProgram> programs, TableSamples& samples) {
  if (!v1::Sense_IsValid(request.sense)) return BadInput("unknown sense ", request.sense);
  const Dataset& data = samples.data;
  std::vector<std::vector<int>> samples_of(samples.models.empty() ? 1 : programs.size());
  for (const int sample : data.holds_decisions ? std::vector<int>() : data.train)
    samples_of[samples.models.empty() ? 0 : samples.models[sample]].push_back(sample);
  const std::vector<EntryColumn> columns = AllTaskColumns(samples);
  std::vector<std::string> entries;
  entries.reserve(columns.size());
  for (const EntryColumn& column : columns) entries.push_back(column.name);

  std::vector<Evidence> evidence;
  bool optima_are_zero =
      columns.empty() && !request.tasks_vary && !data.holds_decisions && !data.train.empty();
  bool recourse_is_idle = !data.train.empty() && !data.holds_decisions && !request.tasks_vary;
  for (size_t i = 0; i < programs.size(); ++i) {
    const PricedFile file{programs[i],
                          pricing,
                          data,
                          samples_of[samples.models.empty() ? 0 : i],
                          request.known_costs == v1::KNOWN_COSTS_KEEP,
                          ObjectiveColumns(programs[i].milp, columns)};
    evidence.push_back(Examine(file, entries, request.recourse));
    optima_are_zero = optima_are_zero && NothingIsAlwaysBest(file);
    recourse_is_idle = recourse_is_idle && (file.samples.empty() || evidence[i].recourse_is_idle);
  }
  const Signs of_minimizers = SignsOfAll(v1::SENSE_MINIMIZE, programs, evidence);
  const Signs of_maximizers = SignsOfAll(v1::SENSE_MAXIMIZE, programs, evidence);

  const bool is_given = request.sense != v1::SENSE_UNSPECIFIED;
  const bool is_open_to_doubt = !is_given && !request.is_accepted;
  v1::TableSchema& schema = samples.data.schema;
  std::vector<std::string> turned;
  for (NamedProgram& program : programs) {
    const Signs of_its_kind = MinimizingSign(program.milp) > 0 ? of_minimizers : of_maximizers;
    if (is_open_to_doubt) {
      SOLVENT_RETURN_IF_ERROR(CheckOwnSense(program, of_its_kind, recourse_is_idle));
    } else if (is_given && program.milp.sense() != request.sense) {
      SOLVENT_RETURN_IF_ERROR(TurnRound(request, pricing, of_its_kind, program));
      turned.push_back(program.name);
      schema.set_turns_sense(true);
      schema.set_negates_objective(of_its_kind == Signs::kOppose || HasQuadratic(program.milp));
    }
  }
  if (is_open_to_doubt && optima_are_zero) {
    return BadInput(programs[0].name, " ", VerbOf(programs[0].milp.sense()),
                    ", and then the best plan for every sample is all zeros. Its exporter may have "
                    "lost the sense. ",
                    kAskForSense);
  }
  NoteTurned(turned, schema.negates_objective(), samples.notes);
  const v1::Sense first = programs[0].milp.sense();
  if (std::ranges::all_of(programs, [&](const auto& one) { return one.milp.sense() == first; }))
    schema.set_sense(first);
  return absl::OkStatus();
}

absl::Status FollowTrainedSense(const SenseRequest& request, const v1::TableSchema& trained,
                                const Pricing& pricing, std::span<NamedProgram> programs,
                                Diagnostics& notes) {
  if (!v1::Sense_IsValid(request.sense)) return BadInput("unknown sense ", request.sense);
  const bool is_given = request.sense != v1::SENSE_UNSPECIFIED;
  SenseRequest settled = request;
  if (!is_given) settled.sense = trained.sense();
  const bool as_in_training = trained.turns_sense() && settled.sense == trained.sense();
  Signs signs = Signs::kUnclear;
  if (as_in_training) signs = trained.negates_objective() ? Signs::kOppose : Signs::kAgree;
  std::vector<std::string> turned;
  for (NamedProgram& program : programs) {
    if (settled.sense == v1::SENSE_UNSPECIFIED || program.milp.sense() == settled.sense) continue;
    if (!is_given && !as_in_training) {
      return BadInput(program.name, " ", VerbOf(program.milp.sense()),
                      ", but the model was trained ", "on a task that ", VerbOf(settled.sense),
                      ". ", kAskForSense);
    }
    SOLVENT_RETURN_IF_ERROR(TurnRound(settled, pricing, signs, program));
    turned.push_back(program.name);
  }
  NoteTurned(turned, signs == Signs::kOppose, notes);
  return absl::OkStatus();
}

Diagnostics DescribeSense(const std::vector<NamedTask>& tasks) {
  const v1::Milp& base = tasks.front().task->milp();
  std::vector<std::string> others;
  for (const auto& [name, task] : tasks) {
    if (MinimizingSign(task->milp()) != MinimizingSign(base)) others.push_back(name);
  }
  Diagnostics notes;
  notes.Note("sense",
             absl::StrCat("the job ", VerbOf(base.sense()), " its objective",
                          others.empty() ? "" : ", but does the opposite in ", ListSome(others)),
             "sense");
  return notes;
}

}  // namespace solvent
