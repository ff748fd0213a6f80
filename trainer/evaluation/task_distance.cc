#include "trainer/evaluation/task_distance.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "common/parallel.h"
#include "common/process.h"
#include "trainer/graph/task_graph.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// A task from the same distribution is farther out than all of n with chance 1 / (n + 1).
constexpr int kSampledTasks = 48;
constexpr int kFewestSampledTasks = 10;
constexpr double kMostSampleBytes = 8 << 20;
// These are in the units of Forest::WorkTo, and come to a few seconds at most.
constexpr double kWorkInSample = 3e9;
constexpr double kWorkInCall = 1e10;
// A tree of this depth reaches from a variable to its rows, and on to their variables.
constexpr int kTaskDepth = 3;

TreeMetric TaskMetric() { return {PascalWeights(kTaskDepth)}; }

// The distance takes the complete features, whichever the model's GNN takes: a change that the
// network cannot see, such as a new bound, is one that it cannot adapt to. A head for each cost
// tells the variables apart by their costs, so the distance does too.
AttributedGraph GraphFor(bool shared_head, const v1::Task& task) {
  std::vector<int> pins(VariableCount(task.milp()));
  for (int j = 0; j < pins.size() && !shared_head; ++j)
    ForEachEntry(task.cost_map().multipliers(), j, [&](int cost, double) { pins[j] = cost + 1; });
  return ProgramGraph(task, pins);
}

std::vector<TaskPtr> CandidateTasks(const TaskSource& source, std::span<const int> samples,
                                    std::uint64_t seed) {
  std::vector<TaskPtr> tasks;
  const std::span<const NamedTask> common = source.common_tasks();
  const size_t choices = common.empty() ? samples.size() : common.size();
  const std::vector<int> order =
      KeyedRandom(seed, Purpose::kTaskSample).Permutation(static_cast<int>(choices));
  // Days often repeat a task, so all of them are looked at.
  for (size_t i = 0; i < (source.draws() ? kSampledTasks : choices); ++i) {
    const int choice = order[i % choices];
    const absl::StatusOr<TaskPtr> task =
        common.empty() ? source.ForTraining(samples[choice], {seed, Purpose::kTaskSample, 1, i})
                       : common[choice].task;
    if (task.ok()) tasks.push_back(*task);
  }
  return tasks;
}

std::vector<double> CentredRanks(Doubles values) {
  std::vector<double> ranks;
  for (const double value : values) {
    double rank = 0;
    for (const double other : values) rank += (other < value ? 1 : 0) - (other > value ? 1 : 0);
    ranks.push_back(rank);
  }
  return ranks;
}

}  // namespace

v1::TaskSample SampleTrainingTasks(const TaskSource& tasks, std::span<const int> samples,
                                   std::uint64_t seed, bool shared_head) {
  v1::TaskSample sample;
  absl::flat_hash_set<std::string> seen;
  double bytes = 0;
  double work = 0;
  for (const TaskPtr& shared : CandidateTasks(tasks, samples, seed)) {
    // Its graph would take seconds to make, only to be found too large.
    if (sample.tasks().empty() &&
        static_cast<double>(shared->approximate_bytes()) > 2 * kMostSampleBytes)
      return {};
    v1::Task task = shared->task();
    task.mutable_milp()->clear_variable_names();
    task.mutable_milp()->clear_row_names();
    if (!seen.insert(task.SerializeAsString()).second) continue;
    const absl::StatusOr<Forest> forest = Forest::Create(GraphFor(shared_head, task), TaskMetric());
    if (!forest.ok()) return {};
    bytes += static_cast<double>(task.ByteSizeLong());
    work += forest->WorkTo(*forest) * std::max(1, sample.tasks_size());
    if (bytes > kMostSampleBytes || work > kWorkInSample) {
      if (sample.tasks_size() < kFewestSampledTasks) return {};
      break;
    }
    *sample.add_tasks() = std::move(task);
    if (sample.tasks_size() == kSampledTasks) break;
  }
  const std::vector<double> nearest = TaskDistanceMeter(sample, shared_head).NearestDistances();
  sample.mutable_nearest_distances()->Assign(nearest.begin(), nearest.end());
  return nearest.empty() && sample.tasks_size() > 1 ? v1::TaskSample() : sample;
}

TaskDistanceMeter::TaskDistanceMeter(const v1::TaskSample& training_tasks, bool shared_head)
    : training_tasks_(training_tasks), shared_head_(shared_head) {
  std::vector<AttributedGraph> graphs;
  for (const v1::Task& task : training_tasks.tasks()) graphs.push_back(GraphFor(shared_head, task));
  if (graphs.empty()) return;
  scales_.emplace(graphs);
  for (AttributedGraph& graph : graphs) {
    absl::StatusOr<Forest> forest = ForestOf(std::move(graph));
    if (!forest.ok()) {
      sample_.clear();
      return;
    }
    sample_.push_back(*std::move(forest));
  }
}

absl::StatusOr<Forest> TaskDistanceMeter::ForestOf(AttributedGraph graph) const {
  graph.Rescale(scales_->features, scales_->edges);
  return Forest::Create(std::move(graph), TaskMetric());
}

std::vector<std::vector<double>> TaskDistanceMeter::DistancesFromFirst(size_t count) const {
  std::vector rows(count, std::vector<double>(sample_.size()));
  ForEachInParallel(sample_.size(), AvailableCpus(), [&](size_t i) {
    for (size_t j = 0; j < std::min(i, count); ++j) {
      rows[j][i] = sample_[i].DistanceTo(sample_[j]);
      if (i < count) rows[i][j] = rows[j][i];
    }
    return absl::OkStatus();
  }).IgnoreError();
  return rows;
}

