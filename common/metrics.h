#ifndef SOLVENT_COMMON_METRICS_H_
#define SOLVENT_COMMON_METRICS_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "solvent/v1/solver_service.pb.h"

namespace solvent {

// A process's Prometheus metrics. Thread-safe.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // Counts the item's solves by engine and status, and their time.
  void RecordItem(const v1::ItemResult& item);
  void RecordRetries(int items);

  // `read` is called at each scrape, until StopServing. Add gauges before Serve.
  void AddGauge(const std::string& name, const std::string& help, std::function<double()> read);

  // Does nothing with an empty address.
  absl::Status Serve(const std::string& address);
  void StopServing();

 private:
  class Collector;
  const std::shared_ptr<Collector> collector_;
};

}  // namespace solvent

#endif  // SOLVENT_COMMON_METRICS_H_
