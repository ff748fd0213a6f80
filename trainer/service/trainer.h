#ifndef SOLVENT_TRAINER_SERVICE_TRAINER_H_
#define SOLVENT_TRAINER_SERVICE_TRAINER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "trainer/jobs/trainer_options.h"

namespace grpc {
class Channel;
}

namespace solvent {

// A serving trainer. Destroying it checkpoints the running jobs and stops.
class Trainer {
 public:
  static absl::StatusOr<std::unique_ptr<Trainer>> Start(const TrainerOptions& options);
  ~Trainer();

  const std::string& address() const;
  // As SolverPool's.
  void AddPrivateWorker(const std::string& address);
  std::shared_ptr<grpc::Channel> InProcessChannel() const;

 private:
  struct Parts;
  Trainer();

  const std::unique_ptr<Parts> parts_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_TRAINER_H_
