#ifndef SOLVENT_TRAINER_SERVICE_MODEL_CACHE_H_
#define SOLVENT_TRAINER_SERVICE_MODEL_CACHE_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/synchronization/mutex.h"
#include "common/recent_programs.h"
#include "solvent/v1/decisions.pb.h"
#include "trainer/jobs/scheduler.h"
#include "trainer/jobs/trainer_resources.h"
#include "trainer/models/cost_model.h"

namespace solvent {

// A stored model, ready to predict.
struct LoadedModel {
  LoadedModel(v1::StoredModel model, Device device);
  LoadedModel(const LoadedModel&) = delete;
  LoadedModel& operator=(const LoadedModel&) = delete;

  const v1::StoredModel stored;
  const Device device;
  // This is null for a model of values or sets.
  const std::unique_ptr<const Policy> policy;
  // This is null if the model holds none.
  const std::unique_ptr<const CostModel> forecast;
};

// The models that clients have lately used. Thread-safe.
class ModelCache {
 public:
  using Model = std::shared_ptr<const LoadedModel>;

  ModelCache(const TrainerResources& resources, Scheduler& scheduler)
      : resources_(resources), scheduler_(scheduler) {}

  absl::StatusOr<Model> Get(const v1::ModelSource& source);

 private:
  static constexpr std::int64_t kCapacityBytes = 256 << 20;

  Model Find(const std::string& key);
  absl::StatusOr<std::string> ReadJobModel(const std::string& id);

  const TrainerResources& resources_;
  Scheduler& scheduler_;
  absl::Mutex mutex_;
  RecentPrograms<Model> recent_ ABSL_GUARDED_BY(mutex_){kCapacityBytes};
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_MODEL_CACHE_H_