std::vector<double> TaskDistanceMeter::NearestDistances() const {
  if (sample_.size() < 2) return {};
  std::vector<double> nearest;
  for (std::vector<double>& distances : DistancesFromFirst(sample_.size())) {
    distances[nearest.size()] = kInfinity;
    nearest.push_back(std::ranges::min(distances));
  }
  std::ranges::sort(nearest);
  return nearest;
}

// By the triangle inequality, the distances to a few landmarks rule out most other tasks.
double TaskDistanceMeter::DistanceToNearest(const Forest& forest) {
  constexpr int kLandmarks = 4;
  if (landmarks_.empty() && measured_ > kLandmarks)
    landmarks_ = DistancesFromFirst(std::min<size_t>(kLandmarks, sample_.size()));
  std::vector<double> bounds(sample_.size());
  double nearest = kInfinity;
  for (size_t i = 0; i < landmarks_.size(); ++i) {
    const double distance = forest.DistanceTo(sample_[i]);
    nearest = std::min(nearest, distance);
    bounds[i] = kInfinity;
    for (size_t j = 0; j < bounds.size(); ++j) {
      const double rounding = 1e-9 * (distance + landmarks_[i][j]);
      bounds[j] = std::max(bounds[j], std::abs(distance - landmarks_[i][j]) - rounding);
    }
  }
  for (auto next = std::ranges::min_element(bounds); *next < nearest;
       next = std::ranges::min_element(bounds)) {
    nearest = std::min(nearest, forest.DistanceTo(sample_[next - bounds.begin()]));
    *next = kInfinity;
  }
  return nearest;
}

std::optional<v1::TaskDistance> TaskDistanceMeter::Measure(const v1::Task& task,
                                                           const std::string& name) {
  ++skipped_;
  if (sample_.empty() || work_ > kWorkInCall) return std::nullopt;
  const absl::StatusOr<Forest> forest = ForestOf(GraphFor(shared_head_, task));
  if (!forest.ok()) return std::nullopt;
  double work = 0;
  for (const Forest& known : sample_) work += forest->WorkTo(known);
  if (work > kWorkInCall) return std::nullopt;
  work_ += work;
  --skipped_;
  ++measured_;

  const double distance = DistanceToNearest(*forest);
  // A lone training task is at zero from itself.
  const Doubles stored = View(training_tasks_.nearest_distances());
  const std::vector<double> usual =
      stored.empty() ? std::vector{0.0} : std::vector(stored.begin(), stored.end());
  const auto nearer = std::ranges::count_if(usual, [&](double one) { return one < distance; });
  v1::TaskDistance result;
  result.set_task(name);
  result.set_distance(distance);
  result.set_percentile(100.0 * static_cast<double>(nearer) / static_cast<double>(usual.size()));
  result.set_beyond_training(nearer == usual.size());
  if (result.beyond_training()) beyond_.push_back(name);
  return result;
}

std::vector<std::string> TaskDistanceMeter::Notes() const {
  std::vector<std::string> notes;
  if (!beyond_.empty()) {
    notes.push_back(absl::StrCat(
        "Unlike the training tasks, at a distance beyond any among them: ", beyond_.size(), " of ",
        measured_, measured_ == 1 ? " task (" : " tasks (", ListSome(beyond_),
        "). Distance does not bound regret."));
  }
  if (skipped_ > 0) {
    notes.push_back(absl::StrCat(
        "No distance from the training tasks for ", skipped_, " of ", skipped_ + measured_, ": ",
        sample_.empty() ? "the model keeps none, as happens where they are too large to compare."
                        : "they are too large, or too many, for the exact method."));
  }
  return notes;
}

void AddTaskDistances(const ProblemData& problem, const v1::StoredModel& model,
                      Evaluation& evaluation) {
  TaskDistanceMeter meter(model);
  v1::JobResult& result = evaluation.result;
  const bool has_costs = SupervisionOf(problem)->has_costs();
  std::vector<double> distances;
  std::vector<double> regrets;
  const auto add = [&](const TaskPtr& task, const std::string& name, const MeanRegret& regret) {
    std::optional<v1::TaskDistance> measured = meter.Measure(task->task(), name);
    if (!measured) return;
    if (regret.mean()) measured->set_regret(*regret.mean());
    if (regret.decided() > 0 && has_costs) measured->set_absolute_regret(regret.absolute_mean());
    const bool relative = !result.regrets().optima_near_zero();
    if (relative ? measured->has_regret() : measured->has_absolute_regret()) {
      regrets.push_back(relative ? measured->regret() : measured->absolute_regret());
      distances.push_back(measured->distance());
    }
    *result.add_task_distances() = *std::move(measured);
  };
  const TestScores& scores = evaluation.scores.front();
  for (size_t i = 0; i < evaluation.first_tasks.size(); ++i)
    add(evaluation.first_tasks[i], evaluation.task_names[i], scores.by_task[i]);
  const std::vector<int>& test = problem.data.test;
  for (size_t i = 0; i < test.size() && !problem.tasks->own_tasks().empty();
       i += 1 + (test.size() - 1) / kMostMeasuredTasks)
    add(problem.tasks->own_tasks()[test[i]], problem.data.Describe(test[i]), scores.by_sample[i]);
  for (const std::string& note : meter.Notes()) result.add_distance_notes(note);
  if (const auto correlation = RankCorrelation(distances, regrets);
      correlation && regrets.size() >= 5)
    result.set_distance_regret_correlation(*correlation);
}

std::optional<double> RankCorrelation(Doubles a, Doubles b) {
  const std::vector<double> left = CentredRanks(a);
  const std::vector<double> right = CentredRanks(b);
  const double spread = std::sqrt(Dot(left, left) * Dot(right, right));
  return spread > 0 ? std::optional(Dot(left, right) / spread) : std::nullopt;
}

}  // namespace solvent
