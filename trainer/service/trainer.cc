#include "trainer/service/trainer.h"

#include <algorithm>
#include <utility>

#include "common/rpc.h"
#include "trainer/jobs/job_runner.h"
#include "trainer/jobs/stored_optima.h"
#include "trainer/service/loss_service.h"
#include "trainer/service/trainer_service.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

absl::StatusOr<std::unique_ptr<TrainerResources>> OpenResources(const TrainerOptions& options,
                                                                Metrics& metrics) {
  SOLVENT_ASSIGN_OR_RETURN(const Device device, ChooseDevice(options.device));
  SOLVENT_ASSIGN_OR_RETURN(std::unique_ptr<StateFolder> state, StateFolder::Open(options.state));
  std::unique_ptr<OptimumStore> optima;
  if (options.stored_optima_mb > 0) {
    SOLVENT_ASSIGN_OR_RETURN(
        optima, OpenOptimumStore(state->optimum_database(), options.stored_optima_mb << 20));
  }
  SOLVENT_ASSIGN_OR_RETURN(
      std::unique_ptr<SolverPool> pool,
      SolverPool::Create({options.workers, options.threads, options.worker_security,
                          options.server.max_message_mb},
                         metrics));
  Uploads uploads(state->uploads(), options.limits);
  return std::make_unique<TrainerResources>(options, DeviceChoice{device, options.device == "auto"},
                                            std::move(state), std::move(uploads), std::move(optima),
                                            std::move(pool));
}

void AddGauges(Dispatcher& pool, Scheduler& scheduler, Metrics& metrics) {
  metrics.AddGauge("solvent_worker_threads", "Threads of the workers in reach",
                   [&] { return pool.capacity(); });
  metrics.AddGauge("solvent_queue_depth", "Items waiting for a worker",
                   [&] { return pool.Snapshot().queued_items; });
  metrics.AddGauge("solvent_busy_share", "The share of worker threads that hold work", [&] {
    double busy = 0;
    double threads = 0;
    for (const PoolSnapshot::Worker& worker : pool.Snapshot().workers) {
      busy += std::min(worker.open_batches, worker.info.threads);
      threads += worker.info.threads;
    }
    return threads > 0 ? busy / threads : 0;
  });
  metrics.AddGauge("solvent_jobs_queued", "Jobs that wait to run", [&] {
    return std::ranges::count(scheduler.Active(), v1::JOB_STATE_QUEUED, &v1::Job::state);
  });
  metrics.AddGauge("solvent_jobs_running", "Jobs that are running", [&] {
    return std::ranges::count(scheduler.Active(), v1::JOB_STATE_RUNNING, &v1::Job::state);
  });
}

}  // namespace

struct Trainer::Parts {
  Metrics metrics;
  std::unique_ptr<TrainerResources> resources;
  std::unique_ptr<Scheduler> scheduler;
  std::unique_ptr<TrainerService> service;
  std::unique_ptr<LossService> losses;
  RpcServer rpc;
};

Trainer::Trainer() : parts_(std::make_unique<Parts>()) {}

Trainer::~Trainer() {
  parts_->metrics.StopServing();
  // Jobs first, so that their checkpoints do not wait for a slow call.
  if (parts_->scheduler != nullptr) parts_->scheduler->Stop();
  if (parts_->rpc.server != nullptr) parts_->rpc.Stop(absl::ZeroDuration());
}

absl::StatusOr<std::unique_ptr<Trainer>> Trainer::Start(const TrainerOptions& options) {
  std::unique_ptr<Trainer> trainer(new Trainer());
  Parts& parts = *trainer->parts_;
  SOLVENT_ASSIGN_OR_RETURN(parts.resources, OpenResources(options, parts.metrics));
  TrainerResources& resources = *parts.resources;
  SOLVENT_ASSIGN_OR_RETURN(JobStore store, JobStore::Open(resources.state->job_database()));
  Scheduler::Hooks hooks{.run = std::bind_front(RunJob, std::ref(resources)),
                         .clean_up = [&resources](const std::string& id) {
                           RemoveCheckpoints(resources.state->job(id));
                         }};
  parts.scheduler = std::make_unique<Scheduler>(std::move(store), std::move(hooks),
                                                options.limits.max_queued_jobs);
  parts.service = std::make_unique<TrainerService>(resources, *parts.scheduler);
  SOLVENT_RETURN_IF_ERROR(parts.service->RemoveUnusedUploads());
  SOLVENT_RETURN_IF_ERROR(parts.scheduler->Start(options.max_running_jobs));
  parts.losses = std::make_unique<LossService>(*resources.pool, options.limits);
  SOLVENT_ASSIGN_OR_RETURN(
      parts.rpc, RpcServer::Start(options.server, {parts.service.get(), parts.losses.get()}));
  AddGauges(resources.pool->dispatcher(), *parts.scheduler, parts.metrics);
  SOLVENT_RETURN_IF_ERROR(parts.metrics.Serve(options.metrics_address));
  return trainer;
}

const std::string& Trainer::address() const { return parts_->rpc.address; }

void Trainer::AddPrivateWorker(const std::string& address) {
  parts_->resources->pool->AddPrivateWorker(address);
}

std::shared_ptr<grpc::Channel> Trainer::InProcessChannel() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(parts_->resources->options.server.max_message_mb << 20);
  return parts_->rpc.server->InProcessChannel(arguments);
}

}  // namespace solvent
