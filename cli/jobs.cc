#include <iostream>
#include <vector>

#include "absl/strings/str_join.h"
#include "cli/flag_wording.h"
#include "cli/follow.h"
#include "cli/output.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

absl::StatusOr<std::unique_ptr<Client>> ConnectToJobs(const CommonOptions& options,
                                                      bool run_jobs = false) {
  if (options.trainer.empty() && options.hosted.state.empty()) {
    return BadInput("say where the jobs are, with --trainer, SOLVENT_TRAINER or --state");
  }
  std::error_code error;
  if (options.trainer.empty() && !std::filesystem::is_directory(options.hosted.state, error)) {
    return BadInput("--state: there is no folder ", options.hosted.state);
  }
  return Client::Connect(options, run_jobs);
}

template <typename Request, typename Response>
absl::StatusOr<Response> CallFor(Client& client,
                                 grpc::Status (Client::Stub::*rpc)(grpc::ClientContext*,
                                                                   const Request&, Response*),
                                 const std::string& id) {
  Request request;
  request.set_job_id(id);
  return client.Call(rpc, request);
}

}  // namespace

absl::Status ListJobsCommand(const CommonOptions& options, const JobFlags&) {
  SOLVENT_ASSIGN_OR_RETURN(const auto client, ConnectToJobs(options));
  std::vector<v1::Job> jobs;
  v1::ListJobsRequest request;
  do {
    SOLVENT_ASSIGN_OR_RETURN(const v1::ListJobsResponse page,
                             client->Call(&Client::Stub::ListJobs, request));
    jobs.insert(jobs.end(), page.jobs().begin(), page.jobs().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  Json list = Json::array();
  for (const v1::Job& job : jobs) list.push_back(JobToJson(job));
  std::cout << (options.json ? JsonText({{"jobs", list}}) : JobTable(jobs));
  return absl::OkStatus();
}

absl::Status ShowJobCommand(const CommonOptions& options, const JobFlags& flags) {
  SOLVENT_ASSIGN_OR_RETURN(const auto client, ConnectToJobs(options));
  SOLVENT_ASSIGN_OR_RETURN(const auto response, CallFor(*client, &Client::Stub::GetJob, flags.id));
  PrintJob(options, response.job());
  for (const std::string& note : response.job().notes()) {
    if (!options.json) std::cout << "note: " << Printable(InFlags(note)) << '\n';
  }
  return absl::OkStatus();
}

absl::Status WatchJobCommand(const CommonOptions& options, const JobFlags& flags) {
  SOLVENT_ASSIGN_OR_RETURN(const auto client, ConnectToJobs(options, /*run_jobs=*/true));
  return FollowJob(options, *client, flags.id, flags.out);
}

absl::Status CancelJobCommand(const CommonOptions& options, const JobFlags& flags) {
  SOLVENT_ASSIGN_OR_RETURN(const auto client, ConnectToJobs(options));
  SOLVENT_ASSIGN_OR_RETURN(const auto response,
                           CallFor(*client, &Client::Stub::CancelJob, flags.id));
  PrintJob(options, response.job());
  return absl::OkStatus();
}

absl::Status ResumeJobCommand(const CommonOptions& options, const JobFlags& flags) {
  if (flags.detach && options.trainer.empty()) return BadInput("--detach needs --trainer");
  SOLVENT_ASSIGN_OR_RETURN(const auto client, ConnectToJobs(options, /*run_jobs=*/true));
  SOLVENT_ASSIGN_OR_RETURN(const auto response,
                           CallFor(*client, &Client::Stub::ResumeJob, flags.id));
  if (!flags.detach) return FollowJob(options, *client, flags.id, flags.out);
  PrintJob(options, response.job());
  return absl::OkStatus();
}

absl::Status DeleteJobCommand(const CommonOptions& options, const JobFlags& flags) {
  SOLVENT_ASSIGN_OR_RETURN(const auto client, ConnectToJobs(options));
  SOLVENT_RETURN_IF_ERROR(CallFor(*client, &Client::Stub::DeleteJob, flags.id).status());
  std::cout << (options.json ? JsonText({{"job_id", flags.id}, {"deleted", true}})
                             : "job " + flags.id + " is deleted\n");
  return absl::OkStatus();
}

absl::Status DownloadJobCommand(const CommonOptions& options, const JobFlags& flags) {
  SOLVENT_ASSIGN_OR_RETURN(const auto client, ConnectToJobs(options));
  SOLVENT_ASSIGN_OR_RETURN(const auto response, CallFor(*client, &Client::Stub::GetJob, flags.id));
  const v1::Job& job = response.job();
  if (job.files().empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("job ", job.id(), " has no files; it is ", StateName(job)));
  }
  const Path directory = flags.out.empty() ? flags.id : flags.out;
  SOLVENT_RETURN_IF_ERROR(SaveJob(*client, job, directory));
  std::vector<std::string> files(job.files().begin(), job.files().end());
  files.emplace_back("result.json");
  std::cout << (options.json ? JsonText({{"job_id", job.id()},
                                         {"directory", directory.string()},
                                         {"files", files}})
                             : absl::StrCat("wrote ", absl::StrJoin(files, ", "), " in ",
                                            directory.string(), "\n"));
  return absl::OkStatus();
}

}  // namespace solvent
