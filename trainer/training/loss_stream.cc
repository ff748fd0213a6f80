#include "trainer/training/loss_stream.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "common/milp.h"
#include "common/status_macros.h"
#include "common/validation.h"

namespace solvent {
namespace {

static_assert(std::endian::native == std::endian::little, "doubles are copied as they arrive");

constexpr std::int64_t kMostStreamTaskBytes = 1 << 30;
// This is 512 MiB. Samples that come after it is spent are solved afresh each time.
constexpr std::int64_t kMostStreamValues = 1 << 26;
constexpr int kOverheadOfSample = 40;
// A loss may multiply two such numbers, and an objective's coefficient must stay under 1e100.
constexpr double kLargestStreamNumber = 1e50;

absl::StatusOr<std::vector<double>> DoublesIn(std::string_view field, std::string_view bytes,
                                              size_t count) {
  if (bytes.size() != count * sizeof(double))
    return BadInput(field, " has ", bytes.size(), " bytes; expected ", count, " doubles");
  std::vector<double> values(count);
  std::memcpy(values.data(), bytes.data(), bytes.size());
  for (size_t i = 0; i < count; ++i) {
    if (std::abs(values[i]) <= kLargestStreamNumber) continue;
    return BadInput(field, "[", i, "] is ", values[i],
                    "; it must be finite and at most 1e50 in magnitude");
  }
  return values;
}

void AppendDoubles(Doubles values, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

// One sample's share of the costs of a batch, which may have none.
Doubles CostsOfSample(Doubles costs, size_t sample, size_t cost_count) {
  return costs.empty() ? costs : costs.subspan(sample * cost_count, cost_count);
}

}  // namespace

// The numbers of one request.
struct LossStream::Numbers {
  size_t cost_count = 0;
  std::vector<double> predicted_costs;
  // Either of these two may be empty.
  std::vector<double> true_costs;
  std::vector<double> true_solutions;
  std::vector<double> cost_scales;
  std::vector<double> state;
};

LossStream::LossStream(const v1::LossSetup& setup, std::unique_ptr<Loss> loss,
                       const ResourceLimits& limits, PoolLane& lane)
    : loss_(std::move(loss)),
      seed_(setup.seed()),
      limits_(limits),
      options_(setup.solves()),
      solves_(lane) {}

absl::StatusOr<std::unique_ptr<LossStream>> LossStream::Open(const v1::LossSetup& setup,
                                                             const ResourceLimits& limits,
                                                             PoolLane& lane) {
  SOLVENT_RETURN_IF_ERROR(ValidateSolveOptions(setup.solves()));
  SOLVENT_ASSIGN_OR_RETURN(std::unique_ptr<Loss> loss, MakeLoss(setup.loss(), setup.options()));
  return std::unique_ptr<LossStream>(new LossStream(setup, std::move(loss), limits, lane));
}

absl::StatusOr<v1::ComputeLossesResponse> LossStream::Compute(
    const v1::ComputeLossesRequest& request) {
  for (const v1::Task& task : request.new_tasks())
    SOLVENT_RETURN_IF_ERROR(Within(absl::StrCat("task ", tasks_.size()), AddTask(task)));
  v1::ComputeLossesResponse response;
  if (request.tasks().empty()) return response;

  SOLVENT_ASSIGN_OR_RETURN(const Numbers numbers, Decode(request));
  for (const int task : request.tasks())
    SOLVENT_RETURN_IF_ERROR(solves_.lane().AwaitWorker(tasks_[task]->oracle()));
  const Samples samples = Recall(request, numbers);
  solves_.counts().Clear();
  if (loss_->NeedsSolves()) SOLVENT_RETURN_IF_ERROR(SolveTrueOptima(samples));

  std::vector<LossBatch::Sample> runs;
  runs.reserve(samples.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = *samples[i];
    const Doubles predicted = CostsOfSample(numbers.predicted_costs, i, numbers.cost_count);
    runs.push_back(
        {.task = sample.task,
         .true_solution = sample.true_solution,
         .start = sample.start,
         .true_basis = sample.true_basis,
         .run = loss_->Start({.task = sample.task->task(),
                              .predicted_costs = predicted,
                              .true_costs = sample.true_costs,
                              .true_solution = sample.true_solution,
                              .cost_scales = numbers.cost_scales,
                              .state = numbers.state,
                              .task_changes = request.task_changes(),
                              .random = KeyedRandom(seed_, Purpose::kLoss, request.step(), i)})});
  }
  LossBatch batch(std::move(runs), options_, request.task_changes(), solves_);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<LossOutput> outputs,
                           batch.Finish(known_, [] { return absl::OkStatus(); }));
  batch.Remember(known_);
  KeepStarts(batch, samples);

