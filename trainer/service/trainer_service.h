#ifndef SOLVENT_TRAINER_SERVICE_TRAINER_SERVICE_H_
#define SOLVENT_TRAINER_SERVICE_TRAINER_SERVICE_H_

#include "solvent/v1/trainer_service.grpc.pb.h"
#include "trainer/jobs/scheduler.h"
#include "trainer/jobs/trainer_resources.h"
#include "trainer/kinds/resolved_job.h"
#include "trainer/service/model_cache.h"

namespace solvent {

class TrainerService final : public v1::TrainerService::Service {
 public:
  using Context = grpc::ServerContext;

  TrainerService(TrainerResources& resources, Scheduler& scheduler)
      : resources_(resources), scheduler_(scheduler), models_(resources, scheduler) {}

  grpc::Status SubmitJob(Context* context, const v1::SubmitJobRequest* request,
                         v1::SubmitJobResponse* response) override;
  grpc::Status PlanJob(Context* context, const v1::PlanJobRequest* request,
                       v1::PlanJobResponse* response) override;
  grpc::Status GetJob(Context* context, const v1::GetJobRequest* request,
                      v1::GetJobResponse* response) override;
  grpc::Status ListJobs(Context* context, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* response) override;
  grpc::Status WatchJob(Context* context, const v1::WatchJobRequest* request,
                        grpc::ServerWriter<v1::WatchJobResponse>* writer) override;
  grpc::Status CancelJob(Context* context, const v1::CancelJobRequest* request,
                         v1::CancelJobResponse* response) override;
  grpc::Status ResumeJob(Context* context, const v1::ResumeJobRequest* request,
                         v1::ResumeJobResponse* response) override;
  grpc::Status DeleteJob(Context* context, const v1::DeleteJobRequest* request,
                         v1::DeleteJobResponse* response) override;
  grpc::Status Solve(Context* context, const v1::SolveRequest* request,
                     v1::SolveResponse* response) override;
  grpc::Status SolveMany(Context* context, const v1::SolveManyRequest* request,
                         v1::SolveManyResponse* response) override;
  grpc::Status ReadProgram(Context* context, const v1::ReadProgramRequest* request,
                           v1::ReadProgramResponse* response) override;
  grpc::Status ReadCostMap(Context* context, const v1::ReadCostMapRequest* request,
                           v1::ReadCostMapResponse* response) override;
  grpc::Status Predict(Context* context, const v1::PredictRequest* request,
                       grpc::ServerWriter<v1::PredictResponse>* writer) override;
  grpc::Status Evaluate(Context* context, const v1::EvaluateRequest* request,
                        v1::EvaluateResponse* response) override;
  grpc::Status PredictGraphs(Context* context, const v1::PredictGraphsRequest* request,
                             v1::PredictGraphsResponse* response) override;
  grpc::Status Distance(Context* context, const v1::DistanceRequest* request,
                        v1::DistanceResponse* response) override;
  grpc::Status GetStatus(Context* context, const v1::GetStatusRequest* request,
                         v1::GetStatusResponse* response) override;
  grpc::Status UploadFile(Context* context, grpc::ServerReader<v1::UploadFileRequest>* reader,
                          v1::UploadFileResponse* response) override;
  grpc::Status DownloadFile(Context* context, const v1::DownloadFileRequest* request,
                            grpc::ServerWriter<v1::DownloadFileResponse>* writer) override;

  // Removes old uploads that no job names.
  absl::Status RemoveUnusedUploads();

 private:
  // The uploads that some job names.
  absl::StatusOr<absl::flat_hash_set<std::string>> UsedUploads();
  absl::StatusOr<v1::Job> Delete(const std::string& id);
  absl::Status Watch(Context* context, const v1::WatchJobRequest& request,
                     grpc::ServerWriter<v1::WatchJobResponse>& writer);
  absl::Status Download(const v1::DownloadFileRequest& request,
                        grpc::ServerWriter<v1::DownloadFileResponse>& writer);
  void Describe(v1::GetStatusResponse& response);
  absl::StatusOr<v1::Job> Submit(const v1::SubmitJobRequest& request, Context* context);
  absl::StatusOr<v1::PlanJobResponse> Plan(const v1::JobSpec& spec, Context* context);
  // Refuses what can be seen to be wrong with a job before it runs.
  absl::StatusOr<std::unique_ptr<ResolvedJob>> Admit(v1::JobSpec spec, Context* context);
  // Adds what only the pool knows.
  v1::Job Present(v1::Job job);
  absl::Status Reply(absl::StatusOr<v1::Job> job, v1::Job& reply);

  TrainerResources& resources_;
  Scheduler& scheduler_;
  ModelCache models_;
  // Submissions share it, so that a deletion cannot take an upload that one of them has just read.
  absl::Mutex uploads_mutex_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_TRAINER_SERVICE_H_
