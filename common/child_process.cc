#include "common/child_process.h"

#include <semaphore.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <new>

#include "absl/time/time.h"

namespace solvent {
namespace {

constexpr absl::Duration kPollingPeriod = absl::Milliseconds(10);

[[noreturn]] void BeChild(pid_t parent, sem_t& done, absl::FunctionRef<void()> work) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // Open copies would keep the parent's sockets and file locks alive after it has closed them.
  closefrom(STDERR_FILENO + 1);
  work();
  sem_post(&done);
  _exit(0);
}

bool WaitBriefly(sem_t& done) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const timespec deadline = absl::ToTimespec(absl::DurationFromTimespec(now) + kPollingPeriod);
  return sem_clockwait(&done, CLOCK_MONOTONIC, &deadline) == 0;
}

}  // namespace

SharedMemory::SharedMemory(size_t bytes)
    : bytes_(bytes),
      data_(mmap(nullptr, bytes + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) {
  if (data_ == MAP_FAILED) throw std::bad_alloc();
}

SharedMemory::~SharedMemory() { munmap(data_, bytes_ + 1); }

bool RunInChild(absl::FunctionRef<bool()> interrupted, absl::FunctionRef<void()> work) {
  const SharedMemory memory(sizeof(sem_t));
  sem_t& done = memory.As<sem_t>().front();
  sem_init(&done, /*pshared=*/1, 0);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) return false;
  if (child == 0) BeChild(parent, done, work);
  bool returned = WaitBriefly(done);
  for (; !returned && !interrupted(); returned = WaitBriefly(done)) {
    if (waitpid(child, nullptr, WNOHANG) != 0) return sem_trywait(&done) == 0;
  }
  if (!returned) kill(child, SIGKILL);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return returned;
}

void EndUnlessCalledAgainWithin(double seconds) {
  const itimerval timer{.it_value = absl::ToTimeval(absl::Seconds(seconds))};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace solvent
