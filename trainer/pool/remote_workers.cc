#include "trainer/pool/remote_workers.h"

#include <netdb.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "trainer/pool/worker_stream.h"

namespace solvent {
namespace {

constexpr absl::Duration kResolveInterval = absl::Seconds(2);
constexpr absl::Duration kFirstRetry = absl::Milliseconds(50);
constexpr absl::Duration kSlowestRetry = absl::Seconds(1);
constexpr absl::Duration kQuarantine = absl::Seconds(30);

void Sleep(absl::Duration duration, const std::stop_token& stop) {
  absl::Notification stopped;
  const std::stop_callback on_stop(stop, [&] { stopped.Notify(); });
  stopped.WaitForNotificationWithTimeout(duration);
}

absl::StatusOr<std::vector<std::string>> Resolve(const HostAndPort& name) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  if (const int error = getaddrinfo(name.host.c_str(), nullptr, &hints, &list); error != 0) {
    return absl::UnavailableError(absl::StrCat(name.host, ": ", gai_strerror(error)));
  }
  std::vector<std::string> addresses;
  for (const addrinfo* entry = list; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> ip{};
    getnameinfo(entry->ai_addr, entry->ai_addrlen, ip.data(), ip.size(), nullptr, 0,
                NI_NUMERICHOST);
    addresses.push_back(entry->ai_family == AF_INET6 ? absl::StrCat("[", ip.data(), "]:", name.port)
                                                     : absl::StrCat(ip.data(), ":", name.port));
  }
  freeaddrinfo(list);
  return addresses;
}

}  // namespace

RemoteWorkers::RemoteWorkers(std::vector<HostAndPort> names, Dialer dialer, Dispatcher& dispatcher)
    : names_(std::move(names)), dialer_(std::move(dialer)), dispatcher_(dispatcher) {
  if (!names_.empty())
    discovery_ = std::jthread([this](const std::stop_token& stop) { Discover(stop); });
}

void RemoteWorkers::Add(const std::string& address) {
  const absl::MutexLock lock(mutex_);
  if (!added_.insert(address).second) return;
  added_links_.emplace_back(
      [this, address](const std::stop_token& stop) { KeepConnected(address, "", stop); });
}

std::string RemoteWorkers::LastError() {
  const absl::MutexLock lock(mutex_);
  return last_error_;
}

void RemoteWorkers::Discover(const std::stop_token& stop) {
  std::map<std::string, std::jthread> links;
  for (; !stop.stop_requested(); Sleep(kResolveInterval, stop)) {
    std::map<std::string, std::string> listed;
    absl::Status failure;
    for (const HostAndPort& name : names_) {
      const absl::StatusOr<std::vector<std::string>> addresses = Resolve(name);
      failure.Update(addresses.status());
      for (const std::string& address : addresses.value_or(std::vector<std::string>())) {
        listed.emplace(address, name.host);
      }
    }
    const absl::MutexLock lock(mutex_);
    if (!failure.ok()) last_error_ = failure.message();
    listed_ = std::move(listed);
    for (const std::string& address : std::exchange(abandoned_, {})) links.erase(address);
    for (const auto& [address, host] : listed_) {
      if (links.contains(address)) continue;
      links[address] = std::jthread([=, this] { KeepConnected(address, host, stop); });
    }
  }
}

void RemoteWorkers::KeepConnected(const std::string& address, const std::string& host,
                                  const std::stop_token& stop) {
  using Kind = StreamOutcome::Kind;
  absl::Duration pause = kFirstRetry;
  absl::StatusCode logged = absl::StatusCode::kOk;
  bool drained = false;
  while (!stop.stop_requested()) {
    const auto [kind, status] = RunWorkerStream(dialer_, address, host, dispatcher_, stop);
    if (stop.stop_requested()) return;
    pause = kind == Kind::kEnded ? kFirstRetry : std::min(2 * pause, kSlowestRetry);
    // A worker ends its stream without an error only when it has drained. It is then expected to
    // be gone, though its name may resolve for a while yet.
    if (kind != Kind::kUnreachable) drained = kind == Kind::kEnded && status.ok();
    const bool is_gone = absl::IsUnavailable(status) || absl::IsCancelled(status);
    const bool is_news =
        std::exchange(logged, status.code()) != status.code() && !(drained && is_gone);
    if (kind == Kind::kEnded) {
      ABSL_LOG(INFO) << "worker " << address
                     << " left: " << (drained ? "it drained" : status.ToString());
    } else if (kind == Kind::kUntrusted) {
      ABSL_LOG(ERROR) << "worker " << address << " is set aside: " << status.message();
    } else if (kind == Kind::kUnreachable && is_news) {
      ABSL_LOG(WARNING) << "worker " << address << " is out of reach: " << status.message();
    }
    {
      const absl::MutexLock lock(mutex_);
      if (!status.ok()) last_error_ = absl::StrCat(address, ": ", status.message());
      if (!listed_.contains(address) && !added_.contains(address)) {
        abandoned_.push_back(address);
        return;
      }
    }
    Sleep(kind == Kind::kUntrusted ? kQuarantine : pause, stop);
  }
}

}  // namespace solvent
