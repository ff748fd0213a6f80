#ifndef SOLVENT_TRAINER_POOL_WORKER_STREAM_H_
#define SOLVENT_TRAINER_POOL_WORKER_STREAM_H_

#include <cstdint>
#include <stop_token>
#include <string>

#include "absl/status/status.h"
#include "common/rpc.h"
#include "trainer/pool/dispatcher.h"

namespace solvent {

struct StreamOutcome {
  enum class Kind : std::uint8_t { kUnreachable, kDuplicate, kEnded, kUntrusted };
  Kind kind;
  absl::Status status;
};

// Opens one stream to the worker at an IP address and port, and carries the dispatcher's orders
// over it until it ends. `host` is the name that resolved to the address.
StreamOutcome RunWorkerStream(const Dialer& dialer, const std::string& address,
                              const std::string& host, Dispatcher& dispatcher,
                              const std::stop_token& stop);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_POOL_WORKER_STREAM_H_
