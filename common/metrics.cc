#include "common/metrics.h"

#include <array>
#include <exception>
#include <optional>
#include <utility>
#include <vector>

#include "absl/log/absl_log.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "prometheus/counter.h"
#include "prometheus/exposer.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"

namespace solvent {
namespace {

std::string Label(std::string_view enum_name, std::string_view prefix) {
  return absl::AsciiStrToLower(absl::StripPrefix(enum_name, prefix));
}

}  // namespace

class Metrics::Collector : public prometheus::Collectable {
 public:
  Collector() {
    auto& family = prometheus::BuildCounter()
                       .Name("solvent_solves_total")
                       .Help("Solves, by the engine that finished them and their status")
                       .Register(registry);
    for (int tier = 0; tier < v1::Tier_ARRAYSIZE; ++tier) {
      for (int status = 1; status < v1::SolveStatus_ARRAYSIZE; ++status) {
        solves[tier][status] =
            &family.Add({{"engine", Label(v1::Tier_Name(tier), "TIER_")},
                         {"status", Label(v1::SolveStatus_Name(status), "SOLVE_STATUS_")}});
      }
    }
  }

  std::vector<prometheus::MetricFamily> Collect() const override {
    for (const auto& [gauge, read] : gauges) gauge->Set(read());
    return registry.Collect();
  }

  prometheus::Registry registry;
  std::array<std::array<prometheus::Counter*, v1::SolveStatus_ARRAYSIZE>, v1::Tier_ARRAYSIZE>
      solves{};
  prometheus::Histogram& latency = prometheus::BuildHistogram()
                                       .Name("solvent_solve_seconds")
                                       .Help("The time that a solve took on its thread")
                                       .Register(registry)
                                       .Add({}, prometheus::Histogram::BucketBoundaries{
                                                    1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10, 100});
  prometheus::Counter& retries = prometheus::BuildCounter()
                                     .Name("solvent_retries_total")
                                     .Help("Items that went back to a queue unanswered")
                                     .Register(registry)
                                     .Add({});
  std::vector<std::pair<prometheus::Gauge*, std::function<double()>>> gauges;
  std::optional<prometheus::Exposer> exposer;
};

Metrics::Metrics() : collector_(std::make_shared<Collector>()) {}
Metrics::~Metrics() { StopServing(); }

void Metrics::RecordItem(const v1::ItemResult& item) {
  for (const v1::SolveResult& result : item.results()) {
    // A newer worker may name an engine that this program does not know.
    const int tier = v1::Tier_IsValid(result.tier()) ? result.tier() : v1::TIER_UNSPECIFIED;
    collector_->solves[tier][result.status()]->Increment();
    collector_->latency.Observe(item.seconds() / item.results_size());
  }
}

void Metrics::RecordRetries(int items) { collector_->retries.Increment(items); }

void Metrics::AddGauge(const std::string& name, const std::string& help,
                       std::function<double()> read) {
  collector_->gauges.emplace_back(
      &prometheus::BuildGauge().Name(name).Help(help).Register(collector_->registry).Add({}),
      std::move(read));
}

absl::Status Metrics::Serve(const std::string& address) {
  if (address.empty()) return absl::OkStatus();
  try {
    prometheus::Exposer& exposer = collector_->exposer.emplace(address, 1);
    exposer.RegisterCollectable(collector_);
    ABSL_LOG(INFO) << "metrics on port " << exposer.GetListeningPorts().front();
  } catch (const std::exception& error) {
    return absl::UnavailableError(
        absl::StrCat("cannot serve metrics on ", address, ": ", error.what()));
  }
  return absl::OkStatus();
}

void Metrics::StopServing() { collector_->exposer.reset(); }

}  // namespace solvent
