#include "cli/standard_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <iostream>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/process.h"

namespace solvent {

GuardedStandardOutput::GuardedStandardOutput(bool is_json)
    : descriptor_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)),
      on_terminal_(isatty(descriptor_) == 1),
      escapes_(is_json || on_terminal_),
      replaced_(std::cout.rdbuf(this)) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

GuardedStandardOutput::~GuardedStandardOutput() {
  GuardedStandardOutput::sync();
  std::cout.rdbuf(replaced_);
}

GuardedStandardOutput::int_type GuardedStandardOutput::overflow(int_type c) {
  const char byte = traits_type::to_char_type(c);
  return c == traits_type::eof() || xsputn(&byte, 1) == 1 ? traits_type::not_eof(c)
                                                          : traits_type::eof();
}

std::streamsize GuardedStandardOutput::xsputn(const char* text, std::streamsize size) {
  constexpr size_t kMostPending = 1 << 16;
  pending_.append(text, size);
  const bool is_due = pending_.size() > kMostPending || (on_terminal_ && pending_.ends_with('\n'));
  return is_due && sync() != 0 ? 0 : size;
}

int GuardedStandardOutput::sync() {
  std::string text = std::exchange(pending_, {});
  if (escapes_) {
    text = absl::StrJoin(absl::StrSplit(text, '\n'), "\n",
                         [](std::string* all, std::string_view line) { *all += Printable(line); });
  }
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) return -1;
    if (written > 0) rest.remove_prefix(written);
  }
  return 0;
}

}  // namespace solvent
