#include "cli/private_trainer.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <iostream>
#include <memory>
#include <set>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "cli/client.h"
#include "cli/follow.h"
#include "common/status_macros.h"
#include "trainer/service/trainer.h"

namespace solvent {
namespace {

constexpr int kParentCheckMs = 100;
constexpr absl::Duration kStoppedJobLifetime = absl::Hours(24 * 30);

absl::StatusOr<std::vector<v1::Job>> AllHostedJobs(Client& client) {
  std::vector<v1::Job> jobs;
  v1::ListJobsRequest request;
  do {
    SOLVENT_ASSIGN_OR_RETURN(const v1::ListJobsResponse page,
                             client.Call(&Client::Stub::ListJobs, request));
    jobs.insert(jobs.end(), page.jobs().begin(), page.jobs().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return jobs;
}

bool IsWorthResuming(const v1::Job& job) {
  const absl::Time submitted = absl::FromUnixSeconds(job.submit_time().seconds());
  return job.state() != v1::JOB_STATE_SUCCEEDED &&
         job.error().code() != static_cast<int>(absl::StatusCode::kInvalidArgument) &&
         absl::Now() - submitted < kStoppedJobLifetime;
}

// Stops the jobs that are active, moves out the models that are not among `saved`, and removes
// every job that cannot go on. Returns whether any job is left.
absl::StatusOr<bool> PutJobsAway(Client& client, const LocalFolder& folder,
                                 const std::set<std::string>& saved) {
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<v1::Job> jobs, AllHostedJobs(client));
  bool any_left = false;
  // The newest go first, so that stopping a job does not start one that is queued behind it.
  for (auto listed = jobs.rbegin(); listed != jobs.rend(); ++listed) {
    v1::CancelJobRequest cancel;
    cancel.set_job_id(listed->id());
    SOLVENT_ASSIGN_OR_RETURN(const v1::CancelJobResponse stopped,
                             client.Call(&Client::Stub::CancelJob, cancel));
    const v1::Job& job = stopped.job();
    const bool holds_only_copy = job.state() == v1::JOB_STATE_SUCCEEDED &&
                                 !saved.contains(job.id()) &&
                                 !SaveJob(client, job, folder.ModelFolder(job.id())).ok();
    if (holds_only_copy || IsWorthResuming(job)) {
      any_left = true;
      continue;
    }
    v1::DeleteJobRequest remove;
    remove.set_job_id(job.id());
    SOLVENT_RETURN_IF_ERROR(client.Call(&Client::Stub::DeleteJob, remove).status());
  }
  return any_left;
}

// Passes on each line of standard input. The end of that input is not sign enough that the parent
// has gone, since a process that the parent forked may hold the pipe open.
void AwaitParentsEnd(pid_t parent, const Client& client,
                     absl::FunctionRef<void(std::string_view)> hear) {
  std::string input;
  for (bool last_look = false;;) {
    pollfd readable{.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&readable, 1, last_look ? 0 : kParentCheckMs) > 0) {
      std::array<char, 4096> chunk{};
      const ssize_t size = read(STDIN_FILENO, chunk.data(), chunk.size());
      if (size <= 0) break;
      input.append(chunk.data(), size);
      for (size_t end = input.find('\n'); end != std::string::npos; end = input.find('\n')) {
        hear(std::string_view(input).substr(0, end));
        input.erase(0, end + 1);
      }
    } else if (last_look) {
      break;
    }
    last_look = getppid() != parent || client.interrupted();
  }
}

}  // namespace

absl::Status PrivateTrainerCommand(CommonOptions options, const std::string& key) {
  const pid_t parent = getppid();
  // The jobs must be put away even when nobody reads this process's output any more.
  std::signal(SIGPIPE, SIG_IGN);
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<LocalFolder> folder, LocalFolder::ForJob(key));
  SOLVENT_ASSIGN_OR_RETURN(const TemporaryDirectory socket_folder, TemporaryDirectory::Create());
  // A socket's path may have only 107 bytes, so it goes through a descriptor of its folder.
  const int descriptor = open(socket_folder.path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, socket_folder.path().string());
  const absl::Cleanup close_descriptor = [descriptor] { close(descriptor); };

  options.trainer.clear();
  options.hosted.state = folder->path();
  options.hosted.server.listen = absl::StrCat("unix:/proc/self/fd/", descriptor, "/socket");
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client,
                           Client::Connect(options, /*run_jobs=*/true));
  folder->set_kept(true);
  // A trainer that was killed has left its jobs as they were.
  SOLVENT_RETURN_IF_ERROR(PutJobsAway(*client, *folder, {}).status());

  const Path models = std::filesystem::absolute(folder->ModelFolder(""));
  std::cout << absl::BytesToHexString(socket_folder.path().string()) << ' '
            << absl::BytesToHexString(models.string()) << '\n'
            << std::flush;
  std::set<std::string> saved;
  AwaitParentsEnd(parent, *client, [&](std::string_view line) {
    if (absl::ConsumePrefix(&line, "worker ")) {
      client->hosted()->AddPrivateWorker(
          absl::StrCat("unix:/proc/self/fd/", descriptor, "/", line));
    } else {
      saved.emplace(line);
    }
  });
  client->ClearInterrupt();
  SOLVENT_ASSIGN_OR_RETURN(const bool any_left, PutJobsAway(*client, *folder, saved));
  folder->set_kept(any_left);
  return absl::OkStatus();
}

}  // namespace solvent
