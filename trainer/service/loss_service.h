#ifndef SOLVENT_TRAINER_SERVICE_LOSS_SERVICE_H_
#define SOLVENT_TRAINER_SERVICE_LOSS_SERVICE_H_

#include "solvent/v1/loss_service.grpc.pb.h"
#include "trainer/files/resource_limits.h"
#include "trainer/pool/solver_pool.h"

namespace solvent {

// Serves the losses to clients that train networks of their own. Each stream has a lane of the
// pool, so it shares the workers with jobs as they do with each other.
class LossService final : public v1::LossService::Service {
 public:
  using Stream = grpc::ServerReaderWriter<v1::ComputeLossesResponse, v1::ComputeLossesRequest>;

  LossService(SolverPool& pool, const ResourceLimits& limits) : pool_(pool), limits_(limits) {}

  grpc::Status ComputeLosses(grpc::ServerContext* context, Stream* stream) override;

 private:
  absl::Status AnswerRequests(grpc::ServerContext& context, Stream& stream);

  SolverPool& pool_;
  const ResourceLimits limits_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_LOSS_SERVICE_H_
