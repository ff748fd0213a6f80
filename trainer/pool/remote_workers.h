#ifndef SOLVENT_TRAINER_POOL_REMOTE_WORKERS_H_
#define SOLVENT_TRAINER_POOL_REMOTE_WORKERS_H_

#include <map>
#include <memory>
#include <set>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "common/rpc.h"
#include "trainer/pool/dispatcher.h"

namespace solvent {

// Keeps a stream open to every address that some names resolve to. It resolves them again every
// two seconds, because gRPC's own resolver does not poll.
class RemoteWorkers {
 public:
  RemoteWorkers(std::vector<HostAndPort> names, Dialer dialer, Dispatcher& dispatcher);

  // Also keeps a stream to this address, which is not resolved.
  void Add(const std::string& address);

  // Returns the latest reason why a worker was out of reach, or nothing.
  std::string LastError();

 private:
  void Discover(const std::stop_token& stop);
  // Returns once no name resolves to the address any more.
  void KeepConnected(const std::string& address, const std::string& host,
                     const std::stop_token& stop);

  const std::vector<HostAndPort> names_;
  const Dialer dialer_;
  Dispatcher& dispatcher_;
  absl::Mutex mutex_;
  // Maps each address to the host name that resolved to it.
  std::map<std::string, std::string> listed_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::string> abandoned_ ABSL_GUARDED_BY(mutex_);
  std::string last_error_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> added_ ABSL_GUARDED_BY(mutex_);
  // Only Add, and the destructor, touch these.
  std::vector<std::jthread> added_links_;
  std::jthread discovery_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_POOL_REMOTE_WORKERS_H_
