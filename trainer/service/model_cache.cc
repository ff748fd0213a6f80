#include "trainer/service/model_cache.h"

#include <utility>

#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/stored_model.h"

namespace solvent {

LoadedModel::LoadedModel(v1::StoredModel model, Device device)
    : stored(std::move(model)),
      device(device),
      policy(stored.has_graph() ? nullptr : MakePolicy(stored, device)),
      forecast(stored.has_forecast() ? MakeMixture(stored.forecast(), stored.forecast().mean())
                                     : nullptr) {}

absl::StatusOr<ModelCache::Model> ModelCache::Get(const v1::ModelSource& source) {
  const bool of_job = source.has_job_id();
  if (!of_job && !source.file().has_upload_id())
    return BadInput("model: give a job_id, or the upload_id of a model.pb");
  const std::string key = of_job ? "job " + source.job_id() : "upload " + source.file().upload_id();
  // A job's folder goes when the job is deleted.
  std::error_code ignored;
  if (Model model = Find(key);
      model &&
      (!of_job || std::filesystem::exists(resources_.state->job(source.job_id()), ignored)))
    return model;

  SOLVENT_ASSIGN_OR_RETURN(
      const std::string bytes,
      of_job ? ReadJobModel(source.job_id()) : resources_.uploads.ReadBytes(source.file()));
  SOLVENT_ASSIGN_OR_RETURN(v1::StoredModel stored,
                           Within(of_job ? key : source.file().name(), ParseStoredModel(bytes)));
  const Device device = resources_.devices.For(stored);
  Model model = std::make_shared<const LoadedModel>(std::move(stored), device);
  const absl::MutexLock lock(mutex_);
  recent_.Add(key, std::ssize(bytes), model);
  return model;
}

ModelCache::Model ModelCache::Find(const std::string& key) {
  const absl::MutexLock lock(mutex_);
  const Model* model = recent_.Find(key);
  return model == nullptr ? nullptr : *model;
}

absl::StatusOr<std::string> ModelCache::ReadJobModel(const std::string& id) {
  SOLVENT_ASSIGN_OR_RETURN(const v1::JobRecord record, scheduler_.Get(id));
  if (record.job().state() != v1::JOB_STATE_SUCCEEDED) {
    return absl::FailedPreconditionError(
        absl::StrCat("job ", id, " has no model, since it has not succeeded"));
  }
  return ReadFile(resources_.state->job(record.job().id()) / kModelFileName);
}

}  // namespace solvent
