#ifndef SOLVENT_CLI_STANDARD_OUTPUT_H_
#define SOLVENT_CLI_STANDARD_OUTPUT_H_

#include <streambuf>
#include <string>

namespace solvent {

// While this lives, only std::cout reaches standard output. What a library prints there with
// printf, as solvers do, goes to standard error, and cannot spoil the command's JSON or CSV.
//
// On a terminal and in JSON, control and direction characters are written as escapes, which JSON
// reads back as they were. CSV that goes to a file or a pipe keeps them, since it is data.
class GuardedStandardOutput : private std::streambuf {
 public:
  explicit GuardedStandardOutput(bool is_json);
  GuardedStandardOutput(const GuardedStandardOutput&) = delete;
  GuardedStandardOutput& operator=(const GuardedStandardOutput&) = delete;
  ~GuardedStandardOutput() override;

 private:
  int_type overflow(int_type c) override;
  std::streamsize xsputn(const char* text, std::streamsize size) override;
  int sync() override;

  const int descriptor_;
  const bool on_terminal_;
  const bool escapes_;
  std::streambuf* const replaced_;
  std::string pending_;
};

}  // namespace solvent

#endif  // SOLVENT_CLI_STANDARD_OUTPUT_H_
