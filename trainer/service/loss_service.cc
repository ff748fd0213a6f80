#include "trainer/service/loss_service.h"

#include <exception>
#include <memory>

#include "common/exceptions.h"
#include "common/rpc.h"
#include "common/status_macros.h"
#include "trainer/service/error_codes.h"
#include "trainer/solving/client_cancellation.h"
#include "trainer/training/loss_stream.h"

namespace solvent {

grpc::Status LossService::ComputeLosses(grpc::ServerContext* context, Stream* stream) {
  try {
    return ToGrpcWithCode(AnswerRequests(*context, *stream), *context);
  } catch (const std::exception& error) {
    return ToGrpc(StatusOfException(error));
  }
}

absl::Status LossService::AnswerRequests(grpc::ServerContext& context, Stream& stream) {
  const auto abandoned = [&context] { return context.IsCancelled(); };
  const StopOnHangUp hang_up(abandoned);
  PoolLane lane(pool_, "a client's loss", hang_up.token());
  std::unique_ptr<LossStream> losses;
  for (v1::ComputeLossesRequest request; stream.Read(&request);) {
    if (request.has_setup() != (losses == nullptr))
      return BadInput("a stream's first request needs a setup, and no other may have one");
    if (request.has_setup()) {
      SOLVENT_ASSIGN_OR_RETURN(losses, LossStream::Open(request.setup(), limits_, lane));
    }
    SOLVENT_ASSIGN_OR_RETURN(const v1::ComputeLossesResponse response, losses->Compute(request));
    if (!stream.Write(response)) break;
  }
  return absl::OkStatus();
}

}  // namespace solvent