  for (const LossOutput& output : outputs) {
    AppendDoubles({&output.value, 1}, *response.mutable_values());
    AppendDoubles(output.gradient, *response.mutable_gradients());
  }
  for (const double value : loss_->NextState(numbers.state, outputs)) response.add_state(value);
  const v1::SolveCounts& counts = solves_.counts();
  response.set_solves(counts.solved());
  response.set_unbounded_solves(counts.unbounded_in_training());
  response.set_limited_solves(counts.hit_node_limit() + counts.hit_time_limit());
  return response;
}

absl::Status LossStream::AddTask(const v1::Task& task) {
  SOLVENT_RETURN_IF_ERROR(CheckNonzeros(NonzeroCount(task.milp()), limits_.max_nonzeros));
  SOLVENT_RETURN_IF_ERROR(ValidateTask(task));
  SOLVENT_RETURN_IF_ERROR(CheckLossSuits(loss_->definition(), task, options_.relax()));
  SOLVENT_RETURN_IF_ERROR(CheckOptionsSuit(task.milp(), options_));
  const int costs = task.cost_map().cost_count();
  if (!tasks_.empty() && costs != tasks_[0]->task().cost_map().cost_count()) {
    return BadInput("it has ", costs, " costs, and the first task has ",
                    tasks_[0]->task().cost_map().cost_count());
  }
  task_bytes_ += static_cast<std::int64_t>(task.ByteSizeLong());
  if (task_bytes_ > kMostStreamTaskBytes)
    return BadInput("the stream's tasks take more than 1 GiB; open a new stream");
  tasks_.push_back(Share(task));
  return absl::OkStatus();
}

absl::StatusOr<LossStream::Numbers> LossStream::Decode(
    const v1::ComputeLossesRequest& request) const {
  size_t variables = 0;
  for (const int task : request.tasks()) {
    if (task < 0 || task >= std::ssize(tasks_))
      return BadInput("a sample names task ", task, ", and the stream has ", tasks_.size());
    variables += VariableCount(tasks_[task]->milp());
  }
  const auto values = static_cast<std::int64_t>(variables) * loss_->Solves(request.task_changes());
  if (values > limits_.max_data_values) {
    return BadInput("the batch's solves hold ", values, " numbers, and the trainer allows ",
                    limits_.max_data_values, " at once; use smaller batches or fewer draws");
  }
  if (!request.sample_ids().empty() && request.sample_ids_size() != request.tasks_size()) {
    return BadInput("sample_ids has ", request.sample_ids_size(), " elements; expected ",
                    request.tasks_size());
  }

  Numbers numbers{.cost_count = static_cast<size_t>(tasks_[0]->task().cost_map().cost_count())};
  const size_t costs = numbers.cost_count * request.tasks_size();
  SOLVENT_ASSIGN_OR_RETURN(numbers.predicted_costs,
                           DoublesIn("predicted_costs", request.predicted_costs(), costs));
  if (!request.true_costs().empty()) {
    SOLVENT_ASSIGN_OR_RETURN(numbers.true_costs,
                             DoublesIn("true_costs", request.true_costs(), costs));
  } else if (!loss_->definition().learns_from_decisions) {
    return BadInput("the loss ", loss_->definition().name,
                    " needs true costs; only the Fenchel-Young losses learn from decisions");
  }
  if (!request.true_solutions().empty() || request.true_costs().empty()) {
    SOLVENT_ASSIGN_OR_RETURN(numbers.true_solutions,
                             DoublesIn("true_solutions", request.true_solutions(), variables));
  }
  SOLVENT_ASSIGN_OR_RETURN(numbers.cost_scales,
                           DoublesIn("cost_scales", request.cost_scales(), numbers.cost_count));
  if (std::ranges::min(numbers.cost_scales) <= 0) return BadInput("cost_scales must be positive");

  numbers.state = loss_->FirstState();
  if (request.state().empty()) return numbers;
  const auto is_sound = [](double value) { return value >= 0 && value <= kLargestStreamNumber; };
  if (request.state_size() != std::ssize(numbers.state) ||
      !std::ranges::all_of(request.state(), is_sound)) {
    return BadInput("state is not one that the loss ", loss_->definition().name, " returned");
  }
  numbers.state.assign(request.state().begin(), request.state().end());
  return numbers;
}

LossStream::Samples LossStream::Recall(const v1::ComputeLossesRequest& request,
                                       const Numbers& numbers) {
  Samples samples;
  Doubles solutions_left = numbers.true_solutions;
  for (int i = 0; i < request.tasks_size(); ++i) {
    const TaskPtr& task = tasks_[request.tasks(i)];
    const Doubles costs = CostsOfSample(numbers.true_costs, i, numbers.cost_count);
    const int variables = VariableCount(task->milp());
    const Doubles given = solutions_left.first(solutions_left.empty() ? 0 : variables);
    solutions_left = solutions_left.subspan(given.size());

    const Doubles contents = costs.empty() ? given : costs;
    const std::string_view bytes(reinterpret_cast<const char*>(contents.data()),
                                 contents.size_bytes());
    const std::uint64_t key = request.sample_ids().empty()
                                  ? absl::HashOf(request.tasks(i), bytes)
                                  : static_cast<std::uint64_t>(request.sample_ids(i));
    // A key only says where to look. What is found there counts if it is the very same sample, so
    // neither a reused id nor a collision of hashes can give a wrong optimum.
    const auto found = samples_.find(key);
    const Sample* earlier = found == samples_.end() ? nullptr : found->second.get();
    if (earlier != nullptr && earlier->task == task &&
        std::ranges::equal(earlier->true_costs, costs) &&
        (given.empty() ? earlier->solved_here
                       : std::ranges::equal(earlier->true_solution, given))) {
      samples.push_back(found->second);
      continue;
    }

    auto sample = std::make_shared<Sample>(Sample{.task = task,
                                                  .true_costs = {costs.begin(), costs.end()},
                                                  .true_solution = {given.begin(), given.end()},
                                                  .solved_here = given.empty()});
    if (earlier != nullptr && earlier->task == task) sample->start = earlier->start;
    const auto size_of = [](const Sample& kept) {
      return kOverheadOfSample + std::ssize(kept.true_costs) +
             std::int64_t{2} * VariableCount(kept.task->milp());
    };
    const std::int64_t growth = size_of(*sample) - (earlier != nullptr ? size_of(*earlier) : 0);
    if (loss_->NeedsSolves() && remembered_values_ + growth <= kMostStreamValues) {
      remembered_values_ += growth;
      samples_[key] = sample;
    }
    samples.push_back(std::move(sample));
  }
  return samples;
}

absl::Status LossStream::SolveTrueOptima(const Samples& samples) {
  std::vector<WorkItem> items;
  std::vector<size_t> sample_of_item;
  absl::flat_hash_set<const Sample*> asked;
  for (size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = *samples[i];
    if (!sample.true_solution.empty() || !asked.insert(&sample).second) continue;
    WorkItem& item = items.emplace_back(sample.task, options_);
    item.options.set_return_basis(true);
    AddObjective(ObjectiveFor(sample.task->task(), sample.true_costs), {}, item);
    sample_of_item.push_back(i);
  }
  if (items.empty()) return absl::OkStatus();

  const std::shared_ptr<Ticket> ticket = solves_.lane().Submit(std::move(items), Urgency::kNow);
  SOLVENT_RETURN_IF_ERROR(solves_.lane().Wait(*ticket));
  for (size_t item = 0; item < sample_of_item.size(); ++item) {
    const Ticket::Entry& entry = ticket->entries[item];
    const v1::SolveResult& result = entry.result.results(0);
    const size_t i = sample_of_item[item];
    if (result.status() == v1::SOLVE_STATUS_INFEASIBLE)
      return BadInput("sample ", i, " has no solution under its true objective: INFEASIBLE");
    if (result.status() == v1::SOLVE_STATUS_UNBOUNDED) {
      return BadInput("sample ", i, " has no solution under its true objective: UNBOUNDED; ",
                      "give the variables finite bounds");
    }
    SOLVENT_RETURN_IF_ERROR(solves_.Accept(entry.item, result));
    samples[i]->true_solution.assign(result.values().begin(), result.values().end());
    samples[i]->true_basis = result.basis();
  }
  return absl::OkStatus();
}

void LossStream::KeepStarts(const LossBatch& batch, const Samples& samples) const {
  for (int i = 0; i < std::ssize(samples); ++i) {
    const v1::SolveResult* result = batch.FirstResult(i);
    if (result == nullptr || result->basis().empty()) continue;
    auto start = std::make_shared<v1::WarmStart>();
    start->set_basis(result->basis());
    if (HasIntegers(samples[i]->task->milp(), options_))
      *start->mutable_incumbent() = result->values();
    samples[i]->start = std::move(start);
  }
}

}  // namespace solvent
