#ifndef SOLVENT_TRAINER_SERVICE_ERROR_CODES_H_
#define SOLVENT_TRAINER_SERVICE_ERROR_CODES_H_

#include <string>

#include "common/rpc.h"
#include "trainer/pool/solver_pool.h"

namespace solvent {

// Converts a call's status, and sends its code for programs, if it has one, as a trailer.
inline grpc::Status ToGrpcWithCode(const absl::Status& status, grpc::ServerContext& context) {
  if (const auto code = status.GetPayload(kErrorCodeKey))
    context.AddTrailingMetadata(std::string(kErrorCodeKey), std::string(*code));
  return ToGrpc(status);
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_ERROR_CODES_H_
