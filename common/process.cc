#include "common/process.h"

#include <sched.h>
#include <sys/prctl.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "common/allocator.h"

namespace solvent {
namespace {

// Since Linux 6.16, a process's waiting threads are kept in a hash table that is sized for its
// CPUs, with as few as 16 slots. A trainer has two threads for each worker, so every wake-up would
// search a long chain. Older kernels refuse the call, and need none.
void EnlargeFutexTable() {
  // These are PR_FUTEX_HASH and PR_FUTEX_HASH_SET_SLOTS, which older headers lack.
  constexpr int kFutexHash = 78;
  constexpr std::uintptr_t kSetSlots = 1;
  constexpr std::uintptr_t kSlots = 8192;
  prctl(kFutexHash, kSetSlots, kSlots, std::uintptr_t{0}, std::uintptr_t{0});
}

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

// In CPUs, or 0 where there is no quota.
double CpuQuota() {
  double quota = 0;
  double period = 0;
  // Without a quota, version 2 of cgroups says "max", which fails the read, and version 1 says -1.
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : 0;
}

// The control characters past the space, the separators of lines, and the marks that change the
// direction of the text after them.
bool SteersTerminal(int code) {
  return (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string_view Version() { return SOLVENT_VERSION; }

void InitializeProcess(bool verbose) {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A write that is refused should fail its job, not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  // More threads than one a solve or a step use more CPU and save no time.
  setenv("OMP_NUM_THREADS", "1", /*replace=*/1);
  setenv("MKL_NUM_THREADS", "1", /*replace=*/1);
  // A child that runs HiGHS uses no gRPC, which would otherwise pause all its threads at each fork.
  setenv("GRPC_ENABLE_FORK_SUPPORT", "0", /*replace=*/1);
  KeepFreedBlocksMapped();
  EnlargeFutexTable();
  absl::InitializeLog();
  absl::SetStderrThreshold(verbose ? absl::LogSeverity::kInfo : absl::LogSeverity::kFatal);
}

bool WaitForStopSignal(absl::Duration timeout) {
  const sigset_t signals = StopSignals();
  const absl::Time deadline = absl::Now() + timeout;
  while (true) {
    // The wait also ends when the process is stopped and continued.
    const timespec wait =
        absl::ToTimespec(std::clamp(deadline - absl::Now(), absl::ZeroDuration(), absl::Hours(1)));
    if (sigtimedwait(&signals, nullptr, &wait) > 0) return true;
    if (absl::Now() >= deadline) return false;
  }
}

int AvailableCpus() {
  cpu_set_t mask;
  int cpus = sched_getaffinity(0, sizeof(mask), &mask) == 0 ? CPU_COUNT(&mask) : 1;
  if (const double quota = CpuQuota(); quota > 0) {
    cpus = std::min(cpus, static_cast<int>(std::ceil(quota)));
  }
  return std::max(cpus, 1);
}

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    const std::string_view character = text.substr(0, std::max<utf8proc_ssize_t>(size, 1));
    text.remove_prefix(character.size());
    if (size < 0 || code < ' ') {
      printable += absl::CHexEscape(character);
    } else if (SteersTerminal(code)) {
      absl::StrAppendFormat(&printable, "\\u%04x", code);
    } else {
      printable += character;
    }
  }
  return printable;
}

int ExitCodeFor(std::string_view program, const absl::Status& status) {
  if (status.ok()) return 0;
  std::cerr << program << ": " << Printable(status.message()) << '\n';
  const bool bad_input =
      absl::IsInvalidArgument(status) || absl::IsNotFound(status) || absl::IsAlreadyExists(status);
  return bad_input ? kBadInputExitCode : 1;
}

}  // namespace solvent
