#ifndef SOLVENT_TRAINER_POOL_LOCAL_WORKERS_H_
#define SOLVENT_TRAINER_POOL_LOCAL_WORKERS_H_

#include <memory>
#include <thread>

#include "trainer/pool/dispatcher.h"

namespace solvent {

class SharedPreparations;

// Starts a thread that works for the dispatcher until it is asked to stop.
std::jthread StartLocalWorker(Dispatcher& dispatcher, int index,
                              std::shared_ptr<SharedPreparations> shared);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_POOL_LOCAL_WORKERS_H_
