#include "trainer/service/trainer_service.h"

#include <algorithm>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/time/clock.h"
#include "common/exceptions.h"
#include "common/job_files.h"
#include "common/rpc.h"
#include "common/sha256.h"
#include "common/validation.h"
#include "trainer/jobs/job_runner.h"
#include "trainer/kinds/job_kinds.h"
#include "trainer/report/plan_text.h"
#include "trainer/service/cost_maps.h"
#include "trainer/service/decisions.h"
#include "trainer/service/direct_solves.h"
#include "trainer/service/distances.h"
#include "trainer/service/error_codes.h"
#include "trainer/service/evaluations.h"
#include "trainer/service/graph_calls.h"

namespace solvent {
namespace {

constexpr int kLargestPage = 1000;
constexpr int kLongestKey = 200;
constexpr int kLongestLabel = 200;
constexpr absl::Duration kWatchInterval = absl::Milliseconds(100);
// A watcher hears of a job this often even if nothing has changed, so that its log can say so.
constexpr absl::Duration kHeartbeat = absl::Seconds(10);

// Refuses a spec with fields of a newer version, which would otherwise be ignored in silence.
absl::StatusOr<v1::JobSpec> Understood(v1::JobSpec spec) {
  if (spec.name().size() > kLongestLabel)
    return BadInput("name is over ", kLongestLabel, " bytes long");
  const size_t size = spec.ByteSizeLong();
  spec.DiscardUnknownFields();
  if (spec.ByteSizeLong() == size) return spec;
  return BadInput("the spec has fields that this trainer, version ", Version(), ", does not know");
}

auto HangUpOf(grpc::ServerContext* context) {
  return [context] { return context->IsCancelled(); };
}

template <typename Response>
absl::Status Answer(absl::StatusOr<Response> answer, Response* response) {
  if (!answer.ok()) return answer.status();
  *response = *std::move(answer);
  return absl::OkStatus();
}

// Every call goes through this. gRPC would answer an exception without its cause, and log nothing.
grpc::Status Serve(std::string_view rpc, grpc::ServerContext* context,
                   absl::FunctionRef<absl::Status()> call) {
  try {
    return ToGrpcWithCode(call(), *context);
  } catch (const std::exception& error) {
    const absl::Status status = StatusOfException(error);
    ABSL_LOG(ERROR) << rpc << " failed: " << Printable(status.message());
    return ToGrpc(status);
  }
}

// Repeats a change of the job store for as long as another process holds it up and the caller
// waits.
absl::StatusOr<v1::Job> AwaitingStore(grpc::ServerContext* context,
                                      absl::FunctionRef<absl::StatusOr<v1::Job>()> change) {
  absl::StatusOr<v1::Job> job = change();
  while (absl::IsUnavailable(job.status()) && !context->IsCancelled()) {
    absl::SleepFor(absl::Milliseconds(500));
    job = change();
  }
  return job;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ResolvedJob>> TrainerService::Admit(v1::JobSpec spec,
                                                                   Context* context) {
  const auto resolve = [&] {
    return ResolveJob(spec, resources_.uploads, resources_.options.limits, LoadFor::kChecking);
  };
  // A spec may be a copy of one that was resolved for another table.
  if (spec.has_cost_prediction()) spec.mutable_cost_prediction()->clear_infeasible_lines();
  SOLVENT_ASSIGN_OR_RETURN(std::unique_ptr<ResolvedJob> job, resolve());
  PoolLane lane(*resources_.pool, "a submission", {});
  SOLVENT_RETURN_IF_ERROR(lane.AwaitWorker(job->Oracle()));
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<int> lines,
                           job->FindLinesToSkip(lane, HangUpOf(context)));
  if (!lines.empty()) {
    spec.mutable_cost_prediction()->mutable_infeasible_lines()->Assign(lines.begin(), lines.end());
    job.reset();
    SOLVENT_ASSIGN_OR_RETURN(job, resolve());
  }
  SOLVENT_RETURN_IF_ERROR(job->Check(lane));
  return job;
}

absl::StatusOr<v1::Job> TrainerService::Submit(const v1::SubmitJobRequest& request,
                                               Context* context) {
  const std::string& key = request.idempotency_key();
  if (key.size() > kLongestKey)
    return BadInput("idempotency_key is over ", kLongestKey, " bytes long");
  SOLVENT_ASSIGN_OR_RETURN(v1::JobSpec spec, Understood(request.spec()));
  v1::JobRecord record;
  record.set_request_sha256(Sha256(spec.SerializeAsString()));
  SOLVENT_ASSIGN_OR_RETURN(std::optional<v1::Job> known,
                           scheduler_.FindByKey(key, record.request_sha256()));
  if (known) return *std::move(known);
  SOLVENT_RETURN_IF_ERROR(scheduler_.CheckRoom());

  const absl::ReaderMutexLock lock(uploads_mutex_);
  SOLVENT_ASSIGN_OR_RETURN(std::unique_ptr<ResolvedJob> admitted, Admit(std::move(spec), context));
  v1::Job& job = *record.mutable_job();
  *job.mutable_spec() = admitted->spec();
  const Diagnostics notes = admitted->Notes(resources_.pool->dispatcher().capacity());
  job.mutable_diagnostics()->Assign(notes.all().begin(), notes.all().end());
  // The job loads its data again when it runs, which may be at once.
  admitted.reset();
  for (v1::FileSource* file : FilesOf(*job.mutable_spec())) {
    SOLVENT_RETURN_IF_ERROR(resources_.uploads.StoreText(*file));
  }
  return AwaitingStore(context, [&] { return scheduler_.Submit(record, key); });
}

absl::StatusOr<v1::PlanJobResponse> TrainerService::Plan(const v1::JobSpec& spec,
                                                         Context* context) {
  SOLVENT_ASSIGN_OR_RETURN(v1::JobSpec understood, Understood(spec));
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<ResolvedJob> job,
                           Admit(std::move(understood), context));
  PoolLane lane(*resources_.pool, "a dry run", {});
  lane.set_oracle(job->Oracle());
  v1::PlanJobResponse response;
  v1::JobPlan& plan = *response.mutable_plan();
  SOLVENT_ASSIGN_OR_RETURN(
      plan, job->Plan(lane, resources_.devices.For(job->LargestPass()), HangUpOf(context)));
  *plan.mutable_spec() = job->spec();
  job->Notes(lane.pool_threads()).AddTo(plan);
  response.set_text(DescribePlan(plan));
  return response;
}

v1::Job TrainerService::Present(v1::Job job) {
  for (const v1::Diagnostic& diagnostic : job.diagnostics()) job.add_notes(AsNote(diagnostic));
  if (job.state() == v1::JOB_STATE_RUNNING &&
      resources_.pool->dispatcher().LacksWorkers(LaneNameOf(job))) {
    job.mutable_progress()->set_waiting_for_workers(true);
  }
  return job;
}

absl::Status TrainerService::Reply(absl::StatusOr<v1::Job> job, v1::Job& reply) {
  if (!job.ok()) return job.status();
  reply = Present(*std::move(job));
  return absl::OkStatus();
}

absl::Status TrainerService::Watch(Context* context, const v1::WatchJobRequest& request,
                                   grpc::ServerWriter<v1::WatchJobResponse>& writer) {
  int offset = request.epoch_offset();
  if (offset < 0) return BadInput("epoch_offset is ", offset, "; it must not be negative");
  std::string last_sent;
  absl::Time next_heartbeat;
  for (absl::Duration patience; !context->IsCancelled(); patience = kWatchInterval) {
    SOLVENT_ASSIGN_OR_RETURN(const v1::JobRecord record,
                             scheduler_.Get(request.job_id(), patience));
    v1::WatchJobResponse response;
    *response.mutable_job() = Present(record.job());
    for (; offset < record.epochs_size(); ++offset) *response.add_epochs() = record.epochs(offset);
    const std::string before = std::exchange(last_sent, response.job().SerializeAsString());
    if (before != last_sent || !response.epochs().empty() || absl::Now() >= next_heartbeat) {
      if (!writer.Write(response)) break;
      next_heartbeat = absl::Now() + kHeartbeat;
    }
    if (HasEnded(response.job())) return absl::OkStatus();
  }
  return absl::CancelledError("");
}

absl::StatusOr<absl::flat_hash_set<std::string>> TrainerService::UsedUploads() {
  absl::flat_hash_set<std::string> used;
  JobStore::Page page;
  do {
    SOLVENT_ASSIGN_OR_RETURN(page, scheduler_.List(kLargestPage, std::string(page.next_token)));
    for (v1::JobRecord& record : page.records) {
      for (const v1::FileSource* file : FilesOf(*record.mutable_job()->mutable_spec()))
        used.insert(file->upload_id());
    }
  } while (!page.next_token.empty());
  return used;
}

absl::Status TrainerService::RemoveUnusedUploads() {
  SOLVENT_ASSIGN_OR_RETURN(const auto used, UsedUploads());
  resources_.uploads.RemoveAllBut(used);
  return absl::OkStatus();
}

absl::StatusOr<v1::Job> TrainerService::Delete(const std::string& id) {
  const absl::MutexLock lock(uploads_mutex_);
  SOLVENT_ASSIGN_OR_RETURN(v1::JobRecord record, scheduler_.Get(id));
  SOLVENT_RETURN_IF_ERROR(scheduler_.Delete(id));
  std::error_code ignored;
  std::filesystem::remove_all(resources_.state->job(id), ignored);
  SOLVENT_ASSIGN_OR_RETURN(const auto used, UsedUploads());
  for (const v1::FileSource* file : FilesOf(*record.mutable_job()->mutable_spec())) {
    if (!used.contains(file->upload_id()) && IsUploadId(file->upload_id()))
      std::filesystem::remove(resources_.state->uploads() / file->upload_id(), ignored);
  }
  resources_.uploads.RemoveAllBut(used);
  return record.job();
}

void TrainerService::Describe(v1::GetStatusResponse& response) {
  response.set_version(Version());
  response.set_device(DeviceName(resources_.devices.available));
  const PoolSnapshot pool = resources_.pool->dispatcher().Snapshot();
  response.set_queued_items(pool.queued_items);
  for (const PoolSnapshot::Worker& worker : pool.workers) {
    v1::WorkerStatus& status = *response.add_workers();
    status.set_address(worker.info.address);
    status.set_threads(worker.info.threads);
    status.set_open_batches(worker.open_batches);
    status.set_solves(worker.solves);
    status.set_oracle(worker.info.oracle);
    status.set_draining(worker.draining);
  }
  for (v1::Job& job : scheduler_.Active()) *response.add_active_jobs() = Present(std::move(job));
}

absl::Status TrainerService::Download(const v1::DownloadFileRequest& request,
                                      grpc::ServerWriter<v1::DownloadFileResponse>& writer) {
  SOLVENT_ASSIGN_OR_RETURN(const v1::JobRecord record, scheduler_.Get(request.job_id()));
  const v1::Job& job = record.job();
  const std::string name = request.name().empty() ? std::string(kModelFileName) : request.name();
  if (std::ranges::count(job.files(), name) == 0)
    return absl::NotFoundError(absl::StrCat("job ", job.id(), " has no file '", name, "'"));
  return ReadChunks(resources_.state->job(job.id()) / name, [&](std::string_view chunk) {
    v1::DownloadFileResponse response;
    response.set_chunk(chunk);
    return writer.Write(response);
  });
}

grpc::Status TrainerService::SubmitJob(Context* context, const v1::SubmitJobRequest* request,
                                       v1::SubmitJobResponse* response) {
  return Serve(__func__, context,
               [&] { return Reply(Submit(*request, context), *response->mutable_job()); });
}

grpc::Status TrainerService::PlanJob(Context* context, const v1::PlanJobRequest* request,
                                     v1::PlanJobResponse* response) {
  return Serve(__func__, context, [&] { return Answer(Plan(request->spec(), context), response); });
}

grpc::Status TrainerService::GetJob(Context* context, const v1::GetJobRequest* request,
                                    v1::GetJobResponse* response) {
  return Serve(__func__, context, [&]() -> absl::Status {
    SOLVENT_ASSIGN_OR_RETURN(const v1::JobRecord record, scheduler_.Get(request->job_id()));
    return Reply(record.job(), *response->mutable_job());
  });
}

grpc::Status TrainerService::ListJobs(Context* context, const v1::ListJobsRequest* request,
                                      v1::ListJobsResponse* response) {
  return Serve(__func__, context, [&]() -> absl::Status {
    SOLVENT_RETURN_IF_ERROR(CheckRange("page_size", request->page_size(), 0, kLargestPage));
    const int size = request->page_size() == 0 ? kLargestPage : request->page_size();
    SOLVENT_ASSIGN_OR_RETURN(const JobStore::Page page,
                             scheduler_.List(size, request->page_token()));
    for (const v1::JobRecord& record : page.records) *response->add_jobs() = Present(record.job());
    response->set_next_page_token(page.next_token);
    return absl::OkStatus();
  });
}

grpc::Status TrainerService::WatchJob(Context* context, const v1::WatchJobRequest* request,
                                      grpc::ServerWriter<v1::WatchJobResponse>* writer) {
  return Serve(__func__, context, [&] { return Watch(context, *request, *writer); });
}

grpc::Status TrainerService::CancelJob(Context* context, const v1::CancelJobRequest* request,
                                       v1::CancelJobResponse* response) {
  return Serve(__func__, context, [&] {
    return Reply(AwaitingStore(context, [&] { return scheduler_.Cancel(request->job_id()); }),
                 *response->mutable_job());
  });
}

grpc::Status TrainerService::ResumeJob(Context* context, const v1::ResumeJobRequest* request,
                                       v1::ResumeJobResponse* response) {
  return Serve(__func__, context, [&] {
    return Reply(AwaitingStore(context, [&] { return scheduler_.Resume(request->job_id()); }),
                 *response->mutable_job());
  });
}

grpc::Status TrainerService::DeleteJob(Context* context, const v1::DeleteJobRequest* request,
                                       v1::DeleteJobResponse*) {
  return Serve(__func__, context, [&] {
    return AwaitingStore(context, [&] { return Delete(request->job_id()); }).status();
  });
}

grpc::Status TrainerService::Solve(Context* context, const v1::SolveRequest* request,
                                   v1::SolveResponse* response) {
  return Serve(__func__, context,
               [&] { return Answer(SolveOne(resources_, *request, HangUpOf(context)), response); });
}

grpc::Status TrainerService::SolveMany(Context* context, const v1::SolveManyRequest* request,
                                       v1::SolveManyResponse* response) {
  return Serve(__func__, context,
               [&] { return Answer(SolveAll(resources_, *request, HangUpOf(context)), response); });
}

grpc::Status TrainerService::ReadProgram(Context* context, const v1::ReadProgramRequest* request,
                                         v1::ReadProgramResponse* response) {
  return Serve(__func__, context, [&] {
    return Answer(resources_.uploads.ReadProgram(request->file()), response->mutable_milp());
  });
}

grpc::Status TrainerService::ReadCostMap(Context* context, const v1::ReadCostMapRequest* request,
                                         v1::ReadCostMapResponse* response) {
  return Serve(__func__, context,
               [&] { return Answer(CostMapOf(resources_, *request), response); });
}

grpc::Status TrainerService::Predict(Context* context, const v1::PredictRequest* request,
                                     grpc::ServerWriter<v1::PredictResponse>* writer) {
  return Serve(__func__, context, [&] {
    const auto send = [&](const v1::PredictResponse& part) { return writer->Write(part); };
    const absl::StatusOr<v1::PredictResponse> last =
        Decide(resources_, models_, *request, send, HangUpOf(context));
    // It leaves with the status, so a small answer takes one write.
    if (last.ok()) writer->WriteLast(*last, {});
    return last.status();
  });
}

grpc::Status TrainerService::Evaluate(Context* context, const v1::EvaluateRequest* request,
                                      v1::EvaluateResponse* response) {
  return Serve(__func__, context, [&] {
    return Answer(EvaluateModel(resources_, models_, *request, HangUpOf(context)), response);
  });
}

grpc::Status TrainerService::PredictGraphs(Context* context,
                                           const v1::PredictGraphsRequest* request,
                                           v1::PredictGraphsResponse* response) {
  return Serve(__func__, context, [&] {
    return Answer(AnswerGraphs(resources_, models_, *request, HangUpOf(context)), response);
  });
}

grpc::Status TrainerService::Distance(Context* context, const v1::DistanceRequest* request,
                                      v1::DistanceResponse* response) {
  return Serve(__func__, context, [&] {
    return Answer(MeasureDistance(resources_, *request, HangUpOf(context)), response);
  });
}

grpc::Status TrainerService::GetStatus(Context* context, const v1::GetStatusRequest*,
                                       v1::GetStatusResponse* response) {
  return Serve(__func__, context, [&] {
    Describe(*response);
    return absl::OkStatus();
  });
}

grpc::Status TrainerService::UploadFile(Context* context,
                                        grpc::ServerReader<v1::UploadFileRequest>* reader,
                                        v1::UploadFileResponse* response) {
  return Serve(__func__, context, [&] {
    const auto next = [&](std::string& chunk) -> absl::StatusOr<bool> {
      v1::UploadFileRequest request;
      const bool more = reader->Read(&request);
      if (!more && context->IsCancelled()) return absl::CancelledError("the upload broke off");
      chunk.swap(*request.mutable_chunk());
      return more;
    };
    return Answer(resources_.uploads.Store(next), response->mutable_upload_id());
  });
}

grpc::Status TrainerService::DownloadFile(Context* context, const v1::DownloadFileRequest* request,
                                          grpc::ServerWriter<v1::DownloadFileResponse>* writer) {
  return Serve(__func__, context, [&] { return Download(*request, *writer); });
}

}  // namespace solvent
